#include "learn/gnn.h"

#include <string.h>

#include "learn/gnn_messages.h"

/* The weight in the loss of each round before the last. */
#define EARLY_ROUND_WEIGHT 0.25F

/* Shapes are in the model's width w and edge width e. */
typedef struct {
    kl_matrix state;  /* (nodes, w): the layer's input */
    kl_matrix joined; /* (nodes, 3w): that normalised, then the sums from drivers and readers */
    kl_matrix hidden; /* (nodes, 2w) */
} layer_tape;

typedef struct {
    kl_gnn_evidence evidence;
    kl_matrix inputs;  /* (nodes, features + 2e): the node evidence, then the pooled edges */
    kl_matrix edges;   /* (edges, e) */
    kl_matrix filters; /* (edges, 2w) */
    layer_tape layers[KL_GNN_MAX_LAYERS];
    kl_matrix state, normal; /* (nodes, w): after the last layer, and normalised */
    kl_matrix ends;          /* (nodes, 4e) */
    kl_matrix pairs;         /* (candidates, e) */
    kl_matrix node_scores;   /* (nodes, KL_GNN_NODE_SCORES) */
    kl_matrix wire_scores;   /* (candidates, 1) */
    float *scores;           /* for each option */
} round_tape;

/* For inference all rounds and layers share their matrices. */
struct kl_gnn_tape {
    round_tape rounds[KL_GNN_MAX_ROUNDS];
    round_tape gradients; /* of whichever round and layer is in hand */
};

/* Hands out the room; with none, only measures. */
typedef struct {
    float *room;
    size_t used;
} cutter;

static kl_matrix cut(cutter *c, size_t rows, size_t cols)
{
    const kl_matrix matrix = {c->room ? c->room + c->used : NULL, rows, cols, cols};
    c->used += (rows * cols + KL_GNN_LANES - 1) / KL_GNN_LANES * KL_GNN_LANES;
    return matrix;
}

static round_tape cut_round(cutter *c, const kl_gnn_pass *pass, bool keep_layers)
{
    const size_t nodes = pass->graph->view.node_count, edges = pass->graph->edge_count;
    const size_t candidates = pass->graph->candidate_count;
    const size_t w = pass->model->shape.width, e = pass->model->shape.edge_width;
    round_tape t;
    t.inputs = cut(c, nodes, KL_GNN_NODE_FEATURES + 2 * e);
    t.evidence.nodes = t.inputs;
    t.evidence.nodes.cols = KL_GNN_NODE_FEATURES;
    t.evidence.edges = cut(c, edges, KL_GNN_EDGE_FEATURES);
    t.evidence.weights = cut(c, edges, 2);
    t.edges = cut(c, edges, e);
    t.filters = cut(c, edges, 2 * w);
    t.state = cut(c, nodes, w);
    for (int i = 0; i < pass->model->shape.layers; i++) {
        if (i > 0 && !keep_layers) {
            t.layers[i] = t.layers[0];
            continue;
        }
        t.layers[i].state = keep_layers ? cut(c, nodes, w) : t.state;
        t.layers[i].joined = cut(c, nodes, 3 * w);
        t.layers[i].hidden = cut(c, nodes, 2 * w);
    }
    t.normal = cut(c, nodes, w);
    t.ends = cut(c, candidates ? nodes : 0, 4 * e);
    t.pairs = cut(c, candidates, e);
    t.node_scores = cut(c, nodes, KL_GNN_NODE_SCORES);
    t.wire_scores = cut(c, candidates, 1);
    t.scores = cut(c, pass->graph->sites->options.count, 1).at;
    return t;
}

static size_t cut_tape(kl_gnn_pass *pass, float *room, bool training)
{
    cutter c = {room, 0};
    round_tape *rounds = pass->tape->rounds;
    for (int i = 0; i < pass->model->shape.rounds; i++)
        rounds[i] = i == 0 || training ? cut_round(&c, pass, training) : rounds[0];
    if (training)
        pass->tape->gradients = cut_round(&c, pass, false);
    pass->beliefs = cut(&c, pass->graph->sites->options.count, 1).at;
    return c.used;
}

