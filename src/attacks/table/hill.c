/* Hill climbing of Plaza and Markov, TCAD 2015: flip key bits while that lowers the count of wrong
 * output bits, and restart when stuck. */
#include <string.h>

#include "attacks/attack.h"
#include "dip/bank.h"

enum { FIRST_BATCHES = 2, CLEAN_BATCHES = 16 };

typedef struct {
    kl_bank bank;
    const kl_budget *budget;
    uint8_t *key;
    uint32_t *order;
    uint64_t flips;
} climber;

static void climber_free(climber *c)
{
    kl_bank_free(&c->bank);
}

/* Stops counting at `enough`. */
static uint64_t count_errors(kl_bank *bank, uint64_t enough)
{
    uint64_t errors = 0;
    for (size_t i = 0; i < bank->count && errors < enough; i++)
        if (kl_bank_test(bank, bank->batches[i]))
            errors += kl_blocks_count(bank->wrong, bank->sim.outputs);
    return errors;
}

/* Returns the errors left at the summit. */
static uint64_t climb(climber *c)
{
    kl_sim *sim = &c->bank.sim;
    kl_sim_set_key(sim, c->key);
    uint64_t errors = count_errors(&c->bank, UINT64_MAX), before;
    do {
        before = errors;
        kl_random_shuffle(&c->bank.random, c->order, sim->keys);
        for (size_t i = 0; i < sim->keys && errors && !kl_budget_spent(c->budget);
             i++, c->flips++) {
            const uint32_t bit = c->order[i];
            sim->key_values[bit] = kl_block_of(!c->key[bit]);
            const uint64_t flipped = count_errors(&c->bank, errors);
            if (flipped < errors) {
                errors = flipped;
                c->key[bit] ^= 1;
            }
            sim->key_values[bit] = kl_block_of(c->key[bit]);
        }
    } while (errors && errors < before);
    return errors;
}

/* Adds patterns until the key errs on one, or has passed enough of them. */
static kl_status test_on_fresh_patterns(climber *c, bool *passes, kl_error *err)
{
    *passes = true;
    for (int i = 0; i < CLEAN_BATCHES && *passes; i++) {
        const kl_batch *batch;
        KL_TRY(kl_bank_add_cloud(&c->bank, NULL, 1, &batch, err));
        *passes = !batch || !kl_bank_test(&c->bank, batch);
    }
    return KL_OK;
}

static kl_status search(climber *c, kl_attack_result *result, kl_error *err)
{
    const size_t bits = c->bank.sim.keys;
    uint64_t best = UINT64_MAX;
    result->outcome = KL_TIMEOUT;
    do {
        const uint64_t errors = climb(c);
        if (errors <= best) {
            best = errors;
            memcpy(result->key, c->key, bits);
            result->has_key = true;
        }
        for (size_t bit = 0; errors && bit < bits; bit++)
            c->key[bit] = kl_random_bit(&c->bank.random);
        if (errors)
            continue;
        bool passes;
        KL_TRY(test_on_fresh_patterns(c, &passes, err));
        best = count_errors(&c->bank, UINT64_MAX);
        if (passes)
            result->outcome = KL_APPROXIMATE;
    } while (result->outcome == KL_TIMEOUT && !kl_budget_spent(c->budget));
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_LOGIC(logic);
    KL_AUTO(climber_free) climber c = {.budget = budget};
    const kl_allowance allowance = {.oracle = problem->oracle, .limit = problem->max_queries};
    KL_TRY(kl_logic_within(problem->locked, budget, &logic, err));
    KL_TRY(kl_bank_start(&c.bank, &logic, allowance, problem->seed, err));
    c.key = KL_NEW(&result->pool, uint8_t, logic.keys);
    c.order = KL_NEW(&result->pool, uint32_t, logic.keys);
    if (result->pool.failed)
        return kl_no_memory(err);
    for (uint32_t bit = 0; bit < logic.keys; bit++) {
        c.key[bit] = problem->start_key ? problem->start_key[bit] : kl_random_bit(&c.bank.random);
        c.order[bit] = bit;
    }
    const kl_batch *batch;
    for (int i = 0; i < FIRST_BATCHES; i++)
        KL_TRY(kl_bank_add_cloud(&c.bank, NULL, 1, &batch, err));
    KL_TRY(search(&c, result, err));
    result->queries = c.bank.allowance.used;
    result->iterations = c.flips;
    return KL_OK;
}

const kl_attack kl_attack_hill = {
    .name = "hill",
    .summary = "flip key bits while the output errors fall",
    .needs_oracle = true,
    .audit_rank = 80,
    .audit_share = 0.05,
    .audit_max_bits = 3500,
    .run = run,
};
