#include "learn/cnn.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/simd.h"

/* The first convolution strides over patches, which makes the network a quarter as costly. */
enum { PATCH = 4, PICTURE_BORDER = 3, HIDDEN = 128, LANES = KL_CNN_LANES };

static const size_t stage_filters[KL_CNN_STAGES] = {16, 16, 32, 64, 64};

/* He's start for rectifiers; the last layer starts near zero, and so answers with its bias. */
#define HIDDEN_GAIN 2.45F
#define LAST_GAIN 0.1F

static void add_layer(kl_cnn *cnn, kl_params *params, kl_cnn_layer layer, float gain)
{
    const kl_conv_shape s = layer.shape;
    char name[32];
    snprintf(name, sizeof name, "%s%zu", layer.pooled ? "convolution" : "dense", cnn->count + 1);
    layer.linear =
        kl_linear_declare(params, s.kernel * s.kernel * s.channels, s.filters, gain, name);
    cnn->layers[cnn->count++] = layer;
}

static kl_cnn_layer dense(size_t inputs, size_t outputs)
{
    return (kl_cnn_layer){.shape = {1, inputs, 1, 1, (outputs + LANES - 1) / LANES * LANES}};
}

/* Returns how many numbers the stages hand to the dense layers. */
static size_t add_stages(kl_cnn *cnn, kl_params *params)
{
    size_t side = KL_PICTURE_SIDE, channels = KL_INKS;
    for (size_t i = 0; i < KL_CNN_STAGES; i++) {
        const size_t border = i ? 1 : PICTURE_BORDER;
        const kl_cnn_layer layer = {
            .shape = {side + 2 * border, channels, i ? 3 : PATCH, i ? 1 : PATCH, stage_filters[i]},
            .border = border,
            .pooled = true};
        add_layer(cnn, params, layer, HIDDEN_GAIN);
        side = kl_cnn_result_side(&layer);
        channels = stage_filters[i];
    }
    return side * side * channels;
}

kl_cnn kl_cnn_declare(kl_params *params, size_t features, size_t outputs)
{
    kl_cnn cnn = {0};
    const size_t inputs = features ? features : add_stages(&cnn, params);
    add_layer(&cnn, params, dense(inputs, HIDDEN), HIDDEN_GAIN);
    add_layer(&cnn, params, dense(HIDDEN, HIDDEN), HIDDEN_GAIN);
    add_layer(&cnn, params, dense(HIDDEN, outputs), LAST_GAIN);
    return cnn;
}

static bool needs_pass(const kl_cnn_runner *runner, size_t layer, kl_conv_pass pass)
{
    if (pass == KL_CONV_TO_INPUT)
        return runner->use == KL_CNN_EXPLAIN || (runner->use == KL_CNN_LEARN && layer > 0);
    return pass == KL_CONV_FORWARD || (pass == KL_CONV_TO_WEIGHTS && runner->use == KL_CNN_LEARN);
}

kl_status kl_cnn_start(kl_cnn_runner *runner, const kl_cnn *cnn, kl_cnn_use use, kl_error *err)
{
    runner->cnn = cnn;
    runner->use = use;
    kl_pool *pool = &runner->pool;
    for (size_t i = 0; i < cnn->count; i++) {
        const kl_conv_shape s = cnn->layers[i].shape;
        const size_t inputs = s.side * s.side * s.channels, side = kl_conv_output_side(s);
        struct kl_cnn_room *room = &runner->rooms[i];
        room->x = KL_NEW(pool, float, inputs);
        room->y = KL_NEW(pool, float, side *side *s.filters);
        room->dx = needs_pass(runner, i, KL_CONV_TO_INPUT) ? KL_NEW(pool, float, inputs) : NULL;
        room->dbias = KL_NEW(pool, float, s.filters);
        for (kl_conv_pass pass = 0; pass < KL_CONV_PASSES; pass++)
            if (needs_pass(runner, i, pass))
                room->passes[pass] = kl_conv_new(s, pass);
    }
    runner->outputs = KL_NEW(pool, float, cnn->layers[cnn->count - 1].shape.filters);
    kl_cnn_load(runner);
    return kl_cnn_status(runner, err);
}

