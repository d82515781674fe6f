#include <math.h>
#include <omp.h>
#include <string.h>

#include "learn/cnn_int8.h"
#include "support/gradients.h"
#include "support/netlists.h"
#include "support/specimens.h"

enum { OUTPUTS = 16 };

static kl_picture picture;

/* The three arrays of a convolution. Whole numbers keep every sum exact, in any order. */
typedef struct {
    float *x, *weights, *y;
} operands;

/* Adds x * weights to y, or for a backward pass the product of the other two to x or weights. */
static void convolve_naively(kl_conv_shape s, kl_conv_pass pass, operands o)
{
    const size_t side = kl_conv_output_side(s), taps = s.kernel * s.kernel * s.channels;
    for (size_t pixel = 0; pixel < side * side; pixel++) {
        for (size_t tap = 0; tap < taps; tap++) {
            const size_t row = pixel / side * s.stride + tap / s.channels / s.kernel;
            const size_t column = pixel % side * s.stride + tap / s.channels % s.kernel;
            float *x = &o.x[(row * s.side + column) * s.channels + tap % s.channels];
            for (size_t f = 0; f < s.filters; f++) {
                float *weight = &o.weights[tap * s.filters + f], *y = &o.y[pixel * s.filters + f];
                if (pass == KL_CONV_TO_INPUT)
                    *x += *y * *weight;
                else if (pass == KL_CONV_TO_WEIGHTS)
                    *weight += *x * *y;
                else
                    *y += *x * *weight;
            }
        }
    }
}

/* Half of them are the largest allowed, which is where int8 would overflow. */
static float *whole_numbers(kl_pool *pool, kl_random *random, size_t count, int least, int most)
{
    float *values = KL_NEW(pool, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] =
            (float)(kl_random_bit(random) ? most
                                          : least + (int)kl_random_below(random, most - least));
    return values;
}

static void run_in_int8(kl_conv *conv, operands o, const size_t counts[3], kl_pool *pool, float *y)
{
    uint8_t *x = KL_NEW(pool, uint8_t, counts[0]);
    int8_t *weights = KL_NEW(pool, int8_t, counts[1]);
    int32_t *sums = KL_NEW(pool, int32_t, counts[2]);
    for (size_t i = 0; i < counts[0]; i++)
        x[i] = (uint8_t)o.x[i];
    for (size_t i = 0; i < counts[1]; i++)
        weights[i] = (int8_t)o.weights[i];
    kl_conv_set_weights(conv, weights);
    kl_conv_run(conv, x, sums);
    for (size_t i = 0; i < counts[2]; i++)
        y[i] = (float)sums[i];
}

static void check_pass(kl_conv_shape s, kl_conv_pass pass)
{
    KL_SCRATCH(pool);
    kl_random random = kl_random_seeded(pass);
    const size_t side = kl_conv_output_side(s);
    const size_t counts[] = {s.side * s.side * s.channels,
                             s.kernel * s.kernel * s.channels * s.filters, side * side * s.filters};
    const operands o = {
        whole_numbers(&pool, &random, counts[0], 0, UINT8_MAX),
        whole_numbers(&pool, &random, counts[1], -KL_INT8_WEIGHT_LIMIT, KL_INT8_WEIGHT_LIMIT),
        whole_numbers(&pool, &random, counts[2], -9, 9)};
    const size_t result = pass == KL_CONV_TO_INPUT ? 0 : pass == KL_CONV_TO_WEIGHTS ? 1 : 2;
    float *expected = (float *[]){o.x, o.weights, o.y}[result];
    float *found = KL_NEW(&pool, float, counts[result]);
    memset(expected, 0, counts[result] * sizeof(float));
    convolve_naively(s, pass, o);

    KL_AUTO(kl_conv_free) kl_conv *conv = kl_conv_new(s, pass);
    if (pass == KL_CONV_INT8) {
        run_in_int8(conv, o, counts, &pool, found);
    } else if (pass == KL_CONV_TO_WEIGHTS) {
        kl_conv_run(conv, o.x, o.y);
        kl_conv_take_gradient(conv, found);
    } else {
        kl_conv_set_weights(conv, o.weights);
        kl_conv_run(conv, result ? o.x : found, result ? found : o.y);
    }
    assert_ok(kl_conv_status(conv, &err));
    for (size_t i = 0; i < counts[result]; i++)
        assert_true(found[i] == expected[i]);
}

TEST(every_pass_matches_a_naive_convolution)
{
    const kl_conv_shape shapes[] = {{24, 4, 4, 4, 16}, {10, 16, 3, 1, 32}, {1, 26, 1, 1, 48}};
    for (size_t i = 0; i < KL_COUNT(shapes); i++)
        for (kl_conv_pass pass = 0; pass < KL_CONV_PASSES; pass++)
            check_pass(shapes[i], pass);
}

