/* The network's steps along edges, forward beside backward. Each gathers into its own rows, so
 * threads never write to one place. Widths are multiples of KL_GNN_LANES. */
#ifndef KL_LEARN_GNN_MESSAGES_H
#define KL_LEARN_GNN_MESSAGES_H

#include "learn/compute.h"
#include "learn/gnn_graph.h"

enum { KL_GNN_LANES = 16 };

typedef struct {
    kl_compute *compute;
    const kl_gnn_graph *graph;
    kl_matrix weights; /* (edges, 2), as in kl_gnn_evidence */
} kl_gnn_links;

/* sums (nodes, 2w): the weighted sums of `values` (edges, w) over the edges in, and out. */
void kl_gnn_pool_forward(kl_gnn_links links, kl_matrix values, kl_matrix sums);
void kl_gnn_pool_backward(kl_gnn_links links, kl_matrix dsums, kl_matrix dvalues); /* adds */

/* sums (nodes, 2w): the weighted sums of `x` (nodes, w) over a node's drivers, and its readers,
 * each scaled column by column by its half of the edge's `filters` (edges, 2w). */
void kl_gnn_send_forward(kl_gnn_links links, kl_matrix x, kl_matrix filters, kl_matrix sums);

/* Adds to `dx`; `store` is for `dfilters`. */
void kl_gnn_send_backward(kl_gnn_links links, kl_matrix x, kl_matrix filters, kl_matrix dsums,
                          kl_matrix dx, kl_matrix dfilters, kl_store store);

/* With `ends` (nodes, 4w) as [a, p, b, q]:
 * pairs (candidates, w) = relu(pairs + a[source] + b[sink] + p[source] * q[sink]). */
void kl_gnn_pair_forward(kl_gnn_links links, kl_matrix ends, kl_matrix pairs);

/* `dpairs` is the gradient before the ReLU. Sets `dends`. */
void kl_gnn_pair_backward(kl_gnn_links links, kl_matrix ends, kl_matrix dpairs, kl_matrix dends);

#endif
