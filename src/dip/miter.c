/* Looks for inputs on which the candidate and another fitting key differ. The candidate's half is
 * plain logic, and the two halves share all that no open key bit reaches. */
#include <math.h>

#include "dip/dip.h"
#include "sat/equivalence.h"

/* Past this, an output is left to the sweep, which proves deep arithmetic gate by gate. */
enum { CONFLICTS_PER_OUTPUT = 4000 };
enum { DIPS_BEFORE_HUNTING = 24, BATCHES_PER_DIP = 16 };

/* A key of NULL is the candidate. */
static kl_lit *build_half(kl_dip *dip, kl_aig *aig, const kl_lit *key, kl_pool *pool)
{
    kl_lit *constants = key ? NULL : KL_NEW(pool, kl_lit, dip->logic.keys);
    for (size_t bit = 0; constants && bit < dip->logic.keys; bit++)
        constants[bit] = dip->key[bit];
    return pool->failed ? NULL : kl_keyspace_circuit(&dip->space, aig, key ? key : constants, pool);
}

/* A key that does not fit is replaced by the candidate, which makes the question one of plain
 * equivalence, on the outputs that are still open. */
static kl_status sweep_outputs(kl_dip *dip, const kl_ids *open, kl_answer *found, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    KL_LOGIC(candidate);
    KL_LOGIC(rival);
    const kl_logic *logic = &dip->logic;
    kl_aig_start(&aig, kl_logic_sources(logic));
    kl_lit *key = KL_NEW(&scratch, kl_lit, logic->keys);
    if (scratch.failed || aig.pool.failed)
        return kl_no_memory(err);
    kl_keyspace_settle(&dip->space);
    const kl_lit fits = kl_keyspace_membership(&dip->space, &aig, dip->space.key_lits);
    for (size_t bit = 0; bit < logic->keys; bit++)
        key[bit] = kl_aig_mux(&aig, fits, dip->key[bit], dip->space.key_lits[bit]);

    for (int side = 0; side < 2; side++) {
        kl_logic *half = side ? &rival : &candidate;
        kl_lit *outputs = build_half(dip, &aig, side ? key : NULL, &scratch);
        if (!outputs)
            return kl_no_memory(err);
        for (size_t i = 0; i < open->count; i++)
            outputs[i] = outputs[open->at[i]];
        half->inputs = logic->inputs + logic->states;
        half->keys = logic->keys;
        KL_TRY(kl_logic_extract(&aig, outputs, open->count, half, err));
    }
    kl_answer equivalent;
    KL_TRY(kl_equivalent(&candidate, &rival, dip->budget, &equivalent, dip->pattern, err));
    *found = equivalent == KL_YES ? KL_NO : equivalent == KL_NO ? KL_YES : KL_UNDECIDED;
    bool errs;
    return *found == KL_YES ? kl_dip_ask(dip, &errs, err) : KL_OK;
}

kl_status kl_dip_distinguish(kl_dip *dip, uint64_t limit, kl_answer *found, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_keyspace *space = &dip->space;
    if (dip->dips >= dip->next_probe) {
        /* Many DIPs that refute nothing mean a rare condition, which is cheaper to meet by chance.
         */
        bool errs = false;
        if (dip->dips >= DIPS_BEFORE_HUNTING && !dip->bank.allowance.limit)
            KL_TRY(kl_bank_hunt(&dip->bank, dip->key, dip->dips * BATCHES_PER_DIP, dip->budget,
                                &errs, err));
        *found = KL_YES;
        if (errs)
            return KL_OK;
        kl_dip_probe_bits(dip, INFINITY);
        dip->next_probe = 2 * dip->dips + 4;
    }
    kl_keyspace_compact(space);
    const kl_lit *candidate = build_half(dip, &space->aig, NULL, &scratch);
    const kl_lit *rival = build_half(dip, &space->aig, space->key_lits, &scratch);
    if (scratch.failed)
        return kl_no_memory(err);

    const uint64_t last_dip = KL_MIN(dip->dips + limit, dip->next_probe);
    kl_ids hard = {0};
    *found = KL_UNDECIDED;
    for (uint32_t output = 0; output < dip->logic.outputs.count;) {
        const kl_lit differ = kl_aig_xor(&space->aig, candidate[output], rival[output]);
        /* Once one output is hard, its neighbours mostly are too. */
        const kl_answer answer =
            differ == KL_FALSE ? KL_NO
                               : kl_solver_possible(&space->solver, differ,
                                                    CONFLICTS_PER_OUTPUT / (1 + (int)hard.count));
        if (answer != KL_NO && kl_budget_spent(dip->budget))
            return KL_OK;
        if (answer == KL_UNDECIDED && !KL_PUSH(&scratch, hard, output))
            return kl_no_memory(err);
        if (answer != KL_YES) {
            output++;
            continue;
        }
        kl_solver_read_sources(&space->solver, &dip->bank.random, dip->pattern,
                               dip->logic.inputs + dip->logic.states);
        bool errs;
        KL_TRY(kl_dip_ask(dip, &errs, err));
        if (errs || dip->out_of_queries || dip->dips >= last_dip) {
            *found = KL_YES;
            return KL_OK;
        }
    }
    KL_TRY(kl_keyspace_status(space, err));
    *found = KL_NO;
    return hard.count ? sweep_outputs(dip, &hard, found, err) : KL_OK;
}

static kl_lit any_differ(kl_aig *aig, const kl_lit *first, const kl_lit *second, size_t count)
{
    kl_lit any = KL_FALSE;
    for (size_t i = 0; i < count; i++)
        any = kl_aig_or(aig, any, kl_aig_xor(aig, first[i], second[i]));
    return any;
}

/* Four fitting keys: 0 and 1 are distinct but agree on the input, so do 2 and 3, and the two
 * pairs disagree. */
kl_status kl_dip_distinguish_twice(kl_dip *dip, kl_answer *found, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    KL_SOLVER(solver);
    const kl_logic *logic = &dip->logic;
    const size_t width = logic->inputs + logic->states, count = logic->outputs.count;
    kl_keyspace_compact(&dip->space);
    kl_aig_start(&aig, width);
    kl_solver_start(&solver, &aig, dip->budget);
    kl_lit *keys[4], *outputs[4];
    for (int copy = 0; copy < 4; copy++) {
        keys[copy] = kl_pool_copy(&scratch, dip->space.key_lits, logic->keys, sizeof(kl_lit));
        for (size_t bit = 0; keys[copy] && bit < logic->keys; bit++)
            if (keys[copy][bit] > KL_TRUE)
                keys[copy][bit] = kl_aig_source(&aig);
        outputs[copy] = build_half(dip, &aig, keys[copy], &scratch);
        if (scratch.failed)
            return kl_no_memory(err);
        kl_solver_require(&solver, kl_keyspace_membership(&dip->space, &aig, keys[copy]));
    }
    for (int copy = 0; copy < 4; copy += 2) {
        kl_solver_require(&solver, any_differ(&aig, keys[copy], keys[copy + 1], logic->keys));
        kl_solver_require(&solver, any_differ(&aig, outputs[copy], outputs[copy + 1], count) ^ 1);
    }
    kl_solver_require(&solver, any_differ(&aig, outputs[0], outputs[2], count));
    *found = kl_solver_solve(&solver, KL_NO_LIMIT);
    if (*found != KL_YES)
        return kl_solver_status(&solver, err);
    kl_solver_read_sources(&solver, &dip->bank.random, dip->pattern, width);
    bool errs;
    return kl_dip_ask(dip, &errs, err);
}
