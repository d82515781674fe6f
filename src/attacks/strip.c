#include "attacks/strip.h"

#include <math.h>
#include <string.h>

#include "netlist/graph.h"
#include "netlist/simplify.h"

enum { CHECKED_BATCHES = 8 };

#define SECONDS_A_QUERY 0.05
#define DOUBTFUL_SHARE 0.05

void kl_strip_free(kl_strip *strip)
{
    kl_units_free(&strip->units);
}

kl_status kl_strip_start(kl_strip *strip, const kl_budget *budget, kl_error *err)
{
    const kl_problem *problem = strip->problem;
    strip->allowance = (kl_allowance){.oracle = problem->oracle, .limit = problem->max_queries};
    /* A stream of its own: `lock` may have drawn its secret pattern from the same seed. */
    strip->random = kl_random_seeded(kl_mix(problem->seed) + 1);
    KL_TRY(kl_units_find(problem->locked, &strip->units, err));
    strip->least_error = 1;
    strip->budget = kl_budget_part(
        budget, strip->units.at[0].doubtful ? DOUBTFUL_SHARE * kl_budget_left(budget) : INFINITY);
    return KL_OK;
}

static bool needs_key(const kl_netlist *netlist, kl_pool *pool)
{
    const bool *live = kl_netlist_cone(netlist, netlist->outputs.at, netlist->outputs.count, pool);
    for (size_t bit = 0; live && bit < netlist->keys.count; bit++)
        if (live[netlist->keys.at[bit]])
            return true;
    return false;
}

/* Runs an attack on `rest`, a problem for the stripped netlist, for a share of the time left. */
static kl_status attack_rest(kl_strip *strip, const char *attack, kl_problem rest, double share,
                             kl_attack_result *result, kl_error *err)
{
    if (!kl_allowance_left(&strip->allowance))
        return KL_OK;
    rest.max_queries = rest.max_queries ? kl_allowance_left(&strip->allowance) : 0;
    const kl_budget part = kl_budget_part(&strip->budget, share * kl_budget_left(&strip->budget));
    kl_attack_result_free(result);
    const kl_status status = kl_attack_run(kl_attack_find(attack), &rest, &part, result, err);
    strip->allowance.used += result->queries;
    if (status == KL_BAD_INPUT && strstr(err->message, KL_NO_KEY_FITS))
        return kl_attack_conclude(result, KL_FAILED, "no key fits the rest");
    return status;
}

/* The SAT attack mostly ends at once. Where it stalls, a local search gives it a better start. */
static kl_status open_ordinary_lock(kl_strip *strip, kl_problem rest, kl_attack_result *result,
                                    kl_error *err)
{
    KL_AUTO(kl_attack_result_free) kl_attack_result reading = {0};
    KL_AUTO(kl_attack_result_free) kl_attack_result refined = {0};
    KL_TRY(attack_rest(strip, "polarity", rest, 0.05, &reading, err));
    rest.start_key = reading.has_key ? reading.key : rest.start_key;
    KL_TRY(attack_rest(strip, "sat", rest, 0.1, result, err));
    if (result->outcome != KL_TIMEOUT)
        return KL_OK;
    KL_TRY(attack_rest(strip, "refine", rest, 0.25, &refined, err));
    rest.start_key = refined.has_key ? refined.key : rest.start_key;
    return attack_rest(strip, "sat", rest, 1, result, err);
}

kl_status kl_strip_open(kl_strip *strip, const kl_unit *unit, kl_netlist *stripped,
                        kl_attack_result *rest, kl_error *err)
{
    KL_TRY(kl_unit_remove(strip->problem->locked, &strip->units, unit, stripped, err));
    const bool locked = needs_key(stripped, &rest->pool);
    rest->key = KL_NEW(&rest->pool, uint8_t, stripped->keys.count);
    if (rest->pool.failed)
        return kl_no_memory(err);
    rest->has_key = !locked;
    rest->outcome = locked ? KL_FAILED : KL_PROVED;
    if (!locked)
        return KL_OK;
    kl_problem problem = *strip->problem;
    problem.locked = stripped;
    problem.offer = strip->offer;
    problem.context = strip->context;
    KL_TRY(attack_rest(strip, strip->attack, problem, 1, rest, err));
    if (rest->outcome != KL_FAILED && rest->outcome != KL_NOT_APPLICABLE)
        return KL_OK;
    return open_ordinary_lock(strip, problem, rest, err);
}