static kl_status lay_out(kl_gnn_pass *pass, const kl_gnn_graph *graph, bool training, kl_error *err)
{
    pass->graph = graph;
    const size_t needed = cut_tape(pass, NULL, training) + 1;
    if (needed > pass->room_size) {
        kl_pool_free(&pass->room_pool);
        pass->room = KL_NEW(&pass->room_pool, float, needed);
        pass->room_size = pass->room ? needed : 0;
    }
    if (!pass->room)
        return kl_no_memory(err);
    cut_tape(pass, pass->room, training);
    return KL_OK;
}

kl_status kl_gnn_pass_start(kl_gnn *model, int threads, kl_gnn_pass *pass, kl_error *err)
{
    pass->model = model;
    pass->tape = KL_NEW(&pass->pool, struct kl_gnn_tape, 1);
    return pass->tape ? kl_compute_new(threads, &pass->compute, err) : kl_no_memory(err);
}

void kl_gnn_pass_free(kl_gnn_pass *pass)
{
    kl_compute_free(&pass->compute);
    kl_pool_free(&pass->room_pool);
    kl_pool_free(&pass->pool);
    *pass = (kl_gnn_pass){0};
}

static kl_gnn_links links_of(const kl_gnn_pass *pass, const round_tape *t)
{
    return (kl_gnn_links){pass->compute, pass->graph, t->evidence.weights};
}

static kl_matrix pooled_part(kl_matrix inputs)
{
    return kl_matrix_cols(inputs, KL_GNN_NODE_FEATURES, inputs.cols - KL_GNN_NODE_FEATURES);
}

static kl_matrix own_part(kl_matrix joined)
{
    return kl_matrix_cols(joined, 0, joined.cols / 3);
}

static kl_matrix sent_part(kl_matrix joined)
{
    return kl_matrix_cols(joined, joined.cols / 3, 2 * joined.cols / 3);
}

static void carry_over(kl_matrix from, kl_matrix to)
{
    if (from.at != to.at)
        memcpy(to.at, from.at, from.rows * from.cols * sizeof(float));
}

static void embed_forward(const kl_gnn_pass *pass, int index)
{
    const kl_gnn_round *round = &pass->model->rounds[index];
    const round_tape *t = &pass->tape->rounds[index];
    kl_linear_relu_forward(pass->compute, round->embed_edges, t->evidence.edges, t->edges);
    kl_linear_forward(pass->compute, round->filter, t->edges, t->filters, KL_SET);
    kl_gnn_pool_forward(links_of(pass, t), t->edges, pooled_part(t->inputs));
    if (index > 0)
        carry_over(t[-1].state, t->layers[0].state);
    kl_linear_forward(pass->compute, round->embed_nodes, t->inputs, t->layers[0].state,
                      index > 0 ? KL_ADD : KL_SET);
}

static void embed_backward(const kl_gnn_pass *pass, int index)
{
    const kl_gnn_round *round = &pass->model->rounds[index];
    const round_tape *t = &pass->tape->rounds[index], *d = &pass->tape->gradients;
    kl_linear_backward(pass->compute, round->embed_nodes, t->inputs, d->state, d->inputs, KL_SET);
    kl_gnn_pool_backward(links_of(pass, t), pooled_part(d->inputs), d->edges);
    kl_relu_backward(pass->compute, t->edges, d->edges);
    kl_linear_backward(pass->compute, round->embed_edges, t->evidence.edges, d->edges, KL_NO_MATRIX,
                       KL_SET);
}

static void layer_forward(const kl_gnn_pass *pass, int index, int depth)
{
    const kl_gnn_layer *layer = &pass->model->rounds[index].layers[depth];
    const round_tape *round = &pass->tape->rounds[index];
    const layer_tape *t = &round->layers[depth];
    const kl_matrix next = depth + 1 < pass->model->shape.layers ? t[1].state : round->state;
    kl_layer_norm_forward(pass->compute, layer->norm, t->state, own_part(t->joined));
    kl_gnn_send_forward(links_of(pass, round), own_part(t->joined), round->filters,
                        sent_part(t->joined));
    kl_linear_relu_forward(pass->compute, layer->expand, t->joined, t->hidden);
    carry_over(t->state, next);
    kl_linear_forward(pass->compute, layer->contract, t->hidden, next, KL_ADD);
}

