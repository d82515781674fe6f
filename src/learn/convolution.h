/* Convolutions of one square image at a time, without padding or bias, on oneDNN. An image is
 * (side, side, channels), and the weights are (kernel, kernel, channels, filters). */
#ifndef KL_LEARN_CONVOLUTION_H
#define KL_LEARN_CONVOLUTION_H

#include "base/error.h"

typedef struct {
    size_t side, channels, kernel, stride, filters;
} kl_conv_shape;

static inline size_t kl_conv_output_side(kl_conv_shape shape)
{
    return (shape.side - shape.kernel) / shape.stride + 1;
}

/* Without VNNI, oneDNN adds pairs of products in 16 bits, which larger weights would overflow. */
enum { KL_INT8_WEIGHT_LIMIT = 63 };

typedef enum {
    KL_CONV_FORWARD,    /* reads x and sets y */
    KL_CONV_INT8,       /* the same for x of uint8_t, weights of int8_t and y of int32_t */
    KL_CONV_TO_INPUT,   /* reads dy and sets dx */
    KL_CONV_TO_WEIGHTS, /* reads x and dy, and adds to a gradient that it holds */
    KL_CONV_PASSES,
} kl_conv_pass;

/* One pass over one shape. Make it and use it inside a kl_row_work, which keeps oneDNN on the
 * calling thread. A failure sticks: ask kl_conv_status after a run of calls. */
typedef struct kl_conv kl_conv;

/* NULL where memory ran out, which every call accepts. */
kl_conv *kl_conv_new(kl_conv_shape shape, kl_conv_pass pass);
void kl_conv_free(kl_conv **conv);
kl_status kl_conv_status(const kl_conv *conv, kl_error *err);

/* Copies the weights into the order that suits this processor. */
void kl_conv_set_weights(kl_conv *conv, const void *weights);

/* `x` is on the input's side and `y` on the output's, whichever way the pass runs. */
void kl_conv_run(kl_conv *conv, void *x, void *y);

/* Sets `gradient` to the sum over the runs since the last such call. */
void kl_conv_take_gradient(kl_conv *conv, float *gradient);

#endif
