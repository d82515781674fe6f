/* A locked netlist as the whole-graph network reads it: the view's nodes, with an edge for each
 * visible wire and for each candidate wire. */
#ifndef KL_LEARN_GNN_GRAPH_H
#define KL_LEARN_GNN_GRAPH_H

#include "sites/view.h"

typedef struct {
    uint32_t source, sink; /* nodes */
    uint32_t pin;          /* in the view's `pins`; the candidates of one pin exclude each other */
    uint32_t option;       /* in the sites' `options`; KL_NONE for a visible wire */
} kl_gnn_edge;

/* The edges at node n are edges[first[n]] to edges[first[n + 1] - 1]. */
typedef struct {
    uint32_t *first, *edges;
} kl_gnn_incidence;

typedef struct {
    const kl_netlist *netlist;
    const kl_sites *sites;
    kl_view view;
    kl_gnn_edge *edges; /* the candidates come first */
    size_t edge_count, candidate_count;
    kl_gnn_incidence in, out; /* a node's incoming edges are grouped by pin */
} kl_gnn_graph;

/* The graph refers to its three sources, and its own arrays live in `pool`. */
kl_status kl_gnn_graph_build(const kl_netlist *locked, const kl_sites *sites, const kl_view *view,
                             kl_pool *pool, kl_gnn_graph *graph, kl_error *err);

static inline bool kl_gnn_is_tie(const kl_gnn_graph *graph, uint32_t node)
{
    return graph->view.nodes[node].kind == KL_CONST0 || graph->view.nodes[node].kind == KL_CONST1;
}

/* How likely the edge is to be a wire, given a probability for each option. */
static inline float kl_gnn_belief(const kl_gnn_edge *edge, const float *beliefs)
{
    return edge->option == KL_NONE ? 1 : beliefs[edge->option];
}

#endif
