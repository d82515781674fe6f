#ifndef KL_NETLIST_NETLIST_H
#define KL_NETLIST_NETLIST_H

#include "base/error.h"
#include "base/memory.h"
#include "base/names.h"

/* Names a net and the gate that drives it. KL_NONE is no net. */
typedef uint32_t kl_net;

typedef enum {
    KL_UNDRIVEN, /* mentioned but not yet defined; none is left in a finished netlist */
    KL_INPUT,
    KL_KEY,
    KL_STATE, /* a flip-flop's output */
    KL_CONST0,
    KL_CONST1,
    KL_BUF,
    KL_NOT,
    KL_AND, /* AND to XNOR take one or more fan-ins */
    KL_NAND,
    KL_OR,
    KL_NOR,
    KL_XOR,
    KL_XNOR,
    KL_MUX, /* (s, a, b) is `s ? b : a` */
    KL_LUT, /* the first fan-in is the lowest index bit */
    KL_KIND_COUNT,
} kl_kind;

enum { KL_MAX_LUT_WIDTH = 16 };

/* The fuzzers lower it, to stay within their memory. */
#ifndef KL_MAX_NETS
#define KL_MAX_NETS (50 * 1000 * 1000)
#endif

/* What a gate or flip-flop was in the user's file: KL_FIRST_CELL + n is the library's cell n.
 * Writers check the mark against the gate, so an edit need not mind it. */
enum {
    KL_NO_CELL,
    KL_WIRING,    /* a plain connection or constant, as in `assign a = b` */
    KL_FLOP_PART, /* logic inside a flip-flop's cell, before its stored bit */
    KL_FIRST_CELL,
};

typedef struct {
    uint32_t first, width; /* its fan-ins in `fanins` */
    uint32_t table;        /* a LUT's first word in `tables` */
    uint32_t name;         /* in `names`, or KL_NONE: writers make one up */
    uint32_t line;         /* of its definition, or until then of its first use; 0 if unknown */
    kl_kind kind;
    uint32_t cell;
} kl_gate;

typedef struct {
    kl_net net;
    uint32_t name; /* need not be the net's own */
} kl_port;

typedef struct {
    kl_net q, d;
    kl_net clock, clear, preset; /* KL_NONE where absent; clear and preset act at once, on 1 */
    int8_t initial;              /* 0, 1, or -1 for unknown */
    bool latch;                  /* transparent while the clock is 1 */
    uint32_t cell;
    const char *instance; /* its name in Verilog, in the netlist's pool; may be NULL */
} kl_flop;

/* A port as a Verilog module's header lists it. The bits of a bus are the ports `name[N]`. */
typedef struct {
    const char *name;
    int32_t left, right;
    bool bus;
} kl_header_port;

/* A gate-level circuit. Start from {0}, build or edit it, then call kl_netlist_finish. Building
 * calls do not fail one by one: running out of memory sticks, and finishing reports it. Threads
 * may share a finished netlist. */
typedef struct kl_netlist {
    kl_pool pool;
    const char *path; /* for messages; may be NULL */
    kl_names names;
    kl_ids net_of_name; /* KL_NONE for a name that only a port bears */
    KL_VECTOR(kl_gate) gates;
    kl_ids fanins;
    KL_VECTOR(uint64_t) tables;
    kl_ids input_ports; /* data and key inputs, as declared */
    KL_VECTOR(kl_port) output_ports;
    KL_VECTOR(kl_flop) flops;

    /* What lets a written file drop back into the user's flow. Each may be absent. */
    const char *module;
    KL_VECTOR(kl_header_port) header;
    struct kl_library *library; /* shared; the netlist holds one reference */

    /* Set by kl_netlist_finish: the combinational view under full scan. */
    kl_ids inputs;   /* data inputs, then each flip-flop's Q */
    kl_ids keys;     /* as declared */
    kl_ids outputs;  /* output ports, then each flip-flop's D */
    kl_ids order;    /* the gates that reach `outputs`, each after its fan-ins, loops aside */
    kl_ids feedback; /* nets that `order` reads before it sets them; cutting them opens all loops */
} kl_netlist;

#define KL_NETLIST(name) KL_AUTO(kl_netlist_free) kl_netlist name = {0}

void kl_netlist_free(kl_netlist *netlist);

/* Keeps all net numbers. `copy` must be empty. */
kl_status kl_netlist_copy(const kl_netlist *netlist, kl_netlist *copy, kl_error *err);

/* Gives an empty netlist the path, module name, header and library of another. */
void kl_netlist_inherit(kl_netlist *heir, const kl_netlist *netlist);

