/* Layers, forward beside backward. A backward call takes what its forward call took, and `dy`,
 * the loss's gradient at the output. It adds to the gradients of its parameters. */
#ifndef KL_LEARN_LAYERS_H
#define KL_LEARN_LAYERS_H

#include "learn/compute.h"
#include "learn/params.h"

typedef struct {
    kl_tensor *weight; /* (inputs, outputs) */
    kl_tensor *bias;   /* (1, outputs); may be NULL */
} kl_linear;

/* Declares NAME.weight and NAME.bias, within `gain` / sqrt(inputs) of zero. */
kl_linear kl_linear_declare(kl_params *params, size_t inputs, size_t outputs, float gain,
                            const char *name);

/* y = x weight + bias; KL_ADD makes a residual connection. */
void kl_linear_forward(kl_compute *compute, kl_linear layer, kl_matrix x, kl_matrix y,
                       kl_store store);

/* `dx` may be KL_NO_MATRIX. */
void kl_linear_backward(kl_compute *compute, kl_linear layer, kl_matrix x, kl_matrix dy,
                        kl_matrix dx, kl_store store);

/* y = relu(x weight + bias), in one pass. */
void kl_linear_relu_forward(kl_compute *compute, kl_linear layer, kl_matrix x, kl_matrix y);

/* Takes the forward result, and turns dy into dx in place. */
void kl_relu_backward(kl_compute *compute, kl_matrix y, kl_matrix dy);

typedef struct {
    kl_tensor *scale, *shift; /* (1, width) */
} kl_layer_norm;

kl_layer_norm kl_layer_norm_declare(kl_params *params, size_t width, const char *name);

/* `y` may be `x` where no backward call follows. */
void kl_layer_norm_forward(kl_compute *compute, kl_layer_norm layer, kl_matrix x, kl_matrix y);

/* `dx` may be `dy`. */
void kl_layer_norm_backward(kl_compute *compute, kl_layer_norm layer, kl_matrix x, kl_matrix dy,
                            kl_matrix dx, kl_store store);

/* Turns logits into probabilities, in place. A logit of -INFINITY rules its option out. */
void kl_softmax(float *logits, size_t count);

/* Returns -log(softmax(logits)[label]), and writes `weight` times its gradient to `dlogits`,
 * which may be `logits`. */
float kl_cross_entropy(const float *logits, size_t count, size_t label, float weight,
                       float *dlogits);

/* The first of the largest. */
size_t kl_argmax(const float *values, size_t count);

#endif
