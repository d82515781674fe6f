/* "Some key silences the unit for all inputs" is a quantified formula on which plain refinement
 * takes as many steps as the SAT attack. Each family of lock allows a short cut. */
#include "units/effect.h"

enum { MAX_REFINEMENTS = 256, UNSEEN = 2 };

/* Builds, for each literal of the unit, "the key alone makes this 1, whatever the inputs are". */
static kl_lit build_forced_zero(kl_effect *effect, kl_lit *forced)
{
    const kl_logic *change = &effect->change;
    kl_aig *aig = &effect->aig;
    forced[KL_TRUE] = KL_TRUE;
    for (size_t bit = 0; bit < change->keys; bit++)
        for (kl_lit sign = 0; sign < 2; sign++)
            forced[kl_lit_of(kl_logic_key_node(change, bit)) + sign] = kl_source_lit(bit) + sign;
    for (size_t index = kl_logic_first_gate(change); index < change->aig.nodes.count; index++) {
        const kl_node node = change->aig.nodes.at[index];
        const kl_lit a = node.in[0], b = node.in[1];
        const kl_lit c = node.kind == KL_NODE_XOR ? b ^ 1 : node.in[2];
        kl_lit *result = &forced[kl_lit_of(index)];
        if (node.kind == KL_NODE_AND) {
            result[0] = kl_aig_and(aig, forced[a], forced[b]);
            result[1] = kl_aig_or(aig, forced[a ^ 1], forced[b ^ 1]);
            continue;
        }
        for (kl_lit sign = 0; sign < 2; sign++) {
            const kl_lit low = kl_aig_or(aig, forced[a], forced[b ^ sign]);
            const kl_lit high = kl_aig_or(aig, forced[a ^ 1], forced[c ^ sign]);
            result[sign] = kl_aig_and(aig, low, high);
        }
    }
    return forced[change->outputs.at[0] ^ 1];
}

/* For each node, whether the first path to it from the unit's output inverts. */
static void find_phases(const kl_logic *logic, uint32_t root, uint8_t *phases)
{
    for (size_t index = 0; index < logic->aig.nodes.count; index++)
        phases[index] = index == root ? 0 : UNSEEN;
    for (size_t index = root; index >= kl_logic_first_gate(logic); index--) {
        const kl_node *node = &logic->aig.nodes.at[index];
        for (unsigned pin = 0; phases[index] != UNSEEN && pin < kl_node_width(node); pin++)
            if (phases[kl_node_of(node->in[pin])] == UNSEEN)
                phases[kl_node_of(node->in[pin])] = phases[index] ^ (node->in[pin] & 1);
    }
}

/* In g(X ^ K1) & !g(X ^ K2), the two comparators of each signal must pull opposite ways. Returns
 * whether there is such a pair. */
static bool hint_opposites(kl_effect *effect, uint8_t *phases, uint8_t *uses)
{
    const kl_logic *logic = &effect->units->probe.logic;
    const uint32_t first_key = kl_logic_key_node(logic, 0);
    find_phases(logic, kl_node_of(effect->unit->flip), phases);
    bool paired = false;
    for (size_t index = kl_logic_first_gate(logic); index < logic->aig.nodes.count; index++) {
        const kl_node *node = &logic->aig.nodes.at[index];
        for (unsigned pin = 0; node->kind == KL_NODE_XOR && pin < 2; pin++) {
            const uint32_t bit = kl_node_of(node->in[pin]) - first_key;
            const uint32_t partner = kl_node_of(node->in[!pin]);
            if (phases[index] == UNSEEN || bit >= logic->keys || !effect->unit->bits[bit] ||
                effect->units->partners[bit] != partner)
                continue;
            effect->hints[bit] = phases[index] ^ uses[partner];
            paired |= uses[partner];
            uses[partner] ^= 1;
        }
    }
    return paired;
}

kl_status kl_effect_silence(kl_effect *effect, uint8_t *key, bool *found, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t nodes = effect->units->probe.logic.aig.nodes.count;
    kl_lit *forced = KL_NEW(&scratch, kl_lit, 2 * effect->change.aig.nodes.count);
    uint8_t *phases = KL_NEW(&scratch, uint8_t, nodes), *uses = KL_NEW(&scratch, uint8_t, nodes);
    uint8_t *pattern = KL_NEW(&scratch, uint8_t, effect->change.inputs);
    if (scratch.failed)
        return kl_no_memory(err);

    kl_solver_require(&effect->solver, build_forced_zero(effect, forced));
    *found = kl_effect_solve(effect, true, key);
    KL_TRY(kl_solver_status(&effect->solver, err));
    kl_effect_forget(effect);
    const int steps = *found ? 0 : hint_opposites(effect, phases, uses) ? MAX_REFINEMENTS : 1;
    kl_answer acts = KL_YES;
    for (int step = 0; step < steps && acts == KL_YES && kl_effect_solve(effect, false, key);
         step++) {
        KL_TRY(kl_effect_find_input(effect, key, &acts, pattern, err));
        if (acts == KL_YES)
            kl_effect_require(effect, pattern, false);
    }
    *found |= acts == KL_NO;
    kl_effect_forget(effect);
    return KL_OK;
}
