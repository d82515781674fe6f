/* A stripped pattern sits in the netlist as a hard-wired comparator, whose gates almost never
 * switch. However synthesis has mixed it into the logic, an input that shows a stuck-at fault on
 * one of those gates is likely to be that pattern, and the oracle confirms it. Around it, as in
 * FALL (Sirone and Subramanyan, DATE 2019), flipping two bits at a time shows where the key lies.
 */
#include "units/restore.h"

#include <string.h>

#include "units/skew.h"

enum { RANDOM_BATCHES = 8, QUIET_GATES_TRIED = 128, MAX_SWITCHES = 2, FACTS_A_BATCH = 8 };

typedef struct {
    kl_effect *effect;
    kl_allowance *allowance;
    kl_random *random;
    kl_pool *pool;
    const kl_logic *stripped;
    kl_block *values, *answers; /* by node of the stripped circuit; by output */
    kl_block *change_values;
    uint32_t *switches;       /* by literal: the random patterns that made it 1 */
    bool *explained;          /* by literal: a protected pattern makes it 1 */
    uint8_t *pattern, *first; /* scratch; the first protected pattern */
    bool found;
    bool *in_unit;   /* by node of the unit's change */
    kl_ids compared; /* the inputs that the unit's key bits are compared with */
    bool one_bit_each;
} hunt;

static kl_block *inputs_of(const hunt *h)
{
    return h->values + 1;
}

/* One pattern is enough to go on from, unless the unit has several rows of key bits. */
static bool has_enough(const hunt *h)
{
    return h->found && h->one_bit_each;
}

/* Marks the lanes, among the first `lanes`, in which the stripped circuit is wrong. */
static kl_status ask(hunt *h, size_t *lanes, kl_block *wrong, kl_error *err)
{
    *lanes = KL_MIN(*lanes, kl_allowance_left(h->allowance));
    *wrong = kl_block_of(false);
    if (*lanes)
        KL_TRY(kl_allowance_query(h->allowance, inputs_of(h), h->answers, *lanes, err));
    kl_sim_nodes(&h->stripped->aig, h->values);
    for (size_t i = 0; i < h->stripped->outputs.count; i++)
        *wrong |= kl_lit_value(h->values, h->stripped->outputs.at[i]) ^ h->answers[i];
    for (size_t lane = *lanes; lane < KL_LANES; lane++)
        kl_lane_set(wrong, lane, false);
    return KL_OK;
}

static void learn_lane(hunt *h, size_t lane, bool is_protected)
{
    kl_blocks_pick(inputs_of(h), h->stripped->inputs, lane, h->pattern);
    kl_effect_require(h->effect, h->pattern, is_protected);
    if (!is_protected)
        return;
    if (!h->found)
        memcpy(h->first, h->pattern, h->stripped->inputs);
    h->found = true;
    for (size_t node = 0; node < h->stripped->aig.nodes.count; node++)
        h->explained[kl_lit_of(node) + !kl_lane(&h->values[node], lane)] = true;
}

static kl_status ask_and_learn(hunt *h, size_t lanes, kl_error *err)
{
    kl_block wrong;
    KL_TRY(ask(h, &lanes, &wrong, err));
    size_t lane = kl_block_next(&wrong, 0);
    for (int fact = 0; fact < FACTS_A_BATCH && lane < KL_LANES; fact++) {
        learn_lane(h, lane, true);
        lane = kl_block_next(&wrong, lane + 1);
    }
    return KL_OK;
}

/* Enough for a lock that protects many patterns; otherwise it shows which gates are quiet. */
static kl_status try_random_inputs(hunt *h, kl_error *err)
{
    for (int batch = 0; batch < RANDOM_BATCHES; batch++) {
        kl_blocks_random(h->random, inputs_of(h), h->stripped->inputs);
        KL_TRY(ask_and_learn(h, has_enough(h) ? 0 : kl_allowance_suggest(h->allowance, 0.05), err));
        for (size_t node = 0; node < h->stripped->aig.nodes.count; node++) {
            h->switches[kl_lit_of(node)] += kl_block_count(&h->values[node]);
            h->switches[kl_lit_of(node) + 1] += KL_LANES - kl_block_count(&h->values[node]);
        }
    }
    return KL_OK;
}

