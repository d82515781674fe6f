#include "oracle/sample.h"

#include <string.h>

#define QUERY_SHARE 0.3 /* of the time */

kl_status kl_sample_ask(kl_sample *sample, kl_allowance *allowance, uint64_t seed,
                        const kl_budget *budget, kl_pool *pool, kl_error *err)
{
    sample->blocks =
        KL_NEW(pool, kl_block, sample->most_batches * (sample->inputs + sample->outputs));
    if (!sample->blocks)
        return kl_no_memory(err);
    kl_random random = kl_random_seeded(seed);
    const double seconds = QUERY_SHARE * kl_budget_left(budget);
    const kl_budget part = kl_budget_part(budget, seconds);
    do {
        const size_t batch = sample->batches++;
        kl_block *inputs = kl_sample_inputs(sample, batch);
        if (sample->rarity && batch % 2) {
            memcpy(inputs, kl_sample_inputs(sample, batch - 1), sample->inputs * sizeof *inputs);
            kl_blocks_perturb(&random, inputs, sample->inputs, sample->rarity);
        } else {
            kl_blocks_random(&random, inputs, sample->inputs);
        }
        sample->lanes[batch] = kl_allowance_suggest(allowance, seconds);
        KL_TRY(kl_allowance_query(allowance, inputs, kl_sample_answers(sample, batch),
                                  sample->lanes[batch], err));
    } while (sample->batches < sample->most_batches && kl_allowance_left(allowance) &&
             !kl_budget_spent(&part));
    return KL_OK;
}
