#include "advise/recipes.h"

#include <math.h>

#include "locks/place.h"

#define FIRST_SCALE 0.35 /* times the overhead; about right for most schemes */
#define AIM 0.98         /* of the limit: one size comes out a little different each time */
#define FULL_ENOUGH 0.95

enum { TRIES = 6 };

/* `redact` comes last in a compound, so that it hides some of the other lock too. With less than
 * a third of the area it wins short audits, but `sat` finds its mixer's bits within minutes. */
const kl_recipe kl_recipes[KL_RECIPE_COUNT] = {
    {"lut+redact", "masking", {"lut", .scorer = kl_score_masking}, {.scheme = "redact"}, 0.65},
    {"redact", "cone-impact", .first = {.scheme = "redact"}},
    {"mux+redact", "attack-aware", {"mux", .attack_aware = true}, {.scheme = "redact"}, 0.4},
    {"redact", "masking", .first = {"redact", .scorer = kl_score_masking}},
    {"camo-wire+redact",
     "attack-aware",
     {"camo-wire", .attack_aware = true},
     {.scheme = "redact"},
     0.4},
    {"camo-gate+redact",
     "attack-aware",
     {"camo-gate", .attack_aware = true},
     {.scheme = "redact"},
     0.4},
    {"lut", "masking", .first = {"lut", .scorer = kl_score_masking}},
    {"camo-wire", "attack-aware", .first = {"camo-wire", .attack_aware = true}},
    {"mux", "attack-aware", .first = {"mux", .attack_aware = true}},
    {"camo-unified", "attack-aware", .first = {"camo-unified", .attack_aware = true}},
    {"dmux", "attack-aware", .first = {"dmux", .attack_aware = true}},
};

/* Searches for the largest scale within the limits. Where the scheme refuses one, as for its depth,
 * a smaller one may do. */
static kl_status build_stage(kl_stage stage, const kl_netlist *original, const uint8_t *earlier_key,
                             kl_overhead_limits limits, kl_random *random, const kl_budget *budget,
                             kl_locked *best, kl_error *err)
{
    if (limits.area <= 0)
        return KL_OK;
    kl_lock_params params = {.scale = fmin(1, FIRST_SCALE * limits.area),
                             .scorer = stage.scorer,
                             .limit_depth = limits.limit_depth,
                             .max_depth_overhead = limits.depth};
    bool refused = true;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        /* The first try only measures the scheme, for which a slow placement is not needed. */
        params.attack_aware = stage.attack_aware && attempt > 0;
        const bool counts = params.attack_aware == stage.attack_aware;
        KL_LOCKED(locked);
        const kl_status status = kl_lock_run(kl_lock_find(stage.scheme), original, earlier_key,
                                             &params, random, budget, &locked, err);
        if (status != KL_OK && kl_budget_spent(budget))
            return KL_OK;
        refused &= status == KL_BAD_INPUT;
        if (status != KL_OK && status != KL_BAD_INPUT)
            return status;
        const double area = status == KL_OK ? locked.area_overhead : 2 * limits.area;
        const bool fits = counts && area <= limits.area;
        if (area > limits.area && params.scale * (double)original->order.count <= 1)
            break; /* one gate is too many */
        if (fits && (!best->key || area > best->area_overhead))
            KL_SWAP(*best, locked);
        if (kl_budget_spent(budget) ||
            (fits && (area >= FULL_ENOUGH * limits.area || params.scale == 1)))
            break;
        params.scale = fmin(1, params.scale * AIM * limits.area / fmax(area, limits.area / 4));
    }
    return refused ? KL_BAD_INPUT : KL_OK;
}

/* What is left of an overhead, as a fraction of the netlist that has used part of it. */
static double left_of(double limit, double used)
{
    return fmax(0, (1 + limit) / (1 + used) - 1 - 1e-12);
}

kl_status kl_recipe_build(const kl_recipe *recipe, const kl_netlist *original,
                          const uint8_t *earlier_key, kl_overhead_limits limits, kl_random *random,
                          const kl_budget *budget, kl_locked *locked, kl_error *err)
{
    if (!recipe->second.scheme)
        return build_stage(recipe->first, original, earlier_key, limits, random, budget, locked,
                           err);
    KL_LOCKED(inner);
    kl_overhead_limits part = limits;
    part.area *= recipe->first_share;
    KL_TRY(build_stage(recipe->first, original, earlier_key, part, random, budget, &inner, err));
    if (!inner.key)
        return KL_OK;
    part.area = left_of(limits.area, inner.area_overhead);
    part.depth = left_of(limits.depth, inner.depth_overhead);
    KL_TRY(
        build_stage(recipe->second, &inner.netlist, inner.key, part, random, budget, locked, err));
    locked->added_bits += inner.added_bits;
    locked->area_overhead = (1 + inner.area_overhead) * (1 + locked->area_overhead) - 1;
    locked->depth_overhead = (1 + inner.depth_overhead) * (1 + locked->depth_overhead) - 1;
    return KL_OK;
}
