#include "audit/corruption.h"

#define SAMPLING_SECONDS 0.5

enum { KEYS_FOR_LOOPS = 64 };

/* A stream of its own: `lock` may have drawn the true key from the same seed. */
static void draw_key(const kl_target *target, uint64_t number, uint8_t *key)
{
    kl_random random = kl_random_seeded(kl_mix(kl_mix(target->seed)) + number);
    for (size_t bit = 0; bit < target->locked->keys.count; bit++)
        key[bit] = kl_random_bit(&random);
}

/* With the key left open, every loop that some key closes would have to be unrolled. */
static kl_status key_by_key(kl_target *target, const kl_budget *budget, kl_output_errors *errors,
                            kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t outputs = target->locked->outputs.count;
    uint8_t *key = KL_NEW(&scratch, uint8_t, target->locked->keys.count);
    kl_output_errors one = {.shares = KL_NEW(&scratch, double, outputs)};
    if (scratch.failed)
        return kl_no_memory(err);
    const kl_budget briefly = kl_budget_part(budget, 0);
    for (uint64_t keys = 1; keys == 1 || (keys <= KEYS_FOR_LOOPS && !kl_budget_spent(budget));
         keys++) {
        draw_key(target, keys, key);
        KL_TRY(kl_judge_outputs(&target->judge, target->locked, key, &briefly, &one, err));
        errors->patterns += one.patterns;
        for (size_t i = 0; i < outputs; i++) {
            errors->shares[i] += (one.shares[i] - errors->shares[i]) / (double)keys;
            one.shares[i] = 0;
        }
    }
    return KL_OK;
}

static kl_status under_random_keys(kl_target *target, int threads, kl_pool *pool,
                                   kl_corruption *corruption, kl_error *err)
{
    kl_judge *judge = &target->judge;
    corruption->locked_count = judge->locked_output_count;
    corruption->locked =
        kl_pool_copy(pool, judge->locked_outputs, target->locked->outputs.count, sizeof(bool));
    if (!corruption->locked)
        return kl_no_memory(err);
    const kl_budget budget = kl_budget_of(SAMPLING_SECONDS, threads);
    if (target->locked->feedback.count)
        return key_by_key(target, &budget, &corruption->random_keys, err);
    return kl_judge_outputs(judge, target->locked, NULL, &budget, &corruption->random_keys, err);
}

static kl_status with_no_oracle(const kl_target *target, int threads, kl_pool *pool,
                                kl_corruption *corruption, kl_error *err)
{
    uint8_t *key = KL_NEW(pool, uint8_t, target->locked->keys.count);
    if (!key)
        return kl_no_memory(err);
    draw_key(target, 0, key);
    const kl_budget budget = kl_budget_of(SAMPLING_SECONDS, threads);
    KL_TARGET(stand_in, target->locked, target->seed);
    KL_TRY(kl_target_use_key(&stand_in, key, &budget, err));
    return under_random_keys(&stand_in, threads, pool, corruption, err);
}

static kl_status under_best_attack(kl_target *target, const kl_audit *audit,
                                   kl_output_errors *errors, kl_error *err)
{
    const kl_trial *best = audit->best;
    if (best->judgement.hamming_distance == 0) {
        errors->patterns = best->judgement.patterns;
        return KL_OK;
    }
    const kl_budget budget = kl_budget_of(SAMPLING_SECONDS, audit->threads);
    return best->circuit_is_best
               ? kl_judge_outputs(&target->judge, &best->result.circuit, NULL, &budget, errors, err)
               : kl_judge_outputs(&target->judge, target->locked, best->result.key, &budget, errors,
                                  err);
}

kl_status kl_corruption_measure(kl_target *target, const kl_audit *audit, kl_pool *pool,
                                kl_corruption *corruption, kl_error *err)
{
    const size_t outputs = target->locked->outputs.count;
    *corruption =
        (kl_corruption){.random_keys.shares = KL_NEW(pool, double, outputs),
                        .best_circuit.shares = KL_NEW(pool, double, outputs),
                        .against_oracle = target->oracle && kl_judge_patterns(&target->judge)};
    if (pool->failed)
        return kl_no_memory(err);
    if (!corruption->against_oracle)
        return with_no_oracle(target, audit->threads, pool, corruption, err);
    KL_TRY(under_random_keys(target, audit->threads, pool, corruption, err));
    return kl_audit_judgement(audit)
               ? under_best_attack(target, audit, &corruption->best_circuit, err)
               : KL_OK;
}
