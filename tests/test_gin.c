#include <math.h>
#include <string.h>

#include "base/random.h"
#include "learn/gin.h"
#include "support/check.h"
#include "support/gradients.h"

enum { WIDTH = 64, LAYERS = 3, CLASSES = 3, MAX_GRAPHS = 80 };

/* Trees of 1 to 8 nodes with few kinds of node, so that many states are shared. */
static void add_trees(kl_graphs *graphs, size_t count)
{
    kl_random random = kl_random_seeded(5);
    for (size_t g = 0; g < count; g++) {
        const uint32_t base = (uint32_t)graphs->features.count,
                       size = 1 + kl_random_below(&random, 8);
        uint32_t parent[8] = {UINT32_MAX};
        for (uint32_t node = 1; node < size; node++)
            parent[node] = kl_random_below(&random, node);
        for (uint32_t node = 0; node < size; node++) {
            KL_PUSH(&graphs->pool, graphs->features, kl_mix(1 + kl_random_below(&random, 3)));
            for (uint32_t other = 0; other < size; other++)
                if (parent[node] == other || parent[other] == node)
                    KL_PUSH(&graphs->pool, graphs->neighbours.items, base + other);
            KL_PUSH(&graphs->pool, graphs->neighbours.ends,
                    (uint32_t)graphs->neighbours.items.count);
        }
        KL_PUSH(&graphs->pool, graphs->graph_ends, base + size);
    }
}

static kl_gin declare(kl_params *params)
{
    const kl_gin gin = kl_gin_declare(params, (kl_gin_shape){LAYERS, WIDTH, CLASSES, 4}, "gin");
    for (size_t t = 0; t < params->tensors.count; t++)
        if (params->tensors.at[t]->init.spread == 0)
            params->tensors.at[t]->init.spread = 0.3F;
    assert_ok(kl_params_allocate(params, 1, &err));
    return gin;
}

/* The network as the paper writes it, node by node. */
static kl_matrix naive_perceptron(kl_pool *pool, kl_matrix x, kl_matrix weight, kl_batch_norm norm,
                                  bool learning)
{
    const kl_matrix y = kl_matrix_new(pool, x.rows, WIDTH);
    for (size_t col = 0; col < WIDTH; col++) {
        double mean = 0, squares = 0;
        for (size_t row = 0; row < x.rows; row++) {
            float *out = kl_row(y, row) + col;
            for (size_t i = 0; i < x.cols; i++)
                *out += kl_row(x, row)[i] * kl_row(weight, i)[col];
            mean += *out / (double)x.rows;
            squares += *out * *out / (double)x.rows;
        }
        const double variance = learning ? squares - mean * mean : norm.variance->values.at[col];
        mean = learning ? mean : norm.mean->values.at[col];
        for (size_t row = 0; row < x.rows; row++) {
            const double normal = (kl_row(y, row)[col] - mean) / sqrt(variance + 1e-5);
            kl_row(y, row)[col] =
                (float)fmax(0, normal * norm.scale->values.at[col] + norm.shift->values.at[col]);
        }
    }
    return y;
}

static kl_matrix naive_sums(kl_pool *pool, const kl_graphs *graphs, kl_matrix h)
{
    kl_matrix sums = h;
    sums.at = kl_pool_copy(pool, h.at, h.rows * h.cols, sizeof(float));
    for (size_t node = 0, edge = 0; node < h.rows; node++)
        for (; edge < graphs->neighbours.ends.at[node]; edge++)
            for (size_t i = 0; i < h.cols; i++)
                kl_row(sums, node)[i] += kl_row(h, graphs->neighbours.items.at[edge])[i];
    return sums;
}

