/* Link prediction after UNTANGLE and MuxLink (Alrahis et al., ICCAD 2021 and DATE 2022), with a GIN
 * in place of their DGCNN. It learns from the target's own visible wires, judges one candidate wire
 * at a time, commits the surest ones, and looks again. */
#include "attacks/scored_sites.h"
#include "learn/links.h"
#include "train/fit.h"

enum { HOPS = 3, ROUNDS = 3, LEAST_WIRES = 20, MOST_SAMPLES = 100 * 1000 };

#define TRAINING_SHARE 0.6
/* It abstains where the two likeliest wires are closer than this. */
#define LEAST_GAP 0.01F

/* Each visible wire, and beside it a wire that might have replaced it with no loop. */
static kl_samples draw_samples(const kl_view *view, const kl_circuit_graph *graph,
                               kl_random *random, kl_pool *pool)
{
    kl_samples samples = {0};
    for (uint32_t gate = 0; gate < view->node_count; gate++) {
        const kl_vertex *vertex = &graph->vertices[gate];
        const uint32_t *drivers = graph->neighbours + vertex->first;
        for (uint32_t pin = 0; pin < vertex->drivers; pin++) {
            const uint32_t decoy = kl_random_below(random, gate);
            bool usable =
                graph->vertices[decoy].kind != KL_KEY && !kl_is_tie(graph->vertices[decoy].kind);
            for (uint32_t other = 0; other < vertex->drivers; other++)
                usable &= decoy != drivers[other];
            if (!usable)
                continue;
            kl_samples_add(&samples, pool,
                           (kl_query){graph, gate, 1, {drivers[pin]}, .withheld = 1 + drivers[pin]},
                           KL_LINK);
            kl_samples_add(&samples, pool,
                           (kl_query){graph, gate, 1, {decoy}, .withheld = 1 + drivers[pin]},
                           KL_NO_LINK);
        }
    }
    if (!pool->failed)
        kl_samples_thin(&samples, MOST_SAMPLES, 2, random);
    return samples;
}

/* The lead of a site's best option over its second best. */
static float gap_of(const kl_scored_sites *scored, size_t site)
{
    const kl_site *at = &scored->sites.sites.at[site];
    const float *scores = scored->scores + at->first_option;
    const size_t best = kl_argmax(scores, at->option_count);
    float second = -1;
    for (size_t k = 0; k < at->option_count; k++)
        if (k != best && scores[k] > second)
            second = scores[k];
    return scores[best] - second;
}

/* A tie has no neighbourhood to judge, so the method never chooses one. */
static void rule_out_ties(const kl_scored_sites *scored)
{
    for (size_t option = 0; option < scored->sites.options.count; option++) {
        const uint32_t node = scored->view.node_of_option[option];
        if (node != KL_NONE && kl_is_tie(scored->view.nodes[node].kind) &&
            scored->scores[option] > 0)
            scored->scores[option] = 0;
    }
}

/* Scores the sites that have no driver yet, and gives one to those with a gap above their mean. */
static kl_status run_round(const kl_classifier *classifier, const kl_scored_sites *scored,
                           uint32_t *drivers, const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(pool);
    const kl_circuit_graph graph = kl_circuit_graph_build(&scored->view, drivers, &pool);
    kl_links links = kl_links_find(&scored->sites, &scored->view, &graph, 1, &pool);
    if (pool.failed)
        return kl_no_memory(err);
    size_t open = 0;
    for (size_t g = 0; g < links.groups.count; g++)
        if (drivers[links.groups.at[g].sites[0]] == KL_NONE)
            links.groups.at[open++] = links.groups.at[g];
    links.groups.count = open;
    KL_TRY(kl_links_score(&links, classifier, 1, budget, scored->scores, err));
    rule_out_ties(scored);

    double gaps = 0;
    for (size_t g = 0; g < open; g++)
        gaps += gap_of(scored, links.groups.at[g].sites[0]);
    for (size_t g = 0; g < open; g++) {
        const uint32_t site = links.groups.at[g].sites[0];
        if (gap_of(scored, site) * (double)open > gaps)
            drivers[site] =
                kl_likeliest_driver(&scored->sites, &scored->view, site, scored->scores);
    }
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCORED_SITES(scored);
    KL_TRY(kl_scored_sites_lift(problem->locked, &scored, err));
    const kl_sites *sites = &scored.sites;
    if (scored.count_of[KL_SITE_WIRE] == 0)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "no key bits choose among wires");

    kl_random random = kl_random_seeded(problem->seed);
    const kl_circuit_graph graph = kl_circuit_graph_build(&scored.view, NULL, &scored.pool);
    uint32_t *drivers = KL_NEW(&scored.pool, uint32_t, sites->sites.count);
    const kl_samples samples = scored.pool.failed
                                   ? (kl_samples){0}
                                   : draw_samples(&scored.view, &graph, &random, &scored.pool);
    if (scored.pool.failed)
        return kl_no_memory(err);
    if (samples.labels.count / 2 < LEAST_WIRES)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "too few wires are visible to learn from");

    KL_PARAMS(params);
    kl_classifier classifier;
    const kl_budget training = kl_budget_part(budget, TRAINING_SHARE * kl_budget_left(budget));
    KL_TRY(kl_classifier_fit(&samples, HOPS, KL_LINK_CLASSES, problem->seed, &training, &params,
                             &classifier, err));
    for (size_t site = 0; site < sites->sites.count; site++)
        drivers[site] = KL_NONE;
    for (int round = 0; round < ROUNDS; round++)
        KL_TRY(run_round(&classifier, &scored, drivers, budget, err));

    kl_scored_sites_conclude(&scored, scored.count_of[KL_SITE_WIRE], result);
    for (size_t bit = 0; bit < sites->key_count; bit++)
        if (!result->undecided[bit])
            result->undecided[bit] = gap_of(&scored, sites->site_of_bit[bit]) < LEAST_GAP;
    return KL_OK;
}

const kl_attack kl_attack_untangle = {
    .name = "untangle",
    .summary = "learn the netlist's visible wires, and predict the hidden ones",
    .run = run,
};
