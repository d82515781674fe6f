/* The protections among which `harden` searches, each built as large as an overhead allows. */
#ifndef KL_ADVISE_RECIPES_H
#define KL_ADVISE_RECIPES_H

#include "locks/run.h"

typedef struct {
    const char *scheme;
    kl_place_scorer *scorer;
    bool attack_aware;
} kl_stage;

/* One lock, or one with a `redact` tile on top. */
typedef struct {
    const char *scheme;    /* the stages' names, joined by a plus */
    const char *placement; /* of the first stage */
    kl_stage first;
    bool tiled;
} kl_recipe;

enum { KL_RECIPE_COUNT = 12 };

/* The likeliest to hold come first. */
extern const kl_recipe kl_recipes[KL_RECIPE_COUNT];

bool kl_recipe_has_mixer(const kl_recipe *recipe);

/* Overheads are fractions. */
typedef struct {
    double area;
    bool limit_depth;
    double depth;
} kl_overhead_limits;

/* Locks and proves as kl_lock_run does. Fails as bad input where a scheme refuses every size.
 * Leaves `locked->key` NULL where none fits the area, or where the budget ended first. */
kl_status kl_recipe_build(const kl_recipe *recipe, const kl_netlist *original,
                          const uint8_t *earlier_key, kl_overhead_limits limits, kl_random *random,
                          const kl_budget *budget, kl_locked *locked, kl_error *err);

#endif
