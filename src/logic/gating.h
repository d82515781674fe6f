/* Where the key alone decides whether a pin passes its signal on: the data pins of a key
 * multiplexer, and the pins of an AND or OR beside a key signal. Only there can a key open a loop.
 */
#ifndef KL_LOGIC_GATING_H
#define KL_LOGIC_GATING_H

#include "logic/logic.h"

typedef struct {
    kl_aig *aig;
    const kl_netlist *netlist;
    bool *key_only; /* by net: depends on nothing but the key */
    kl_lit *values; /* of those nets */
} kl_gating;

/* Builds the logic of the key in `aig`, on a literal for each bit. Where memory runs out, the pool
 * is marked. */
kl_gating kl_gating_of(const kl_netlist *netlist, const kl_lit *key, kl_aig *aig, kl_pool *pool);

/* True under the keys that let the pin through. */
kl_lit kl_gating_passes(const kl_gating *gating, kl_net net, uint32_t pin);

#endif
