#include "learn/batch_norm.h"

#include <assert.h>
#include <math.h>

#include "base/simd.h"

#define EPSILON 1e-5F
#define MOMENTUM 0.1F

kl_batch_norm kl_batch_norm_declare(kl_params *params, size_t width, const char *name)
{
    assert(width <= KL_BATCH_NORM_MAX_WIDTH);
    const kl_init zero = {0}, one = {.centre = 1};
    kl_batch_norm layer;
    layer.scale = kl_params_declare(params, 1, width, one, "%s.scale", name);
    layer.shift = kl_params_declare(params, 1, width, zero, "%s.shift", name);
    layer.mean = kl_params_declare(params, 1, width, zero, "%s.mean", name);
    layer.variance = kl_params_declare(params, 1, width, one, "%s.variance", name);
    return layer;
}

static void fit_column(kl_batch_norm layer, size_t i, float mean, float variance, kl_batch_fit *fit)
{
    fit->mean[i] = mean;
    fit->inverse_deviation[i] = 1 / sqrtf(variance + EPSILON);
    fit->gain[i] = layer.scale->values.at[i] * fit->inverse_deviation[i];
    fit->offset[i] = layer.shift->values.at[i] - mean * fit->gain[i];
}

void kl_batch_norm_recall(kl_batch_norm layer, kl_batch_fit *fit)
{
    for (size_t i = 0; i < layer.scale->values.cols; i++)
        fit_column(layer, i, layer.mean->values.at[i], layer.variance->values.at[i], fit);
}

KL_SIMD static void measure(kl_matrix x, const float *counts, float *sums)
{
    for (size_t r = 0; r < x.rows; r++) {
        const float *row = kl_row(x, r), count = counts[r];
#pragma omp simd
        for (size_t i = 0; i < x.cols; i++) {
            const float weighted = count * row[i];
            sums[x.cols + i] += weighted * row[i];
            sums[i] += weighted;
        }
    }
}

void kl_batch_norm_measure(kl_matrix x, const float *counts, float *sums)
{
    measure(x, counts, sums);
}

void kl_batch_norm_fit(kl_batch_norm layer, const float *sums, size_t total, kl_batch_fit *fit)
{
    const size_t width = layer.scale->values.cols;
    for (size_t i = 0; i < width; i++) {
        const float mean = sums[i] / (float)total;
        const float variance = fmaxf(sums[width + i] / (float)total - mean * mean, 0);
        fit_column(layer, i, mean, variance, fit);
        layer.mean->values.at[i] += MOMENTUM * (mean - layer.mean->values.at[i]);
        layer.variance->values.at[i] += MOMENTUM * (variance - layer.variance->values.at[i]);
    }
}

KL_SIMD static void forward(const kl_batch_fit *fit, kl_matrix x, kl_matrix y)
{
    for (size_t r = 0; r < x.rows; r++) {
        const float *from = kl_row(x, r);
        float *to = kl_row(y, r);
#pragma omp simd
        for (size_t i = 0; i < x.cols; i++) {
            const float value = from[i] * fit->gain[i] + fit->offset[i];
            to[i] = value > 0 ? value : 0;
        }
    }
}

void kl_batch_norm_forward(const kl_batch_fit *fit, kl_matrix x, kl_matrix y)
{
    forward(fit, x, y);
}

KL_SIMD static void measure_backward(const kl_batch_fit *fit, kl_matrix x, kl_matrix dy,
                                     float *sums)
{
    for (size_t r = 0; r < x.rows; r++) {
        const float *row = kl_row(x, r);
        float *gradient = kl_row(dy, r);
#pragma omp simd
        for (size_t i = 0; i < x.cols; i++) {
            const float value = row[i], whole = gradient[i];
            const float passed = value * fit->gain[i] + fit->offset[i] > 0 ? whole : 0;
            gradient[i] = passed;
        }
#pragma omp simd
        for (size_t i = 0; i < x.cols; i++) {
            sums[i] += gradient[i];
            sums[x.cols + i] += gradient[i] * row[i];
        }
    }
}

void kl_batch_norm_measure_backward(const kl_batch_fit *fit, kl_matrix x, kl_matrix dy, float *sums)
{
    measure_backward(fit, x, dy, sums);
}

void kl_batch_norm_fit_backward(kl_batch_norm layer, const float *sums, size_t total,
                                kl_batch_fit *fit)
{
    const size_t width = layer.scale->values.cols;
    for (size_t i = 0; i < width; i++) {
        const float dscale = (sums[width + i] - fit->mean[i] * sums[i]) * fit->inverse_deviation[i];
        const float share = fit->gain[i] / (float)total;
        layer.scale->gradients.at[i] += dscale;
        layer.shift->gradients.at[i] += sums[i];
        fit->slope[i] = share * dscale * fit->inverse_deviation[i];
        fit->drift[i] = share * sums[i] - fit->slope[i] * fit->mean[i];
    }
}

KL_SIMD static void backward(const kl_batch_fit *fit, kl_matrix x, const float *counts,
                             kl_matrix dy)
{
    for (size_t r = 0; r < x.rows; r++) {
        const float *row = kl_row(x, r), count = counts[r];
        float *gradient = kl_row(dy, r);
#pragma omp simd
        for (size_t i = 0; i < x.cols; i++)
            gradient[i] =
                gradient[i] * fit->gain[i] - count * (fit->drift[i] + row[i] * fit->slope[i]);
    }
}

void kl_batch_norm_backward(const kl_batch_fit *fit, kl_matrix x, const float *counts, kl_matrix dy)
{
    backward(fit, x, counts, dy);
}
