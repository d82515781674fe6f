/* Recovers a key from an oracle by local search over sites: annealing from a prior, then a finish
 * that hunts down rare errors and repairs them with a solver. */
#ifndef KL_REFINE_SEARCH_H
#define KL_REFINE_SEARCH_H

#include "oracle/allowance.h"
#include "refine/choices.h"

typedef struct {
    const kl_choices *choices;
    kl_allowance allowance; /* its count is updated */
    uint64_t seed;
    uint8_t *key; /* the start, and then the best found */
    /* Takes each new best key, from any thread but one at a time. May be NULL. */
    void (*offer)(void *context, const uint8_t *key);
    void *context;

    uint64_t moves;
    bool settled; /* the key fits all answers, and no single change is left to test */
} kl_search;

kl_status kl_search_run(kl_search *search, const kl_budget *budget, kl_error *err);

#endif
