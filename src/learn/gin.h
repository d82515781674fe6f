/* The graph isomorphism network of Xu et al., ICLR 2019, as a classifier of small graphs. Each
 * layer adds up a node and its neighbours and applies a two-layer perceptron with batch norms. A
 * dense layer reads the sums over all nodes, of the features and of each layer's output. */
#ifndef KL_LEARN_GIN_H
#define KL_LEARN_GIN_H

#include "learn/batch_norm.h"
#include "learn/gin_plan.h"
#include "learn/layers.h"

typedef struct {
    size_t layers, width, classes; /* the width is 64 or 128 */
    /* The read-outs are divided by this, about a graph's size, so that the logits start small. */
    float typical_nodes;
} kl_gin_shape;

typedef struct {
    kl_tensor *weights[2];
    kl_batch_norm norms[2];
} kl_gin_layer;

typedef struct {
    kl_gin_shape shape;
    kl_gin_layer layers[KL_GIN_MAX_LAYERS];
    kl_linear heads[KL_GIN_MAX_LAYERS + 1]; /* the dense layer, in one slice a read-out */
} kl_gin;

kl_gin kl_gin_declare(kl_params *params, kl_gin_shape shape, const char *name);

/* Threads and memory for running any GIN on batch after batch. Starts as {0}. */
typedef struct {
    kl_graphs graphs; /* the caller fills in the batch */
    kl_matrix logits; /* (graphs, classes), until the next batch */

    kl_compute *compute;
    kl_gin_plan plan;
    kl_pool pool;
    float *room;
    size_t room_size;
} kl_gin_runner;

#define KL_GIN_RUNNER(name) KL_AUTO(kl_gin_runner_free) kl_gin_runner name = {0}

kl_status kl_gin_runner_start(kl_gin_runner *runner, int threads, kl_error *err);
void kl_gin_runner_free(kl_gin_runner *runner);

/* Sets the logits of a batch of one or more graphs, none of them empty. Threads with runners of
 * their own may share the network. */
kl_status kl_gin_infer(const kl_gin *gin, kl_gin_runner *runner, kl_error *err);

/* Adds the gradient of the batch's mean cross-entropy to the network's, and that mean to `*loss`.
 */
kl_status kl_gin_learn(const kl_gin *gin, kl_gin_runner *runner, const uint8_t *labels,
                       double *loss, kl_error *err);

#endif