/* Lists the quiet literals that depend on the unit's inputs alone, the least likely first. */
static size_t list_quiet_gates(const hunt *h, kl_lit *best)
{
    const kl_aig *aig = &h->stripped->aig;
    bool *foreign = KL_NEW(h->pool, bool, aig->nodes.count);
    double *ranks = kl_skew_chances(aig, h->pool);
    if (h->pool->failed)
        return 0;
    size_t count = 0;
    for (size_t node = 1; node < aig->nodes.count; node++) {
        foreign[node] = node <= h->stripped->inputs && !h->in_unit[node];
        for (unsigned pin = 0; pin < 3; pin++)
            foreign[node] |= foreign[kl_node_of(aig->nodes.at[node].in[pin])];
        for (kl_lit lit = kl_lit_of(node); !foreign[node] && kl_node_of(lit) == node; lit++)
            if (h->switches[lit] <= MAX_SWITCHES)
                kl_skew_keep_least(ranks, lit, best, &count, QUIET_GATES_TRIED);
    }
    return count;
}

/* Looks for an input on which holding `quiet` at 0 changes an output, and leaves it in `pattern`.
 */
static kl_status find_test(hunt *h, kl_lit quiet, bool *found, kl_error *err)
{
    const kl_logic *logic = h->stripped;
    KL_AIG(aig);
    KL_SOLVER(solver);
    kl_aig_start(&aig, logic->inputs);
    kl_lit *good = KL_NEW(&aig.pool, kl_lit, logic->aig.nodes.count);
    kl_lit *faulty = KL_NEW(&aig.pool, kl_lit, logic->aig.nodes.count);
    if (aig.pool.failed)
        return kl_no_memory(err);
    for (size_t node = 0; node <= logic->inputs; node++)
        good[node] = kl_lit_of(node);
    kl_logic_instantiate(logic, &aig, good);
    memcpy(faulty, good, kl_node_of(quiet) * sizeof *good);
    faulty[kl_node_of(quiet)] = quiet & 1;
    for (size_t node = kl_node_of(quiet) + 1; node < logic->aig.nodes.count; node++)
        faulty[node] = kl_aig_rebuild(&aig, logic->aig.nodes.at[node], faulty);
    kl_lit shows = KL_FALSE;
    for (size_t i = 0; i < logic->outputs.count; i++)
        shows = kl_aig_or(&aig, shows,
                          kl_aig_xor(&aig, kl_lit_mapped(good, logic->outputs.at[i]),
                                     kl_lit_mapped(faulty, logic->outputs.at[i])));
    kl_solver_start(&solver, &aig, h->effect->solver.budget);
    kl_solver_require(&solver, kl_lit_mapped(good, quiet));
    *found = kl_solver_possible(&solver, shows, KL_UNIT_CONFLICTS) == KL_YES;
    for (size_t i = 0; *found && i < logic->inputs; i++)
        h->pattern[i] = kl_solver_value(&solver, kl_source_lit(i));
    return kl_solver_status(&solver, err);
}

static kl_status try_quiet_gates(hunt *h, kl_error *err)
{
    kl_lit quiet[QUIET_GATES_TRIED];
    const size_t count = list_quiet_gates(h, quiet);
    for (size_t i = 0; i < count && !has_enough(h); i++) {
        bool found = false;
        if (!h->explained[quiet[i]] && !kl_budget_spent(h->effect->solver.budget))
            KL_TRY(find_test(h, quiet[i], &found, err));
        if (!found)
            continue;
        kl_blocks_neighbours(h->random, h->pattern, inputs_of(h), h->stripped->inputs);
        KL_TRY(ask_and_learn(h, KL_MIN(kl_allowance_suggest(h->allowance, 0.01), 64), err));
    }
    return KL_OK;
}

/* Fills a batch with `pattern`, in which the first compared input is flipped together with each
 * other from `start` on. Returns how many lanes that takes. */
static size_t flip_pairs(const hunt *h, const uint8_t *pattern, size_t start, kl_block *inputs)
{
    const size_t lanes = KL_MIN(h->compared.count - start, KL_LANES);
    kl_blocks_spread(pattern, inputs, h->stripped->inputs);
    inputs[h->compared.at[0]] ^= kl_block_of(true);
    for (size_t lane = 0; lane < lanes; lane++)
        kl_lane_flip(&inputs[h->compared.at[start + lane]], lane);
    return lanes;
}

/* A pattern stays at its distance from the key when two bits flip of which just one agreed with it.
 * That gives the key up to its complement. Doing the same for the unit under a key of zeros cancels
 * any inverters on the key inputs. `offsets` is by input. */