static void layer_backward(const kl_gnn_pass *pass, int index, int depth)
{
    const kl_gnn_layer *layer = &pass->model->rounds[index].layers[depth];
    const round_tape *round = &pass->tape->rounds[index];
    const layer_tape *t = &round->layers[depth], *d = &pass->tape->gradients.layers[0];
    kl_linear_backward(pass->compute, layer->contract, t->hidden, d->state, d->hidden, KL_SET);
    kl_relu_backward(pass->compute, t->hidden, d->hidden);
    kl_linear_backward(pass->compute, layer->expand, t->joined, d->hidden, d->joined, KL_SET);
    kl_gnn_send_backward(links_of(pass, round), own_part(t->joined), round->filters,
                         sent_part(d->joined), own_part(d->joined), pass->tape->gradients.filters,
                         depth + 1 == pass->model->shape.layers ? KL_SET : KL_ADD);
    kl_layer_norm_backward(pass->compute, layer->norm, t->state, own_part(d->joined), d->state,
                           KL_ADD);
}

/* Copies the scores of nodes and wires to their options, or with `backward` the other way. */
static void route_scores(const kl_gnn_graph *graph, const round_tape *t, bool backward)
{
    const kl_sites *sites = graph->sites;
    for (size_t edge = 0; edge < graph->candidate_count; edge++) {
        float *wire = kl_row(t->wire_scores, edge), *option = &t->scores[graph->edges[edge].option];
        *(backward ? wire : option) = *(backward ? option : wire);
    }
    for (size_t index = 0; index < sites->sites.count; index++) {
        const kl_site *site = &sites->sites.at[index];
        if (site->kind == KL_SITE_WIRE)
            continue;
        float *row = kl_row(t->node_scores, graph->view.node_of_site[index]) +
                     (site->kind == KL_SITE_POLARITY ? KL_GNN_POLARITY_SCORES : 0);
        for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++) {
            float *node = &row[sites->options.at[k].kind - KL_BUF], *option = &t->scores[k];
            *(backward ? node : option) = *(backward ? option : node);
        }
    }
}

static void score_forward(const kl_gnn_pass *pass, int index)
{
    const kl_gnn_round *round = &pass->model->rounds[index];
    const round_tape *t = &pass->tape->rounds[index];
    kl_layer_norm_forward(pass->compute, round->norm, t->state, t->normal);
    kl_linear_forward(pass->compute, round->score_nodes, t->normal, t->node_scores, KL_SET);
    if (t->pairs.rows > 0) {
        kl_linear_forward(pass->compute, round->ends, t->normal, t->ends, KL_SET);
        kl_linear_forward(pass->compute, round->pair, kl_matrix_rows(t->edges, 0, t->pairs.rows),
                          t->pairs, KL_SET);
        kl_gnn_pair_forward(links_of(pass, t), t->ends, t->pairs);
        kl_linear_forward(pass->compute, round->score_wires, t->pairs, t->wire_scores, KL_SET);
    }
    route_scores(pass->graph, t, false);
}

/* Leaves the gradient of the pairs for edges_backward. */
static void score_backward(const kl_gnn_pass *pass, int index)
{
    const kl_gnn_round *round = &pass->model->rounds[index];
    const round_tape *t = &pass->tape->rounds[index], *d = &pass->tape->gradients;
    memset(d->node_scores.at, 0, d->node_scores.rows * d->node_scores.cols * sizeof(float));
    route_scores(pass->graph, d, true);
    kl_linear_backward(pass->compute, round->score_nodes, t->normal, d->node_scores, d->normal,
                       KL_SET);
    if (t->pairs.rows > 0) {
        kl_linear_backward(pass->compute, round->score_wires, t->pairs, d->wire_scores, d->pairs,
                           KL_SET);
        kl_relu_backward(pass->compute, t->pairs, d->pairs);
        kl_gnn_pair_backward(links_of(pass, t), t->ends, d->pairs, d->ends);
        kl_linear_backward(pass->compute, round->ends, t->normal, d->ends, d->normal, KL_ADD);
    }
    kl_layer_norm_backward(pass->compute, round->norm, t->state, d->normal, d->state,
                           index + 1 == pass->model->shape.rounds ? KL_SET : KL_ADD);
}

