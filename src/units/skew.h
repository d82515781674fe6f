/* Signal probabilities with each source at one half and all signals taken as independent. Unlike
 * simulation, this tells 2^-64 from 2^-20. */
#ifndef KL_UNITS_SKEW_H
#define KL_UNITS_SKEW_H

#include "logic/aig.h"

/* The chance that each literal is 1; NULL where memory ran out. */
double *kl_skew_chances(const kl_aig *aig, kl_pool *pool);

/* The less likely of a node's two literals. */
static inline kl_lit kl_skew_rare(const double *chances, size_t node)
{
    return kl_lit_of(node) + (chances[kl_lit_of(node) + 1] < chances[kl_lit_of(node)]);
}

/* Inserts `item` into `best`, a list of at most `room` items by rising `keys[item]`. */
void kl_skew_keep_least(const double *keys, uint32_t item, uint32_t *best, size_t *count,
                        size_t room);

#endif
