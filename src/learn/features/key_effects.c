/* What wrong keys do. The true key is unknown, so one drawn at random stands in for it: other keys
 * are scored against its outputs, and a short search rehearses an attack on it. */
#include <math.h>
#include <string.h>

#include "learn/features/rig.h"

#ifndef SEARCH_STEPS
#define SEARCH_STEPS 16
#endif

typedef struct {
    kl_rig *rig;
    size_t bits, outputs;
    kl_block *right;      /* by locked output: its value under the stand-in */
    kl_block *kept;       /* by key bit */
    uint32_t *errors;     /* by locked output: the lanes in which it was last wrong */
    uint8_t *target;      /* the stand-in of a search */
    uint8_t *key, *trial; /* the search's best key, and its next try */
    float *gains;         /* by key bit */
} rehearsal;

typedef struct {
    float error_rate, distance, loss;
} damage;

static void adopt_as_right(rehearsal *r)
{
    kl_rig_simulate(r->rig, &r->rig->keyed);
    for (size_t i = 0; i < r->outputs; i++)
        r->right[i] = kl_lit_value(r->rig->values, r->rig->locked.at[i].lit);
}

/* Simulates the rig's keys. As in `refine`, the loss favours outputs that are wholly right. */
KL_SIMD static damage assess(rehearsal *r)
{
    kl_rig_simulate(r->rig, &r->rig->keyed);
    kl_block spoilt = {0};
    double errors = 0, loss = 0;
    for (size_t i = 0; i < r->outputs; i++) {
        const kl_block wrong = r->right[i] ^ kl_lit_value(r->rig->values, r->rig->locked.at[i].lit);
        spoilt |= wrong;
        errors += r->errors[i] = kl_block_count(&wrong);
        loss += sqrtf((float)r->errors[i]);
    }
    return (damage){(float)kl_block_count(&spoilt) / KL_LANES,
                    kl_ratio(errors, (double)r->outputs * KL_LANES), (float)loss};
}

/* Leaves in each key bit's first trace the lanes in which it reaches an output that is right, and
 * in its second those in which it reaches a wrong one. */
KL_SIMD static const kl_block *trace_keys(rehearsal *r)
{
    kl_rig *rig = r->rig;
    kl_rig_clear_traces(rig);
    for (size_t i = 0; i < r->outputs; i++) {
        const kl_lit lit = rig->locked.at[i].lit;
        const kl_block wrong = r->right[i] ^ kl_lit_value(rig->values, lit);
        rig->traces[2 * (size_t)kl_node_of(lit)] = ~wrong;
        rig->traces[2 * (size_t)kl_node_of(lit) + 1] = wrong;
    }
    kl_rig_trace(rig, &rig->keyed);
    return rig->traces + 2 * (size_t)kl_logic_key_node(&rig->logic, 0);
}

static void weigh_errors(const rehearsal *r, float *f)
{
    for (size_t i = 0; i < r->outputs; i++) {
        const kl_locked_output *output = &r->rig->locked.at[i];
        const float share = kl_ratio(r->errors[i], (double)r->outputs * KL_LANES);
        f[KL_F_DISTANCE_64] += output->keys > 64 ? share : 0;
        f[KL_F_DISTANCE_256] += output->keys > 256 ? share : 0;
        f[KL_F_DISTANCE_1024] += output->keys > 1024 ? share : 0;
        f[KL_F_CONE_LOAD] += share * output->keys;
        f[KL_F_SERIES_LOAD] += share * output->series;
        f[KL_F_PEEL_LOAD] += share * output->peel;
    }
}

/* Each lane has a stand-in of its own, so these are means over 512 keys. */
static void measure_corruption(rehearsal *r, float *f)
{
    kl_rig *rig = r->rig;
    adopt_as_right(r);
    memcpy(r->kept, rig->keys, r->bits * sizeof *r->kept);
    for (size_t lane = 0; lane < KL_LANES; lane++)
        kl_lane_flip(&rig->keys[lane % r->bits], lane);
    const damage one = assess(r);
    f[KL_F_BIT_ERROR_RATE] = one.error_rate;
    f[KL_F_BIT_SPREAD] = kl_ratio(one.distance * (double)r->outputs, one.error_rate);

    memcpy(rig->keys, r->kept, r->bits * sizeof *r->kept);
    kl_blocks_perturb(&rig->random, rig->keys, r->bits, 4);
    const damage near = assess(r);
    f[KL_F_NEAR_DISTANCE] = near.distance;
    f[KL_F_NEAR_ERROR_RATE] = near.error_rate;

    kl_blocks_random(&rig->random, rig->keys, r->bits);
    const damage far = assess(r);
    f[KL_F_ERROR_RATE] = far.error_rate;
    f[KL_F_DISTANCE] = far.distance;
    f[KL_F_WRONG_OUTPUTS] = far.distance * (float)r->outputs;
    f[KL_F_STEEPNESS] = fminf(1, kl_ratio(near.distance, far.distance));
    weigh_errors(r, f);
}

