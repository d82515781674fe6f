#include "learn/cnn_int8.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/simd.h"

enum { LANES = KL_CNN_LANES };

/* A byte q stands for (q - zero) * unit. */
typedef struct {
    float unit, zero;
} coding;

typedef struct {
    float least, most;
} range;

static void round_weights(kl_matrix weights, struct kl_int8_room *room, int8_t *rounded)
{
    for (size_t f = 0; f < weights.cols; f++)
        room->scales[f] = FLT_MIN;
    for (size_t row = 0; row < weights.rows; row++) {
        for (size_t f = 0; f < weights.cols; f++) {
            const float scale = fabsf(kl_row(weights, row)[f]) / KL_INT8_WEIGHT_LIMIT;
            room->scales[f] = KL_MAX(room->scales[f], scale);
        }
    }
    for (size_t row = 0; row < weights.rows; row++) {
        for (size_t f = 0; f < weights.cols; f++) {
            const float level = rintf(kl_row(weights, row)[f] / room->scales[f]);
            rounded[row * weights.cols + f] = (int8_t)level;
            room->sums[f] += level;
        }
    }
}

kl_status kl_int8_start(kl_int8_runner *runner, const kl_cnn *cnn, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_pool *pool = &runner->pool;
    size_t largest = 0;
    runner->cnn = cnn;
    for (size_t i = 0; i < cnn->count; i++) {
        const kl_conv_shape s = cnn->layers[i].shape;
        const kl_matrix weights = cnn->layers[i].linear.weight->values;
        struct kl_int8_room *room = &runner->rooms[i];
        *room = (struct kl_int8_room){.conv = kl_conv_new(s, KL_CONV_INT8),
                                      .x = KL_NEW(pool, uint8_t, s.side * s.side * s.channels),
                                      .scales = KL_NEW(pool, float, s.filters),
                                      .sums = KL_NEW(pool, float, s.filters),
                                      .gains = KL_NEW(pool, float, s.filters),
                                      .offsets = KL_NEW(pool, float, s.filters)};
        int8_t *rounded = KL_NEW(&scratch, int8_t, weights.rows * weights.cols);
        if (pool->failed || scratch.failed)
            return kl_no_memory(err);
        round_weights(weights, room, rounded);
        kl_conv_set_weights(room->conv, rounded);
        largest = KL_MAX(largest, kl_conv_output_side(s) * kl_conv_output_side(s) * s.filters);
    }
    runner->y = KL_NEW(pool, int32_t, largest);
    runner->results = KL_NEW(pool, float, largest);
    return kl_int8_status(runner, err);
}

void kl_int8_runner_free(kl_int8_runner *runner)
{
    for (size_t i = 0; i < KL_CNN_LAYERS; i++)
        kl_conv_free(&runner->rooms[i].conv);
    kl_pool_free(&runner->pool);
    *runner = (kl_int8_runner){0};
}

kl_status kl_int8_status(const kl_int8_runner *runner, kl_error *err)
{
    for (size_t i = 0; i < runner->cnn->count; i++)
        KL_TRY(kl_conv_status(runner->rooms[i].conv, err));
    return runner->pool.failed ? kl_no_memory(err) : KL_OK;
}

/* Sets what turns a filter's sum into its result. */
KL_SIMD static void fit_gains(const kl_cnn_layer *layer, struct kl_int8_room *room, coding input)
{
    const float *bias = layer->linear.bias->values.at;
    for (size_t f = 0; f < layer->shape.filters; f++) {
        room->gains[f] = room->scales[f] * input.unit;
        room->offsets[f] = bias[f] - room->gains[f] * room->sums[f] * input.zero;
    }
}

/* Pools the sums, as the float network does. */
KL_SIMD static void pool_sums(const kl_cnn_layer *layer, const struct kl_int8_room *room,
                              const int32_t *y, float leak, float *results)
{
    const size_t side = kl_cnn_result_side(layer), filters = layer->shape.filters;
    const size_t right = layer->pooled ? filters : 0, below = 2 * side * right;
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            for (size_t f = 0; f < filters; f += LANES, results += LANES) {
                const int32_t *from = y + 2 * (row * below + column * right) + f;
                const float *gains = room->gains + f, *offsets = room->offsets + f;
#pragma omp simd
                for (size_t i = 0; i < LANES; i++) {
                    const float a = (float)from[i], b = (float)from[right + i];
                    const float c = (float)from[below + i], d = (float)from[below + right + i];
                    const float upper = KL_MAX(a, b), lower = KL_MAX(c, d);
                    const float sum = KL_MAX(upper, lower) * gains[i] + offsets[i];
                    const float leaked = leak * sum;
                    results[i] = KL_MAX(sum, leaked);
                }
            }
        }
    }
}

/* With zero in it. As bits, the largest float is the largest signed integer, and the most negative
 * one the largest unsigned; the compiler vectorises those comparisons. */
KL_INLINE range range_of(const float *values, size_t count)
{
    int32_t most = 0;
    uint32_t least = UINT32_C(1) << 31;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        most = KL_MAX(most, bits);
        least = KL_MAX(least, (uint32_t)bits);
    }
    range all;
    memcpy(&all.least, &least, sizeof least);
    memcpy(&all.most, &most, sizeof most);
    return all;
}

static size_t inner_side(const kl_cnn_layer *layer)
{
    return layer->shape.side - 2 * layer->border;
}

static uint8_t *inner_row(const kl_cnn_layer *layer, uint8_t *x, size_t row)
{
    return x + ((row + layer->border) * layer->shape.side + layer->border) * layer->shape.channels;
}

/* Fills a layer's input. One level is kept spare, since the zero is rounded up to a whole one. */
KL_SIMD static coding encode(const kl_cnn_layer *layer, const float *results, uint8_t *x)
{
    const size_t side = inner_side(layer), count = side * layer->shape.channels;
    const range within = range_of(results, side * count);
    const float unit = (within.most - within.least) / (UINT8_MAX - 1) + FLT_MIN;
    const float gain = 1 / unit, zero = ceilf(-within.least * gain);
    memset(x, (int)zero, layer->shape.side * layer->shape.side * layer->shape.channels);
    for (size_t row = 0; row < side; row++) {
        const float *restrict from = results + row * count;
        uint8_t *restrict to = inner_row(layer, x, row);
        for (size_t i = 0; i < count; i++)
            to[i] = (uint8_t)(int32_t)(from[i] * gain + (zero + 0.5F));
    }
    return (coding){unit, zero};
}

const float *kl_int8_forward(kl_int8_runner *runner, const kl_picture *picture)
{
    const kl_cnn *cnn = runner->cnn;
    for (size_t y = 0; y < KL_PICTURE_SIDE; y++)
        memcpy(inner_row(cnn->layers, runner->rooms[0].x, y), picture->inks[y],
               inner_side(cnn->layers) * KL_INKS);
    coding input = {KL_INK_SCALE, 0};
    for (size_t i = 0; i < cnn->count; i++) {
        const kl_cnn_layer *layer = &cnn->layers[i];
        struct kl_int8_room *room = &runner->rooms[i];
        const bool last = i + 1 == cnn->count;
        kl_conv_run(room->conv, room->x, runner->y);
        fit_gains(layer, room, input);
        pool_sums(layer, room, runner->y, last ? 1 : KL_LEAK, runner->results);
        if (!last)
            input = encode(layer + 1, runner->results, room[1].x);
    }
    return runner->results;
}
