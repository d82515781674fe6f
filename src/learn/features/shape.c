/* Features of the graph alone: depths, and which inputs and key bits each output depends on. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "learn/features/rig.h"

static bool is_key(const kl_rig *rig, kl_lit lit)
{
    return kl_node_of(lit) - kl_logic_key_node(&rig->logic, 0) < rig->logic.keys;
}

static bool reads_key(const kl_rig *rig, const kl_node *node)
{
    return is_key(rig, node->in[0]) || is_key(rig, node->in[1]) || is_key(rig, node->in[2]);
}

/* By node, the most gates on a path to it: of all gates, or of those that read a key bit. */
static uint32_t *longest_paths(kl_rig *rig, bool key_gates)
{
    uint32_t *lengths = KL_NEW(&rig->pool, uint32_t, rig->logic.aig.nodes.count);
    for (size_t i = 0; lengths && i < rig->gates.count; i++) {
        const kl_node *node = &rig->logic.aig.nodes.at[rig->gates.at[i]];
        uint32_t longest = 0;
        for (unsigned pin = 0; pin < 3; pin++)
            longest = KL_MAX(longest, lengths[kl_node_of(node->in[pin])]);
        lengths[rig->gates.at[i]] = longest + (!key_gates || reads_key(rig, node));
    }
    return lengths;
}

/* Gives up to 512 of a run of sources a lane each, and leaves in each node's value the lanes of
 * those in its cone. Returns how many sources a lane stands for. */
KL_SIMD static float mark_cones(kl_rig *rig, size_t first, size_t count)
{
    kl_block *cones = rig->values;
    memset(cones, 0, kl_logic_first_gate(&rig->logic) * sizeof *cones);
    for (size_t lane = 0; lane < KL_MIN(count, KL_LANES); lane++)
        kl_lane_flip(&cones[first + lane], lane);
    for (size_t pass = 0; pass < kl_rig_passes(rig); pass++) {
        for (size_t i = 0; pass && i < rig->logic.states; i++)
            cones[1 + rig->logic.inputs + i] = cones[kl_node_of(rig->returns[i])];
        for (size_t i = 0; i < rig->gates.count; i++) {
            const kl_lit *in = rig->logic.aig.nodes.at[rig->gates.at[i]].in;
            cones[rig->gates.at[i]] =
                cones[kl_node_of(in[0])] | cones[kl_node_of(in[1])] | cones[kl_node_of(in[2])];
        }
    }
    return fmaxf(1, (float)count / KL_LANES);
}

static void measure_outputs(kl_rig *rig, const uint32_t *depths, bool *wide, float *f)
{
    const float scale = mark_cones(rig, 1, rig->logic.inputs);
    double depth = 0, support = 0;
    for (size_t i = 0; i < rig->logic.outputs.count; i++) {
        const uint32_t node = kl_node_of(rig->logic.outputs.at[i]);
        const float inputs = scale * (float)kl_block_count(&rig->values[node]);
        depth += depths[node];
        support += inputs;
        wide[i] = inputs > KL_TABLE_INPUTS;
        f[KL_F_DEPTH] = fmaxf(f[KL_F_DEPTH], (float)depths[node]);
        f[KL_F_MAX_SUPPORT] = fmaxf(f[KL_F_MAX_SUPPORT], inputs);
    }
    f[KL_F_MEAN_DEPTH] = kl_ratio(depth, (double)rig->logic.outputs.count);
    f[KL_F_MEAN_SUPPORT] = kl_ratio(support, (double)rig->logic.outputs.count);
}

static void measure_gates(const kl_rig *rig, float *f)
{
    double data_xors = 0, uses = 0, xors = 0, selects = 0, entries = 0;
    for (size_t i = 0; i < rig->gates.count; i++) {
        const kl_node *node = &rig->logic.aig.nodes.at[rig->gates.at[i]];
        data_xors += node->kind == KL_NODE_XOR && !reads_key(rig, node);
        for (unsigned pin = 0; pin < 3; pin++) {
            if (!is_key(rig, node->in[pin]))
                continue;
            uses++;
            xors += node->kind == KL_NODE_XOR;
            selects += node->kind == KL_NODE_MUX && pin == 0;
            entries += node->kind == KL_NODE_MUX && pin > 0;
        }
    }
    f[KL_F_NODES] = (float)rig->gates.count;
    f[KL_F_XOR_SHARE] = kl_ratio(data_xors, (double)rig->gates.count);
    f[KL_F_XOR_KEYS] = kl_ratio(xors, uses);
    f[KL_F_SELECT_KEYS] = kl_ratio(selects, uses);
    f[KL_F_TABLE_KEYS] = kl_ratio(entries, uses);
}

