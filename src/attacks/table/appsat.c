/* AppSAT of Shamsi et al., HOST 2017: the SAT attack, stopped once random patterns have found no
 * error for some rounds. A point function then hides nothing but its own few patterns. */
#include <math.h>

#include "attacks/dip_attack.h"

enum { DIPS_PER_ROUND = 12, CLEAN_ROUNDS = 5 };

typedef struct {
    uint64_t rounds;
    unsigned clean; /* rounds in a row */
} progress;

static kl_status challenge(kl_dip *dip, void *state, kl_outcome *outcome, kl_error *err)
{
    progress *p = state;
    const uint64_t round_end = (p->rounds + 1) * DIPS_PER_ROUND;
    if (dip->dips < round_end) {
        kl_answer found;
        KL_TRY(kl_dip_distinguish(dip, round_end - dip->dips, &found, err));
        if (found == KL_NO)
            *outcome = KL_PROVED;
        return KL_OK;
    }
    const kl_batch *batch;
    KL_TRY(kl_bank_add_cloud(&dip->bank, NULL, 1, &batch, err));
    p->rounds++;
    p->clean = kl_dip_refute(dip, dip->key, INFINITY) ? 0 : p->clean + 1;
    if (p->clean == CLEAN_ROUNDS)
        *outcome = KL_APPROXIMATE;
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    const kl_dip_variant variant = {.challenge = challenge, .state = &(progress){0}};
    return kl_dip_attack(&variant, problem, budget, result, err);
}

const kl_attack kl_attack_appsat = {
    .name = "appsat",
    .summary = "the SAT attack, stopped once random patterns find no error",
    .needs_oracle = true,
    .audit_rank = 70,
    .audit_share = 0.1,
    .audit_max_bits = 3500,
    .run = run,
};
