/* Random patterns with the oracle's answers, for attacks that learn from them. */
#ifndef KL_ORACLE_SAMPLE_H
#define KL_ORACLE_SAMPLE_H

#include "oracle/allowance.h"

enum { KL_SAMPLE_BATCHES = 32 };

/* The caller sets the first four fields. */
typedef struct {
    size_t inputs, outputs;
    size_t most_batches; /* up to KL_SAMPLE_BATCHES */
    /* If not 0, each odd batch repeats the one before it, with a bit in 2^rarity flipped. */
    unsigned rarity;
    kl_block *blocks;
    size_t batches, lanes[KL_SAMPLE_BATCHES]; /* how many of each batch were answered */
} kl_sample;

/* Asks about at least one batch, and about more for a part of the budget. */
kl_status kl_sample_ask(kl_sample *sample, kl_allowance *allowance, uint64_t seed,
                        const kl_budget *budget, kl_pool *pool, kl_error *err);

static inline kl_block *kl_sample_inputs(const kl_sample *sample, size_t batch)
{
    return sample->blocks + batch * (sample->inputs + sample->outputs);
}

static inline kl_block *kl_sample_answers(const kl_sample *sample, size_t batch)
{
    return kl_sample_inputs(sample, batch) + sample->inputs;
}

#endif