static int compare_outputs(const void *first, const void *second)
{
    const kl_locked_output *a = first, *b = second;
    if (a->keys != b->keys)
        return a->keys < b->keys ? -1 : 1;
    return (a->shape > b->shape) - (a->shape < b->shape);
}

/* The SAT attack takes outputs in this order, and keeps the key bits that each has settled. */
static void list_locked_outputs(kl_rig *rig, const uint32_t *series, const bool *wide)
{
    const float scale = mark_cones(rig, kl_logic_key_node(&rig->logic, 0), rig->logic.keys);
    for (size_t i = 0; i < rig->logic.outputs.count; i++) {
        const kl_lit lit = rig->logic.outputs.at[i];
        const float keys = scale * (float)kl_block_count(&rig->values[kl_node_of(lit)]);
        if (rig->is_keyed[kl_node_of(lit)])
            KL_PUSH(&rig->pool, rig->locked,
                    (kl_locked_output){lit, kl_aig_shape(&rig->logic.aig, lit), keys,
                                       (float)series[kl_node_of(lit)], 0, wide[i]});
    }
    if (!rig->locked.count)
        return;
    qsort(rig->locked.at, rig->locked.count, sizeof *rig->locked.at, compare_outputs);
    kl_block settled = {0};
    float peel = 0;
    for (kl_locked_output *out = rig->locked.at; out < rig->locked.at + rig->locked.count; out++) {
        const kl_block fresh = rig->values[kl_node_of(out->lit)] & ~settled;
        out->peel = peel = fmaxf(peel, scale * (float)kl_block_count(&fresh));
        settled |= fresh;
    }
}

static void measure_key_cones(const kl_rig *rig, float *f)
{
    const kl_locked_output *outputs = rig->locked.at;
    const size_t count = rig->locked.count;
    const double bits = (double)rig->logic.keys;
    double keys = 0, series = 0, peel = 0;
    for (size_t i = 0; i < count; i++) {
        keys += outputs[i].keys;
        series += outputs[i].series;
        peel += outputs[i].peel;
        f[KL_F_SERIES_MAX] = fmaxf(f[KL_F_SERIES_MAX], outputs[i].series);
    }
    f[KL_F_KEYED_OUTPUTS] = (float)count;
    f[KL_F_KEYED_NODES] = (float)rig->keyed.count;
    f[KL_F_KEY_DENSITY] = kl_ratio(bits, (double)rig->keyed.count);
    f[KL_F_KEYS_PER_INPUT] = kl_ratio(bits, (double)rig->logic.inputs);
    f[KL_F_KEYS_PER_OUTPUT] = kl_ratio(bits, (double)count);
    f[KL_F_CONE_KEYS_LOW] = outputs[count / 4].keys;
    f[KL_F_CONE_KEYS] = kl_ratio(keys, (double)count);
    f[KL_F_CONE_KEYS_MAX] = outputs[count - 1].keys;
    f[KL_F_CONE_OVERLAP] = kl_ratio(keys, (double)count * bits);
    f[KL_F_PEEL_MAX] = outputs[count - 1].peel;
    f[KL_F_PEEL_MEAN] = kl_ratio(peel, (double)count);
    f[KL_F_SERIES] = kl_ratio(series, (double)count);
}

void kl_measure_shape(kl_rig *rig, float *features)
{
    const uint32_t *depths = longest_paths(rig, false), *series = longest_paths(rig, true);
    bool *wide = KL_NEW(&rig->pool, bool, rig->logic.outputs.count);
    if (rig->pool.failed)
        return;
    measure_gates(rig, features);
    measure_outputs(rig, depths, wide, features);
    list_locked_outputs(rig, series, wide);
    if (rig->locked.count)
        measure_key_cones(rig, features);
}
