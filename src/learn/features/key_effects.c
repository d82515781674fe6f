/* What wrong keys do. The true key is unknown, so in each lane one drawn at random stands in for
 * it, and other keys are scored against its outputs. */
#include <math.h>
#include <string.h>

#include "learn/features/rig.h"

typedef struct {
    kl_rig *rig;
    size_t bits, outputs;
    kl_block *right;  /* by locked output: its value under the stand-in */
    kl_block *kept;   /* by key bit */
    uint32_t *errors; /* by locked output: the lanes in which it was last wrong */
} trial;

typedef struct {
    float error_rate, distance;
} damage;

/* Simulates the rig's keys. */
KL_SIMD static damage assess(trial *t)
{
    kl_rig_simulate(t->rig, &t->rig->keyed);
    kl_block spoilt = {0};
    double errors = 0;
    for (size_t i = 0; i < t->outputs; i++) {
        const kl_block wrong = t->right[i] ^ kl_lit_value(t->rig->values, t->rig->locked.at[i].lit);
        spoilt |= wrong;
        errors += t->errors[i] = kl_block_count(&wrong);
    }
    return (damage){(float)kl_block_count(&spoilt) / KL_LANES,
                    kl_ratio(errors, (double)t->outputs * KL_LANES)};
}

/* By key bit, the lanes in which it reaches an output. */
static const kl_block *trace_keys(kl_rig *rig)
{
    kl_rig_trace(rig, &rig->keyed);
    return rig->traces + kl_logic_key_node(&rig->logic, 0);
}

static void weigh_errors(const trial *t, float *f)
{
    for (size_t i = 0; i < t->outputs; i++) {
        const kl_locked_output *output = &t->rig->locked.at[i];
        const float share = kl_ratio(t->errors[i], (double)t->outputs * KL_LANES);
        f[KL_F_WIDE_LOAD] += output->wide ? share * output->keys : 0;
        f[KL_F_DISTANCE_64] += output->keys > 64 ? share : 0;
        f[KL_F_DISTANCE_256] += output->keys > 256 ? share : 0;
        f[KL_F_DISTANCE_1024] += output->keys > 1024 ? share : 0;
        f[KL_F_CONE_LOAD] += share * output->keys;
        f[KL_F_SERIES_LOAD] += share * output->series;
        f[KL_F_PEEL_LOAD] += share * output->peel;
    }
}

/* The keys that the rig last simulated are the stand-ins. */
static void measure_corruption(trial *t, float *f)
{
    kl_rig *rig = t->rig;
    for (size_t i = 0; i < t->outputs; i++)
        t->right[i] = kl_lit_value(rig->values, rig->locked.at[i].lit);
    memcpy(t->kept, rig->keys, t->bits * sizeof *t->kept);
    for (size_t lane = 0; lane < KL_LANES; lane++)
        kl_lane_flip(&rig->keys[lane % t->bits], lane);
    const damage one = assess(t);
    f[KL_F_BIT_ERROR_RATE] = one.error_rate;
    f[KL_F_BIT_SPREAD] = kl_ratio(one.distance * (double)t->outputs, one.error_rate);

    memcpy(rig->keys, t->kept, t->bits * sizeof *t->kept);
    kl_blocks_perturb(&rig->random, rig->keys, t->bits, 4);
    const damage near = assess(t);
    f[KL_F_NEAR_DISTANCE] = near.distance;
    f[KL_F_NEAR_ERROR_RATE] = near.error_rate;

    kl_blocks_random(&rig->random, rig->keys, t->bits);
    const damage far = assess(t);
    f[KL_F_ERROR_RATE] = far.error_rate;
    f[KL_F_DISTANCE] = far.distance;
    f[KL_F_WRONG_OUTPUTS] = far.distance * (float)t->outputs;
    f[KL_F_STEEPNESS] = fminf(1, kl_ratio(near.distance, far.distance));
    weigh_errors(t, f);
}

/* Compares the lanes in which each key bit shows under two draws of the keys. */
KL_SIMD static void measure_masking(trial *t, float *f)
{
    memcpy(t->kept, trace_keys(t->rig), t->bits * sizeof *t->kept);
    kl_blocks_random(&t->rig->random, t->rig->keys, t->bits);
    kl_rig_simulate(t->rig, &t->rig->keyed);
    const kl_block *traces = trace_keys(t->rig);
    uint64_t shown = 0, masked = 0, silent = 0;
    for (size_t bit = 0; bit < t->bits; bit++) {
        const kl_block lost = t->kept[bit] & ~traces[bit];
        shown += kl_block_count(&t->kept[bit]);
        masked += kl_block_count(&lost);
        silent += !kl_block_any(&t->kept[bit]);
    }
    f[KL_F_ACTIVE_BITS] = (float)shown / KL_LANES;
    f[KL_F_SILENT_BITS] = kl_ratio((double)silent, (double)t->bits);
    f[KL_F_MASKING] = kl_ratio((double)masked, (double)shown);
}

void kl_measure_key_effects(kl_rig *rig, float *features)
{
    trial t = {.rig = rig, .bits = rig->logic.keys, .outputs = rig->locked.count};
    t.right = KL_NEW(&rig->pool, kl_block, t.outputs);
    t.kept = KL_NEW(&rig->pool, kl_block, t.bits);
    t.errors = KL_NEW(&rig->pool, uint32_t, t.outputs);
    if (rig->pool.failed || !t.outputs)
        return;
    measure_corruption(&t, features);
    measure_masking(&t, features);
}
