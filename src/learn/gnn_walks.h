/* Counts the other ways from each edge's sink to its source. Message passing cannot see short
 * cycles, and synthesised logic is full of them: a true wire tends to close one, a decoy does not,
 * and their shapes tell multiplexers, adders and XORs apart. */
#ifndef KL_LEARN_GNN_WALKS_H
#define KL_LEARN_GNN_WALKS_H

#include "learn/compute.h"
#include "learn/gnn_graph.h"

/* One for each sequence of one to five steps with or against the signal flow. */
enum { KL_GNN_WALK_SHAPES = 2 + 4 + 8 + 16 + 32 };

typedef struct kl_gnn_walks kl_gnn_walks;

/* Room to count on `graph` with up to `threads` threads; NULL where memory ran out. */
kl_gnn_walks *kl_gnn_walks_new(const kl_gnn_graph *graph, int threads, kl_pool *pool);

/* Fills `counts` (edges, shapes), squashed to lie below 2. A walk counts as the product of the
 * beliefs in its edges, and uses no candidate of the edge's own pin. */
void kl_gnn_walks_count(kl_gnn_walks *walks, kl_compute *compute, const float *beliefs,
                        kl_matrix counts);

#endif
