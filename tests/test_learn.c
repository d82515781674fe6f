#include <math.h>
#include <string.h>

#include "base/random.h"
#include "learn/layers.h"
#include "support/check.h"
#include "support/gradients.h"

/* With `margin` columns of other data on each side. */
static kl_matrix random_matrix(kl_pool *pool, kl_random *random, size_t rows, size_t cols,
                               size_t margin)
{
    const kl_matrix whole = kl_matrix_new(pool, rows, cols + 2 * margin);
    for (size_t i = 0; i < rows * whole.cols; i++)
        whole.at[i] = (float)kl_random_unit(random) - 0.5F;
    return kl_matrix_cols(whole, margin, cols);
}

enum { PLAIN, BIASED_RELU, TRANSPOSED, OVER_ROWS, PRODUCTS };

static float naive_entry(int product, kl_matrix a, kl_matrix b, size_t row, size_t col)
{
    float sum = 0;
    for (size_t i = 0; i < (product == OVER_ROWS ? a.rows : a.cols); i++)
        sum += (product == OVER_ROWS ? kl_row(a, i)[row] : kl_row(a, row)[i]) *
               (product == TRANSPOSED ? kl_row(b, col)[i] : kl_row(b, i)[col]);
    return sum;
}

static void check_product(kl_compute *compute, kl_random *random, int product, size_t rows,
                          size_t k, size_t n)
{
    KL_SCRATCH(pool);
    const kl_store store = product == OVER_ROWS || kl_random_bit(random) ? KL_ADD : KL_SET;
    const size_t margin = kl_random_bit(random) ? 3 : 0;
    const kl_matrix a = random_matrix(&pool, random, rows, k, kl_random_bit(random) ? 5 : 0);
    const kl_matrix b = random_matrix(&pool, random,
                                      product == OVER_ROWS    ? rows
                                      : product == TRANSPOSED ? n
                                                              : k,
                                      product == TRANSPOSED ? k : n, kl_random_bit(random) ? 2 : 0);
    const kl_matrix out = random_matrix(&pool, random, product == OVER_ROWS ? k : rows, n, margin);
    const float *bias = random_matrix(&pool, random, 1, n, 0).at;
    float *expected = kl_pool_copy(&pool, out.at - margin, out.rows * out.stride, sizeof(float));
    for (size_t row = 0; row < out.rows; row++)
        for (size_t col = 0; col < n; col++) {
            float *entry = &expected[row * out.stride + margin + col];
            *entry = (store == KL_ADD ? *entry : 0) + naive_entry(product, a, b, row, col);
            if (product == BIASED_RELU)
                *entry = fmaxf(*entry + bias[col], 0);
        }

    if (product == PLAIN)
        kl_matmul(compute, out, store, a, b);
    else if (product == BIASED_RELU)
        kl_matmul_biased(compute, out, store, a, b, bias, true);
    else if (product == TRANSPOSED)
        kl_matmul_transposed(compute, out, store, a, b);
    else
        kl_matmul_over_rows(compute, out, a, b);
    assert_ok(kl_compute_status(compute, &err));
    for (size_t i = 0; i < out.rows * out.stride; i++)
        if (!(fabsf((out.at - margin)[i] - expected[i]) < 1e-3F))
            fail_now("product %d of %zu x %zu x %zu with strides %zu, %zu, %zu is wrong", product,
                     rows, k, n, a.stride, b.stride, out.stride);
}

TEST(products_match_naive_loops)
{
    static const size_t widths[] = {1, 2, 9, 64, 70}, heights[] = {0, 1, 39, 288};
    kl_random random = kl_random_seeded(1);
    for (int threads = 1; threads <= 2; threads++) {
        KL_COMPUTE(compute);
        assert_ok(kl_compute_new(threads, &compute, &err));
        for (int product = 0; product < PRODUCTS; product++)
            for (size_t k = 0; k < KL_COUNT(widths); k++)
                for (size_t n = 0; n < KL_COUNT(widths); n++)
                    check_product(compute, &random, product, heights[kl_random_below(&random, 4)],
                                  widths[k], widths[n]);
    }
}

enum { ROWS = 37, WIDTH = 19, CLASSES = 5 };

/* logits = head(x + relu(linear(norm(x)))), with the input as a parameter too. */
typedef struct {
    kl_compute *compute;
    kl_tensor *x;
    kl_layer_norm norm;
    kl_linear linear, head;
} block;

