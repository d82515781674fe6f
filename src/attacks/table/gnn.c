#include <math.h>

#include "attacks/prior.h"
#include "attacks/scored_sites.h"
#include "learn/layers.h"

static kl_status note_confidence(const kl_scored_sites *scored, kl_attack_result *result,
                                 kl_error *err)
{
    const kl_sites *sites = &scored->sites;
    result->confidence = KL_NEW(&result->pool, float, sites->key_count);
    if (!result->confidence)
        return kl_no_memory(err);
    for (size_t bit = 0; bit < sites->key_count; bit++) {
        const uint32_t site = sites->site_of_bit[bit];
        if (!result->undecided[bit])
            result->confidence[bit] = scored->scores[sites->sites.at[site].first_option +
                                                     kl_site_choice(sites, site, result->key)];
    }
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCORED_SITES(scored);
    kl_prior_report report;
    const kl_sites *sites = &scored.sites;
    KL_TRY(kl_scored_sites_lift(problem->locked, &scored, err));
    /* In an audit that judges keys, the searches make better use of the time. */
    const double adapt_seconds = problem->patient && !problem->offer ? INFINITY : 0;
    KL_TRY(kl_site_prior(problem, sites, adapt_seconds, budget, scored.scores, &report, err));
    if (sites->sites.count == 0)
        return kl_attack_conclude(
            result, KL_NOT_APPLICABLE,
            "the netlist has no sites: no key bits choose among gates or wires");

    size_t known = 0;
    double right = 0;
    for (const kl_site *site = sites->sites.at; site < sites->sites.at + sites->sites.count;
         site++) {
        float *own = scored.scores + site->first_option;
        if (report.known[site->kind]) {
            known++;
            right += own[kl_argmax(own, site->option_count)];
        } else {
            own[0] = -1;
        }
    }
    if (known == 0)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "the model was not trained on the netlist's kinds of sites");
    kl_scored_sites_conclude(&scored, known, result);
    KL_TRY(note_confidence(&scored, result, err));
    result->iterations = report.adaptation_steps;
    return kl_attack_conclude(result, report.complete ? KL_GUESSED : KL_TIMEOUT,
                              "guessed %zu of %zu sites%s, and expects %.0f%% of them to be right",
                              known, sites->sites.count,
                              report.adaptation_steps ? " after adapting" : "",
                              100 * right / (double)known);
}

const kl_attack kl_attack_gnn = {
    .name = "gnn",
    .summary = "guess all gates and wires in one pass over the whole graph",
    .audit_rank = 10,
    .audit_share = 0.25,
    .run = run,
};
