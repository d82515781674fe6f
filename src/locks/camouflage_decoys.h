/* Draws decoy drivers from earlier in a random topological order, so that no key makes a loop. */
#ifndef KL_LOCKS_CAMOUFLAGE_DECOYS_H
#define KL_LOCKS_CAMOUFLAGE_DECOYS_H

#include "locks/lock.h"
#include "netlist/graph.h"

/* Remembers the netlist as it was, so that the caller may go on to edit it. */
typedef struct {
    kl_random *random;
    bool near;
    kl_net *by_rank;
    uint32_t *rank;        /* KL_NONE for nets that a lock may not use */
    uint32_t *first;       /* each net's fan-ins and readers lie from first[net] to ... */
    kl_net *neighbours;    /* ... first[net + 1] */
    uint32_t *seen, round; /* a net is in `ball` where it was seen in this round */
    kl_net *ball;
} kl_decoys;

/* The netlist has no loops. For attack-aware placement the order is by level, so that twins may
 * read each other's drivers. Where memory runs out the locking's pool is marked. */
kl_decoys kl_decoys_new(const kl_locking *locking);

/* Draws `wanted` distinct decoys for the gate `sink`, none of which it reads already. Returns how
 * many it found: fewer where too few nets precede the gate. */
size_t kl_decoys_draw(kl_decoys *decoys, kl_net sink, kl_net *drawn, size_t wanted);

#endif
