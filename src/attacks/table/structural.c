/* Reads the key of a point-function lock off the netlist. Either some key silences the unit, or the
 * unit restores patterns that a hard-wired comparator gives away and the oracle confirms. Failing
 * both, it cuts out the unit and that comparator, as Valkyrie does (Limaye et al., TIFS 2022). */
#include <math.h>
#include <string.h>

#include "attacks/strip.h"
#include "units/restore.h"

#define EXTRA_SECONDS 0.5
#define EXTRA_FACTOR 4

/* Passes the keys that are offered for the rest of the netlist on, with the unit's bits set. */
typedef struct {
    const kl_problem *problem;
    const kl_unit *unit;
    uint8_t *key;
} relay;

static void pass_on(void *context, const uint8_t *key)
{
    const relay *r = context;
    for (size_t bit = 0; bit < r->problem->locked->keys.count; bit++)
        if (!r->unit->bits[bit])
            r->key[bit] = key[bit];
    r->problem->offer(r->problem->context, r->key);
}

/* Sets the unit's bits of `key`, from its other bits. */
static kl_status solve_unit(kl_strip *strip, const kl_unit *unit, bool silence, uint8_t *key,
                            bool *found, kl_error *err)
{
    KL_EFFECT(effect);
    KL_TRY(kl_effect_start(&strip->units, unit, key, &strip->budget, &effect, err));
    if (silence)
        return kl_effect_silence(&effect, key, found, err);
    return kl_effect_restore(&effect, &strip->allowance, &strip->random, key, found, err);
}

/* Keeps the key in `result` if it errs less than the best so far. */
static kl_status find_key(kl_strip *strip, relay *r, bool silent, kl_attack_result *result,
                          kl_error *err)
{
    const kl_netlist *locked = strip->problem->locked;
    KL_NETLIST(stripped);
    KL_AUTO(kl_attack_result_free) kl_attack_result rest = {0};
    strip->offer = strip->problem->offer ? pass_on : NULL;
    strip->context = r;
    KL_TRY(kl_strip_open(strip, r->unit, &stripped, &rest, err));
    strip->offer = NULL;
    if (!rest.has_key || (rest.outcome == KL_TIMEOUT && result->circuit.outputs.count))
        return KL_OK;
    for (size_t bit = 0; bit < locked->keys.count; bit++)
        r->key[bit] = r->unit->bits[bit] ? r->key[bit] : rest.key[bit];
    bool found = rest.outcome == KL_TIMEOUT; /* the best so far is then still worth having */
    if (!found)
        KL_TRY(solve_unit(strip, r->unit, silent, r->key, &found, err));
    bool better = false;
    if (found)
        KL_TRY(kl_strip_measure(strip, locked, r->key, &better, err));
    if (!better)
        return KL_OK;
    memcpy(result->key, r->key, locked->keys.count);
    result->has_key = true;
    result->iterations = rest.iterations;
    if (rest.outcome == KL_TIMEOUT)
        return kl_attack_conclude(result, KL_TIMEOUT,
                                  "found a point function, but not all of the key behind it");
    return kl_attack_conclude(result, strip->problem->oracle ? KL_APPROXIMATE : KL_GUESSED,
                              silent ? "found the key that silences a block comparing %zu key bits"
                                     : "derived %zu key bits from the inputs that they protect",
                              r->unit->compared);
}

/* Key gates inside the hard-wired comparator leave no one pattern to look for, and a wrong key
 * shows no error that sampling could find. So the cut comes first, and a key is a short extra try.
 */
static kl_status cut_then_find_key(kl_strip *strip, const kl_unit *both, relay *r,
                                   kl_attack_result *result, kl_error *err)
{
    const double start = kl_now();
    KL_TRY(kl_strip_cut(strip, both, result, err));
    const kl_budget whole = strip->budget;
    const double error = strip->least_error;
    if (error == 0)
        strip->budget = kl_budget_part(&whole, EXTRA_SECONDS + EXTRA_FACTOR * (kl_now() - start));
    strip->least_error = 1;
    const kl_status status = find_key(strip, r, false, result, err);
    strip->budget = whole;
    strip->least_error = fmin(strip->least_error, error);
    return status;
}

static kl_status try_unit(kl_strip *strip, const kl_unit *unit, kl_attack_result *result,
                          kl_error *err)
{
    KL_SCRATCH(scratch);
    relay r = {strip->problem, unit, KL_NEW(&scratch, uint8_t, strip->problem->locked->keys.count)};
    if (!r.key)
        return kl_no_memory(err);
    bool silent, keyed;
    KL_TRY(solve_unit(strip, unit, true, r.key, &silent, err));
    if (silent)
        return find_key(strip, &r, true, result, err);
    kl_unit both = *unit;
    KL_TRY(kl_unit_find_perturb(&strip->units, unit, &both.perturb, &keyed, err));
    if (!strip->problem->oracle)
        return kl_strip_cut(strip, &both, result, err);
    if (keyed)
        return cut_then_find_key(strip, &both, &r, result, err);
    KL_TRY(find_key(strip, &r, false, result, err));
    return kl_strip_is_done(strip) ? KL_OK : kl_strip_cut(strip, &both, result, err);
}

/* With no oracle, the circuit that was cut free stands in for one. */
static kl_status guess_key(const kl_problem *problem, const kl_budget *budget,
                           kl_attack_result *result, kl_error *err)
{
    KL_LOGIC(logic);
    KL_TRY(kl_logic_from_netlist(&result->circuit, NULL, &logic, err));
    kl_problem offline = {.locked = problem->locked, .seed = problem->seed};
    KL_TRY(kl_oracle_from_logic(&logic, 1, &offline.oracle, err));
    KL_AUTO(kl_attack_result_free) kl_attack_result found = {0};
    const kl_status status =
        kl_attack_run(kl_attack_find("structural"), &offline, budget, &found, err);
    kl_oracle_free(offline.oracle);
    if (status != KL_OK || !found.has_key)
        return status;
    memcpy(result->key, found.key, problem->locked->keys.count);
    result->has_key = true;
    return kl_attack_conclude(result, KL_GUESSED, "%s", found.note);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    if (problem->locked->feedback.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "the netlist has loops");
    KL_AUTO(kl_strip_free) kl_strip strip = {.problem = problem, .attack = "structural"};
    KL_TRY(kl_strip_start(&strip, budget, err));
    for (size_t i = 0; i < strip.units.count && !(i && kl_strip_is_done(&strip)); i++)
        KL_TRY(try_unit(&strip, &strip.units.at[i], result, err));
    if (!problem->oracle && result->circuit.outputs.count && !result->has_key)
        KL_TRY(guess_key(problem, budget, result, err));
    return kl_strip_finish(&strip, result);
}

const kl_attack kl_attack_structural = {
    .name = "structural",
    .summary = "read the key of a point function off its comparators",
    .audit_rank = 12,
    .audit_share = 0.45,
    .run = run,
};
