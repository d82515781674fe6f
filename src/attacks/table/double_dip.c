/* Double DIP of Shen and Zhou, GLSVLSI 2017: ask only about inputs that rule out two keys or more.
 * SARLock's inputs rule out one each, so what remains is a key for the lock beneath it. */
#include "attacks/dip_attack.h"

/* Key bits that change nothing make any input rule out "two" keys, which brings back the
 * exponential tail. So a candidate that outlives this many inputs is taken. */
enum { PATIENCE = 32 };

typedef struct {
    uint64_t refutations;
    unsigned survived;
} progress;

static kl_status challenge(kl_dip *dip, void *state, kl_outcome *outcome, kl_error *err)
{
    progress *p = state;
    const uint64_t refutations = dip->observations - dip->dips;
    p->survived = refutations == p->refutations ? p->survived + 1 : 0;
    p->refutations = refutations;
    kl_answer found = KL_NO;
    if (p->survived < PATIENCE)
        KL_TRY(kl_dip_distinguish_twice(dip, &found, err));
    if (found == KL_NO)
        *outcome = KL_APPROXIMATE;
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    const kl_dip_variant variant = {.challenge = challenge, .state = &(progress){0}};
    return kl_dip_attack(&variant, problem, budget, result, err);
}

const kl_attack kl_attack_double_dip = {
    .name = "double-dip",
    .summary = "ask only about inputs that rule out two keys; strips the lock under SARLock",
    .needs_oracle = true,
    .run = run,
};
