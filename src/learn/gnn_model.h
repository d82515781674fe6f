/* The parameters of the whole-graph network, and their file. */
#ifndef KL_LEARN_GNN_MODEL_H
#define KL_LEARN_GNN_MODEL_H

#include "learn/layers.h"
#include "learn/weights.h"
#include "sites/sites.h"

#define KL_GNN_KIND "gnn"

enum { KL_GNN_MAX_ROUNDS = 8, KL_GNN_MAX_LAYERS = 8, KL_GNN_MAX_WIDTH = 512 };

/* A node's scores: one for each of the eight gates from KL_BUF, then the two polarities. */
enum { KL_GNN_POLARITY_SCORES = 8, KL_GNN_NODE_SCORES = 16 };

typedef struct {
    int rounds, layers;    /* layers in each round */
    int width, edge_width; /* of a node's and an edge's state; multiples of 16 */
} kl_gnn_shape;

typedef struct {
    kl_layer_norm norm;
    kl_linear expand, contract;
} kl_gnn_layer;

/* A round looks at the graph under the last round's beliefs, passes messages, and scores. */
typedef struct {
    kl_linear embed_edges, filter, embed_nodes;
    kl_gnn_layer layers[KL_GNN_MAX_LAYERS];
    kl_layer_norm norm;
    kl_linear score_nodes, ends, pair, score_wires;
} kl_gnn_round;

/* Starts as {0}. */
typedef struct {
    kl_gnn_shape shape;
    kl_params params;
    kl_gnn_round rounds[KL_GNN_MAX_ROUNDS];
    /* (1, site kinds): what turns the last scores into calibrated logits. It is 0, which gives all
     * options the same probability, for a kind of site that the model was not trained on. */
    kl_tensor *sharpness;
} kl_gnn;

#define KL_GNN(name) KL_AUTO(kl_gnn_free) kl_gnn name = {0}

/* An untrained model. */
kl_status kl_gnn_create(kl_gnn_shape shape, uint64_t seed, kl_gnn *model, kl_error *err);
void kl_gnn_free(kl_gnn *model);

/* From the settings in a file's recipe. */
kl_status kl_gnn_shape_of(const kl_weights *weights, kl_gnn_shape *shape, kl_error *err);

/* Reads `path`, or where that is NULL the shipped weights. */
kl_status kl_gnn_read(const char *path, kl_gnn *model, kl_error *err);

#endif