void kl_cnn_runner_free(kl_cnn_runner *runner)
{
    for (size_t i = 0; i < KL_CNN_LAYERS; i++)
        for (kl_conv_pass pass = 0; pass < KL_CONV_PASSES; pass++)
            kl_conv_free(&runner->rooms[i].passes[pass]);
    kl_pool_free(&runner->pool);
    *runner = (kl_cnn_runner){0};
}

kl_status kl_cnn_status(const kl_cnn_runner *runner, kl_error *err)
{
    for (size_t i = 0; i < runner->cnn->count; i++)
        for (kl_conv_pass pass = 0; pass < KL_CONV_PASSES; pass++)
            if (needs_pass(runner, i, pass))
                KL_TRY(kl_conv_status(runner->rooms[i].passes[pass], err));
    return runner->pool.failed ? kl_no_memory(err) : KL_OK;
}

void kl_cnn_load(kl_cnn_runner *runner)
{
    for (size_t i = 0; i < runner->cnn->count; i++) {
        const float *weights = runner->cnn->layers[i].linear.weight->values.at;
        kl_conv_set_weights(runner->rooms[i].passes[KL_CONV_FORWARD], weights);
        kl_conv_set_weights(runner->rooms[i].passes[KL_CONV_TO_INPUT], weights);
    }
}

/* Where a layer's results lie within the next one's input, which may have a border. */
typedef struct {
    size_t side, filters;
    size_t first, row; /* in floats: to the first result, and from one row to the next */
} window;

static window result_window(const kl_cnn *cnn, size_t i)
{
    const size_t side = kl_cnn_result_side(&cnn->layers[i]), filters = cnn->layers[i].shape.filters;
    const size_t border = cnn->layers[i + 1].border, row = (side + 2 * border) * filters;
    return (window){side, filters, border * (row + filters), row};
}

static size_t picture_row(const kl_cnn *cnn, size_t y)
{
    return ((y + PICTURE_BORDER) * cnn->layers[0].shape.side + PICTURE_BORDER) * KL_INKS;
}

KL_SIMD static void read_picture(const kl_cnn *cnn, const kl_picture *picture, float *x)
{
    for (size_t y = 0; y < KL_PICTURE_SIDE; y++) {
        const uint8_t *restrict from = (const uint8_t *)picture->inks[y];
        float *restrict to = x + picture_row(cnn, y);
        for (size_t i = 0; i < sizeof picture->inks[y]; i++)
            to[i] = KL_INK_SCALE * (float)from[i];
    }
}

KL_INLINE float leaky(float value)
{
    const float leaked = KL_LEAK * value;
    return KL_MAX(value, leaked);
}

/* Pooling first gives the same results as pooling last, for a quarter of the work. A dense layer
 * is pooled with `right` and `below` at 0, so that all four inputs are the same one. */
KL_SIMD static void pool_forward(const kl_cnn_layer *layer, window w, const float *y, float *result)
{
    const size_t right = layer->pooled ? w.filters : 0, below = 2 * w.side * right;
    for (size_t row = 0; row < w.side; row++) {
        for (size_t column = 0; column < w.side; column++) {
            for (size_t f = 0; f < w.filters; f += LANES) {
                const float *from = y + 2 * (row * below + column * right) + f;
                const float *bias = layer->linear.bias->values.at + f;
                float *to = result + w.first + row * w.row + column * w.filters + f;
#pragma omp simd
                for (size_t i = 0; i < LANES; i++) {
                    const float a = from[i], b = from[right + i];
                    const float c = from[below + i], d = from[below + right + i];
                    const float upper = KL_MAX(a, b), lower = KL_MAX(c, d);
                    to[i] = leaky(KL_MAX(upper, lower) + bias[i]);
                }
            }
        }
    }
}

/* 1 from +0 up, and 0 below. Before AVX-512, a comparison would keep the loop from vectorising. */
KL_INLINE float step(float value)
{
    return 0.5F + copysignf(0.5F, value);
}

/* Turns y into dy. Blank paper makes ties, of which only the first gets the gradient; it is
 * stored last, since in a dense layer all four are one. */
