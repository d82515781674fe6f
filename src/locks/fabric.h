/* The logic of a redacted tile: cones of gates mapped to look-up tables of three inputs, whose
 * contents and whose wiring the key sets. */
#ifndef KL_LOCKS_FABRIC_H
#define KL_LOCKS_FABRIC_H

#include "locks/lock.h"

/* A table has a fourth input only for a gate that has one. Wider gates stay as they are. */
enum { KL_TABLE_WIDTH = 3, KL_WIDEST_TABLE = 4 };

/* A table of three inputs with a two-way switch on each: its key bits, and the gates on a path. */
enum { KL_TABLE_BITS = 11, KL_TABLE_DEPTH = 4 };

typedef struct {
    kl_net net;
    kl_net leaves[KL_WIDEST_TABLE];
    uint32_t leaf_count;
    uint32_t generation; /* the tables from a root to this one, both counted */
    uint32_t rows;       /* its function of the leaves, a bit for each row */
} kl_fabric_table;

typedef struct {
    kl_locking *locking;
    kl_pool *pool;
    /* By net: whether it is a gate of the design that a table may replace, and whether a switch
     * may read it. Building clears `open` for the gates that it replaces. */
    bool *open;
    const bool *usable;
    uint32_t *levels;
    uint32_t *readers, *inside; /* the pins and outputs that read it; those that tables replace */
    uint32_t *values;           /* scratch */
    KL_VECTOR(kl_fabric_table) tables; /* the roots first */
    size_t roots, bits;
} kl_fabric;

/* The netlist is finished and has no loops. Where memory runs out here or below, a pool is marked.
 */
kl_fabric kl_fabric_new(kl_locking *locking, bool *open, const bool *usable, kl_pool *pool);

/* Plans a table for `net`, unless that would hide no logic or bring the fabric above `bits`. No
 * root may depend on another. */
bool kl_fabric_add_root(kl_fabric *fabric, kl_net net, size_t bits);

/* Plans tables for the gates before the roots, up to `bits` in all and `generations` deep. */
void kl_fabric_grow(kl_fabric *fabric, size_t bits, uint32_t generations);

/* Builds the tables with at most `fabric->bits` key bits. The roots' own nets are left for the
 * caller to redefine; their tables' outputs go to `outputs`. `spares` are inputs of the circuit,
 * which serve as decoys too. */
void kl_fabric_build(kl_fabric *fabric, const kl_net *spares, size_t spare_count, kl_net *outputs);

#endif
