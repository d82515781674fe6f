/* Finds a key that fits all that the oracle has said. */
#include <math.h>
#include <string.h>

#include "dip/dip.h"

/* Counts each output's key bits by hashing them onto the lanes of a block. */
static void estimate_cones(kl_dip *dip, const kl_logic *logic)
{
    KL_SCRATCH(scratch);
    kl_block *reach = KL_NEW(&scratch, kl_block, logic->aig.nodes.count);
    dip->space.pool.failed |= !reach;
    if (!reach)
        return;
    for (size_t bit = 0; bit < logic->keys; bit++)
        kl_lane_flip(&reach[kl_logic_key_node(logic, bit)], kl_mix(bit) % KL_LANES);
    for (size_t node = kl_logic_first_gate(logic); node < logic->aig.nodes.count; node++)
        for (unsigned pin = 0; pin < 3; pin++)
            reach[node] |= reach[kl_node_of(logic->aig.nodes.at[node].in[pin])];
    for (size_t i = 0; i < logic->outputs.count; i++) {
        const float hit = (float)kl_block_count(&reach[kl_node_of(logic->outputs.at[i])]);
        dip->cone_bits[i] = -KL_LANES * logf(1 - hit / (KL_LANES + 1));
    }
}

/* Looks afresh at the circuit that the settled bits leave. */
static void take_stock(kl_dip *dip)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    KL_LOGIC(left);
    kl_keyspace *space = &dip->space;
    left = (kl_logic){
        .inputs = dip->logic.inputs, .states = dip->logic.states, .keys = dip->logic.keys};
    kl_keyspace_settle(space);
    kl_aig_start(&aig, kl_logic_sources(&left));
    const kl_lit *outputs =
        aig.pool.failed ? NULL : kl_keyspace_circuit(space, &aig, space->key_lits, &scratch);
    kl_error ignored;
    if (!outputs ||
        kl_logic_extract(&aig, outputs, dip->logic.outputs.count, &left, &ignored) != KL_OK) {
        space->pool.failed = true;
        return;
    }
    if (!dip->keeps_symmetry)
        kl_dip_break_symmetry(dip, &left);
    estimate_cones(dip, &left);
    kl_keyspace_compact(space);
}

/* Patterns one bit apart fold to formulas that share most of their gates, so those come first.
 * Mostly-0 and mostly-1 patterns reach behind wide gates. */
static kl_status fill_bank(kl_dip *dip, kl_error *err)
{
    const kl_batch *batch;
    const size_t width = dip->logic.inputs + dip->logic.states;
    static const struct {
        int centre; /* of every bit, or -1 for a random pattern */
        unsigned rarity;
    } clouds[] = {{-1, 3}, {-1, 1}, {-1, 1}, {-1, 1}, {0, 2}, {1, 2}, {0, 4}, {1, 4}};
    for (int i = 0; i < KL_BANK_FRONT && !kl_budget_spent(dip->budget); i++) {
        for (size_t input = 0; input < width; input++)
            dip->pattern[input] = kl_random_bit(&dip->bank.random);
        KL_TRY(kl_bank_add_neighbours(&dip->bank, dip->pattern, &batch, err));
    }
    for (size_t i = 0; i < KL_COUNT(clouds) && !kl_budget_spent(dip->budget); i++) {
        memset(dip->pattern, clouds[i].centre, width);
        KL_TRY(kl_bank_add_cloud(&dip->bank, clouds[i].centre < 0 ? NULL : dip->pattern,
                                 clouds[i].rarity, &batch, err));
    }
    return KL_OK;
}

kl_status kl_dip_start(kl_dip *dip, const kl_netlist *locked, kl_allowance allowance, uint64_t seed,
                       const kl_budget *budget, uint8_t *key, kl_error *err)
{
    const kl_logic *logic = &dip->logic;
    dip->budget = budget;
    dip->key = key;
    KL_TRY(kl_logic_within(locked, budget, &dip->logic, err));
    KL_TRY(kl_keyspace_start(&dip->space, logic, budget, err));
    KL_TRY(kl_bank_start(&dip->bank, logic, allowance, seed, err));
    dip->cone_bits = KL_NEW(&dip->pool, float, logic->outputs.count);
    dip->rival = KL_NEW(&dip->pool, uint8_t, logic->keys);
    dip->pattern = KL_NEW(&dip->pool, uint8_t, logic->inputs + logic->states);
    dip->answer = KL_NEW(&dip->pool, uint8_t, logic->outputs.count);
    dip->chosen = KL_NEW(&dip->pool, bool, logic->outputs.count);
    if (dip->pool.failed)
        return kl_no_memory(err);
    take_stock(dip);
    KL_TRY(kl_keyspace_status(&dip->space, err));
    return fill_bank(dip, err);
}

