#include "learn/titan.h"

#include "learn/weights.h"

enum { LAYERS = 6, WIDTH = 128 };

/* The share of the time that the wires may take where gates are to follow. */
#define WIRE_SHARE 0.9

kl_status kl_titan_new(unsigned hops, unsigned links, uint64_t seed, kl_titan *model, kl_error *err)
{
    static const struct {
        const char *name;
        unsigned hops;
        size_t classes;
        float typical_nodes;
    } networks[KL_TITAN_NETWORKS] = {
        {"gates", 2, KL_GATE_CLASSES, 22},
        {"wires2", 2, KL_LINK_CLASSES, 36},
        {"wires3", 3, KL_LINK_CLASSES, 100},
        {"wires4", 4, KL_LINK_CLASSES, 250},
    };
    model->links = links;
    for (size_t i = 0; i < KL_TITAN_NETWORKS && networks[i].hops <= hops; i++) {
        const kl_gin_shape shape = {LAYERS, WIDTH, networks[i].classes, networks[i].typical_nodes};
        model->networks[i] = (kl_classifier){
            kl_gin_declare(&model->params, shape, networks[i].name), networks[i].hops};
        model->ends[model->count++] = model->params.count;
    }
    return kl_params_allocate(&model->params, seed, err);
}

kl_status kl_titan_read(const char *path, kl_titan *model, kl_error *err)
{
    KL_WEIGHTS(weights);
    KL_TRY(kl_weights_open(path, "titan", &weights, err));
    double hops, links;
    if (json_unpack(weights.recipe, "{s{sFsF}}", "settings", "hops", &hops, "links", &links) != 0 ||
        hops < KL_TITAN_LEAST_HOPS || hops > KL_MAX_HOPS || links < 1 || links > KL_MAX_LINKS)
        return kl_fail_at(err, weights.path, 0, "its recipe lacks a valid `hops` or `links`");
    KL_TRY(kl_titan_new((unsigned)hops, (unsigned)links, 0, model, err));
    return kl_weights_load(&weights, &model->params, err);
}

void kl_titan_free(kl_titan *model)
{
    kl_params_free(&model->params);
}

size_t kl_gate_class(const kl_vertex *gate, const kl_site_option *option)
{
    return (size_t)kl_tied_kind(option->kind, gate->pins) - KL_BUF;
}

kl_status kl_gates_score(const kl_classifier *classifier, const kl_sites *sites,
                         const kl_view *view, const kl_circuit_graph *graph,
                         const kl_budget *budget, float *scores, kl_error *err)
{
    KL_SCRATCH(pool);
    kl_queries queries = {0};
    for (uint32_t node = 0; node < view->node_count; node++)
        if (view->nodes[node].site != KL_NONE)
            KL_PUSH(&pool, queries, (kl_query){graph, .gate = node});
    kl_matrix probabilities;
    KL_TRY(kl_classify(classifier, queries, budget, &pool, &probabilities, err));
    for (size_t i = 0; i < queries.count; i++) {
        const uint32_t node = queries.at[i].gate;
        const kl_site *site = &sites->sites.at[view->nodes[node].site];
        const float *row = kl_row(probabilities, i);
        if (row[kl_argmax(row, probabilities.cols)] == 0)
            continue;
        for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++) {
            const size_t class = kl_gate_class(&graph->vertices[node], &sites->options.at[k]);
            scores[k] = class < probabilities.cols ? row[class] : 0;
        }
    }
    return KL_OK;
}

static bool hides_gates(const kl_sites *sites)
{
    for (size_t i = 0; i < sites->sites.count; i++)
        if (sites->sites.at[i].kind != KL_SITE_WIRE)
            return true;
    return false;
}

kl_status kl_titan_score(const kl_titan *model, const kl_sites *sites, const kl_view *view,
                         const kl_budget *budget, float *scores, kl_error *err)
{
    KL_SCRATCH(pool);
    uint32_t *drivers = KL_NEW(&pool, uint32_t, sites->sites.count);
    const kl_circuit_graph open = kl_circuit_graph_build(view, NULL, &pool);
    const kl_links links = kl_links_find(sites, view, &open, model->links, &pool);
    if (pool.failed)
        return kl_no_memory(err);
    const kl_budget wires =
        kl_budget_part(budget, kl_budget_left(budget) * (hides_gates(sites) ? WIRE_SHARE : 1));
    KL_TRY(kl_links_score(&links, model->networks + 1, model->count - 1, &wires, scores, err));

    for (size_t site = 0; site < sites->sites.count; site++)
        drivers[site] = kl_likeliest_driver(sites, view, site, scores);
    const kl_circuit_graph wired = kl_circuit_graph_build(view, drivers, &pool);
    if (pool.failed)
        return kl_no_memory(err);
    return kl_gates_score(model->networks, sites, view, &wired, budget, scores, err);
}
