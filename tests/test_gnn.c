/* The whole-graph network's parts: walks, gradients, threads, Muon and windows. */
#include <math.h>
#include <string.h>

#include "learn/muon.h"
#include "support/check.h"
#include "support/gradients.h"
#include "support/specimens.h"
#include "train/gnn_course.h"

static const kl_gnn_shape small = {.rounds = 2, .layers = 2, .width = 32, .edge_width = 16};

static void draw_lesson(specimen shape, kl_gnn_task task, kl_gnn_lesson *lesson)
{
    KL_NETLIST(netlist);
    KL_SCRATCH(pool);
    specimen_build(shape, 8, &netlist);
    const kl_gnn_circuit circuit = {&netlist, kl_netlist_fanouts(&netlist, &pool), NULL};
    kl_random random = kl_random_seeded(task);
    assert_ok(kl_gnn_lesson_draw(&circuit, 30, task, (kl_lock_params){.scale = 0.4}, &random,
                                 lesson, &err));
    assert_true(lesson->locked.sites.sites.count > 0);
}

/* Weighted walks of `steps` steps from `node` to the edge's source, by brute force. Bit i of `ways`
 * says whether step i goes up. */
static float walks_to_source(const kl_gnn_graph *graph, const kl_gnn_edge *of, uint32_t node,
                             uint32_t last_pin, unsigned ways, int steps, const float *beliefs)
{
    if (steps == 0)
        return node == of->source;
    float sum = 0;
    for (const kl_gnn_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        const uint32_t from = ways & 1 ? edge->sink : edge->source;
        const uint32_t to = ways & 1 ? edge->source : edge->sink;
        if (from == node && to != of->sink && edge->pin != last_pin &&
            !kl_gnn_is_tie(graph, edge->source))
            sum += kl_gnn_belief(edge, beliefs) *
                   walks_to_source(graph, of, to, edge->pin, ways >> 1, steps - 1, beliefs);
    }
    return sum;
}

TEST(short_walks_are_counted_as_by_brute_force)
{
    KL_GNN_LESSON(lesson);
    KL_SCRATCH(pool);
    KL_COMPUTE(compute);
    draw_lesson(SPECIMEN_ADDER, KL_TASK_NEAR_WIRES, &lesson);
    const kl_gnn_graph *graph = &lesson.graph;
    float *beliefs = KL_NEW(&pool, float, graph->sites->options.count);
    for (size_t k = 0; k < graph->sites->options.count; k++)
        beliefs[k] = k % 2 ? 0.5F : 0.3F;
    const kl_matrix counts = kl_matrix_new(&pool, graph->edge_count, KL_GNN_WALK_SHAPES);
    assert_ok(kl_compute_new(2, &compute, &err));
    kl_gnn_walks_count(kl_gnn_walks_new(graph, 2, &pool), compute, beliefs, counts);

    /* For each first step: the ways of the further steps, in the order of the columns. */
    static const unsigned further[7] = {0, 0, 1, 0, 2, 1, 3};
    static const int lengths[7] = {1, 2, 2, 3, 3, 3, 3};
    size_t found = 0;
    for (size_t i = 0; i < graph->edge_count; i++)
        for (unsigned column = 0; column < 14; column++) {
            const kl_gnn_edge *edge = &graph->edges[i];
            const float walks = walks_to_source(graph, edge, edge->sink, edge->pin,
                                                column / 7 | further[column % 7] << 1,
                                                lengths[column % 7], beliefs);
            assert_float_equal(kl_row(counts, i)[column], 2 * walks / (1 + walks), 1e-5);
            found += walks > 0;
        }
    assert_true(found > 20);
}

typedef struct {
    kl_gnn_pass *pass;
    const uint32_t *labels;
} replay;

static double replayed_loss(void *context, bool backward)
{
    const replay *r = context;
    const double loss = kl_gnn_replay(r->pass, r->labels, 0.1F);
    if (backward)
        kl_gnn_backward(r->pass, r->labels, 0.1F);
    return loss;
}

