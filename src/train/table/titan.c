/* Trains Titan's networks side by side: each step gives each of them one batch. */
#include <math.h>

#include "locks/camouflage.h"
#include "train/loop.h"
#include "train/titan_samples.h"

enum { RATE, BATCH, SAMPLES, HOPS, LINKS, SCALE, DUMMIES, NEAR, UNTIED };

static const kl_setting settings[] = {
    [RATE] = {"rate", 0.01, 1e-6, 1, false, "Adam's first learning rate"},
    [BATCH] = {"batch", 128, 8, KL_MAX_BATCH, true, "subgraphs in a batch"},
    [SAMPLES] = {"samples", 6000, 100, 1e8, true,
                 "combinations of wires to train on, half of them true"},
    [HOPS] = {"hops", KL_MAX_HOPS, KL_TITAN_LEAST_HOPS, KL_MAX_HOPS, true,
              "the largest hop size for wires"},
    [LINKS] = {"links", KL_MAX_LINKS, 1, KL_MAX_LINKS, true,
               "pins of a gate to ask about together"},
    [SCALE] = {"scale", 0, 0, 100, false, "percent of the gates to hide; 0 for 10, 30, 40 and 50"},
    [DUMMIES] = {"dummies", KL_MIN_DUMMIES, KL_MIN_DUMMIES, KL_MAX_DUMMIES, true,
                 "false drivers for each pin, with the two ties"},
    [NEAR] = {"near", 0, 0, 1, true, "1 draws the false drivers from nearby nets"},
    [UNTIED] = {"untied", 0, 0, 0.95, false,
                "share of the false combinations to draw from those with no tie"},
};

enum {
    VALIDATIONS = 8,
    LONGEST_STRETCH = 250,
    RATE_STAGES = 6,
    MOST_VALIDATED = 2000,
    LEAST_VALIDATED = 10
};

typedef struct {
    const kl_training *training;
    int threads;
    kl_titan model;
    kl_learner learner;
    kl_titan_samples train, check;
} state;

static void state_free(state *s)
{
    kl_titan_free(&s->model);
    kl_learner_free(&s->learner);
}

static kl_status draw_samples(state *s, kl_pool *pool, kl_error *err)
{
    const kl_training *training = s->training;
    const double *set = training->settings;
    kl_random random = kl_random_seeded(training->seed);
    const kl_lock_params lock = {
        .scale = set[SCALE] / 100, .options = (unsigned)set[DUMMIES], .near = set[NEAR] > 0};
    const kl_titan_draw draw = {lock, (unsigned)set[LINKS], &random, pool, set[UNTIED]};
    const bool own_split = training->validation->circuits.count == 0;
    KL_TRY(kl_titan_samples_draw(&draw, training->circuits, &s->train, own_split ? &s->check : NULL,
                                 err));
    KL_TRY(kl_titan_samples_draw(&draw, training->validation, &s->check, NULL, err));
    kl_samples_thin(&s->train.wires, (size_t)set[SAMPLES], 2, &random);
    kl_samples_thin(&s->check.wires, MOST_VALIDATED, 2, &random);
    kl_samples_thin(&s->check.gates, MOST_VALIDATED, 1, &random);
    const size_t fewest = KL_MIN(KL_MIN(s->train.gates.labels.count, s->train.wires.labels.count),
                                 KL_MIN(s->check.gates.labels.count, s->check.wires.labels.count));
    if (fewest < LEAST_VALIDATED)
        return kl_fail(
            err, KL_BAD_INPUT,
            "too little training data: training and validation each need %d hidden gates and "
            "wires, and one got %zu; add circuits or raise `scale`",
            LEAST_VALIDATED, fewest);
    return KL_OK;
}

static kl_status take_step(void *context, uint64_t step, double *loss, kl_error *err)
{
    state *s = context;
    const kl_training *training = s->training;
    kl_random random = kl_random_seeded(kl_mix(training->seed) + step);
    for (size_t i = 0; i < s->model.count; i++)
        KL_TRY(kl_classifier_learn(&s->model.networks[i], &s->learner,
                                   i ? &s->train.wires : &s->train.gates,
                                   (size_t)training->settings[BATCH], &random, loss, err));
    *loss /= (double)s->model.count;
    const int halvings = (int)(step * RATE_STAGES / training->steps);
    kl_adam_step(&s->model.params,
                 (kl_adam){.rate = ldexpf((float)training->settings[RATE], -halvings)});
    return KL_OK;
}

