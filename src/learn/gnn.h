/* The whole-graph network. Each round describes the graph under the beliefs of the round before,
 * passes messages along visible and candidate wires, and scores every option of every site. A
 * round treats those beliefs as given: gradients flow through the nodes' states alone. */
#ifndef KL_LEARN_GNN_H
#define KL_LEARN_GNN_H

#include "base/budget.h"
#include "learn/gnn_evidence.h"
#include "learn/gnn_model.h"

/* The room for running a model on one graph after another. Starts as {0}. */
typedef struct {
    kl_pool pool, room_pool;
    float *room; /* kept between graphs: fresh pages cost as much as the arithmetic on them */
    size_t room_size;
    struct kl_gnn_tape *tape;
    kl_compute *compute;
    kl_gnn *model;
    const kl_gnn_graph *graph;
    float *beliefs; /* a probability for each option, after the last round that ran */
    float *scores;  /* the logits behind them */
} kl_gnn_pass;

#define KL_GNN_PASS(name) KL_AUTO(kl_gnn_pass_free) kl_gnn_pass name = {0}

kl_status kl_gnn_pass_start(kl_gnn *model, int threads, kl_gnn_pass *pass, kl_error *err);
void kl_gnn_pass_free(kl_gnn_pass *pass);

/* Sets `beliefs` and `scores`, which last until the next run. Once `budget` (which may be NULL)
 * is spent, no further round starts and `*complete` (likewise) is false. */
kl_status kl_gnn_infer(kl_gnn_pass *pass, const kl_gnn_graph *graph, uint64_t seed,
                       const kl_budget *budget, bool *complete, kl_error *err);

/* The same, keeping what the backward pass needs. */
kl_status kl_gnn_forward(kl_gnn_pass *pass, const kl_gnn_graph *graph, uint64_t seed,
                         kl_error *err);

/* After a forward pass, adds to the model's gradients, and returns the loss: the cross-entropy of
 * all rounds, summed over the sites, times `weight`. `labels` holds each site's right option, or
 * KL_NONE to leave the site out. */
double kl_gnn_backward(kl_gnn_pass *pass, const uint32_t *labels, float weight);

/* Repeats the last forward pass on the evidence that it saw, and returns the same loss. This is
 * the function that the backward pass differentiates. */
double kl_gnn_replay(kl_gnn_pass *pass, const uint32_t *labels, float weight);

#endif
