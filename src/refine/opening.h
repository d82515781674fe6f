/* Opens a netlist's loops, so that a local search can simulate it in one pass.
 *
 * Some pins that the key can block are tied to 0. A right key stays right where it blocks such a
 * pin, and also where it keeps the pin in a harmless loop, whose state does not matter. A pin that
 * the design needs may be tied by mistake, so each opening revises the last. */
#ifndef KL_REFINE_OPENING_H
#define KL_REFINE_OPENING_H

#include "base/random.h"
#include "sites/sites.h"

/* Starts with `netlist` and `random` set. */
typedef struct {
    const kl_netlist *netlist;
    kl_random random;
    kl_pool pool;
    bool *tied; /* by place in the netlist's `fanins` */
} kl_opening;

/* Fills the empty `opened` with a copy that has the same ports. It keeps the pins that `key` uses
 * where it can, then those tied last time. A loop that no key can open stays. */
kl_status kl_opening_next(kl_opening *opening, const uint8_t *key, kl_netlist *opened,
                          kl_error *err);

/* Has `key` keep off the pins that were tied in `opened`, but close each loop that runs through XOR
 * gates alone: a lock does that where it wants the loop to cancel out. `sites` are those of the
 * opening's own netlist. */
kl_status kl_opening_guess_loops(const kl_opening *opening, const kl_sites *sites,
                                 const kl_netlist *opened, uint8_t *key, kl_error *err);

/* A network has never seen these ties, so at their sites `prior` comes to favour `key`. */
void kl_opening_trust_key(const kl_netlist *opened, const kl_sites *sites, const uint8_t *key,
                          float *prior);

static inline void kl_opening_free(kl_opening *opening)
{
    kl_pool_free(&opening->pool);
}

#endif
