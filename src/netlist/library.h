/* A cell library: what each cell's pins compute. Immutable once built, so netlists share it. */
#ifndef KL_NETLIST_LIBRARY_H
#define KL_NETLIST_LIBRARY_H

#include <stdatomic.h>

#include "netlist/netlist.h"

/* Stands for a flip-flop's stored bit among the pins of a function. */
#define KL_STATE_PIN (KL_NONE - 1)

enum { KL_MAX_CELL_PINS = 256 };

/* One gate over a cell's pins. A kind of KL_UNDRIVEN means that there is none. */
typedef struct {
    kl_kind kind;
    uint32_t width;
    const uint32_t *pins;
    const uint64_t *table; /* a LUT's */
} kl_function;

typedef enum { KL_PIN_INPUT, KL_PIN_OUTPUT, KL_PIN_POWER } kl_pin_role;

typedef struct {
    const char *name;
    kl_pin_role role;
    kl_function function; /* an output's */
} kl_pin;

/* What drives a flip-flop, in the senses of kl_flop. */
typedef enum { KL_NEXT, KL_CLOCK, KL_CLEAR, KL_PRESET, KL_CONTROL_COUNT } kl_control;

typedef struct {
    const char *name;
    double area;
    KL_VECTOR(kl_pin) pins; /* in the order of positional connections */
    kl_function controls[KL_CONTROL_COUNT];
    bool stores, latch;
    bool avoid;          /* never chosen for new gates */
    const char *problem; /* why the cell cannot be read, or NULL */
} kl_cell;

typedef struct kl_library {
    kl_pool pool;
    atomic_size_t references;
    kl_names names; /* numbered as `cells` */
    KL_VECTOR(kl_cell) cells;
    bool has_areas;
} kl_library;

/* Holds one reference; NULL where memory ran out. */
kl_library *kl_library_new(void);

/* Both accept NULL. */
kl_library *kl_library_share(kl_library *library);
void kl_library_release(kl_library **library);

/* NULL where there is none, or no library. */
const kl_cell *kl_library_find(const kl_library *library, const char *name);

/* The cell that a gate's or flip-flop's mark names, or NULL. */
const kl_cell *kl_library_marked(const kl_library *library, uint32_t mark);
uint32_t kl_library_mark(const kl_library *library, const kl_cell *cell);

/* KL_NONE where the cell has no such pin. */
uint32_t kl_cell_pin(const kl_cell *cell, const char *name);

size_t kl_cell_count_pins(const kl_cell *cell, kl_pin_role role);

/* The output that gives the stored bit, for KL_BUF, or its inverse, for KL_NOT; or KL_NONE. */
uint32_t kl_cell_state_pin(const kl_cell *cell, kl_kind kind);

/* The output of a cell that may serve as a new gate: one that stores nothing and has one output,
 * which depends on all its inputs. NULL for any other. */
const kl_pin *kl_cell_sole_output(const kl_cell *cell);

/* kl_netlist_add with a mark. */
kl_net kl_add_marked(kl_netlist *netlist, kl_kind kind, const kl_net *fanins, size_t width,
                     uint32_t mark);

/* Steps a flip-flop's pin back over an inverter inside its cell, and says whether it did. */
bool kl_absorb_inverter(const kl_netlist *netlist, kl_net *pin);

/* Whether the gate of `net` is `function`, with its fan-ins on the function's pins. */
bool kl_gate_computes(const kl_netlist *netlist, kl_net net, const kl_function *function);

static inline kl_net *kl_flop_control(kl_flop *flop, kl_control control)
{
    kl_net *const nets[KL_CONTROL_COUNT] = {&flop->d, &flop->clock, &flop->clear, &flop->preset};
    return nets[control];
}

#endif
