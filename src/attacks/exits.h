/* Finds where programmable logic meets the design, by behaviour: under random keys its outputs are
 * a coin toss for every input, which the gates that they feed are not. */
#ifndef KL_ATTACKS_EXITS_H
#define KL_ATTACKS_EXITS_H

#include "sim/probe.h"

typedef struct {
    kl_ids nets;       /* the last such nets before the outputs, in the netlist's order */
    bool *kept;        /* by net: an exit, or logic that is still needed once they are cut */
    const bool *keyed; /* by net: a key input reaches it */
    size_t least_bits;
    uint32_t *seen, walks;
    kl_net *stack;
} kl_exits;

/* Tables around a fabric may be cut out with it, or left to `refine`; either can do better. */
typedef struct {
    kl_exits at[2];
    size_t count;
} kl_cuts;

/* `locked` has no loops. Where it finds any, it has built `probe` from it. */
kl_status kl_cuts_find(const kl_netlist *locked, uint64_t seed, kl_probe *probe, kl_pool *pool,
                       kl_cuts *found, kl_error *err);

/* The nets of the design that enter the logic behind an exit, the nearest first and at most
 * `limit`. Returns how many. */
size_t kl_exits_entries(kl_exits *exits, const kl_netlist *locked, kl_net exit, kl_net *entries,
                        size_t limit);

#endif
