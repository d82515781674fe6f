/* Yasin et al., ASP-DAC 2017. Ties a point function's output off. That undoes SARLock, Anti-SAT and
 * CAS-Lock; after TTLock, SFLL or CAC the stripped patterns stay wrong. */
#include "attacks/strip.h"
#include "netlist/simplify.h"

extern const kl_attack kl_attack_removal;

/* Keeps the unit's removal in `result` if it errs less than `*least`. */
static kl_status try_unit(kl_strip *strip, const kl_unit *unit, double *least,
                          kl_attack_result *result, kl_error *err)
{
    KL_NETLIST(stripped);
    KL_AUTO(kl_attack_result_free) kl_attack_result rest = {0};
    KL_TRY(kl_strip_open(strip, unit, &stripped, &rest, err));
    if (!rest.circuit.outputs.count && !rest.has_key)
        return KL_OK;
    if (!rest.circuit.outputs.count)
        KL_TRY(kl_netlist_apply_key(&stripped, rest.key, &rest.circuit, err));
    double rate;
    KL_TRY(kl_strip_error_rate(strip, &rest.circuit, NULL, &rate, err));
    if (rate >= *least)
        return KL_OK;
    *least = rate;
    KL_SWAP(result->circuit, rest.circuit);
    result->iterations = rest.iterations;
    const kl_outcome outcome = strip->problem->oracle ? KL_APPROXIMATE : KL_GUESSED;
    return kl_attack_conclude(result, rest.outcome == KL_TIMEOUT ? KL_TIMEOUT : outcome,
                              "cut out a block of %zu gates that compares %zu key bits",
                              unit->gates, unit->compared);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_AUTO(kl_strip_free)
    kl_strip strip = {.problem = problem, .attack = &kl_attack_removal};
    KL_TRY(kl_strip_start(&strip, budget, result, err));
    if (!strip.units.count)
        return KL_OK;
    kl_attack_conclude(result, problem->oracle ? KL_FAILED : KL_NOT_APPLICABLE,
                       problem->oracle ? "no key fits what is left once a block is cut out"
                                       : "needs an oracle for the lock behind the point function");
    double least = 1;
    for (size_t i = 0; i < strip.units.count && least > 0 && !(i && kl_budget_spent(&strip.budget));
         i++)
        KL_TRY(try_unit(&strip, &strip.units.at[i], &least, result, err));
    if (result->outcome == KL_FAILED && kl_budget_spent(&strip.budget))
        kl_attack_conclude(result, KL_TIMEOUT,
                           "found a point function, but not the rest of the key");
    result->queries = strip.allowance.used;
    return KL_OK;
}

const kl_attack kl_attack_removal = {
    .name = "removal",
    .summary = "cut a point function out of the netlist",
    .audit_rank = 14,
    .audit_share = 0.15,
    .run = run,
};
