/* The trivial baseline: a lock that a guess already opens needs no attack. */
#include "base/random.h"
#include "attacks/attack.h"

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    (void)budget, (void)err;
    /* A stream of its own: `lock` may have drawn the true key from the same seed. */
    kl_random random = kl_random_seeded(kl_mix(problem->seed) ^ KL_RANDOM_STEP);
    for (size_t bit = 0; bit < problem->locked->keys.count; bit++)
        result->key[bit] = kl_random_bit(&random);
    result->has_key = true;
    result->outcome = KL_GUESSED;
    return KL_OK;
}

const kl_attack kl_attack_random = {
    .name = "random",
    .summary = "guess a key, as the baseline",
    .audit_rank = 1,
    .audit_share = 0.01,
    .run = run,
};