KL_SIMD static void pool_backward(const kl_cnn_layer *layer, window w, struct kl_cnn_room *room,
                                  const struct kl_cnn_room *next)
{
    const size_t right = layer->pooled ? w.filters : 0, below = 2 * w.side * right;
    for (size_t row = 0; row < w.side; row++) {
        for (size_t column = 0; column < w.side; column++) {
            for (size_t f = 0; f < w.filters; f += LANES) {
                const size_t at = w.first + row * w.row + column * w.filters + f;
                const float *result = next->x + at, *dresult = next->dx + at;
                float *y = room->y + 2 * (row * below + column * right) + f;
                float *dbias = room->dbias + f;
#pragma omp simd
                for (size_t i = 0; i < LANES; i++) {
                    const float a = y[i], b = y[right + i];
                    const float c = y[below + i], d = y[below + right + i];
                    const float upper = KL_MAX(a, b), lower = KL_MAX(c, d);
                    const float slope = dresult[i] * (KL_LEAK + (1 - KL_LEAK) * step(result[i]));
                    const float top = slope * step(upper - lower), bottom = slope - top;
                    const float to_a = top * step(a - b), to_c = bottom * step(c - d);
                    dbias[i] += slope;
                    y[below + right + i] = bottom - to_c;
                    y[below + i] = to_c;
                    y[right + i] = top - to_a;
                    y[i] = to_a;
                }
            }
        }
    }
}

const float *kl_cnn_forward(kl_cnn_runner *runner, const kl_picture *picture, const float *features)
{
    const kl_cnn *cnn = runner->cnn;
    const size_t last = cnn->count - 1;
    struct kl_cnn_room *rooms = runner->rooms;
    if (kl_cnn_reads_pictures(cnn))
        read_picture(cnn, picture, rooms[0].x);
    else
        memcpy(rooms[0].x, features, cnn->layers[0].shape.channels * sizeof *features);
    for (size_t i = 0; i <= last; i++) {
        kl_conv_run(rooms[i].passes[KL_CONV_FORWARD], rooms[i].x, rooms[i].y);
        if (i < last)
            pool_forward(&cnn->layers[i], result_window(cnn, i), rooms[i].y, rooms[i + 1].x);
    }
    for (size_t i = 0; i < cnn->layers[last].shape.filters; i++)
        runner->outputs[i] = rooms[last].y[i] + cnn->layers[last].linear.bias->values.at[i];
    return runner->outputs;
}

void kl_cnn_backward(kl_cnn_runner *runner, const float *doutputs)
{
    const kl_cnn *cnn = runner->cnn;
    const size_t last = cnn->count - 1;
    struct kl_cnn_room *rooms = runner->rooms;
    for (size_t i = 0; i < cnn->layers[last].shape.filters; i++)
        rooms[last].dbias[i] += rooms[last].y[i] = doutputs[i];
    for (size_t i = last + 1; i-- > 0;) {
        if (i < last)
            pool_backward(&cnn->layers[i], result_window(cnn, i), &rooms[i], &rooms[i + 1]);
        kl_conv_run(rooms[i].passes[KL_CONV_TO_WEIGHTS], rooms[i].x, rooms[i].y);
        kl_conv_run(rooms[i].passes[KL_CONV_TO_INPUT], rooms[i].dx, rooms[i].y);
    }
}

void kl_cnn_take_gradients(kl_cnn_runner *runner, float *block)
{
    for (size_t i = 0; i < runner->cnn->count; i++) {
        const kl_linear linear = runner->cnn->layers[i].linear;
        struct kl_cnn_room *room = &runner->rooms[i];
        const size_t bytes = linear.bias->values.cols * sizeof(float);
        kl_conv_take_gradient(room->passes[KL_CONV_TO_WEIGHTS], block + linear.weight->offset);
        memcpy(block + linear.bias->offset, room->dbias, bytes);
        memset(room->dbias, 0, bytes);
    }
}

void kl_cnn_saliency(const kl_cnn_runner *runner, kl_saliency *saliency)
{
    for (size_t y = 0; y < KL_PICTURE_SIDE; y++) {
        const float *x = runner->rooms[0].x + picture_row(runner->cnn, y);
        const float *dx = runner->rooms[0].dx + picture_row(runner->cnn, y);
        for (size_t column = 0; column < KL_PICTURE_SIDE; column++) {
            float sum = 0;
            for (size_t i = column * KL_INKS; i < (column + 1) * KL_INKS; i++)
                sum += x[i] * dx[i];
            saliency->at[y][column] = fabsf(sum);
        }
    }
}
