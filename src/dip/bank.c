#include "dip/bank.h"

#include <string.h>

/* How long the oracle may take over a batch that is not strictly needed. */
#define CLOUD_SECONDS 0.05
#define NEIGHBOUR_SECONDS 0.002

kl_status kl_bank_start(kl_bank *bank, const kl_logic *logic, kl_allowance allowance, uint64_t seed,
                        kl_error *err)
{
    *bank = (kl_bank){.allowance = allowance, .random = kl_random_seeded(seed)};
    bank->wrong = KL_NEW(&bank->pool, kl_block, logic->outputs.count);
    return bank->wrong ? kl_sim_compile(logic, 1, &bank->sim, err) : kl_no_memory(err);
}

void kl_bank_free(kl_bank *bank)
{
    kl_sim_free(&bank->sim);
    kl_pool_free(&bank->pool);
}

static size_t width(const kl_bank *bank)
{
    return bank->sim.inputs + bank->sim.states;
}

/* NULL where memory ran out. */
static kl_batch *take_batch(kl_bank *bank)
{
    if (bank->count == KL_BANK_BATCHES)
        return bank->batches[bank->count - 1];
    kl_batch *batch = KL_NEW(&bank->pool, kl_batch, 1);
    kl_block *blocks = KL_NEW(&bank->pool, kl_block, width(bank) + bank->sim.outputs);
    if (bank->pool.failed)
        return NULL;
    batch->inputs = blocks;
    batch->answers = blocks + width(bank);
    return bank->batches[bank->count++] = batch;
}

static kl_status ask(kl_bank *bank, kl_batch *batch, double seconds, const kl_batch **asked,
                     kl_error *err)
{
    const size_t patterns = kl_allowance_suggest(&bank->allowance, seconds);
    batch->lanes = kl_block_first(patterns);
    *asked = patterns ? batch : NULL;
    return kl_allowance_query(&bank->allowance, batch->inputs, batch->answers, patterns, err);
}

kl_status kl_bank_add_cloud(kl_bank *bank, const uint8_t *centre, unsigned rarity,
                            const kl_batch **batch, kl_error *err)
{
    kl_batch *fresh = take_batch(bank);
    if (!fresh)
        return kl_no_memory(err);
    for (size_t i = 0; i < width(bank); i++)
        fresh->inputs[i] = kl_block_of(centre ? centre[i] : kl_random_bit(&bank->random));
    kl_blocks_perturb(&bank->random, fresh->inputs, width(bank), rarity);
    return ask(bank, fresh, CLOUD_SECONDS, batch, err);
}

kl_status kl_bank_add_neighbours(kl_bank *bank, const uint8_t *pattern, const kl_batch **batch,
                                 kl_error *err)
{
    kl_batch *fresh = take_batch(bank);
    if (!fresh)
        return kl_no_memory(err);
    kl_blocks_neighbours(&bank->random, pattern, fresh->inputs, width(bank));
    return ask(bank, fresh, NEIGHBOUR_SECONDS, batch, err);
}

bool kl_bank_test(kl_bank *bank, const kl_batch *batch)
{
    kl_sim *sim = &bank->sim;
    memcpy(sim->state_values, batch->inputs + sim->inputs, sim->states * sizeof(kl_block));
    kl_sim_run(sim, batch->inputs, bank->wrong, 1);
    kl_block any = {0};
    for (size_t i = 0; i < sim->outputs; i++)
        any |= bank->wrong[i] = (bank->wrong[i] ^ batch->answers[i]) & batch->lanes;
    return kl_block_any(&any);
}

const kl_batch *kl_bank_find_fault(kl_bank *bank, const uint8_t *key, const bool *watched)
{
    kl_sim_set_key(&bank->sim, key);
    for (size_t i = 0; i < bank->count; i++) {
        const bool errs = kl_bank_test(bank, bank->batches[i]);
        for (size_t output = 0; errs && output < bank->sim.outputs; output++)
            if (watched[output] && kl_block_any(&bank->wrong[output])) {
                const size_t place = i < KL_BANK_FRONT ? i : (i + KL_BANK_FRONT) / 2;
                KL_SWAP(bank->batches[i], bank->batches[place]);
                return bank->batches[place];
            }
    }
    return NULL;
}

kl_status kl_bank_hunt(kl_bank *bank, const uint8_t *key, uint64_t batches, const kl_budget *budget,
                       bool *found, kl_error *err)
{
    kl_batch *batch = take_batch(bank);
    const kl_batch *asked = batch;
    if (!batch)
        return kl_no_memory(err);
    kl_sim_set_key(&bank->sim, key);
    *found = false;
    for (uint64_t i = 0; i < batches && asked && !*found && !kl_budget_spent(budget) &&
                         kl_oracle_has_time(bank->allowance.oracle);
         i++) {
        /* By turns uniform, mostly 0 or 1 in each lane, and close to patterns that mattered. */
        if (i % 3 == 1)
            kl_blocks_spread_random(&bank->random, batch->inputs, width(bank));
        if (i % 3 == 2)
            memmove(batch->inputs,
                    bank->batches[kl_random_below(&bank->random, bank->count)]->inputs,
                    width(bank) * sizeof(kl_block));
        kl_blocks_perturb(&bank->random, batch->inputs, width(bank),
                          i % 3 ? 2 + kl_random_below(&bank->random, 3) : 1);
        KL_TRY(ask(bank, batch, NEIGHBOUR_SECONDS, &asked, err));
        *found = kl_bank_test(bank, batch);
    }
    return KL_OK;
}
