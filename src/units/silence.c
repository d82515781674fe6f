/* "Some key silences the unit for all inputs" is a quantified formula on which plain refinement
 * takes as many steps as the SAT attack. Each family of lock allows a short cut. */
#include <string.h>

#include "units/effect.h"

enum { MAX_REFINEMENTS = 16 };

/* Builds, for each literal of the unit, "the key alone makes this 1, whatever the inputs are".
 * SARLock's mask does that for the inverse of the output. */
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

static kl_status try_mask(kl_effect *effect, uint8_t *key, bool *found, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_lit *forced = KL_NEW(&scratch, kl_lit, 2 * effect->change.aig.nodes.count);
    if (!forced)
        return kl_no_memory(err);
    kl_solver_require(&effect->solver, build_forced_zero(effect, forced));
    *found = kl_effect_solve(effect, true, key);
    return kl_solver_status(&effect->solver, err);
}

/* Starts from the hints, and rules out each input on which the unit still acts. */
static kl_status refine(kl_effect *effect, uint8_t *pattern, uint8_t *key, bool *found,
                        kl_error *err)
{
    kl_answer acts = KL_YES;
    for (int step = 0;
         step < MAX_REFINEMENTS && acts == KL_YES && kl_effect_solve(effect, false, key); step++) {
        KL_TRY(kl_effect_find_input(effect, key, &acts, pattern, err));
        if (acts == KL_YES)
            kl_effect_require(effect, pattern, false);
    }
    *found = acts == KL_NO;
    return KL_OK;
}

/* `sources` holds an input and a key under which the unit acts. Returns a free key bit whose flip
 * makes up for a flip of `input`, or KL_NONE where there is none or no need of one. */
static uint32_t find_mate(const kl_logic *change, const uint8_t *sources, size_t input, kl_ids free,
                          kl_block *values)
{
    for (size_t first = 0; first < free.count; first += KL_LANES - 1) {
        const size_t lanes = KL_MIN(free.count - first, KL_LANES - 1);
        kl_blocks_spread(sources, values + 1, kl_logic_sources(change));
        values[1 + input] = ~values[1 + input];
        for (size_t lane = 0; lane < lanes; lane++)
            kl_lane_flip(&values[kl_logic_key_node(change, free.at[first + lane])], lane);
        kl_sim_nodes(&change->aig, values);
        const kl_block acts = kl_lit_value(values, change->outputs.at[0]);
        if (kl_lane(&acts, KL_LANES - 1))
            return KL_NONE;
        if (kl_block_any(&acts))
            return (uint32_t)(first + kl_block_next(&acts, 0));
    }
    return KL_NONE;
}

/* The input on which a comparator fires moves with the key, bit for bit. Silence on that moving
 * input is one plain formula, however synthesis has mixed inputs and key bits. */
static kl_status try_moving_input(kl_effect *effect, uint8_t *key, bool *found, kl_error *err)
{
    const kl_logic *change = &effect->change;
    KL_SCRATCH(scratch);
    uint8_t *sources = KL_NEW(&scratch, uint8_t, kl_logic_sources(change));
    kl_block *values = KL_NEW(&scratch, kl_block, change->aig.nodes.count);
    kl_lit *moving = KL_NEW(&scratch, kl_lit, change->inputs);
    kl_ids free = {.at = KL_NEW(&scratch, uint32_t, change->keys)};
    if (scratch.failed)
        return kl_no_memory(err);
    for (uint32_t bit = 0; bit < change->keys; bit++)
        if (effect->unit->bits[bit])
            free.at[free.count++] = bit;
    uint8_t *any_key = sources + change->inputs;
    for (size_t bit = 0; bit < change->keys; bit++)
        any_key[bit] = kl_mix(bit + 1) & 1;
    kl_answer acts;
    KL_TRY(kl_effect_find_input(effect, any_key, &acts, sources, err));
    for (size_t i = 0; acts == KL_YES && i < change->inputs; i++) {
        const uint32_t mate = change->aig.nodes.at[1 + i].readers
                                  ? find_mate(change, sources, i, free, values)
                                  : KL_NONE;
        moving[i] = sources[i];
        if (mate < free.count) {
            moving[i] ^= kl_source_lit(free.at[mate]) ^ any_key[free.at[mate]];
            free.at[mate] = free.at[--free.count];
        }
    }
    if (acts == KL_YES)
        kl_effect_require_at(effect, moving, false);
    else
        memcpy(effect->hints, any_key, change->keys);
    return refine(effect, sources, key, found, err);
}

/* In g(X ^ K1) & !g(X ^ K2), with any g of ANDs and ORs as in Anti-SAT and CAS-Lock, the two
 * comparators of each signal must pull the output opposite ways. A node's phase is whether its
 * first path to the output inverts. */
static kl_status try_opposite_phases(kl_effect *effect, uint8_t *key, bool *found, kl_error *err)
{
    const kl_logic *change = &effect->change;
    const size_t nodes = change->aig.nodes.count;
    KL_SCRATCH(scratch);
    uint8_t *phases = KL_NEW(&scratch, uint8_t, nodes), *uses = KL_NEW(&scratch, uint8_t, nodes);
    bool *reached = KL_NEW(&scratch, bool, nodes), paired = false;
    uint8_t *pattern = KL_NEW(&scratch, uint8_t, change->inputs);
    if (scratch.failed)
        return kl_no_memory(err);
    for (size_t index = nodes; index-- > kl_logic_first_gate(change);) {
        const kl_node *node = &change->aig.nodes.at[index];
        for (unsigned pin = 0; pin < kl_node_width(node); pin++) {
            const uint32_t source = kl_node_of(node->in[pin]);
            const uint32_t bit = source - kl_logic_key_node(change, 0);
            if (!reached[source])
                phases[source] = phases[index] ^ (node->in[pin] & 1);
            reached[source] = true;
            if (node->kind == KL_NODE_XOR && bit < change->keys) {
                uint8_t *used = &uses[kl_node_of(node->in[!pin])];
                effect->hints[bit] = phases[index] ^ *used;
                paired |= *used;
                *used ^= 1;
            }
        }
    }
    return paired ? refine(effect, pattern, key, found, err) : KL_OK;
}

kl_status kl_effect_silence(kl_effect *effect, uint8_t *key, bool *found, kl_error *err)
{
    kl_status (*const ways[])(kl_effect *, uint8_t *, bool *,
                              kl_error *) = {try_mask, try_opposite_phases, try_moving_input};
    *found = false;
    for (size_t i = 0; i < KL_COUNT(ways) && !*found; i++) {
        KL_TRY(ways[i](effect, key, found, err));
        kl_effect_forget(effect);
    }
    return KL_OK;
}