/* Collects at the edges' states what their filters and their pairs passed back. */
static void edges_backward(const kl_gnn_pass *pass, int index)
{
    const kl_gnn_round *round = &pass->model->rounds[index];
    const round_tape *t = &pass->tape->rounds[index], *d = &pass->tape->gradients;
    const size_t candidates = t->pairs.rows;
    kl_linear_backward(pass->compute, round->filter, t->edges, d->filters, d->edges, KL_SET);
    if (candidates > 0)
        kl_linear_backward(pass->compute, round->pair, kl_matrix_rows(t->edges, 0, candidates),
                           d->pairs, kl_matrix_rows(d->edges, 0, candidates), KL_ADD);
}

static void round_forward(const kl_gnn_pass *pass, int index)
{
    embed_forward(pass, index);
    for (int depth = 0; depth < pass->model->shape.layers; depth++)
        layer_forward(pass, index, depth);
    score_forward(pass, index);
}

static void round_backward(const kl_gnn_pass *pass, int index)
{
    score_backward(pass, index);
    for (int depth = pass->model->shape.layers; depth-- > 0;)
        layer_backward(pass, index, depth);
    edges_backward(pass, index);
    embed_backward(pass, index);
}

static void believe(kl_gnn_pass *pass, float *scores)
{
    const kl_sites *sites = pass->graph->sites;
    pass->scores = scores;
    memcpy(pass->beliefs, scores, sites->options.count * sizeof *scores);
    for (size_t i = 0; i < sites->sites.count; i++)
        kl_softmax(pass->beliefs + sites->sites.at[i].first_option,
                   sites->sites.at[i].option_count);
}

static kl_status run_rounds(kl_gnn_pass *pass, uint64_t seed, const kl_budget *budget,
                            bool *complete, kl_error *err)
{
    KL_GNN_OBSERVER(observer);
    KL_TRY(kl_gnn_observer_start(pass->graph, kl_compute_threads(pass->compute), seed, &observer,
                                 err));
    const round_tape *rounds = pass->tape->rounds;
    believe(pass, memset(rounds->scores, 0, pass->graph->sites->options.count * sizeof(float)));
    int index = 0;
    for (; index < pass->model->shape.rounds && !(budget && kl_budget_spent(budget)); index++) {
        kl_gnn_observe(&observer, pass->compute, pass->beliefs, rounds[index].evidence);
        round_forward(pass, index);
        believe(pass, rounds[index].scores);
    }
    if (complete)
        *complete = index == pass->model->shape.rounds;
    return kl_compute_status(pass->compute, err);
}

kl_status kl_gnn_infer(kl_gnn_pass *pass, const kl_gnn_graph *graph, uint64_t seed,
                       const kl_budget *budget, bool *complete, kl_error *err)
{
    KL_TRY(lay_out(pass, graph, false, err));
    return run_rounds(pass, seed, budget, complete, err);
}

kl_status kl_gnn_forward(kl_gnn_pass *pass, const kl_gnn_graph *graph, uint64_t seed, kl_error *err)
{
    KL_TRY(lay_out(pass, graph, true, err));
    return run_rounds(pass, seed, NULL, NULL, err);
}

static double round_loss(const kl_gnn_pass *pass, int index, const uint32_t *labels, float weight)
{
    const kl_sites *sites = pass->graph->sites;
    const float *scores = pass->tape->rounds[index].scores;
    float *dscores =
        memset(pass->tape->gradients.scores, 0, sites->options.count * sizeof *dscores);
    if (index + 1 < pass->model->shape.rounds)
        weight *= EARLY_ROUND_WEIGHT;
    double loss = 0;
    for (size_t i = 0; i < sites->sites.count; i++) {
        const kl_site *site = &sites->sites.at[i];
        if (labels[i] != KL_NONE)
            loss += kl_cross_entropy(scores + site->first_option, site->option_count, labels[i],
                                     weight, dscores + site->first_option);
    }
    return loss * weight;
}

double kl_gnn_backward(kl_gnn_pass *pass, const uint32_t *labels, float weight)
{
    double loss = 0;
    for (int index = pass->model->shape.rounds; index-- > 0;) {
        loss += round_loss(pass, index, labels, weight);
        round_backward(pass, index);
    }
    return loss;
}

double kl_gnn_replay(kl_gnn_pass *pass, const uint32_t *labels, float weight)
{
    double loss = 0;
    for (int index = 0; index < pass->model->shape.rounds; index++) {
        round_forward(pass, index);
        loss += round_loss(pass, index, labels, weight);
    }
    return loss;
}
