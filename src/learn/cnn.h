/* CoLA's network: five stages of convolution, 2x2 maximum pooling and LeakyReLU, then three dense
 * layers. Without the stages it reads a row of features instead. It runs one sample at a time, so
 * that a sample's activations stay in the cache from the forward pass to the backward one. */
#ifndef KL_LEARN_CNN_H
#define KL_LEARN_CNN_H

#include "draw/picture.h"
#include "learn/convolution.h"
#include "learn/layers.h"

/* Every layer has a multiple of KL_CNN_LANES filters. */
enum { KL_CNN_STAGES = 5, KL_CNN_LAYERS = KL_CNN_STAGES + 3, KL_CNN_LANES = 16 };

#define KL_LEAK 0.01F
#define KL_INK_SCALE (1.0F / 64)

/* A dense layer is a convolution of an image of one pixel. */
typedef struct {
    kl_conv_shape shape;
    size_t border; /* the zeros around its input, which `shape` includes */
    bool pooled;
    kl_linear linear;
} kl_cnn_layer;

typedef struct {
    size_t count;
    kl_cnn_layer layers[KL_CNN_LAYERS];
} kl_cnn;

/* With `features` of 0 it reads pictures. */
kl_cnn kl_cnn_declare(kl_params *params, size_t features, size_t outputs);

static inline bool kl_cnn_reads_pictures(const kl_cnn *cnn)
{
    return cnn->count == KL_CNN_LAYERS;
}

/* The side of the image that a layer hands on. */
static inline size_t kl_cnn_result_side(const kl_cnn_layer *layer)
{
    return kl_conv_output_side(layer->shape) / (layer->pooled ? 2 : 1);
}

typedef enum { KL_CNN_INFER, KL_CNN_LEARN, KL_CNN_EXPLAIN } kl_cnn_use;

/* One thread's room for running a network in floats, inside a kl_row_work. Starts as {0}. */
typedef struct {
    kl_pool pool;
    const kl_cnn *cnn;
    kl_cnn_use use;
    struct kl_cnn_room {
        kl_conv *passes[KL_CONV_PASSES];
        float *x, *y, *dx, *dbias;
    } rooms[KL_CNN_LAYERS];
    float *outputs;
} kl_cnn_runner;

kl_status kl_cnn_start(kl_cnn_runner *runner, const kl_cnn *cnn, kl_cnn_use use, kl_error *err);
void kl_cnn_runner_free(kl_cnn_runner *runner);

/* A failure sticks: ask after a run of calls. */
kl_status kl_cnn_status(const kl_cnn_runner *runner, kl_error *err);

/* Reads the network's weights; call it again whenever they have changed. */
void kl_cnn_load(kl_cnn_runner *runner);

/* Takes whichever of the two the network reads. The outputs last until the next call. */
const float *kl_cnn_forward(kl_cnn_runner *runner, const kl_picture *picture,
                            const float *features);

/* Once after a forward pass, with the loss's gradient at all outputs. */
void kl_cnn_backward(kl_cnn_runner *runner, const float *doutputs);

/* For KL_CNN_LEARN: sets `block`, which is laid out as the parameters are, to the sum of the
 * gradients since the last such call. */
void kl_cnn_take_gradients(kl_cnn_runner *runner, float *block);

/* For KL_CNN_EXPLAIN, after a backward pass: the size of gradient times ink at each pixel. */
void kl_cnn_saliency(const kl_cnn_runner *runner, kl_saliency *saliency);

#endif
