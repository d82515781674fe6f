#include "locks/trial.h"

#include <math.h>

#include "locks/camouflage.h"

/* What the best masked gate gains, as a multiple of the doubt about it. */
#define MASKING_BONUS 2.0F

static kl_status score_masking(kl_hiding_trial *trial, kl_ids gates, kl_error *err)
{
    double *scores = KL_NEW(&trial->pool, double, gates.count);
    trial->masking = KL_NEW(&trial->pool, float, trial->locking->netlist->gates.count);
    if (trial->pool.failed)
        return kl_no_memory(err);
    KL_TRY(kl_score_masking(trial->locking, gates, scores, err));
    for (size_t i = 0; i < gates.count; i++)
        trial->masking[gates.at[i]] = (float)scores[i];
    return KL_OK;
}

kl_status kl_hiding_trial_start(const kl_locking *locking, kl_ids gates, kl_hiding_trial *trial,
                                kl_error *err)
{
    if (locking->netlist->feedback.count)
        return kl_fail_at(err, locking->netlist->path, 0,
                          "has loops, and attack-aware placement needs a netlist without");
    trial->locking = locking;
    trial->random = kl_random_seeded(kl_random_next(locking->random));
    KL_TRY(score_masking(trial, gates, err));
    KL_TRY(kl_gnn_read(NULL, &trial->model, err));
    return kl_gnn_pass_start(&trial->model, locking->budget->threads, &trial->pass, err);
}

void kl_hiding_trial_free(kl_hiding_trial *trial)
{
    kl_gnn_pass_free(&trial->pass);
    kl_gnn_free(&trial->model);
    kl_pool_free(&trial->pool);
}

static float entropy_at(const kl_sites *sites, const float *beliefs, kl_net root)
{
    if (sites->site_of_net[root] == KL_NONE)
        return 0;
    const kl_site *site = &sites->sites.at[sites->site_of_net[root]];
    float entropy = 0;
    for (uint32_t i = site->first_option; i < site->first_option + site->option_count; i++)
        entropy -= beliefs[i] * logf(fmaxf(beliefs[i], 1e-30F));
    return entropy;
}

kl_status kl_hiding_trial_run(kl_hiding_trial *trial, kl_ids gates, const kl_twin *twins,
                              float *doubts, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(netlist);
    KL_SITES(sites);
    const kl_lock_params params = {.gate_kinds = trial->locking->params->gate_kinds,
                                   .attack_aware = true};
    kl_locking locking = {
        .netlist = &netlist, .params = &params, .random = &trial->random, .pool = &scratch};
    const kl_ids none = {0};
    KL_TRY(kl_netlist_copy(trial->locking->netlist, &netlist, err));
    KL_TRY(kl_camouflage_these(&locking, twins ? none : gates, twins ? gates : none, twins, err));
    KL_TRY(kl_sites_lift(&netlist, &sites, err));
    kl_view view;
    kl_gnn_graph graph;
    KL_TRY(kl_view_build(&netlist, &sites, &scratch, &view, err));
    KL_TRY(kl_gnn_graph_build(&netlist, &sites, &view, &scratch, &graph, err));
    if (sites.sites.count)
        KL_TRY(kl_gnn_infer(&trial->pass, &graph, kl_random_next(&trial->random), NULL, NULL, err));
    for (size_t i = 0; i < gates.count; i++) {
        const kl_net net = gates.at[i], *roots = twins ? kl_fanins(&netlist, net) : &gates.at[i];
        const uint32_t count = twins ? netlist.gates.at[net].width : 1;
        doubts[net] = 0;
        for (uint32_t root = 0; root < count; root++)
            doubts[net] += entropy_at(&sites, trial->pass.beliefs, roots[root]) / (float)count;
        doubts[net] *= 1 + MASKING_BONUS * trial->masking[net];
    }
    return KL_OK;
}
