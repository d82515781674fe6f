/* How signals switch and travel, with each pattern under a random key of its own. */
#include "learn/features/rig.h"

/* A signal that takes its rarer value in fewer lanes hardly ever switches. */
enum { SKEWED_LANES = KL_LANES / 64 };

KL_SIMD static float skewed_share(const kl_rig *rig, const kl_ids *nodes)
{
    size_t skewed = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        const unsigned ones = kl_block_count(&rig->values[nodes->at[i]]);
        skewed += ones < SKEWED_LANES || KL_LANES - ones < SKEWED_LANES;
    }
    return kl_ratio((double)skewed, (double)nodes->count);
}

KL_SIMD static float observability(kl_rig *rig)
{
    kl_rig_trace(rig, &rig->gates);
    uint64_t seen = 0;
    for (size_t i = 0; i < rig->gates.count; i++)
        seen += kl_block_count(&rig->traces[rig->gates.at[i]]);
    return kl_ratio((double)seen, (double)rig->gates.count * KL_LANES);
}

static void read_outputs(const kl_rig *rig, kl_block *outputs)
{
    for (size_t i = 0; i < rig->logic.outputs.count; i++)
        outputs[i] = kl_lit_value(rig->values, rig->logic.outputs.at[i]);
}

void kl_measure_signals(kl_rig *rig, float *features)
{
    const size_t inputs = rig->logic.inputs, outputs = rig->logic.outputs.count;
    kl_block *before = KL_NEW(&rig->pool, kl_block, 2 * outputs);
    if (!before)
        return;
    kl_block *after = before + outputs;
    kl_blocks_random(&rig->random, rig->values + 1, kl_logic_sources(&rig->logic));
    kl_rig_simulate(rig, &rig->gates);
    features[KL_F_SKEWED] = skewed_share(rig, &rig->gates);
    features[KL_F_KEYED_SKEW] = skewed_share(rig, &rig->keyed);
    features[KL_F_OBSERVABILITY] = observability(rig);
    read_outputs(rig, before);

    for (size_t lane = 0; inputs && lane < KL_LANES; lane++)
        kl_lane_flip(&rig->values[1 + lane % inputs], lane);
    kl_rig_simulate(rig, &rig->gates);
    read_outputs(rig, after);
    features[KL_F_INPUT_SPREAD] = (float)kl_blocks_distance(before, after, outputs) / KL_LANES;

    kl_blocks_random(&rig->random, rig->values + 1, inputs);
    kl_rig_simulate(rig, &rig->gates);
    read_outputs(rig, after);
    features[KL_F_OUTPUT_ACTIVITY] =
        kl_ratio((double)kl_blocks_distance(before, after, outputs), (double)outputs * KL_LANES);
}
