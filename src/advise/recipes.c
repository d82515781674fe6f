#include "advise/recipes.h"

#include <math.h>
#include <string.h>

#include "locks/mixer.h"
#include "locks/place.h"
#include "netlist/area.h"

#define FIRST_SCALE 0.35 /* times the overhead; about right for most schemes */
#define AIM 0.98         /* of the limit: one size comes out a little different each time */
#define FULL_ENOUGH 0.95
#define TILE_MARGIN 1.1       /* a tile's area varies with its draw */
#define LEAST_TILE_SHARE 0.35 /* of the area, so that a large design gets several tiles */
#define MOST_TILE_SHARE 0.85

enum { TRIES = 5 };

const kl_recipe kl_recipes[KL_RECIPE_COUNT] = {
    {"lut+redact", "masking", {"lut", .scorer = kl_score_masking}, .tiled = true},
    {"redact", "cone-impact", .first = {.scheme = "redact"}},
    {"mux+redact", "attack-aware", {"mux", .attack_aware = true}, .tiled = true},
    {"xor+redact", "masking", {"xor", .scorer = kl_score_masking}, .tiled = true},
    {"redact", "masking", .first = {"redact", .scorer = kl_score_masking}},
    {"camo-wire+redact", "attack-aware", {"camo-wire", .attack_aware = true}, .tiled = true},
    {"camo-gate+redact", "attack-aware", {"camo-gate", .attack_aware = true}, .tiled = true},
    {"lut", "masking", .first = {"lut", .scorer = kl_score_masking}},
    {"camo-wire", "attack-aware", .first = {"camo-wire", .attack_aware = true}},
    {"mux", "attack-aware", .first = {"mux", .attack_aware = true}},
    {"camo-unified", "attack-aware", .first = {"camo-unified", .attack_aware = true}},
    {"dmux", "attack-aware", .first = {"dmux", .attack_aware = true}},
};

bool kl_recipe_has_mixer(const kl_recipe *recipe)
{
    return recipe->tiled || strcmp(recipe->first.scheme, "redact") == 0;
}

/* About the area overhead of a scheme at a size, for which no slow placement or proof is needed. */
static kl_status measure(const char *scheme, kl_lock_params size, const kl_netlist *original,
                         const uint8_t *earlier_key, kl_random *random, const kl_budget *budget,
                         double *overhead, kl_error *err)
{
    KL_LOCKED(draft);
    size.scorer = kl_score_alike;
    KL_TRY(kl_lock_draft(kl_lock_find(scheme), original, earlier_key, &size, random, budget, &draft,
                         err));
    *overhead = kl_netlist_area(&draft.netlist) / kl_netlist_area(original) - 1;
    return isnan(*overhead) ? kl_no_memory(err) : KL_OK;
}

static double rescale(double scale, double area, double limit)
{
    return fmin(1, scale * AIM * limit / fmax(area, limit / 4));
}

/* Searches for the largest scale within the limits. Where the scheme refuses one, as for its depth,
 * a smaller one may do. */
static kl_status build_stage(kl_stage stage, const kl_netlist *original, const uint8_t *earlier_key,
                             kl_overhead_limits limits, kl_random *random, const kl_budget *budget,
                             kl_locked *best, kl_error *err)
{
    if (limits.area <= 0)
        return KL_OK;
    const double guess = fmin(1, FIRST_SCALE * limits.area);
    double guessed_area = limits.area;
    const kl_status measured = measure(stage.scheme, (kl_lock_params){.scale = guess}, original,
                                       earlier_key, random, budget, &guessed_area, err);
    if (measured != KL_OK && measured != KL_BAD_INPUT)
        return kl_budget_spent(budget) ? KL_OK : measured;
    kl_lock_params params = {.scale = rescale(guess, guessed_area, limits.area),
                             .scorer = stage.scorer,
                             .attack_aware = stage.attack_aware,
                             .limit_depth = limits.limit_depth,
                             .max_depth_overhead = limits.depth};
    bool refused = true;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        KL_LOCKED(locked);
        const kl_status status = kl_lock_run(kl_lock_find(stage.scheme), original, earlier_key,
                                             &params, random, budget, &locked, err);
        if (status != KL_OK && kl_budget_spent(budget))
            return KL_OK;
        refused &= status == KL_BAD_INPUT;
        if (status != KL_OK && status != KL_BAD_INPUT)
            return status;
        const double area = status == KL_OK ? locked.area_overhead : 2 * limits.area;
        const bool fits = area <= limits.area;
        if (area > limits.area && params.scale * (double)original->order.count <= 1)
            break; /* one gate is too many */
        if (fits && (!best->key || area > best->area_overhead))
            KL_SWAP(*best, locked);
        if (kl_budget_spent(budget) ||
            (fits && (area >= FULL_ENOUGH * limits.area || params.scale == 1)))
            break;
        params.scale = rescale(params.scale, area, limits.area);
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
    if (!recipe->tiled)
        return build_stage(recipe->first, original, earlier_key, limits, random, budget, locked,
                           err);
    KL_LOCKED(inner);
    kl_overhead_limits part = limits;
    /* A tile with less than a full mixer outlasts a short audit too, but may fall within minutes.
     * Where a full one leaves no room for the other lock, a small one still holds `sat` up. */
    const kl_lock_params full = {.bits = (size_t)2 * KL_MIXER_FULL_BITS};
    double tile;
    KL_TRY(measure("redact", full, original, earlier_key, random, budget, &tile, err));
    const double share = fmax(TILE_MARGIN * tile / limits.area, LEAST_TILE_SHARE);
    part.area *= share <= MOST_TILE_SHARE ? 1 - share : 0.5;
    KL_TRY(build_stage(recipe->first, original, earlier_key, part, random, budget, &inner, err));
    if (!inner.key)
        return KL_OK;
    part.area = left_of(limits.area, inner.area_overhead);
    part.depth = left_of(limits.depth, inner.depth_overhead);
    /* The tile comes last, so that it hides some of the other lock too. */
    KL_TRY(build_stage((kl_stage){.scheme = "redact"}, &inner.netlist, inner.key, part, random,
                       budget, locked, err));
    locked->added_bits += inner.added_bits;
    locked->area_overhead = (1 + inner.area_overhead) * (1 + locked->area_overhead) - 1;
    locked->depth_overhead = (1 + inner.depth_overhead) * (1 + locked->depth_overhead) - 1;
    return KL_OK;
}