static kl_status find_offsets(hunt *h, const uint8_t *zero_pattern, uint8_t *offsets, kl_error *err)
{
    const kl_logic *change = &h->effect->change;
    offsets[h->compared.at[0]] = h->first[h->compared.at[0]] ^ zero_pattern[h->compared.at[0]];
    for (size_t start = 1; start < h->compared.count; start += KL_LANES) {
        size_t lanes = flip_pairs(h, h->first, start, inputs_of(h));
        kl_block stays;
        KL_TRY(ask(h, &lanes, &stays, err));
        flip_pairs(h, zero_pattern, start, h->change_values + 1);
        kl_sim_nodes(&change->aig, h->change_values);
        const kl_block stays_at_zero = kl_lit_value(h->change_values, change->outputs.at[0]);
        for (size_t lane = 0; lane < lanes; lane++) {
            const uint32_t input = h->compared.at[start + lane];
            offsets[input] = h->first[input] ^ kl_lane(&stays, lane) ^ zero_pattern[input] ^
                             kl_lane(&stays_at_zero, lane);
            learn_lane(h, lane, kl_lane(&stays, lane));
        }
    }
    return KL_OK;
}

static kl_status try_centre(hunt *h, uint8_t *key, bool *found, kl_error *err)
{
    kl_effect *effect = h->effect;
    const size_t inputs = h->stripped->inputs;
    uint8_t *zero_key = KL_NEW(h->pool, uint8_t, effect->change.keys);
    uint8_t *zero_pattern = KL_NEW(h->pool, uint8_t, inputs);
    uint8_t *offsets = KL_NEW(h->pool, uint8_t, inputs);
    if (h->pool->failed)
        return kl_no_memory(err);
    kl_answer acts;
    KL_TRY(kl_effect_find_input(effect, zero_key, &acts, zero_pattern, err));
    if (acts != KL_YES)
        return KL_OK;
    KL_TRY(find_offsets(h, zero_pattern, offsets, err));
    for (uint8_t complement = 0; complement < 2 && !*found; complement++) {
        for (size_t bit = 0; bit < effect->change.keys; bit++)
            if (effect->unit->bits[bit] && effect->units->partners[bit] - 1 < inputs)
                effect->hints[bit] = offsets[effect->units->partners[bit] - 1] ^ complement;
        *found = kl_effect_solve(effect, true, key);
    }
    memset(effect->hints, KL_NO_HINT, effect->change.keys);
    return KL_OK;
}

/* Synthesis may hide what a key bit is compared with. But a unit that reads no more inputs than it
 * has key bits compares them all. */
static void list_compared_inputs(hunt *h)
{
    const kl_effect *effect = h->effect;
    const size_t inputs = h->stripped->inputs;
    bool *paired = KL_NEW(h->pool, bool, inputs);
    h->in_unit = KL_NEW(h->pool, bool, effect->change.aig.nodes.count);
    if (h->pool->failed)
        return;
    h->in_unit[kl_node_of(effect->change.outputs.at[0])] = true;
    kl_aig_mark_cones(&effect->change.aig, h->in_unit);
    size_t bits = 0, read = 0, repeats = 0;
    for (size_t bit = 0; bit < effect->change.keys; bit++) {
        const uint32_t input = effect->units->partners[bit] - 1;
        bits += effect->unit->bits[bit];
        if (effect->unit->bits[bit] && input < inputs) {
            repeats += paired[input];
            paired[input] = true;
        }
    }
    for (size_t input = 0; input < inputs; input++)
        read += h->in_unit[1 + input];
    for (uint32_t input = 0; input < inputs; input++)
        if (read <= bits ? h->in_unit[1 + input] : paired[input])
            KL_PUSH(h->pool, h->compared, input);
    h->one_bit_each = h->compared.count > 4 * repeats;
}

kl_status kl_effect_restore(kl_effect *effect, kl_allowance *allowance, kl_random *random,
                            uint8_t *key, bool *found, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_logic *stripped = &effect->stripped;
    const size_t nodes = stripped->aig.nodes.count;
    hunt h = {.effect = effect,
              .allowance = allowance,
              .random = random,
              .pool = &scratch,
              .stripped = stripped,
              .values = KL_NEW(&scratch, kl_block, nodes),
              .answers = KL_NEW(&scratch, kl_block, stripped->outputs.count),
              .change_values = KL_NEW(&scratch, kl_block, effect->change.aig.nodes.count),
              .switches = KL_NEW(&scratch, uint32_t, 2 * nodes),
              .explained = KL_NEW(&scratch, bool, 2 * nodes),
              .pattern = KL_NEW(&scratch, uint8_t, stripped->inputs),
              .first = KL_NEW(&scratch, uint8_t, stripped->inputs)};
    list_compared_inputs(&h);
    if (scratch.failed)
        return kl_no_memory(err);

    KL_TRY(try_random_inputs(&h, err));
    KL_TRY(try_quiet_gates(&h, err));
    *found = false;
    if (has_enough(&h))
        KL_TRY(try_centre(&h, key, found, err));
    if (h.found && !*found)
        *found = kl_effect_solve(effect, true, key);
    return scratch.failed ? kl_no_memory(err) : kl_solver_status(&effect->solver, err);
}
