#include <math.h>

#include "train/gnn_exam.h"
#include "train/loop.h"

enum {
    ROUNDS,
    LAYERS,
    WIDTH,
    EDGE_WIDTH,
    RATE,
    FIRST_WINDOW,
    LAST_WINDOW,
    LEAST_SCALE,
    MOST_SCALE,
    AWARE,
    VALIDATE_EVERY,
    SHARES, /* one for each task */
};

static const kl_setting settings[] = {
    [ROUNDS] = {"rounds", 4, 1, KL_GNN_MAX_ROUNDS, true, "times that all options are scored"},
    [LAYERS] = {"layers", 3, 1, KL_GNN_MAX_LAYERS, true, "message-passing layers in each round"},
    [WIDTH] = {"width", 64, 16, KL_GNN_MAX_WIDTH, true, "numbers in a node's state"},
    [EDGE_WIDTH] = {"edge_width", 48, 16, KL_GNN_MAX_WIDTH, true, "numbers in an edge's state"},
    [RATE] = {"rate", 0.004, 1e-6, 0.1, false, "the peak learning rate"},
    [FIRST_WINDOW] = {"first_window", 1500, 50, 1e5, true, "gates in the first step"},
    [LAST_WINDOW] = {"last_window", 6000, 50, 1e5, true, "gates in the last step"},
    [LEAST_SCALE] = {"least_scale", 2, 0.1, 100, false, "the least percentage of gates to hide"},
    [MOST_SCALE] = {"most_scale", 55, 0.1, 100, false, "the greatest"},
    [AWARE] = {"aware", 0, 0, 100, false, "percentage of lessons with attack-aware placement"},
    [VALIDATE_EVERY] = {"validate_every", 500, 1, 1e9, true, "steps between checkpoints"},
    [SHARES + KL_TASK_GATES] = {"gates", 44, 0, 100, false, "share of lessons on camo-gate"},
    [SHARES + KL_TASK_WIRES] = {"wires", 18, 0, 100, false, "on camo-wire"},
    [SHARES + KL_TASK_NEAR_WIRES] = {"near", 16, 0, 100, false, "on camo-wire with nearby decoys"},
    [SHARES + KL_TASK_UNIFIED] = {"unified", 16, 0, 100, false, "on camo-unified"},
    [SHARES + KL_TASK_XOR] = {"xor", 3, 0, 100, false, "on the xor lock"},
    [SHARES + KL_TASK_MUX] = {"mux", 3, 0, 100, false, "on the mux lock"},
};

/* With no validation circuits given, families of up to this share of the gates are set aside. */
#define SPARE_SHARE 0.15

typedef KL_VECTOR(kl_gnn_circuit) circuit_list;

typedef struct {
    const kl_training *training;
    kl_gnn_course course, exam;
    kl_gnn_pass *pass;
} school;

static kl_status step(void *context, uint64_t index, double *loss, kl_error *err)
{
    const school *s = context;
    const double *set = s->training->settings;
    const double done = ((double)index + 0.5) / (double)s->training->steps;
    /* Small windows make many cheap steps; large ones at the end look like whole circuits. */
    const double gates = set[FIRST_WINDOW] + pow(done, 3) * (set[LAST_WINDOW] - set[FIRST_WINDOW]);
    kl_random random = kl_random_seeded(kl_mix(s->training->seed) + index);
    return kl_gnn_course_step(&s->course, s->pass, (size_t)gates,
                              (float)set[RATE] * kl_gnn_rate_at(done), &random, loss, err);
}

static kl_status validate(void *context, kl_train_report *report, kl_error *err)
{
    const school *s = context;
    return kl_gnn_examine(&s->exam, s->exam.circuits == s->course.circuits, s->pass, report, err);
}

/* Marks the families to validate on, which are drawn by the seed. */
static bool *spare_families(const kl_training *training, kl_pool *pool)
{
    const kl_corpus *corpus = training->circuits;
    const uint32_t count = (uint32_t)corpus->families.texts.count;
    bool *spare = KL_NEW(pool, bool, count);
    double *gates = KL_NEW(pool, double, count);
    uint32_t *order = KL_NEW(pool, uint32_t, count);
    if (pool->failed || training->validation->circuits.count > 0)
        return spare;
    for (size_t i = 0; i < corpus->circuits.count; i++)
        gates[corpus->family_of_circuit.at[i]] += (double)corpus->circuits.at[i].order.count;
    for (uint32_t family = 0; family < count; family++)
        order[family] = family;
    kl_random random = kl_random_seeded(training->seed);
    kl_random_shuffle(&random, order, count);
    double room = SPARE_SHARE * (double)kl_corpus_gates(corpus);
    for (uint32_t i = 0; i < count; i++)
        if ((spare[order[i]] = gates[order[i]] <= room))
            room -= gates[order[i]];
    return spare;
}

