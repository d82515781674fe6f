/* Where a schematic's gates go: a column for each logic level, and within a column an order that
 * keeps wires short and crossings few (the barycentre sweeps of Sugiyama et al., 1981). It knows
 * no pixels. Without loops it depends on the structure and the order of the ports alone: not on
 * names, the order of the gates or that of a gate's fan-ins. */
#ifndef KL_DRAW_LAYOUT_H
#define KL_DRAW_LAYOUT_H

#include "netlist/netlist.h"

typedef enum {
    KL_COLUMNS_EARLY,  /* a gate stands just after its last driver */
    KL_COLUMNS_LATE,   /* just before its first reader */
    KL_COLUMNS_MIDDLE, /* halfway between those */
} kl_columns;

/* Zero means the default in every field. */
typedef struct {
    /* By net: what to place, such as a cone. Wires from or to other nets are ignored. NULL for the
     * inputs, the keys and all gates that reach an output. */
    const bool *shown;
    kl_columns columns;
    bool inputs_near_readers; /* rather than all in column 0; for late and middle columns */
    uint64_t seed;            /* other than 0 starts from a shuffled order of the inputs */
} kl_layout_options;

/* Both count from 0, from the left and from the top; KL_NONE for a net that is not placed. */
typedef struct {
    uint32_t column, row;
} kl_spot;

/* Every wire runs to a higher column, but for those that close a loop. */
typedef struct {
    size_t count;            /* nets placed */
    size_t columns, tallest; /* `tallest` is the most rows in any column */
    kl_spot *spots;          /* by net */
    kl_net *nets;            /* by column, then row */
    uint32_t *first;         /* column c holds nets[first[c]] to nets[first[c + 1] - 1] */
} kl_layout;

/* The arrays live in `pool`. `options` may be NULL. Time is near linear in the netlist's size. */
kl_status kl_layout_make(const kl_netlist *netlist, const kl_layout_options *options, kl_pool *pool,
                         kl_layout *layout, kl_error *err);

static inline uint32_t kl_layout_rows(const kl_layout *layout, size_t column)
{
    return layout->first[column + 1] - layout->first[column];
}

#endif