typedef struct {
    kl_params params;
    kl_cnn cnn;
    kl_cnn_runner runner;
    float features[5];
} network;

static void network_free(network *n)
{
    kl_cnn_runner_free(&n->runner);
    kl_params_free(&n->params);
}

static void start_network(network *n, bool pictures, kl_cnn_use use)
{
    KL_NETLIST(netlist);
    specimen_build(SPECIMEN_TANGLE, 24, &netlist);
    assert_ok(kl_picture_draw(&netlist, 0, &picture, &err));
    for (size_t i = 0; i < KL_COUNT(n->features); i++)
        n->features[i] = sinf((float)i + 1);
    n->cnn = kl_cnn_declare(&n->params, pictures ? 0 : KL_COUNT(n->features), OUTPUTS);
    assert_ok(kl_params_allocate(&n->params, 1, &err));
    assert_ok(kl_cnn_start(&n->runner, &n->cnn, use, &err));
}

static double weighted_sum(void *context, bool backward)
{
    network *n = context;
    kl_cnn_load(&n->runner);
    const float *outputs = kl_cnn_forward(&n->runner, &picture, n->features);
    float doutputs[OUTPUTS];
    double loss = 0;
    for (size_t i = 0; i < OUTPUTS; i++)
        loss += outputs[i] * (doutputs[i] = 10 * cosf((float)i));
    if (backward)
        kl_cnn_backward(&n->runner, doutputs);
    if (backward && n->runner.use == KL_CNN_LEARN)
        kl_cnn_take_gradients(&n->runner, n->params.gradients);
    return loss;
}

TEST(gradients_match_finite_differences)
{
    for (int pictures = 0; pictures <= 1; pictures++) {
        KL_AUTO(network_free) network n = {0};
        start_network(&n, pictures, KL_CNN_LEARN);
        weighted_sum(&n, true); /* which must leave nothing behind */
        assert_gradients(&n.params, weighted_sum, &n, 4, 1e-3F, 0.03);
        assert_ok(kl_cnn_status(&n.runner, &err));
    }
}

TEST(saliency_predicts_the_effect_of_less_ink)
{
    static kl_saliency saliency;
    KL_AUTO(network_free) network n = {0};
    start_network(&n, true, KL_CNN_EXPLAIN);
    for (uint8_t *ink = (uint8_t *)&picture; ink < (uint8_t *)(&picture + 1); ink++)
        *ink = (uint8_t)(*ink ? 20 * (1 + (ink - (uint8_t *)&picture) % 11) : 0);
    const double before = weighted_sum(&n, true);
    kl_cnn_saliency(&n.runner, &saliency);
    const size_t top = kl_argmax((const float *)&saliency, sizeof saliency / sizeof(float));
    const size_t y = top / KL_PICTURE_SIDE, x = top % KL_PICTURE_SIDE;
    for (size_t ink = 0; ink < KL_INKS; ink++)
        picture.inks[y][x][ink] -= picture.inks[y][x][ink] / 20;
    const double effect = 20 * fabs(weighted_sum(&n, false) - before);
    assert_true(effect > 0 && fabs(effect - saliency.at[y][x]) < 0.25 * effect);
}

TEST(int8_stays_close_to_floats)
{
    KL_AUTO(network_free) network n = {0};
    KL_AUTO(kl_int8_runner_free) kl_int8_runner runner = {0};
    start_network(&n, true, KL_CNN_INFER);
    assert_ok(kl_int8_start(&runner, &n.cnn, &err));
    for (int blank = 0; blank <= 1; blank++) {
        if (blank)
            memset(&picture, 0, sizeof picture);
        const float *exact = kl_cnn_forward(&n.runner, &picture, NULL);
        const float *rounded = kl_int8_forward(&runner, &picture);
        double error = 0, size = 0;
        for (size_t i = 0; i < OUTPUTS; i++) {
            error += fabsf(exact[i] - rounded[i]);
            size += fabsf(exact[i]);
        }
        assert_true(error < 0.05 * size);
    }
    assert_ok(kl_int8_status(&runner, &err));
}

/* oneDNN reads its limit once, so that takes a new process. */
TEST(all_of_that_holds_without_avx512)
{
    if (getenv("DNNL_MAX_CPU_ISA"))
        skip();
    char *self = realpath("/proc/self/exe", NULL);
    const char *path = text_of("%s", self);
    free(self);
    assert_runs("DNNL_MAX_CPU_ISA=AVX2 '%s'", path);
}

int main(void)
{
    omp_set_num_threads(1); /* as inside a kl_row_work */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pass_matches_a_naive_convolution),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(saliency_predicts_the_effect_of_less_ink),
        cmocka_unit_test(int8_stays_close_to_floats),
        cmocka_unit_test(all_of_that_holds_without_avx512),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
