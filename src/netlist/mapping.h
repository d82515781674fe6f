/* A netlist as instances of its library's cells. */
#ifndef KL_NETLIST_MAPPING_H
#define KL_NETLIST_MAPPING_H

#include "netlist/library.h"

typedef struct {
    const kl_cell *cell;
    const char *name; /* may be NULL */
    uint32_t first;   /* in `pins`: a net for each of the cell's pins, KL_NONE where it is open */
} kl_placed;

typedef struct {
    KL_VECTOR(kl_placed) instances;
    kl_ids pins;
    bool *placed; /* by net: an instance drives it */
    size_t net_count;
    size_t unplaced; /* gates and flip-flops that the library cannot make; wiring needs no cell */
} kl_mapping;

/* Keeps each cell that still fits its gate or flip-flop, and builds the rest from the smallest
 * cells that serve, rewriting gates where it must. The netlist keeps its function but is left
 * unfinished, and logic inside flip-flops' cells is gone from it. Without a library nothing is
 * placed. `mapping` starts as {0} and lives in `pool`. */
kl_status kl_netlist_map(kl_netlist *netlist, kl_pool *pool, kl_mapping *mapping, kl_error *err);

/* Adds an instance with all pins open and returns them, until the next call; NULL on failure. */
kl_net *kl_mapping_add(kl_mapping *mapping, kl_pool *pool, const kl_cell *cell, const char *name);

/* The part of kl_netlist_map that places flip-flops. One that is placed loses its pins. */
void kl_map_flops(kl_netlist *netlist, kl_pool *pool, kl_mapping *mapping);

#endif
