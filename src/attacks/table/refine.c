/* Local search over sites with an oracle, from the network's probabilities. */
#include <string.h>

#include "attacks/prior.h"
#include "refine/opening.h"
#include "refine/search.h"

#define FIRST_ROUND_SECONDS_PER_GATE 1e-4
#define ROUND_GROWTH 1.4

/* Sets `*prior`, and with `guess` the key that it favours. */
static kl_status read_structure(const kl_problem *problem, const kl_budget *budget, kl_sites *sites,
                                float **prior, uint8_t *guess, kl_error *err)
{
    KL_TRY(kl_sites_lift(problem->locked, sites, err));
    *prior = KL_NEW(&sites->pool, float, sites->options.count);
    if (!*prior)
        return kl_no_memory(err);
    KL_TRY(kl_site_prior(problem, sites, 0, budget, *prior, NULL, err));
    if (guess)
        kl_sites_choose_best(sites, *prior, guess);
    return KL_OK;
}

/* Searches a netlist with no loops, from the result's key if it has one. */
static kl_status search(const kl_problem *problem, bool opened, const kl_budget *budget,
                        kl_attack_result *result, kl_error *err)
{
    KL_SITES(sites);
    KL_AUTO(kl_choices_free) kl_choices choices = {0};
    float *prior;
    KL_TRY(
        read_structure(problem, budget, &sites, &prior, result->has_key ? NULL : result->key, err));
    if (opened)
        kl_opening_trust_key(problem->locked, &sites, result->key, prior);
    KL_TRY(kl_choices_build(problem->locked, &sites, prior, &choices, err));
    kl_search run = {.choices = &choices,
                     .allowance = {.oracle = problem->oracle,
                                   .limit = problem->max_queries,
                                   .used = result->queries},
                     .seed = problem->seed,
                     .key = result->key,
                     .offer = problem->offer,
                     .context = problem->context};
    KL_TRY(kl_search_run(&run, budget, err));
    result->has_key = true;
    result->queries = run.allowance.used;
    result->iterations += run.moves;
    result->outcome = run.settled ? KL_APPROXIMATE : KL_TIMEOUT;
    return KL_OK;
}

/* Each round opens the loops where the last key suggests, and searches for longer. */
static kl_status search_with_loops(const kl_problem *problem, const kl_budget *budget,
                                   kl_attack_result *result, kl_error *err)
{
    KL_AUTO(kl_opening_free)
    kl_opening opening = {problem->locked, .random = kl_random_seeded(problem->seed)};
    KL_SITES(sites);
    float *prior;
    KL_TRY(
        read_structure(problem, budget, &sites, &prior, result->has_key ? NULL : result->key, err));
    result->has_key = true;
    result->outcome = KL_TIMEOUT;
    double seconds = FIRST_ROUND_SECONDS_PER_GATE * (double)problem->locked->order.count;
    while (result->outcome == KL_TIMEOUT && !kl_budget_spent(budget) &&
           (!problem->max_queries || result->queries < problem->max_queries)) {
        KL_NETLIST(opened);
        KL_TRY(kl_opening_next(&opening, result->key, &opened, err));
        if (opened.feedback.count) {
            result->has_key = false;
            return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                      "no key multiplexer opens some of its loops");
        }
        if (!result->iterations)
            KL_TRY(kl_opening_guess_loops(&opening, &sites, &opened, result->key, err));
        kl_problem round = *problem;
        round.locked = &opened;
        round.seed = kl_random_next(&opening.random);
        const kl_budget part = kl_budget_part(budget, seconds);
        KL_TRY(search(&round, true, &part, result, err));
        seconds *= ROUND_GROWTH;
    }
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    result->has_key = problem->start_key != NULL;
    if (problem->start_key)
        memcpy(result->key, problem->start_key, problem->locked->keys.count);
    return problem->locked->feedback.count ? search_with_loops(problem, budget, result, err)
                                           : search(problem, false, budget, result, err);
}

const kl_attack kl_attack_refine = {
    .name = "refine",
    .summary = "anneal the sites against the oracle, then repair rare errors with a solver",
    .needs_oracle = true,
    .audit_rank = 60,
    .audit_share = KL_SEARCH_SHARE,
    .parallel = true,
    .run = run,
};