static double block_loss(void *context, bool backward)
{
    const block *b = context;
    KL_SCRATCH(pool);
    const kl_matrix x = b->x->values, normed = kl_matrix_new(&pool, ROWS, WIDTH);
    const kl_matrix hidden = kl_matrix_new(&pool, ROWS, WIDTH),
                    d = kl_matrix_new(&pool, ROWS, WIDTH);
    const kl_matrix logits = kl_matrix_new(&pool, ROWS, CLASSES);
    kl_layer_norm_forward(b->compute, b->norm, x, normed);
    kl_linear_forward(b->compute, b->linear, normed, hidden, KL_SET);
    kl_relu_backward(b->compute, hidden, hidden); /* with y as dy, the forward pass */
    kl_linear_forward(b->compute, b->head, x, logits, KL_SET);
    kl_linear_forward(b->compute, b->head, hidden, logits, KL_ADD);
    double loss = 0;
    for (size_t row = 0; row < ROWS; row++)
        loss += 0.5 * kl_cross_entropy(kl_row(logits, row), CLASSES, row % CLASSES, 0.5F,
                                       kl_row(logits, row));
    if (backward) {
        kl_linear_backward(b->compute, b->head, x, logits, b->x->gradients, KL_ADD);
        kl_linear_backward(b->compute, b->head, hidden, logits, d, KL_SET);
        kl_relu_backward(b->compute, hidden, d);
        kl_linear_backward(b->compute, b->linear, normed, d, hidden, KL_SET);
        kl_layer_norm_backward(b->compute, b->norm, x, hidden, b->x->gradients, KL_ADD);
    }
    return loss;
}

static block declare_block(kl_params *params, kl_compute *compute)
{
    block b = {
        compute, kl_params_declare(params, ROWS, WIDTH, (kl_init){0.3F, 1}, "x"), {0}, {0}, {0}};
    b.norm = kl_layer_norm_declare(params, WIDTH, "norm");
    b.norm.scale->init.spread = b.norm.shift->init.spread = 0.5F;
    b.linear = kl_linear_declare(params, WIDTH, WIDTH, 1, "linear");
    b.head = kl_linear_declare(params, WIDTH, CLASSES, 1, "head");
    assert_ok(kl_params_allocate(params, 7, &err));
    return b;
}

TEST(gradients_match_finite_differences)
{
    KL_COMPUTE(compute);
    assert_ok(kl_compute_new(1, &compute, &err));
    KL_PARAMS(params);
    block b = declare_block(&params, compute);
    assert_gradients(&params, block_loss, &b, 40, 2e-3F, 0.01);
}

TEST(threads_give_the_same_gradients)
{
    kl_params params[2] = {0};
    for (int i = 0; i < 2; i++) {
        KL_COMPUTE(compute);
        assert_ok(kl_compute_new(1 + 2 * i, &compute, &err));
        block b = declare_block(&params[i], compute);
        block_loss(&b, true);
    }
    for (size_t i = 0; i < params[0].count; i++)
        assert_true(fabsf(params[0].gradients[i] - params[1].gradients[i]) < 1e-4F);
    kl_params_free(&params[0]);
    kl_params_free(&params[1]);
}

TEST(adam_fits_and_survives_a_bad_gradient)
{
    KL_COMPUTE(compute);
    assert_ok(kl_compute_new(1, &compute, &err));
    KL_PARAMS(params);
    block b = declare_block(&params, compute);
    const double first = block_loss(&b, true);
    /* Adam's first step moves each value by the rate, against its gradient's sign. */
    const float expected = params.values[0] - copysignf(0.02F, params.gradients[0]);
    kl_adam_step(&params, (kl_adam){.rate = 0.02F});
    assert_true(fabsf(params.values[0] - expected) < 1e-5F);

    for (int step = 0; step < 60; step++) {
        block_loss(&b, true);
        params.gradients[3] += step == 30 ? NAN : 0;
        kl_adam_step(&params, (kl_adam){.rate = 0.02F, .clip = 1, .decay = 0.01F});
    }
    assert_int_equal(params.steps, 60);
    assert_true(block_loss(&b, false) < first / 100);
}

TEST(softmax_takes_large_and_ruled_out_logits)
{
    float logits[] = {1000, -INFINITY, 1000 + logf(3)};
    kl_softmax(logits, 3);
    assert_true(fabsf(logits[0] - 0.25F) < 1e-4F && logits[1] == 0);
    assert_int_equal(kl_argmax(logits, 3), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_match_naive_loops),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(threads_give_the_same_gradients),
        cmocka_unit_test(adam_fits_and_survives_a_bad_gradient),
        cmocka_unit_test(softmax_takes_large_and_ruled_out_logits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