static kl_matrix naive_logits(kl_pool *pool, const kl_gin *gin, const kl_graphs *graphs,
                              bool learning)
{
    const kl_matrix logits = kl_matrix_new(pool, graphs->graph_ends.count, CLASSES);
    kl_matrix h = kl_matrix_new(pool, graphs->features.count, KL_GIN_FEATURES);
    for (size_t i = 0; i < h.rows * h.cols; i++)
        h.at[i] = (float)(graphs->features.at[i / h.cols] >> i % h.cols & 1);
    for (size_t depth = 0; depth <= LAYERS; depth++) {
        for (size_t g = 0; g < logits.rows; g++)
            for (size_t c = 0; c < CLASSES; c++) {
                kl_row(logits, g)[c] += gin->heads[depth].bias->values.at[c];
                for (size_t n = kl_list_start(&graphs->graph_ends, g); n < graphs->graph_ends.at[g];
                     n++)
                    for (size_t i = 0; i < h.cols; i++)
                        kl_row(logits, g)[c] +=
                            kl_row(h, n)[i] / 4 * kl_row(gin->heads[depth].weight->values, i)[c];
            }
        h = naive_sums(pool, graphs, h);
        for (int i = 0; i < 2 && depth < LAYERS; i++)
            h = naive_perceptron(pool, h, gin->layers[depth].weights[i]->values,
                                 gin->layers[depth].norms[i], learning);
    }
    return logits;
}

typedef struct {
    kl_gin gin;
    kl_gin_runner *runner;
    kl_params *params;
} problem;

static double batch_loss(void *context, bool backward)
{
    const problem *p = context;
    KL_SCRATCH(pool);
    uint8_t labels[MAX_GRAPHS];
    for (size_t g = 0; g < MAX_GRAPHS; g++)
        labels[g] = (uint8_t)(g % CLASSES);
    const float *before =
        kl_pool_copy(&pool, p->params->gradients, p->params->count, sizeof(float));
    double loss = 0;
    assert_ok(kl_gin_learn(&p->gin, p->runner, labels, &loss, &err));
    if (!backward)
        memcpy(p->params->gradients, before, p->params->count * sizeof(float));
    return loss;
}

TEST(shared_states_give_the_naive_result)
{
    KL_SCRATCH(pool);
    KL_PARAMS(params);
    KL_GIN_RUNNER(runner);
    problem p = {declare(&params), &runner, &params};
    assert_ok(kl_gin_runner_start(&runner, 1, &err));
    add_trees(&runner.graphs, MAX_GRAPHS);

    assert_ok(kl_gin_infer(&p.gin, &runner, &err));
    assert_true(runner.plan.levels[1].nodes.count < runner.graphs.features.count / 2);
    kl_matrix expected = naive_logits(&pool, &p.gin, &runner.graphs, false);
    for (size_t i = 0; i < MAX_GRAPHS * CLASSES; i++)
        assert_true(fabsf(runner.logits.at[i] - expected.at[i]) < 1e-3F);

    expected = naive_logits(&pool, &p.gin, &runner.graphs, true);
    double loss = 0;
    for (size_t g = 0; g < MAX_GRAPHS; g++)
        loss += kl_cross_entropy(kl_row(expected, g), CLASSES, g % CLASSES, 1, kl_row(expected, g));
    assert_true(fabs(batch_loss(&p, true) - loss / MAX_GRAPHS) < 1e-4);
}

TEST(gradients_match_finite_differences)
{
    KL_PARAMS(params);
    KL_GIN_RUNNER(runner);
    problem p = {declare(&params), &runner, &params};
    assert_ok(kl_gin_runner_start(&runner, 1, &err));
    add_trees(&runner.graphs, 6);
    assert_gradients(&params, batch_loss, &p, 12, 1e-3F, 0.03);
}

TEST(threads_give_the_same_gradients)
{
    kl_params params[2] = {0};
    for (int i = 0; i < 2; i++) {
        KL_GIN_RUNNER(runner);
        assert_ok(kl_gin_runner_start(&runner, 1 + 2 * i, &err));
        add_trees(&runner.graphs, MAX_GRAPHS);
        batch_loss(&(problem){declare(&params[i]), &runner, &params[i]}, true);
    }
    for (size_t i = 0; i < params[0].count; i++)
        assert_true(fabsf(params[0].gradients[i] - params[1].gradients[i]) < 1e-4F);
    kl_params_free(&params[0]);
    kl_params_free(&params[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_states_give_the_naive_result),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(threads_give_the_same_gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
