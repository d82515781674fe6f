#include "learn/gnn_model.h"

#include <stdio.h>

#include "learn/gnn_evidence.h"
#include "learn/gnn_messages.h"

typedef struct {
    kl_params *params;
    char prefix[48], name[96];
} scope;

static const char *named(scope *s, const char *name)
{
    snprintf(s->name, sizeof s->name, "%s.%s", s->prefix, name);
    return s->name;
}

static kl_linear linear(scope *s, size_t inputs, size_t outputs, float gain, const char *name)
{
    return kl_linear_declare(s->params, inputs, outputs, gain, named(s, name));
}

static void declare_round(kl_gnn *model, int index)
{
    const size_t width = model->shape.width, edge = model->shape.edge_width;
    kl_gnn_round *round = &model->rounds[index];
    scope s = {.params = &model->params};
    snprintf(s.prefix, sizeof s.prefix, "round%d", index);
    round->embed_edges = linear(&s, KL_GNN_EDGE_FEATURES, edge, 2.5F, "embed_edges");
    round->filter = linear(&s, edge, 2 * width, 1, "filter");
    if (round->filter.bias) /* messages pass unfiltered at first */
        round->filter.bias->init.centre = 1;
    round->embed_nodes = linear(&s, KL_GNN_NODE_FEATURES + 2 * edge, width, 2, "embed_nodes");
    round->norm = kl_layer_norm_declare(s.params, width, named(&s, "norm"));
    round->score_nodes = linear(&s, width, KL_GNN_NODE_SCORES, 0.3F, "score_nodes");
    round->ends = linear(&s, width, 4 * edge, 1, "ends");
    round->pair = linear(&s, edge, edge, 2, "pair");
    round->score_wires = linear(&s, edge, 1, 1, "score_wires");
    for (int i = 0; i < model->shape.layers; i++) {
        kl_gnn_layer *layer = &round->layers[i];
        snprintf(s.prefix, sizeof s.prefix, "round%d.layer%d", index, i);
        layer->norm = kl_layer_norm_declare(s.params, width, named(&s, "norm"));
        layer->expand = linear(&s, 3 * width, 2 * width, 1.5F, "expand");
        layer->contract = linear(&s, 2 * width, width, 0.5F, "contract");
    }
}

static bool is_width(int width)
{
    return width > 0 && width <= KL_GNN_MAX_WIDTH && width % KL_GNN_LANES == 0;
}

static bool is_valid(kl_gnn_shape shape)
{
    return shape.rounds > 0 && shape.rounds <= KL_GNN_MAX_ROUNDS && shape.layers > 0 &&
           shape.layers <= KL_GNN_MAX_LAYERS && is_width(shape.width) && is_width(shape.edge_width);
}

kl_status kl_gnn_create(kl_gnn_shape shape, uint64_t seed, kl_gnn *model, kl_error *err)
{
    if (!is_valid(shape))
        return kl_fail(err, KL_BAD_INPUT, "a gnn's widths must be multiples of %d", KL_GNN_LANES);
    model->shape = shape;
    for (int round = 0; round < shape.rounds; round++)
        declare_round(model, round);
    model->sharpness =
        kl_params_declare(&model->params, 1, KL_SITE_KIND_COUNT, (kl_init){0}, "sharpness");
    return kl_params_allocate(&model->params, seed, err);
}

void kl_gnn_free(kl_gnn *model)
{
    kl_params_free(&model->params);
    *model = (kl_gnn){0};
}

static int setting(const kl_weights *weights, const char *name)
{
    const double value =
        json_number_value(json_object_get(json_object_get(weights->recipe, "settings"), name));
    return value >= 0 && value <= KL_GNN_MAX_WIDTH ? (int)value : 0;
}

kl_status kl_gnn_shape_of(const kl_weights *weights, kl_gnn_shape *shape, kl_error *err)
{
    *shape = (kl_gnn_shape){setting(weights, "rounds"), setting(weights, "layers"),
                            setting(weights, "width"), setting(weights, "edge_width")};
    if (!is_valid(*shape))
        return kl_fail_at(err, weights->path, 0, "its recipe gives no valid shape for a gnn");
    return KL_OK;
}

kl_status kl_gnn_read(const char *path, kl_gnn *model, kl_error *err)
{
    KL_WEIGHTS(weights);
    KL_TRY(kl_weights_open(path, KL_GNN_KIND, &weights, err));
    kl_gnn_shape shape;
    KL_TRY(kl_gnn_shape_of(&weights, &shape, err));
    KL_TRY(kl_gnn_create(shape, 0, model, err));
    return kl_weights_load(&weights, &model->params, err);
}
