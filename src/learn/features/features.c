#include "learn/features/features.h"

#include <string.h>

#include "learn/features/rig.h"
#include "netlist/graph.h"

enum { COUNT = false, SHARE = true };

const kl_feature kl_features[KL_FEATURE_COUNT] = {
#define KL_FEATURE(id, name, unit, meaning) {name, meaning, unit},
#include "learn/features/list.h"
#undef KL_FEATURE
};

_Static_assert(KL_F_LUT_GATES - KL_F_BUF_GATES == KL_LUT - KL_BUF, "one count for each kind");

static void count_gates(const kl_netlist *netlist, float *features)
{
    size_t counts[KL_KIND_COUNT] = {0};
    for (kl_net net = 0; net < netlist->gates.count; net++)
        counts[netlist->gates.at[net].kind]++;
    for (size_t kind = KL_BUF; kind <= KL_LUT; kind++)
        features[KL_F_BUF_GATES + kind - KL_BUF] = (float)counts[kind];
    features[KL_F_GATES] = (float)kl_netlist_gate_count(netlist);
    features[KL_F_INPUTS] = (float)netlist->inputs.count;
    features[KL_F_OUTPUTS] = (float)netlist->outputs.count;
    features[KL_F_KEY_BITS] = (float)netlist->keys.count;
    features[KL_F_LOOPS] = (float)netlist->feedback.count;
}

/* Hardness grows with products of measures, which a tree can only approach by many steps. A circuit
 * whose whole truth table can be read has none. */
static void combine(float *f)
{
    if (f[KL_F_INPUTS] <= KL_TABLE_INPUTS)
        return;
    const float masked = f[KL_F_MASKING] * f[KL_F_MASKING], tables = f[KL_F_TABLE_KEYS];
    f[KL_F_CROWDED_LOAD] = f[KL_F_CONE_LOAD] * f[KL_F_KEY_DENSITY];
    f[KL_F_MASKED_LOAD] = f[KL_F_PEEL_LOAD] * masked * masked;
    f[KL_F_MASKED_BITS] = f[KL_F_ACTIVE_BITS] * masked;
    f[KL_F_TABLE_LOAD] = f[KL_F_KEY_BITS] * f[KL_F_DISTANCE] * tables * tables;
    f[KL_F_TOTAL_LOAD] = f[KL_F_CONE_LOAD] * f[KL_F_KEYED_OUTPUTS];
}

kl_status kl_features_measure(const kl_netlist *netlist, float features[KL_FEATURE_COUNT],
                              kl_error *err)
{
    KL_AUTO(kl_rig_free) kl_rig rig = {0};
    memset(features, 0, KL_FEATURE_COUNT * sizeof *features);
    count_gates(netlist, features);
    KL_TRY(kl_rig_build(netlist, &rig, err));
    kl_measure_shape(&rig, features);
    kl_measure_signals(&rig, features);
    kl_measure_key_effects(&rig, features);
    combine(features);
    return rig.pool.failed ? kl_no_memory(err) : KL_OK;
}