void kl_dip_free(kl_dip *dip)
{
    kl_bank_free(&dip->bank);
    kl_keyspace_free(&dip->space);
    kl_logic_free(&dip->logic);
    kl_pool_free(&dip->pool);
}

static void watch_cones(kl_dip *dip, float limit)
{
    for (size_t i = 0; i < dip->logic.outputs.count; i++)
        dip->chosen[i] = dip->cone_bits[i] <= limit;
}

static void observe(kl_dip *dip, const kl_batch *batch, size_t lane, float cone_limit)
{
    const kl_logic *logic = &dip->logic;
    kl_blocks_pick(batch->inputs, logic->inputs + logic->states, lane, dip->pattern);
    kl_blocks_pick(batch->answers, logic->outputs.count, lane, dip->answer);
    watch_cones(dip, cone_limit);
    kl_keyspace_settle(&dip->space);
    kl_keyspace_observe(&dip->space, dip->pattern, dip->answer, dip->chosen);
    dip->observations++;
}

/* The limit that takes in an output and those whose cones are not much larger. */
static float cones_like(const kl_dip *dip, size_t output)
{
    return 1.4F * dip->cone_bits[output] + 8;
}

static size_t smallest_wrong_output(const kl_dip *dip)
{
    size_t smallest = 0;
    float bits = INFINITY;
    for (size_t i = 0; i < dip->logic.outputs.count; i++)
        if (dip->cone_bits[i] < bits && kl_block_any(&dip->bank.wrong[i]))
            bits = dip->cone_bits[smallest = i];
    return smallest;
}

bool kl_dip_refute(kl_dip *dip, const uint8_t *key, float cone_limit)
{
    watch_cones(dip, cone_limit);
    const kl_batch *batch = kl_bank_find_fault(&dip->bank, key, dip->chosen);
    if (!batch)
        return false;
    const size_t output = smallest_wrong_output(dip);
    observe(dip, batch, kl_block_next(&dip->bank.wrong[output], 0),
            fminf(cone_limit, cones_like(dip, output)));
    return true;
}

static kl_answer fit_cones(kl_dip *dip, float limit)
{
    do {
        if (kl_budget_spent(dip->budget))
            return KL_UNDECIDED;
        const kl_answer answer = kl_solver_solve(&dip->space.solver, KL_NO_LIMIT);
        if (answer != KL_YES)
            return answer;
        kl_keyspace_read_key(&dip->space, dip->key);
    } while (kl_dip_refute(dip, dip->key, limit));
    return KL_YES;
}

/* Small cones go first: the bits that they settle shrink the formulas of the large ones. */
kl_answer kl_dip_fit(kl_dip *dip)
{
    for (float limit = 0; !dip->fitted;) {
        const kl_answer answer = fit_cones(dip, limit);
        if (answer != KL_YES)
            return answer;
        watch_cones(dip, INFINITY);
        dip->fitted = !kl_bank_find_fault(&dip->bank, dip->key, dip->chosen);
        if (dip->fitted)
            return KL_YES;
        const size_t output = smallest_wrong_output(dip);
        kl_dip_probe_bits(dip, limit);
        take_stock(dip);
        limit = cones_like(dip, output);
    }
    return fit_cones(dip, INFINITY);
}

kl_status kl_dip_ask(kl_dip *dip, bool *candidate_errs, kl_error *err)
{
    const kl_batch *batch;
    KL_TRY(kl_bank_add_neighbours(&dip->bank, dip->pattern, &batch, err));
    *candidate_errs = false;
    dip->out_of_queries = !batch;
    if (!batch)
        return KL_OK;
    dip->dips++;
    observe(dip, batch, 0, INFINITY);
    kl_sim_set_key(&dip->bank.sim, dip->key);
    *candidate_errs = kl_bank_test(&dip->bank, batch);
    return KL_OK;
}