/* Refuses an undriven net that an output or flip-flop depends on, and derives the scan view.
 * Call it again after any edit. */
kl_status kl_netlist_finish(kl_netlist *netlist, kl_error *err);

void kl_netlist_set_path(kl_netlist *netlist, const char *path);

/* The number of a name, for a port; KL_NONE where memory ran out. */
uint32_t kl_netlist_intern(kl_netlist *netlist, const char *name, size_t length);

/* The net of that name, added as undriven where it is new; KL_NONE where memory ran out. */
kl_net kl_netlist_mention(kl_netlist *netlist, const char *name, size_t length, size_t line);

/* KL_NONE where no net has that name. */
kl_net kl_netlist_find(const kl_netlist *netlist, const char *name);

/* Names or renames a net. Another net that bore the name loses it. */
void kl_netlist_set_name(kl_netlist *netlist, kl_net net, const char *name);

/* Adds a net with no name. `fanins` must not point into the netlist. */
kl_net kl_netlist_add(kl_netlist *netlist, kl_kind kind, const kl_net *fanins, size_t width);

/* Gives `net` a new driver. `fanins` and `table` must not point into the netlist. */
void kl_netlist_define(kl_netlist *netlist, kl_net net, kl_kind kind, const kl_net *fanins,
                       size_t width);
void kl_netlist_define_lut(kl_netlist *netlist, kl_net net, const uint64_t *table,
                           const kl_net *fanins, size_t width);

/* Moves a gate to a new, nameless net and returns that; the caller then redefines `net`. This
 * inserts logic after a gate while its name and its readers stay put. */
kl_net kl_netlist_detach(kl_netlist *netlist, kl_net net);

/* Has the port or flip-flop at that place of `outputs` read another net. */
void kl_netlist_move_output(kl_netlist *netlist, size_t index, kl_net net);

/* `kind` is KL_INPUT or KL_KEY. */
void kl_netlist_declare_input(kl_netlist *netlist, kl_net net, kl_kind kind);
void kl_netlist_declare_output(kl_netlist *netlist, kl_net net, uint32_t name);
/* Copies the instance name. */
void kl_netlist_declare_flop(kl_netlist *netlist, kl_flop flop);

/* Declares a key input `keyinputN` with the next free N. */
kl_net kl_netlist_add_key(kl_netlist *netlist);

/* Variadic shorthands, as in KL_ADD_GATE(netlist, KL_XOR, a, b). */
#define KL_NETS(...) (const kl_net[]){__VA_ARGS__}, KL_COUNT(((const kl_net[]){__VA_ARGS__}))
#define KL_ADD_GATE(netlist, kind, ...) kl_netlist_add(netlist, kind, KL_NETS(__VA_ARGS__))
#define KL_DEFINE_GATE(netlist, net, kind, ...) \
    kl_netlist_define(netlist, net, kind, KL_NETS(__VA_ARGS__))

static inline kl_net *kl_fanins(const kl_netlist *netlist, kl_net net)
{
    return netlist->fanins.at + netlist->gates.at[net].first;
}

static inline const uint64_t *kl_table(const kl_netlist *netlist, kl_net net)
{
    return netlist->tables.at + netlist->gates.at[net].table;
}

static inline size_t kl_table_words(size_t width)
{
    return width <= 6 ? 1 : (size_t)1 << (width - 6);
}

static inline bool kl_table_bit(const uint64_t *table, size_t row)
{
    return table[row / 64] >> (row % 64) & 1;
}

/* False for inputs of any kind and flip-flop outputs; true for constants. */
static inline bool kl_is_gate(kl_kind kind)
{
    return kind >= KL_CONST0;
}

/* True for NOT, NAND, NOR and XNOR, each of which follows its plain form in kl_kind. */
static inline bool kl_is_inverting(kl_kind kind)
{
    return kind == KL_NOT || kind == KL_NAND || kind == KL_NOR || kind == KL_XNOR;
}

/* The gate from BUF to XNOR with the inverse output. */
static inline kl_kind kl_opposite_kind(kl_kind kind)
{
    return kl_is_inverting(kind) ? kind - 1 : kind + 1;
}

/* In capitals, as BENCH spells it. */
const char *kl_kind_name(kl_kind kind);

/* NULL for a net with no name. */
const char *kl_net_name(const kl_netlist *netlist, kl_net net);

/* The name of `outputs.at[index]`: its port's, or that of its flip-flop's Q. May be NULL. */
const char *kl_output_name(const kl_netlist *netlist, size_t index);

#endif
