#include "learn/layers.h"

#include <math.h>

#include "base/simd.h"

#define NORM_EPSILON 1e-5F

/* The operands of a pass over rows; each pass uses those that it needs. */
typedef struct {
    kl_matrix x, y, dy, dx;
    kl_layer_norm norm;
    kl_store store;
} pass;

static void add_to_gradient(kl_tensor *tensor, const float *sums)
{
    for (size_t i = 0; i < tensor->gradients.cols; i++)
        tensor->gradients.at[i] += sums[i];
}

kl_linear kl_linear_declare(kl_params *params, size_t inputs, size_t outputs, float gain,
                            const char *name)
{
    const kl_init init = {.spread = gain / sqrtf((float)inputs)};
    kl_tensor *weight = kl_params_declare(params, inputs, outputs, init, "%s.weight", name);
    return (kl_linear){weight, kl_params_declare(params, 1, outputs, init, "%s.bias", name)};
}

static const float *bias_of(kl_linear layer)
{
    return layer.bias ? layer.bias->values.at : NULL;
}

void kl_linear_forward(kl_compute *compute, kl_linear layer, kl_matrix x, kl_matrix y,
                       kl_store store)
{
    kl_matmul_biased(compute, y, store, x, layer.weight->values, bias_of(layer), false);
}

void kl_linear_relu_forward(kl_compute *compute, kl_linear layer, kl_matrix x, kl_matrix y)
{
    kl_matmul_biased(compute, y, KL_SET, x, layer.weight->values, bias_of(layer), true);
}

KL_SIMD static void sum_columns(const void *job, kl_share share)
{
    const kl_matrix dy = ((const pass *)job)->dy;
    for (size_t row = share.first; row < share.first + share.count; row++) {
        const float *from = kl_row(dy, row);
#pragma omp simd
        for (size_t i = 0; i < dy.cols; i++)
            share.sums[i] += from[i];
    }
}

void kl_linear_backward(kl_compute *compute, kl_linear layer, kl_matrix x, kl_matrix dy,
                        kl_matrix dx, kl_store store)
{
    const float *sums =
        layer.bias ? kl_compute_sums(compute, dy.rows, dy.cols, sum_columns, &(pass){.dy = dy})
                   : NULL;
    if (sums)
        add_to_gradient(layer.bias, sums);
    kl_matmul_over_rows(compute, layer.weight->gradients, x, dy);
    if (dx.at)
        kl_matmul_transposed(compute, dx, store, dy, layer.weight->values);
}

/* Zeroes dy wherever y is not positive. */
KL_SIMD static void mask_rows(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    for (size_t row = share.first; row < share.first + share.count; row++) {
        const float *y = kl_row(p.y, row);
        float *dy = kl_row(p.dy, row);
#pragma omp simd
        for (size_t i = 0; i < p.y.cols; i++) {
            const float kept = dy[i];
            dy[i] = y[i] > 0 ? kept : 0;
        }
    }
}

void kl_relu_backward(kl_compute *compute, kl_matrix y, kl_matrix dy)
{
    kl_compute_rows(compute, y.rows, mask_rows, &(pass){.y = y, .dy = dy});
}

kl_layer_norm kl_layer_norm_declare(kl_params *params, size_t width, const char *name)
{
    kl_tensor *scale =
        kl_params_declare(params, 1, width, (kl_init){.centre = 1}, "%s.scale", name);
    return (kl_layer_norm){scale,
                           kl_params_declare(params, 1, width, (kl_init){0}, "%s.shift", name)};
}

/* The compiler adds up the lanes of an `omp simd` reduction one by one, which costs more than a
 * short row's arithmetic. These vectors fold in halves. */
typedef float lanes __attribute__((vector_size(32), aligned(4)));
enum { LANES = sizeof(lanes) / sizeof(float) };

KL_INLINE float fold(lanes v)
{
    v += __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
    v += __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5);
    return v[0] + v[1];
}

/* The mean of (a - a_offset) * (b - b_offset), or of a - a_offset alone where b is NULL. */
KL_INLINE float mean_product(const float *a, float a_offset, const float *b, float b_offset,
                             size_t count)
{
    lanes sums = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const lanes left = *(const lanes *)(a + i) - a_offset;
        sums += b ? left * (*(const lanes *)(b + i) - b_offset) : left;
    }
    float sum = fold(sums);
    for (; i < count; i++)
        sum += (a[i] - a_offset) * (b ? b[i] - b_offset : 1);
    return sum * (1 / (float)count);
}

enum { NORM_GROUP = 16 };

typedef struct {
    float mean[NORM_GROUP], inverse_deviation[NORM_GROUP];
} row_moments;

