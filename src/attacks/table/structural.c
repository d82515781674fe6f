/* Reads the key of a point-function lock off the netlist. Either some key silences the unit, or the
 * unit restores patterns that a hard-wired comparator gives away and the oracle confirms. */
#include <string.h>

#include "attacks/strip.h"
#include "units/restore.h"

extern const kl_attack kl_attack_structural;

/* Completes `rest->key` with the unit's bits, and says how in `rest->note`. */
static kl_status solve_unit(kl_strip *strip, const kl_unit *unit, kl_attack_result *rest,
                            bool *found, kl_error *err)
{
    KL_EFFECT(effect);
    KL_TRY(kl_effect_start(&strip->units, unit, rest->key, &strip->budget, &effect, err));
    KL_TRY(kl_effect_silence(&effect, rest->key, found, err));
    if (*found)
        return kl_attack_conclude(rest, rest->outcome,
                                  "found the key that silences a block comparing %zu key bits",
                                  unit->compared);
    if (strip->problem->oracle)
        KL_TRY(
            kl_effect_restore(&effect, &strip->allowance, &strip->random, rest->key, found, err));
    return kl_attack_conclude(
        rest, rest->outcome, "derived %zu key bits from protected inputs that the oracle confirmed",
        unit->compared);
}

/* Keeps the key in `result` if it errs less than `*least`. */
static kl_status try_unit(kl_strip *strip, const kl_unit *unit, double *least,
                          kl_attack_result *result, kl_error *err)
{
    const kl_netlist *locked = strip->problem->locked;
    KL_NETLIST(stripped);
    KL_AUTO(kl_attack_result_free) kl_attack_result rest = {0};
    KL_TRY(kl_strip_open(strip, unit, &stripped, &rest, err));
    bool found = false;
    if (rest.has_key)
        KL_TRY(solve_unit(strip, unit, &rest, &found, err));
    /* After a time-out, the rest of the key is still worth having. */
    if (!found && !(rest.has_key && rest.outcome == KL_TIMEOUT))
        return KL_OK;
    double rate;
    KL_TRY(kl_strip_error_rate(strip, locked, rest.key, &rate, err));
    if (rate >= *least)
        return KL_OK;
    *least = rate;
    memcpy(result->key, rest.key, locked->keys.count);
    result->has_key = true;
    result->iterations = rest.iterations;
    if (rest.outcome == KL_TIMEOUT)
        return kl_attack_conclude(result, KL_TIMEOUT,
                                  "found a point function, but not all of the key behind it");
    return kl_attack_conclude(result, strip->problem->oracle ? KL_APPROXIMATE : KL_GUESSED, "%s",
                              rest.note);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    if (problem->locked->feedback.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "the netlist has loops");
    KL_AUTO(kl_strip_free)
    kl_strip strip = {.problem = problem, .attack = &kl_attack_structural};
    KL_TRY(kl_strip_start(&strip, budget, result, err));
    if (!strip.units.count)
        return KL_OK;
    double least = 1;
    for (size_t i = 0; i < strip.units.count && least > 0 && !(i && kl_budget_spent(&strip.budget));
         i++)
        KL_TRY(try_unit(&strip, &strip.units.at[i], &least, result, err));
    result->queries = strip.allowance.used;
    if (result->has_key)
        return KL_OK;
    if (!problem->oracle)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "needs an oracle for this lock");
    return kl_attack_conclude(result, kl_budget_spent(&strip.budget) ? KL_TIMEOUT : KL_FAILED,
                              "found a block that compares %zu key bits, but no key for it",
                              strip.units.at[0].compared);
}

const kl_attack kl_attack_structural = {
    .name = "structural",
    .summary = "read the key of a point function off its comparators",
    .audit_rank = 12,
    .audit_share = 0.25,
    .run = run,
};
