#include "units/effect.h"

#include <string.h>

/* Builds the probe's logic under the known key bits, with the node of `tied` held so that the
 * literal is 0. Returns the outputs. */
static kl_lit *build_circuit(kl_effect *effect, const uint8_t *key, kl_lit tied, kl_aig *aig)
{
    const kl_logic *logic = &effect->units->probe.logic;
    kl_lit *map = KL_NEW(&aig->pool, kl_lit, logic->aig.nodes.count);
    kl_lit *outputs = KL_NEW(&aig->pool, kl_lit, logic->outputs.count);
    if (aig->pool.failed)
        return NULL;
    for (uint32_t node = 0; node < kl_logic_first_gate(logic); node++)
        map[node] = kl_lit_of(node);
    for (size_t bit = 0; bit < logic->keys; bit++)
        if (!effect->unit->bits[bit] || tied)
            map[kl_logic_key_node(logic, bit)] = key[bit];
    for (uint32_t node = kl_logic_first_gate(logic); node < logic->aig.nodes.count; node++)
        map[node] = node == kl_node_of(tied) ? tied & 1
                                             : kl_aig_rebuild(aig, logic->aig.nodes.at[node], map);
    for (size_t i = 0; i < logic->outputs.count; i++)
        outputs[i] = kl_lit_mapped(map, logic->outputs.at[i]);
    return outputs;
}

kl_status kl_effect_start(const kl_units *units, const kl_unit *unit, const uint8_t *key,
                          const kl_budget *budget, kl_effect *effect, kl_error *err)
{
    const kl_logic *logic = &units->probe.logic;
    effect->units = units;
    effect->unit = unit;
    KL_AIG(aig);
    kl_aig_start(&aig, kl_logic_sources(logic));
    const kl_lit *without = build_circuit(effect, key, unit->flip, &aig);
    const kl_lit *with = build_circuit(effect, key, KL_FALSE, &aig);
    if (aig.pool.failed)
        return kl_no_memory(err);
    kl_lit change = KL_FALSE, last = KL_FALSE;
    for (size_t i = 0; i < logic->outputs.count; i++) {
        const kl_lit differs = kl_aig_xor(&aig, with[i], without[i]);
        if (differs != last && differs != KL_FALSE)
            change = kl_aig_or(&aig, change, last = differs);
    }
    effect->stripped.inputs = effect->change.inputs = logic->inputs;
    effect->change.keys = logic->keys;
    KL_TRY(kl_logic_extract(&aig, without, logic->outputs.count, &effect->stripped, err));
    KL_TRY(kl_logic_extract(&aig, &change, 1, &effect->change, err));

    effect->map = KL_NEW(&effect->pool, kl_lit, effect->change.aig.nodes.count);
    effect->hints = KL_NEW(&effect->pool, uint8_t, logic->keys);
    kl_aig_start(&effect->aig, logic->keys);
    if (effect->pool.failed || effect->aig.pool.failed)
        return kl_no_memory(err);
    effect->solver.budget = budget;
    kl_effect_forget(effect);
    return KL_OK;
}

void kl_effect_free(kl_effect *effect)
{
    kl_solver_free(&effect->solver);
    kl_aig_free(&effect->aig);
    kl_logic_free(&effect->change);
    kl_logic_free(&effect->stripped);
    kl_pool_free(&effect->pool);
    *effect = (kl_effect){0};
}

void kl_effect_forget(kl_effect *effect)
{
    kl_solver_start(&effect->solver, &effect->aig, effect->solver.budget);
    memset(effect->hints, KL_NO_HINT, effect->change.keys);
}

static kl_lit instantiate(const kl_effect *effect, kl_aig *aig)
{
    kl_logic_instantiate(&effect->change, aig, effect->map);
    return kl_lit_mapped(effect->map, effect->change.outputs.at[0]);
}

static void require_mapped(kl_effect *effect, bool acts)
{
    for (size_t bit = 0; bit < effect->change.keys; bit++)
        effect->map[kl_logic_key_node(&effect->change, bit)] = kl_source_lit(bit);
    kl_solver_require(&effect->solver, instantiate(effect, &effect->aig) ^ !acts);
}

void kl_effect_require(kl_effect *effect, const uint8_t *pattern, bool acts)
{
    for (size_t i = 0; i < effect->change.inputs; i++)
        effect->map[1 + i] = pattern[i];
    require_mapped(effect, acts);
}

void kl_effect_require_at(kl_effect *effect, const kl_lit *inputs, bool acts)
{
    memcpy(effect->map + 1, inputs, effect->change.inputs * sizeof *inputs);
    require_mapped(effect, acts);
}

static kl_lit hinted(const kl_effect *effect, size_t bit)
{
    return kl_source_lit(bit) ^ !effect->hints[bit];
}

bool kl_effect_solve(kl_effect *effect, bool insist, uint8_t *key)
{
    const size_t bits = effect->change.keys;
    for (bool dropped = true; dropped;) {
        for (size_t bit = 0; bit < bits; bit++)
            if (effect->hints[bit] != KL_NO_HINT)
                kl_solver_assume(&effect->solver, hinted(effect, bit));
        const kl_answer answer = kl_solver_solve(&effect->solver, KL_UNIT_CONFLICTS);
        for (size_t bit = 0; answer == KL_YES && bit < bits; bit++)
            if (effect->unit->bits[bit])
                key[bit] = kl_solver_value(&effect->solver, kl_source_lit(bit));
        if (answer != KL_NO || insist)
            return answer == KL_YES;
        dropped = false;
        for (size_t bit = 0; bit < bits && !dropped; bit++) {
            dropped = effect->hints[bit] != KL_NO_HINT &&
                      kl_solver_blames(&effect->solver, hinted(effect, bit));
            effect->hints[bit] = dropped ? KL_NO_HINT : effect->hints[bit];
        }
    }
    return false;
}

kl_status kl_effect_find_input(kl_effect *effect, const uint8_t *key, kl_answer *acts,
                               uint8_t *pattern, kl_error *err)
{
    KL_AIG(aig);
    KL_SOLVER(solver);
    kl_aig_start(&aig, effect->change.inputs);
    for (size_t i = 0; i < effect->change.inputs; i++)
        effect->map[1 + i] = kl_source_lit(i);
    for (size_t bit = 0; bit < effect->change.keys; bit++)
        effect->map[kl_logic_key_node(&effect->change, bit)] = key[bit];
    const kl_lit change = instantiate(effect, &aig);
    kl_solver_start(&solver, &aig, effect->solver.budget);
    *acts = kl_solver_possible(&solver, change, KL_UNIT_CONFLICTS);
    for (size_t i = 0; *acts == KL_YES && i < effect->change.inputs; i++)
        pattern[i] = kl_solver_value(&solver, kl_source_lit(i));
    KL_TRY(kl_solver_status(&effect->solver, err));
    return kl_solver_status(&solver, err);
}