/* Compares the lanes in which each key bit shows under two draws of the keys. */
KL_SIMD static void measure_masking(rehearsal *r, float *f)
{
    const kl_block *traces = trace_keys(r);
    for (size_t bit = 0; bit < r->bits; bit++)
        r->kept[bit] = traces[2 * bit] | traces[2 * bit + 1];
    kl_blocks_random(&r->rig->random, r->rig->keys, r->bits);
    kl_rig_simulate(r->rig, &r->rig->keyed);
    trace_keys(r);
    uint64_t shown = 0, masked = 0, silent = 0;
    for (size_t bit = 0; bit < r->bits; bit++) {
        const kl_block lost = r->kept[bit] & ~(traces[2 * bit] | traces[2 * bit + 1]);
        shown += kl_block_count(&r->kept[bit]);
        masked += kl_block_count(&lost);
        silent += !kl_block_any(&r->kept[bit]);
    }
    f[KL_F_ACTIVE_BITS] = (float)shown / KL_LANES;
    f[KL_F_SILENT_BITS] = kl_ratio((double)silent, (double)r->bits);
    f[KL_F_MASKING] = kl_ratio((double)masked, (double)shown);
}

/* A bit's gain is near 1 where flipping it would only mend outputs, and near -1 where it would
 * only break them. */
KL_SIMD static void estimate_gains(rehearsal *r)
{
    const kl_block *traces = trace_keys(r);
    for (size_t bit = 0; bit < r->bits; bit++) {
        const float breaks = (float)kl_block_count(&traces[2 * bit]);
        const float mends = (float)kl_block_count(&traces[2 * bit + 1]);
        r->gains[bit] = (mends - breaks) / (mends + breaks + 4);
    }
}

/* Flips many promising bits at once, and fewer after a try that did not help. Returns the damage
 * of the best key. */
static damage search(rehearsal *r, float *left, float *load)
{
    kl_rig *rig = r->rig;
    kl_blocks_spread(r->key, rig->keys, r->bits);
    damage best = assess(r);
    const float first = best.distance;
    double boldness = 1;
    for (int step = 0; step < SEARCH_STEPS && best.distance > 0; step++) {
        if (step == 0 || memcmp(r->key, r->trial, r->bits) == 0)
            estimate_gains(r);
        for (size_t bit = 0; bit < r->bits; bit++)
            r->trial[bit] = r->key[bit] ^ (kl_random_unit(&rig->random) < boldness * r->gains[bit]);
        kl_blocks_spread(r->trial, rig->keys, r->bits);
        const damage tried = assess(r);
        boldness = tried.loss <= best.loss ? fmin(2 * boldness, 4) : boldness / 2;
        if (tried.loss <= best.loss) {
            best = tried;
            memcpy(r->key, r->trial, r->bits);
        }
    }
    kl_blocks_spread(r->key, rig->keys, r->bits);
    assess(r);
    for (size_t i = 0; i < r->outputs; i++)
        *load += rig->locked.at[i].keys * kl_ratio(r->errors[i], (double)r->outputs * KL_LANES);
    *left = fminf(1, kl_ratio(best.distance, first));
    return best;
}

/* Draws a stand-in, and a first key with one bit in `rarity` wrong. */
static void start_search(rehearsal *r, size_t rarity)
{
    for (size_t bit = 0; bit < r->bits; bit++) {
        r->target[bit] = kl_random_bit(&r->rig->random);
        r->key[bit] = r->target[bit] ^ !kl_random_below(&r->rig->random, rarity);
    }
    kl_blocks_spread(r->target, r->rig->keys, r->bits);
    adopt_as_right(r);
}

void kl_measure_key_effects(kl_rig *rig, float *features)
{
    rehearsal r = {.rig = rig, .bits = rig->logic.keys, .outputs = rig->locked.count};
    r.right = KL_NEW(&rig->pool, kl_block, r.outputs);
    r.kept = KL_NEW(&rig->pool, kl_block, r.bits);
    r.errors = KL_NEW(&rig->pool, uint32_t, r.outputs);
    r.target = KL_NEW(&rig->pool, uint8_t, r.bits);
    r.key = KL_NEW(&rig->pool, uint8_t, r.bits);
    r.trial = KL_NEW(&rig->pool, uint8_t, r.bits);
    r.gains = KL_NEW(&rig->pool, float, r.bits);
    if (rig->pool.failed || !r.outputs)
        return;
    measure_corruption(&r, features);
    measure_masking(&r, features);

    start_search(&r, 2);
    const damage cold = search(&r, &features[KL_F_SEARCH_LEFT], &features[KL_F_SEARCH_LOAD]);
    features[KL_F_SEARCH_DISTANCE] = cold.distance;
    features[KL_F_SEARCH_ERROR_RATE] = cold.error_rate;

    start_search(&r, 8);
    const damage warm = search(&r, &features[KL_F_MEND_LEFT], &features[KL_F_MEND_LOAD]);
    features[KL_F_MEND_DISTANCE] = warm.distance;
    features[KL_F_MEND_ERROR_RATE] = warm.error_rate;
}