/* 0 with no oracle or no query left. */
static kl_status sample_error_rate(kl_strip *strip, const kl_netlist *netlist, const uint8_t *key,
                                   double *rate, kl_error *err)
{
    *rate = 0;
    if (!strip->allowance.oracle)
        return KL_OK;
    KL_SCRATCH(scratch);
    KL_LOGIC(logic);
    KL_SIM(sim);
    KL_TRY(kl_logic_from_netlist(netlist, key, &logic, err));
    KL_TRY(kl_sim_compile(&logic, 1, &sim, err));
    kl_block *inputs = KL_NEW(&scratch, kl_block, sim.inputs);
    kl_block *outputs = KL_NEW(&scratch, kl_block, sim.outputs);
    kl_block *answers = KL_NEW(&scratch, kl_block, sim.outputs);
    if (scratch.failed)
        return kl_no_memory(err);
    size_t asked = 0, errors = 0;
    for (int batch = 0; batch < CHECKED_BATCHES && kl_allowance_left(&strip->allowance); batch++) {
        const size_t lanes = kl_allowance_suggest(&strip->allowance, SECONDS_A_QUERY);
        kl_blocks_random(&strip->random, inputs, sim.inputs);
        KL_TRY(kl_allowance_query(&strip->allowance, inputs, answers, lanes, err));
        kl_sim_run(&sim, inputs, outputs, 1);
        kl_block wrong;
        kl_blocks_differ(outputs, answers, sim.outputs, &wrong);
        for (size_t lane = 0; lane < lanes; lane++)
            errors += kl_lane(&wrong, lane);
        asked += lanes;
    }
    *rate = (double)errors / (double)KL_MAX(asked, 1);
    return KL_OK;
}

kl_status kl_strip_measure(kl_strip *strip, const kl_netlist *netlist, const uint8_t *key,
                           bool *better, kl_error *err)
{
    double rate;
    KL_TRY(sample_error_rate(strip, netlist, key, &rate, err));
    *better = rate < strip->least_error;
    strip->least_error = fmin(strip->least_error, rate);
    return KL_OK;
}

kl_status kl_strip_cut(kl_strip *strip, const kl_unit *unit, kl_attack_result *result,
                       kl_error *err)
{
    KL_NETLIST(stripped);
    KL_AUTO(kl_attack_result_free) kl_attack_result rest = {0};
    KL_TRY(kl_strip_open(strip, unit, &stripped, &rest, err));
    if (!rest.circuit.outputs.count && rest.has_key)
        KL_TRY(kl_netlist_apply_key(&stripped, rest.key, &rest.circuit, err));
    bool better = false;
    if (rest.circuit.outputs.count)
        KL_TRY(kl_strip_measure(strip, &rest.circuit, NULL, &better, err));
    if (!better)
        return KL_OK;
    KL_SWAP(result->circuit, rest.circuit);
    result->iterations = rest.iterations;
    const kl_outcome outcome = strip->problem->oracle ? KL_APPROXIMATE : KL_GUESSED;
    return kl_attack_conclude(result, rest.outcome == KL_TIMEOUT ? KL_TIMEOUT : outcome,
                              "cut out a block of %zu gates that compares %zu key bits%s",
                              unit->gates, unit->compared,
                              unit->perturb ? ", and its hard-wired counterpart" : "");
}

bool kl_strip_is_done(const kl_strip *strip)
{
    return strip->least_error == 0 || kl_budget_spent(&strip->budget);
}

kl_status kl_strip_finish(const kl_strip *strip, kl_attack_result *result)
{
    result->queries = strip->allowance.used;
    if (result->has_key || result->circuit.outputs.count)
        return KL_OK;
    if (!strip->units.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "no block compares many key bits with the circuit's signals");
    if (!strip->problem->oracle)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "needs an oracle for the lock behind the point function");
    return kl_attack_conclude(result, kl_budget_spent(&strip->budget) ? KL_TIMEOUT : KL_FAILED,
                              "found a block that compares %zu key bits, but no key for the rest",
                              strip->units.at[0].compared);
}
