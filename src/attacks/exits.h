/* Finds where programmable logic meets the design, by behaviour: under random keys its outputs are
 * a coin toss for every input, which the gates that they feed are not. */
#ifndef KL_ATTACKS_EXITS_H
#define KL_ATTACKS_EXITS_H

#include "sim/probe.h"
#include "sites/sites.h"

typedef struct {
    kl_ids nets;       /* the last such nets before the outputs, in the netlist's order */
    bool *kept;        /* by net: an exit, or logic that is still needed once they are cut */
    const bool *keyed; /* by net: a key input reaches it */
    size_t least_bits;
    uint32_t *seen, walks;
    kl_net *stack;
} kl_exits;

/* `probe` and `sites` are of `locked`, which has no loops. An exit has `least_bits` key bits or
 * more behind it, and the sites' bits alone toss it: a key gate or a table is a coin too, but
 * `refine` does better on those. */
kl_status kl_exits_find(const kl_netlist *locked, const kl_sites *sites, kl_probe *probe,
                        size_t least_bits, kl_random *random, kl_pool *pool, kl_exits *exits,
                        kl_error *err);

/* The nets of the design that enter the logic behind an exit, the nearest first and at most
 * `limit`. Returns how many. */
size_t kl_exits_entries(kl_exits *exits, const kl_netlist *locked, kl_net exit, kl_net *entries,
                        size_t limit);

#endif