static bool is_wide(kl_query query)
{
    return query.graph->vertices[query.gate].pins.free_pins > 1;
}

static size_t right_by_commonest_gate(const kl_samples *train, const kl_samples *check)
{
    float counts[2][KL_GATE_CLASSES] = {{0}};
    for (size_t i = 0; i < train->labels.count; i++)
        counts[is_wide(train->queries.at[i])][train->labels.at[i]]++;
    size_t right = 0;
    for (size_t i = 0; i < check->labels.count; i++)
        right += check->labels.at[i] ==
                 kl_argmax(counts[is_wide(check->queries.at[i])], KL_GATE_CLASSES);
    return right;
}

static size_t right_by_refusing_ties(const kl_samples *check)
{
    size_t right = 0;
    for (size_t i = 0; i < check->labels.count; i++)
        right +=
            check->labels.at[i] == (kl_query_is_tied(check->queries.at[i]) ? KL_NO_LINK : KL_LINK);
    return right;
}

static kl_status score_network(const state *s, size_t network, kl_score *score, kl_error *err)
{
    static const char *const tasks[KL_TITAN_NETWORKS] = {"gates", "wires, 2 hops", "wires, 3 hops",
                                                         "wires, 4 hops"};
    KL_SCRATCH(pool);
    const kl_samples *check = network ? &s->check.wires : &s->check.gates;
    const kl_budget unlimited = kl_budget_of(INFINITY, s->threads);
    kl_matrix probabilities;
    KL_TRY(kl_classify(&s->model.networks[network], check->queries, &unlimited, &pool,
                       &probabilities, err));
    const double each = 1 / (double)check->labels.count;
    const size_t trivial =
        network ? right_by_refusing_ties(check) : right_by_commonest_gate(&s->train.gates, check);
    *score =
        (kl_score){.task = tasks[network],
                   .baseline = (double)trivial * each,
                   .samples = check->labels.count,
                   .baseline_rule = network ? "true unless tied" : "commonest gate of its arity"};
    for (size_t i = 0; i < check->labels.count; i++) {
        const float *row = kl_row(probabilities, i);
        score->loss -= each * log(row[check->labels.at[i]] + 1e-30);
        score->accuracy += each * (kl_argmax(row, probabilities.cols) == check->labels.at[i]);
    }
    return KL_OK;
}

static kl_status validate(void *context, kl_train_report *report, kl_error *err)
{
    const state *s = context;
    report->score_count = s->model.count;
    for (size_t i = 0; i < s->model.count; i++)
        KL_TRY(score_network(s, i, &report->scores[i], err));
    return KL_OK;
}

static kl_status run(const kl_training *training, const kl_budget *budget, kl_train_report *report,
                     kl_error *err)
{
    KL_SCRATCH(pool);
    KL_AUTO(state_free) state s = {.training = training, .threads = budget->threads};
    KL_TRY(draw_samples(&s, &pool, err));
    KL_TRY(kl_titan_new((unsigned)training->settings[HOPS], (unsigned)training->settings[LINKS],
                        training->seed, &s.model, err));
    KL_TRY(kl_gin_runner_start(&s.learner.runner, budget->threads, err));
    const kl_train_loop loop = {
        .params = &s.model.params,
        .context = &s,
        .validate_every = KL_MIN(KL_MAX(training->steps / VALIDATIONS, 10), LONGEST_STRETCH),
        .step = take_step,
        .validate = validate,
        .network_ends = s.model.ends,
    };
    return kl_train_loop_run(&loop, training, budget, report, err);
}

const kl_trainer kl_trainer_titan = {
    .name = "titan",
    .summary = "the paper's subgraph classifiers for camouflaged gates and wires",
    .steps = 1000,
    .least_gates = 500,
    .settings = settings,
    .setting_count = KL_COUNT(settings),
    .run = run,
};
