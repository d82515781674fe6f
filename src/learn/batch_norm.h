/* Batch normalisation followed by a ReLU, in pieces that a caller applies to tiles of rows while
 * they are in the cache. Row r stands for `counts[r]` equal rows of the batch. */
#ifndef KL_LEARN_BATCH_NORM_H
#define KL_LEARN_BATCH_NORM_H

#include "learn/params.h"

enum { KL_BATCH_NORM_MAX_WIDTH = 128 };

typedef struct {
    kl_tensor *scale, *shift;
    kl_tensor *mean, *variance; /* running averages, for inference */
} kl_batch_norm;

/* The layer as it acts on one batch: y = relu(x * gain + offset). */
typedef struct {
    _Alignas(64) float gain[KL_BATCH_NORM_MAX_WIDTH];
    float offset[KL_BATCH_NORM_MAX_WIDTH];
    float mean[KL_BATCH_NORM_MAX_WIDTH], inverse_deviation[KL_BATCH_NORM_MAX_WIDTH];
    /* dx = dy * gain - count * (drift + x * slope) */
    float drift[KL_BATCH_NORM_MAX_WIDTH], slope[KL_BATCH_NORM_MAX_WIDTH];
} kl_batch_fit;

kl_batch_norm kl_batch_norm_declare(kl_params *params, size_t width, const char *name);

/* For inference. */
void kl_batch_norm_recall(kl_batch_norm layer, kl_batch_fit *fit);

/* For training: measure each tile into the same 2 * width sums, then fit to the batch's `total`
 * rows, which also moves the running averages. */
void kl_batch_norm_measure(kl_matrix x, const float *counts, float *sums);
void kl_batch_norm_fit(kl_batch_norm layer, const float *sums, size_t total, kl_batch_fit *fit);

/* `y` may be `x`. */
void kl_batch_norm_forward(const kl_batch_fit *fit, kl_matrix x, kl_matrix y);

/* The backward pass has the same three steps, and turns dy into dx in place. A row of dy is the
 * sum over the rows that it stands for. */
void kl_batch_norm_measure_backward(const kl_batch_fit *fit, kl_matrix x, kl_matrix dy,
                                    float *sums);
void kl_batch_norm_fit_backward(kl_batch_norm layer, const float *sums, size_t total,
                                kl_batch_fit *fit);
void kl_batch_norm_backward(const kl_batch_fit *fit, kl_matrix x, const float *counts,
                            kl_matrix dy);

#endif