static kl_status enrol(const kl_netlist *netlist, kl_pool *pool, circuit_list *list, kl_error *err)
{
    if (netlist->feedback.count > 0)
        return kl_fail_at(err, netlist->path, 0, "has loops, and training needs circuits without");
    if (netlist->order.count > 0)
        KL_PUSH(pool, *list, (kl_gnn_circuit){netlist, kl_netlist_fanouts(netlist, pool), NULL});
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

static kl_status plan_courses(school *s, kl_pool *pool, kl_error *err)
{
    const kl_corpus *corpus = s->training->circuits, *validation = s->training->validation;
    const bool *spare = spare_families(s->training, pool);
    if (pool->failed)
        return kl_no_memory(err);
    circuit_list taught = {0}, examined = {0};
    for (size_t i = 0; i < corpus->circuits.count; i++)
        KL_TRY(enrol(&corpus->circuits.at[i], pool,
                     spare[corpus->family_of_circuit.at[i]] ? &examined : &taught, err));
    for (size_t i = 0; i < validation->circuits.count; i++)
        KL_TRY(enrol(&validation->circuits.at[i], pool, &examined, err));

    const double *set = s->training->settings;
    s->course =
        (kl_gnn_course){taught.at, taught.count, .least_scale = set[LEAST_SCALE] / 100,
                        .most_scale = set[MOST_SCALE] / 100, .aware_share = set[AWARE] / 100};
    double total = 0;
    for (kl_gnn_task task = 0; task < KL_TASK_COUNT; task++)
        total += s->course.shares[task] = set[SHARES + task];
    if (total == 0)
        return kl_fail(err, KL_BAD_INPUT, "every kind of lesson has a share of 0");
    s->exam = s->course;
    if (examined.count > 0) {
        s->exam.circuits = examined.at;
        s->exam.circuit_count = examined.count;
    }
    return KL_OK;
}

/* A model that is trained further keeps its shape, and the new recipe says so. */
static kl_status adopt_shape(kl_training *training, kl_error *err)
{
    KL_WEIGHTS(weights);
    kl_gnn_shape shape;
    KL_TRY(kl_weights_open(training->start_path, KL_GNN_KIND, &weights, err));
    KL_TRY(kl_gnn_shape_of(&weights, &shape, err));
    training->settings[ROUNDS] = shape.rounds;
    training->settings[LAYERS] = shape.layers;
    training->settings[WIDTH] = shape.width;
    training->settings[EDGE_WIDTH] = shape.edge_width;
    return KL_OK;
}

static kl_status run(const kl_training *request, const kl_budget *budget, kl_train_report *report,
                     kl_error *err)
{
    kl_training training = *request;
    if (training.start_path)
        KL_TRY(adopt_shape(&training, err));
    const double *set = training.settings;
    const kl_gnn_shape shape = {(int)set[ROUNDS], (int)set[LAYERS], (int)set[WIDTH],
                                (int)set[EDGE_WIDTH]};
    KL_GNN(model);
    KL_GNN_PASS(pass);
    KL_SCRATCH(pool);
    KL_TRY(kl_gnn_create(shape, training.seed, &model, err));
    KL_TRY(kl_gnn_pass_start(&model, budget->threads, &pass, err));
    school s = {.training = &training, .pass = &pass};
    KL_TRY(plan_courses(&s, &pool, err));
    const kl_train_loop loop = {.params = &model.params,
                                .context = &s,
                                .validate_every = (uint64_t)set[VALIDATE_EVERY],
                                .step = step,
                                .validate = validate};
    return kl_train_loop_run(&loop, &training, budget, report, err);
}

const kl_trainer kl_trainer_gnn = {
    .name = KL_GNN_KIND,
    .summary = "the whole-graph network for gates, wires, XOR and MUX locks",
    .steps = 4000,
    .least_gates = 500,
    .settings = settings,
    .setting_count = KL_COUNT(settings),
    .run = run,
};
