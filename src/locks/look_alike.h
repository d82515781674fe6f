/* Attack-aware placement, the first countermeasure in Titan's discussion.
 *
 * Both searches hide gates on trial and keep the places where the shipped gnn is torn. They never
 * ask whether it is wrong: a network that is trained on such places would learn to say the
 * opposite. Among such places they prefer those whose errors mask one another. Where the budget
 * ends, they keep what they have. */
#ifndef KL_LOCKS_LOOK_ALIKE_H
#define KL_LOCKS_LOOK_ALIKE_H

#include "locks/lock.h"

/* Reorders `gates` so that the first `wanted`, hidden together, are the hardest to name. Any such
 * run holds each kind of gate in the same share as all of them do. */
kl_status kl_rank_obscure_gates(const kl_locking *locking, kl_ids gates, size_t wanted,
                                kl_error *err);

enum { KL_WIDEST_TWIN = 4 };

/* Twins are gates of one kind and level with no driver in common. Each offers the other's drivers
 * as its decoys, so that the two netlists that a swap gives have the same wires on offer. */
typedef struct {
    bool paired;
    uint32_t width;
    kl_net own[KL_WIDEST_TWIN], lent[KL_WIDEST_TWIN];
} kl_twin;

/* Reorders `gates` so that they start with up to `wanted`, rounded up to even, that are twins side
 * by side. `*twins` is by net, in the locking's pool. */
kl_status kl_pair_twins(const kl_locking *locking, kl_ids gates, size_t wanted,
                        const kl_twin **twins, kl_error *err);

/* The decoy for the pin that `driver` drives. */
static inline kl_net kl_twin_lends(const kl_twin *twin, kl_net driver)
{
    uint32_t pin = 0;
    while (twin->own[pin] != driver)
        pin++;
    return twin->lent[pin];
}

#endif
