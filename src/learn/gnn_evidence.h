/* The network's inputs: what a graph looks like under the current beliefs about its options. */
#ifndef KL_LEARN_GNN_EVIDENCE_H
#define KL_LEARN_GNN_EVIDENCE_H

#include "learn/gnn_signals.h"
#include "learn/gnn_walks.h"

enum { KL_GNN_NODE_FEATURES = 48, KL_GNN_EDGE_FEATURES = 80 };

typedef struct {
    kl_matrix nodes;   /* (nodes, KL_GNN_NODE_FEATURES) */
    kl_matrix edges;   /* (edges, KL_GNN_EDGE_FEATURES) */
    kl_matrix weights; /* (edges, 2): an edge's share in the sum at its sink, and at its source */
} kl_gnn_evidence;

/* What it takes to look at one graph again and again. Starts as {0}. */
typedef struct {
    kl_pool pool;
    const kl_gnn_graph *graph;
    kl_random random;
    kl_gnn_signals signals;
    kl_gnn_walks *walks;
    struct kl_gnn_standing *standings;
    kl_matrix counted; /* the walks that were counted last */
} kl_gnn_observer;

#define KL_GNN_OBSERVER(name) KL_AUTO(kl_gnn_observer_free) kl_gnn_observer name = {0}

kl_status kl_gnn_observer_start(const kl_gnn_graph *graph, int threads, uint64_t seed,
                                kl_gnn_observer *observer, kl_error *err);
void kl_gnn_observer_free(kl_gnn_observer *observer);

/* Fills in `evidence`, which must stay as it is until the next call. */
void kl_gnn_observe(kl_gnn_observer *observer, kl_compute *compute, const float *beliefs,
                    kl_gnn_evidence evidence);

#endif
