#include "attacks/dip_attack.h"

#include <string.h>

#include "netlist/schedule.h"

static kl_status challenge_by_dips(kl_dip *dip, void *state, kl_outcome *outcome, kl_error *err)
{
    (void)state;
    kl_answer found;
    KL_TRY(kl_dip_distinguish(dip, UINT32_MAX, &found, err));
    if (found == KL_NO)
        *outcome = KL_PROVED;
    return KL_OK;
}

static kl_status report_no_key(const kl_dip_variant *variant, const kl_problem *problem,
                               kl_attack_result *result, kl_error *err)
{
    if (variant->acyclic && problem->locked->feedback.count)
        return kl_attack_conclude(result, KL_FAILED,
                                  "no key that opens every loop fits the oracle");
    KL_SCRATCH(scratch);
    const bool cut_short = kl_netlist_schedule(problem->locked, &scratch).cut_short;
    if (scratch.failed)
        return kl_no_memory(err);
    if (cut_short)
        return kl_attack_conclude(result, KL_FAILED, "there are too many loops to unroll");
    return kl_fail_at(err, problem->locked->path, 0, KL_NO_KEY_FITS);
}

static kl_status run_loop(kl_dip *dip, const kl_dip_variant *variant, const kl_problem *problem,
                          kl_attack_result *result, kl_error *err)
{
    result->outcome = KL_TIMEOUT;
    while (result->outcome == KL_TIMEOUT && !kl_budget_spent(dip->budget)) {
        const kl_answer fits = kl_dip_fit(dip);
        KL_TRY(kl_keyspace_status(&dip->space, err));
        if (fits == KL_NO)
            return report_no_key(variant, problem, result, err);
        if (fits == KL_UNDECIDED)
            break;
        memcpy(result->key, dip->key, dip->logic.keys);
        result->has_key = true;
        if (dip->out_of_queries)
            return kl_attack_conclude(result, KL_APPROXIMATE, "used all the queries allowed");
        if (problem->offer)
            problem->offer(problem->context, dip->key);
        KL_TRY((variant->challenge ? variant->challenge : challenge_by_dips)(
            dip, variant->state, &result->outcome, err));
    }
    return KL_OK;
}

kl_status kl_dip_attack(const kl_dip_variant *variant, const kl_problem *problem,
                        const kl_budget *budget, kl_attack_result *result, kl_error *err)
{
    KL_DIP(dip);
    const size_t bits = problem->locked->keys.count;
    uint8_t *candidate =
        kl_pool_copy(&result->pool, problem->start_key ? problem->start_key : result->key, bits, 1);
    if (!candidate)
        return kl_no_memory(err);
    const kl_allowance allowance = {.oracle = problem->oracle, .limit = problem->max_queries};
    const bool restricted = variant->acyclic && problem->locked->feedback.count;
    dip.keeps_symmetry = restricted;
    KL_TRY(kl_dip_start(&dip, problem->locked, allowance, problem->seed, budget, candidate, err));
    if (restricted)
        KL_TRY(kl_dip_forbid_loops(&dip, problem->locked, err));
    KL_TRY(run_loop(&dip, variant, problem, result, err));
    if (restricted && result->outcome == KL_PROVED)
        kl_attack_conclude(result, KL_APPROXIMATE,
                           "right if some key that opens every loop is right");
    /* A candidate that once fitted the whole bank beats one caught in the middle of a repair. */
    if (!result->has_key)
        memcpy(result->key, candidate, bits);
    result->has_key = true;
    result->queries = dip.bank.allowance.used;
    result->iterations = dip.observations;
    return KL_OK;
}

kl_status kl_dip_attack_plain(const kl_problem *problem, const kl_budget *budget,
                              kl_attack_result *result, kl_error *err)
{
    return kl_dip_attack(&(kl_dip_variant){0}, problem, budget, result, err);
}
