/* Patterns with the oracle's answers. Simulating a key on them finds its faults far sooner than
 * a solver does. */
#ifndef KL_DIP_BANK_H
#define KL_DIP_BANK_H

#include "oracle/allowance.h"
#include "sim/sim.h"

enum { KL_BANK_BATCHES = 48, KL_BANK_FRONT = 4 };

typedef struct {
    kl_block *inputs; /* data inputs, then loop states */
    kl_block *answers;
    kl_block lanes; /* those that the oracle has answered */
} kl_batch;

typedef struct {
    kl_pool pool;
    kl_allowance allowance;
    kl_random random;
    kl_sim sim;
    /* The front ones keep their places; behind them, those that refuted a key lately come first. */
    kl_batch *batches[KL_BANK_BATCHES];
    size_t count;
    kl_block *wrong; /* by output, for the batch last tested */
} kl_bank;

kl_status kl_bank_start(kl_bank *bank, const kl_logic *logic, kl_allowance allowance, uint64_t seed,
                        kl_error *err);
void kl_bank_free(kl_bank *bank);

/* Each adds a batch, in place of the last one once the bank is full, and has the oracle answer as
 * much of it as the allowance suggests. `*batch` is NULL where no query is left. */

/* Each bit differs from `centre` with a chance of 2^-rarity; a centre of NULL is a random one. */
kl_status kl_bank_add_cloud(kl_bank *bank, const uint8_t *centre, unsigned rarity,
                            const kl_batch **batch, kl_error *err);

/* `pattern` in lane 0, and beside it patterns that differ from it in one bit. */
kl_status kl_bank_add_neighbours(kl_bank *bank, const uint8_t *pattern, const kl_batch **batch,
                                 kl_error *err);

/* Whether the simulator's key errs on the batch. Sets `bank->wrong`. */
bool kl_bank_test(kl_bank *bank, const kl_batch *batch);

/* A batch on which `key` errs at a `watched` output, with `bank->wrong` set for it; NULL where
 * there is none. */
const kl_batch *kl_bank_find_fault(kl_bank *bank, const uint8_t *key, const bool *watched);

/* Tries up to that many batches of new random patterns, and keeps the first on which `key` errs. */
kl_status kl_bank_hunt(kl_bank *bank, const uint8_t *key, uint64_t batches, const kl_budget *budget,
                       bool *found, kl_error *err);

#endif
