#include "attacks/prior.h"

#include <math.h>

#include "train/gnn_adapt.h"

/* No option is ruled out: a search must be able to overrule the network. */
#define LEAST_PROBABILITY 1e-5F
/* A shorter adaptation gains nothing. */
#define LEAST_ADAPT_SECONDS 2.0
/* A round cannot be cut short, so none starts that could not end in time even at this pace. */
#define NODES_PER_CORE_SECOND 100000

static void calibrated(const kl_gnn_pass *pass, const kl_sites *sites, float *probabilities)
{
    for (const kl_site *site = sites->sites.at; site < sites->sites.at + sites->sites.count;
         site++) {
        const float sharpness = pass->model->sharpness->values.at[site->kind];
        float *own = probabilities + site->first_option;
        for (uint32_t k = 0; k < site->option_count; k++)
            own[k] = sharpness * pass->scores[site->first_option + k];
        kl_softmax(own, site->option_count);
        for (uint32_t k = 0; k < site->option_count; k++)
            own[k] += LEAST_PROBABILITY * (1 - (float)site->option_count * own[k]);
    }
}

/* Leaves `probabilities` as they are unless the adapted model gets through the whole graph. */
static kl_status adapt(kl_gnn_pass *pass, const kl_gnn_graph *graph, uint64_t seed, double seconds,
                       const kl_budget *budget, float *probabilities, uint64_t *steps,
                       kl_error *err)
{
    const kl_budget part = kl_budget_part(budget, seconds);
    KL_TRY(kl_gnn_adapt(pass, graph, probabilities, seed, &part, steps, err));
    bool complete = false;
    if (*steps > 0)
        KL_TRY(kl_gnn_infer(pass, graph, seed, budget, &complete, err));
    if (complete)
        calibrated(pass, graph->sites, probabilities);
    else
        *steps = 0;
    return KL_OK;
}

kl_status kl_site_prior(const kl_problem *problem, const kl_sites *sites, double adapt_seconds,
                        const kl_budget *budget, float *probabilities, kl_prior_report *report,
                        kl_error *err)
{
    kl_prior_report unwanted;
    report = report ? report : &unwanted;
    *report = (kl_prior_report){.complete = true};
    KL_GNN(model);
    KL_TRY(kl_gnn_read(problem->model_path, &model, err));
    for (kl_site_kind kind = 0; kind < KL_SITE_KIND_COUNT; kind++)
        report->known[kind] = model.sharpness->values.at[kind] > 0;
    if (sites->sites.count == 0)
        return KL_OK;

    KL_SCRATCH(pool);
    KL_GNN_PASS(pass);
    kl_view view;
    kl_gnn_graph graph;
    const double start = kl_now();
    KL_TRY(kl_view_build(problem->locked, sites, &pool, &view, err));
    KL_TRY(kl_gnn_graph_build(problem->locked, sites, &view, &pool, &graph, err));
    KL_TRY(kl_gnn_pass_start(&model, budget->threads, &pass, err));
    const double round_seconds = (double)view.node_count / NODES_PER_CORE_SECOND / budget->threads;
    const kl_budget allowed =
        kl_budget_part(budget, round_seconds < kl_budget_left(budget) ? INFINITY : 0);
    KL_TRY(kl_gnn_infer(&pass, &graph, problem->seed, &allowed, &report->complete, err));
    calibrated(&pass, sites, probabilities);

    /* Keeps back time for the step in hand and for the second pass, twice over. */
    const double kept = 0.5 + 2 * (kl_now() - start);
    const double seconds = fmin(adapt_seconds, kl_budget_left(budget) - kept);
    if (seconds < LEAST_ADAPT_SECONDS)
        return KL_OK;
    return adapt(&pass, &graph, problem->seed, seconds, budget, probabilities,
                 &report->adaptation_steps, err);
}
