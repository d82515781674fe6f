/* The attack of Mankali et al., IEEE TIFS 2022, up to its oracle step. */
#include "learn/titan.h"
#include "attacks/scored_sites.h"

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_TITAN(model);
    KL_TRY(kl_titan_read(problem->model_path, &model, err));
    KL_SCORED_SITES(scored);
    KL_TRY(kl_scored_sites_lift(problem->locked, &scored, err));
    const size_t sites = scored.sites.sites.count;
    if (sites == 0)
        return kl_attack_conclude(
            result, KL_NOT_APPLICABLE,
            "the netlist has no sites: no key bits choose among gates or wires");
    KL_TRY(kl_titan_score(&model, &scored.sites, &scored.view, budget, scored.scores, err));
    kl_scored_sites_conclude(&scored, sites, result);
    if (kl_budget_spent(budget))
        result->outcome = KL_TIMEOUT; /* some hop sizes may be missing */
    return KL_OK;
}

const kl_attack kl_attack_titan = {
    .name = "titan",
    .summary = "classify the subgraph around each camouflaged gate and wire",
    .run = run,
};
