/* Local search over sites with an oracle, from the network's probabilities. */
#include <string.h>

#include "attacks/prior.h"
#include "refine/search.h"

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    if (problem->locked->feedback.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "the netlist has loops");
    KL_SCRATCH(scratch);
    KL_SITES(sites);
    KL_AUTO(kl_choices_free) kl_choices choices = {0};
    KL_TRY(kl_sites_lift(problem->locked, &sites, err));
    float *prior = KL_NEW(&scratch, float, sites.options.count);
    if (!prior)
        return kl_no_memory(err);
    KL_TRY(kl_site_prior(problem, &sites, 0, budget, prior, NULL, err));
    kl_sites_choose_best(&sites, prior, result->key);
    if (problem->start_key)
        memcpy(result->key, problem->start_key, sites.key_count);
    KL_TRY(kl_choices_build(problem->locked, &sites, prior, &choices, err));
    kl_search search = {.choices = &choices,
                        .allowance = {.oracle = problem->oracle, .limit = problem->max_queries},
                        .seed = problem->seed,
                        .key = result->key,
                        .offer = problem->offer,
                        .context = problem->context};
    KL_TRY(kl_search_run(&search, budget, err));
    result->has_key = true;
    result->queries = search.allowance.used;
    result->iterations = search.moves;
    result->outcome = search.settled ? KL_APPROXIMATE : KL_TIMEOUT;
    return KL_OK;
}

const kl_attack kl_attack_refine = {
    .name = "refine",
    .summary = "anneal the sites against the oracle, then repair rare errors with a solver",
    .needs_oracle = true,
    .audit_rank = 60,
    .audit_share = 0.97, /* the rest lets a late `sat` notice an oracle that no key fits */
    .parallel = true,
    .run = run,
};