/* Each step waits on the one before, so taking a group of rows through it together hides that. */
KL_INLINE row_moments moments_of(kl_matrix x)
{
    row_moments of = {0};
    for (size_t r = 0; r < x.rows; r++)
        of.mean[r] = mean_product(kl_row(x, r), 0, NULL, 0, x.cols);
    for (size_t r = 0; r < x.rows; r++)
        of.inverse_deviation[r] =
            mean_product(kl_row(x, r), of.mean[r], kl_row(x, r), of.mean[r], x.cols);
    for (size_t r = 0; r < NORM_GROUP; r++)
        of.inverse_deviation[r] = 1 / sqrtf(of.inverse_deviation[r] + NORM_EPSILON);
    return of;
}

KL_SIMD static void normalise_rows(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const float *scale = p.norm.scale->values.at, *shift = p.norm.shift->values.at;
    const size_t end = share.first + share.count;
    for (size_t first = share.first; first < end; first += NORM_GROUP) {
        const kl_matrix group = kl_matrix_rows(p.x, first, KL_MIN(NORM_GROUP, end - first));
        const row_moments of = moments_of(group);
        for (size_t r = 0; r < group.rows; r++) {
            const float *x = kl_row(group, r), mean = of.mean[r], gain = of.inverse_deviation[r];
            float *y = kl_row(p.y, first + r);
#pragma omp simd
            for (size_t i = 0; i < group.cols; i++)
                y[i] = (x[i] - mean) * gain * scale[i] + shift[i];
        }
    }
}

void kl_layer_norm_forward(kl_compute *compute, kl_layer_norm layer, kl_matrix x, kl_matrix y)
{
    kl_compute_rows(compute, x.rows, normalise_rows, &(pass){.x = x, .y = y, .norm = layer});
}

/* `sums` holds the gradients of scale and shift, then room for one row. */
KL_INLINE void normalise_row_backward(const pass *p, size_t row, float mean, float gain,
                                      float *sums)
{
    const size_t width = p->x.cols;
    const float *x = kl_row(p->x, row), *dy = kl_row(p->dy, row), *scale = p->norm.scale->values.at;
    float *dx = kl_row(p->dx, row), *scaled = sums + 2 * width;
#pragma omp simd
    for (size_t i = 0; i < width; i++) {
        sums[i] += dy[i] * (x[i] - mean) * gain;
        sums[width + i] += dy[i];
        scaled[i] = dy[i] * scale[i] * gain;
    }
    const float offset = mean_product(scaled, 0, NULL, 0, width);
    const float slope = mean_product(scaled, 0, x, mean, width) * gain * gain;
    const bool add = p->store == KL_ADD;
#pragma omp simd
    for (size_t i = 0; i < width; i++) {
        const float before = dx[i];
        dx[i] = (add ? before : 0) + scaled[i] - offset - slope * (x[i] - mean);
    }
}

KL_SIMD static void normalise_rows_backward(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t end = share.first + share.count;
    for (size_t first = share.first; first < end; first += NORM_GROUP) {
        const kl_matrix group = kl_matrix_rows(p.x, first, KL_MIN(NORM_GROUP, end - first));
        const row_moments of = moments_of(group);
        for (size_t r = 0; r < group.rows; r++)
            normalise_row_backward(&p, first + r, of.mean[r], of.inverse_deviation[r], share.sums);
    }
}

void kl_layer_norm_backward(kl_compute *compute, kl_layer_norm layer, kl_matrix x, kl_matrix dy,
                            kl_matrix dx, kl_store store)
{
    const pass job = {.x = x, .dy = dy, .dx = dx, .norm = layer, .store = store};
    const float *sums = kl_compute_sums(compute, x.rows, 3 * x.cols, normalise_rows_backward, &job);
    if (sums) {
        add_to_gradient(layer.scale, sums);
        add_to_gradient(layer.shift, sums + x.cols);
    }
}

size_t kl_argmax(const float *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

/* Writes `weight` times the softmax to `out`, and returns the log of the exponentials' sum. */
static float weighted_softmax(const float *logits, size_t count, float weight, float *out)
{
    const float top = logits[kl_argmax(logits, count)];
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += out[i] = expf(logits[i] - top);
    for (size_t i = 0; i < count; i++)
        out[i] *= weight / sum;
    return top + logf(sum);
}

void kl_softmax(float *logits, size_t count)
{
    weighted_softmax(logits, count, 1, logits);
}

float kl_cross_entropy(const float *logits, size_t count, size_t label, float weight,
                       float *dlogits)
{
    const float chosen = logits[label];
    const float loss = weighted_softmax(logits, count, weight, dlogits) - chosen;
    dlogits[label] -= weight;
    return loss;
}
