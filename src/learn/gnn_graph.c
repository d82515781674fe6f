#include "learn/gnn_graph.h"

static void count_edges(kl_gnn_graph *graph)
{
    for (size_t pin = 0; pin < graph->view.pin_count; pin++) {
        const uint32_t site = graph->view.pins[pin].site;
        if (site == KL_NONE)
            graph->edge_count++;
        else
            graph->candidate_count += graph->sites->sites.at[site].option_count;
    }
    graph->edge_count += graph->candidate_count;
}

static void list_edges(kl_gnn_graph *graph)
{
    const kl_view *view = &graph->view;
    uint32_t candidate = 0, visible = (uint32_t)graph->candidate_count, listed = 0;
    for (uint32_t sink = 0; sink < view->node_count; sink++) {
        const kl_view_node *node = &view->nodes[sink];
        for (uint32_t pin = node->first_pin; pin < node->first_pin + node->width; pin++) {
            if (view->pins[pin].site == KL_NONE) {
                graph->edges[visible] = (kl_gnn_edge){view->pins[pin].source, sink, pin, KL_NONE};
                graph->in.edges[listed++] = visible++;
                continue;
            }
            const kl_site *site = &graph->sites->sites.at[view->pins[pin].site];
            for (uint32_t k = site->first_option; k < site->first_option + site->option_count;
                 k++) {
                graph->edges[candidate] = (kl_gnn_edge){view->node_of_option[k], sink, pin, k};
                graph->in.edges[listed++] = candidate++;
            }
        }
        graph->in.first[sink + 1] = listed;
    }
}

static void index_by_source(kl_gnn_graph *graph)
{
    uint32_t *first = graph->out.first;
    for (size_t edge = 0; edge < graph->edge_count; edge++)
        first[graph->edges[edge].source]++;
    for (size_t node = 0; node < graph->view.node_count; node++)
        first[node + 1] += first[node];
    for (uint32_t edge = (uint32_t)graph->edge_count; edge-- > 0;)
        graph->out.edges[--first[graph->edges[edge].source]] = edge;
}

kl_status kl_gnn_graph_build(const kl_netlist *locked, const kl_sites *sites, const kl_view *view,
                             kl_pool *pool, kl_gnn_graph *graph, kl_error *err)
{
    *graph = (kl_gnn_graph){.netlist = locked, .sites = sites, .view = *view};
    count_edges(graph);
    const size_t nodes = graph->view.node_count, edges = graph->edge_count;
    graph->edges = KL_NEW(pool, kl_gnn_edge, edges);
    graph->in =
        (kl_gnn_incidence){KL_NEW(pool, uint32_t, nodes + 1), KL_NEW(pool, uint32_t, edges)};
    graph->out =
        (kl_gnn_incidence){KL_NEW(pool, uint32_t, nodes + 1), KL_NEW(pool, uint32_t, edges)};
    if (pool->failed)
        return kl_no_memory(err);
    list_edges(graph);
    index_by_source(graph);
    return KL_OK;
}
