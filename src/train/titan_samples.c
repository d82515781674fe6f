#include "train/titan_samples.h"

#include "train/locked.h"

enum { SPARE_ONE_IN = 10, MOST_TRIES = 64 };

typedef struct {
    const kl_titan_draw *draw;
    const kl_netlist *circuit;
    uint64_t salt;
    kl_titan_samples *samples, *spare;
} source;

static kl_titan_samples *set_for(const source *from, const kl_view *view, uint32_t gate)
{
    const bool spare = kl_mix(from->salt + view->nodes[gate].net) % SPARE_ONE_IN == 0;
    return spare && from->spare ? from->spare : from->samples;
}

static void add_gates(const source *from, const kl_locked_copy *copy, const kl_circuit_graph *graph)
{
    for (uint32_t gate = 0; gate < copy->view.node_count; gate++) {
        const uint32_t site = copy->view.nodes[gate].site;
        if (site == KL_NONE)
            continue;
        const kl_site_option *right =
            kl_site_options(&copy->sites, site) + kl_site_choice(&copy->sites, site, copy->key);
        const size_t class = kl_gate_class(&graph->vertices[gate], right);
        if (class < KL_GATE_CLASSES)
            kl_samples_add(&set_for(from, &copy->view, gate)->gates, from->draw->pool,
                           (kl_query){graph, .gate = gate}, class);
    }
}

static kl_query draw_false(const kl_titan_draw *draw, const kl_links *links,
                           const kl_link_group *group, uint32_t right)
{
    const bool untied = draw->untied > 0 && kl_random_unit(draw->random) < draw->untied;
    for (int tries = 1;; tries++) {
        const uint32_t offset = 1 + kl_random_below(draw->random, group->combinations - 1);
        const kl_query query = kl_links_query(links, group, (right + offset) % group->combinations);
        if (!untied || !kl_query_is_tied(query) || tries == MOST_TRIES)
            return query;
    }
}

static void add_wires(const source *from, const kl_locked_copy *copy, const kl_circuit_graph *graph)
{
    const kl_titan_draw *draw = from->draw;
    const kl_links links = kl_links_find(&copy->sites, &copy->view, graph, draw->links, draw->pool);
    for (size_t g = 0; g < links.groups.count; g++) {
        const kl_link_group *group = &links.groups.at[g];
        const uint32_t right = kl_links_selected(&links, group, copy->key);

        kl_samples *wires = &set_for(from, &copy->view, group->gate)->wires;
        kl_samples_add(wires, draw->pool, kl_links_query(&links, group, right), KL_LINK);
        kl_samples_add(wires, draw->pool, draw_false(draw, &links, group, right), KL_NO_LINK);
    }
}

typedef void sampler(const source *from, const kl_locked_copy *copy, const kl_circuit_graph *graph);

static kl_status lock_and_add(const source *from, const char *scheme, double scale, sampler *add,
                              kl_error *err)
{
    const kl_titan_draw *draw = from->draw;
    kl_lock_params params = draw->lock;
    params.scale = scale;
    KL_LOCKED_COPY(copy);
    KL_TRY(kl_locked_copy_make(from->circuit, scheme, &params, draw->random, &copy, err));
    const kl_circuit_graph built = kl_circuit_graph_build(&copy.view, NULL, draw->pool);
    const kl_circuit_graph *graph = kl_pool_copy(draw->pool, &built, 1, sizeof built);
    if (!draw->pool->failed)
        add(from, &copy, graph);
    return draw->pool->failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_titan_samples_draw(const kl_titan_draw *draw, const kl_corpus *corpus,
                                kl_titan_samples *samples, kl_titan_samples *spare, kl_error *err)
{
    static const double paper_scales[] = {0.3, 0.1, 0.4, 0.5};
    const double *scales = draw->lock.scale > 0 ? &draw->lock.scale : paper_scales;
    const size_t scale_count = draw->lock.scale > 0 ? 1 : KL_COUNT(paper_scales);
    for (size_t c = 0; c < corpus->circuits.count; c++) {
        const source from = {draw, &corpus->circuits.at[c], kl_random_next(draw->random), samples,
                             spare};
        for (size_t s = 0; s < scale_count; s++) {
            KL_TRY(lock_and_add(&from, "camo-gate", scales[s], add_gates, err));
            KL_TRY(lock_and_add(&from, "camo-wire", scales[s], add_wires, err));
        }
        KL_TRY(lock_and_add(&from, "camo-unified", scales[0], add_wires, err));
    }
    return KL_OK;
}