TEST(gradients_match_finite_differences)
{
    static const kl_gnn_task tasks[] = {KL_TASK_UNIFIED, KL_TASK_XOR};
    for (size_t i = 0; i < KL_COUNT(tasks); i++) {
        KL_GNN_LESSON(lesson);
        KL_GNN(model);
        KL_GNN_PASS(pass);
        draw_lesson(SPECIMEN_TANGLE, tasks[i], &lesson);
        lesson.labels[0] = KL_NONE;
        assert_ok(kl_gnn_create(small, 1, &model, &err));
        assert_ok(kl_gnn_pass_start(&model, 1, &pass, &err));
        assert_ok(kl_gnn_forward(&pass, &lesson.graph, 1, &err));
        assert_gradients(&model.params, replayed_loss, &(replay){&pass, lesson.labels}, 4, 0.004F,
                         0.03);
    }
}

TEST(training_inference_and_threads_agree)
{
    KL_GNN_LESSON(lesson);
    KL_GNN(model);
    KL_GNN_PASS(training);
    KL_GNN_PASS(inference);
    draw_lesson(SPECIMEN_TANGLE, KL_TASK_UNIFIED, &lesson);
    assert_ok(kl_gnn_create(small, 1, &model, &err));
    assert_ok(kl_gnn_pass_start(&model, 1, &training, &err));
    assert_ok(kl_gnn_pass_start(&model, 3, &inference, &err));
    assert_ok(kl_gnn_forward(&training, &lesson.graph, 7, &err));
    assert_ok(kl_gnn_infer(&inference, &lesson.graph, 7, NULL, NULL, &err));
    for (size_t k = 0; k < lesson.locked.sites.options.count; k++)
        assert_float_equal(training.scores[k], inference.scores[k], 1e-3);
    assert_true(training.scores[0] != training.scores[1]);
}

TEST(muon_moves_as_far_in_a_weak_direction_as_in_a_strong_one)
{
    for (size_t rows = 32; rows <= 96; rows += 64) {
        KL_PARAMS(params);
        KL_COMPUTE(compute);
        const kl_tensor *matrix = kl_params_declare(&params, rows, 64, (kl_init){0}, "matrix");
        assert_ok(kl_params_allocate(&params, 1, &err));
        assert_ok(kl_compute_new(1, &compute, &err));
        /* The singular values of two blocks, 4 * 1 and 4 * 0.02. */
        for (size_t i = 0; i < 8; i++)
            for (size_t j = i / 4 * 4; j < i / 4 * 4 + 4; j++)
                kl_row(matrix->gradients, i)[j] = i < 4 ? 1 : 0.02F;
        assert_ok(kl_muon_step(compute, &params, (kl_adam){.rate = 1}, &err));
        const float unit = -0.2F * sqrtf((float)KL_MAX(rows, 64)) / 4;
        assert_float_equal(kl_row(matrix->values, 1)[2] / unit, 0.95, 0.3);
        assert_float_equal(kl_row(matrix->values, 5)[6] / unit, 0.95, 0.3);
        assert_float_equal(kl_row(matrix->values, 1)[6], 0, 1e-6);
    }
}

TEST(a_window_keeps_its_gates_and_their_wires)
{
    kl_random random = kl_random_seeded(1);
    for (specimen shape = 0; shape < SPECIMEN_COUNT; shape++)
        for (size_t size = 1; size < 2000; size *= 6) {
            KL_NETLIST(whole);
            KL_SCRATCH(pool);
            KL_WINDOW(window);
            specimen_build(shape, 16, &whole);
            assert_ok(kl_window_cut(&whole, kl_netlist_fanouts(&whole, &pool), size, &random,
                                    &window, &err));
            const kl_netlist *piece = &window.netlist;
            assert_int_equal(piece->order.count, KL_MIN(size, whole.order.count));
            for (size_t i = 0; i < piece->order.count; i++) {
                const kl_net net = piece->order.at[i], origin = window.origins.at[net];
                assert_int_equal(piece->gates.at[net].kind, whole.gates.at[origin].kind);
                for (uint32_t pin = 0; pin < whole.gates.at[origin].width; pin++)
                    assert_int_equal(window.origins.at[kl_fanins(piece, net)[pin]],
                                     kl_fanins(&whole, origin)[pin]);
            }
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_walks_are_counted_as_by_brute_force),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(training_inference_and_threads_agree),
        cmocka_unit_test(muon_moves_as_far_in_a_weak_direction_as_in_a_strong_one),
        cmocka_unit_test(a_window_keeps_its_gates_and_their_wires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
