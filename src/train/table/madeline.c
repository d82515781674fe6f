/* MADELINE (Aghamohammadi and Rezaei, 2024): trees that label a locked netlist as a study's attacks
 * would. Every accuracy is of models that were tuned and grown without the cases that they label.
 */
#include <math.h>
#include <string.h>

#include "train/madeline_cases.h"

enum { FUNCTIONAL, TREES, MAX_DEPTH, MIN_SPLIT, TUNE, BALANCED, SAFE_SHARE, FOLDS };

static const kl_setting settings[] = {
    [FUNCTIONAL] = {"functional", 1, 0, 1, true, "0 for the paper's features, which count gates"},
    [TREES] = {"trees", 48, 1, 1000, true, "in the forest; 1 for the paper's single tree"},
    [MAX_DEPTH] = {"max_depth", 12, 1, KL_TREE_MAX_DEPTH, true, "the most tests on a path"},
    [MIN_SPLIT] = {"min_split", 2, 2, 1e6, true, "the fewest cases in a node that is split"},
    [TUNE] = {"tune", 1, 0, 1, true, "1 tightens those two limits where that does better"},
    [BALANCED] = {"balanced", 0, 0, 1, true, "1 weighs each label the same, however rare"},
    [SAFE_SHARE] = {"safe_share", 0.5, 0, 1, false, "the share of the votes that 'safe' needs"},
    [FOLDS] = {"folds", 10, 2, 1000, true, "parts left out in turn, of the cases or the families"},
};

#define FINAL "final label"

enum { LEAST_CASES = 20, TUNING_FOLDS = 3, TUNING_TREES = 16, ATTACK_TREES = 12 };

/* Tunes on families where there are enough, since new designs are what the model will meet. */
static kl_status tune(const kl_training *training, const kl_labelled *data,
                      const kl_examples *examples, kl_tree_options *options, kl_error *err)
{
    KL_SCRATCH(pool);
    const kl_case **cases = KL_NEW(&pool, const kl_case *, examples->count);
    uint32_t *dealt = KL_NEW(&pool, uint32_t, examples->count);
    uint32_t *fold_of = KL_NEW(&pool, uint32_t, data->cases.count);
    if (pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < examples->count; i++)
        cases[i] = data->cases.at[examples->rows[i]];
    size_t folds = TUNING_FOLDS;
    KL_TRY(kl_deal_cases(cases, examples->count, KL_PROTOCOL_FAMILY, training->seed, &folds, dealt,
                         err));
    if (folds < TUNING_FOLDS) {
        folds = TUNING_FOLDS;
        KL_TRY(kl_deal_cases(cases, examples->count, KL_PROTOCOL_PAPER, training->seed, &folds,
                             dealt, err));
    }
    for (size_t i = 0; i < examples->count; i++)
        fold_of[examples->rows[i]] = dealt[i];
    const size_t trees = options->trees;
    options->trees = KL_MIN(trees, TUNING_TREES);
    KL_TRY(kl_forest_tune(examples, fold_of, folds, options, err));
    options->trees = trees;
    return KL_OK;
}

static void count_priors(const kl_examples *examples, bool balanced, float *priors)
{
    size_t counts[KL_LABEL_COUNT] = {0};
    for (size_t i = 0; i < examples->count; i++)
        counts[examples->labels[examples->rows[i]]]++;
    for (size_t c = 0; c < KL_LABEL_COUNT; c++)
        priors[c] = balanced ? (float)counts[c] / (float)examples->count : 1;
}

static kl_status fit_task(const kl_training *training, const kl_labelled *data, const char *attack,
                          kl_examples examples, kl_madeline *model, kl_error *err)
{
    const double *set = training->settings;
    const size_t first = set[FUNCTIONAL] != 0 ? KL_FIRST_FUNCTIONAL_FEATURE : 0;
    const size_t end = set[FUNCTIONAL] != 0 ? KL_FEATURE_COUNT : KL_PAPER_FEATURES;
    examples.features = kl_matrix_cols(data->features, first, end - first);
    const size_t trees = (size_t)set[TREES];
    kl_tree_options options = {.trees = model->tasks.count ? KL_MIN(trees, ATTACK_TREES) : trees,
                               .part = (end - first) / 3,
                               .max_depth = (size_t)set[MAX_DEPTH],
                               .min_split = (size_t)set[MIN_SPLIT],
                               .balanced = set[BALANCED] != 0,
                               .tune_shares = set[BALANCED] == 0,
                               .seed = training->seed};
    if (set[TUNE] != 0)
        KL_TRY(tune(training, data, &examples, &options, err));
    kl_madeline_task task = {.attack = attack,
                             .partial =
                                 memchr(examples.labels, KL_NO_LABEL, data->cases.count) != NULL};
    count_priors(&examples, options.balanced, task.priors);
    KL_TRY(kl_forest_grow(&examples, &options, &model->pool, &task.forest, err));
    for (size_t row = 0; row < task.forest.nodes.rows; row++)
        kl_row(task.forest.nodes, row)[KL_TREE_FEATURE] += (float)first;
    return KL_PUSH(&model->pool, model->tasks, task) ? KL_OK : kl_no_memory(err);
}

/* Learns from the cases outside one fold, or with a `fold_of` of NULL from all. */
static kl_status fit(const kl_training *training, const kl_labelled *data, const uint32_t *fold_of,
                     size_t fold, kl_madeline *model, kl_error *err)
{
    KL_SCRATCH(pool);
    uint32_t *rows = KL_NEW(&pool, uint32_t, data->cases.count);
    if (!rows)
        return kl_no_memory(err);

    model->safe_share = (float)training->settings[SAFE_SHARE];
    for (size_t task = 0; task < data->attacks.count; task++) {
        const kl_attack_labels *attack = &data->attacks.at[task];
        kl_examples examples = {.labels = attack->labels, .classes = KL_LABEL_COUNT, .rows = rows};
        for (uint32_t row = 0; row < data->cases.count; row++)
            if (attack->labels[row] != KL_NO_LABEL && (!fold_of || fold_of[row] != fold))
                rows[examples.count++] = row;
        if (task == 0 || examples.count >= LEAST_CASES)
            KL_TRY(fit_task(training, data, attack->attack, examples, model, err));
    }
    return KL_OK;
}

/* A row for each attack of the data and a column for each case. The first row has final labels. */
static uint8_t *new_answers(const kl_labelled *data, kl_pool *pool)
{
    uint8_t *answers = kl_pool_take(pool, data->attacks.count, data->cases.count);
    return answers ? memset(answers, KL_NO_LABEL, data->attacks.count * data->cases.count) : NULL;
}

static void answer_case(const kl_madeline *model, const kl_labelled *data, size_t row,
                        uint8_t *answers)
{
    const float *features = kl_row(data->features, row);
    answers[row] = (uint8_t)kl_madeline_decide(model, features).label;
    for (size_t task = 1; task < model->tasks.count; task++)
        for (size_t attack = 1; attack < data->attacks.count; attack++)
            if (strcmp(model->tasks.at[task].attack, data->attacks.at[attack].attack) == 0)
                answers[attack * data->cases.count + row] =
                    (uint8_t)kl_madeline_vote(model, task, features).label;
}

static kl_status answer_fold(const kl_training *training, const kl_labelled *data,
                             const uint32_t *fold_of, size_t fold, uint8_t *answers)
{
    KL_MADELINE(model);
    kl_error err;
    KL_TRY(fit(training, data, fold_of, fold, &model, &err));
    for (size_t row = 0; row < data->cases.count; row++)
        if (fold_of[row] == fold)
            answer_case(&model, data, row, answers);
    return KL_OK;
}

/* Over the cases of one scheme, or where that is NULL over all. */
static void add_exam(kl_exams *exams, kl_protocol protocol, const kl_labelled *data, size_t attack,
                     const char *scheme, const uint8_t *answers)
{
    const kl_attack_labels *truth = &data->attacks.at[attack];
    kl_exam *exam = kl_exams_add(exams, protocol, attack ? truth->attack : FINAL, scheme,
                                 kl_label_names, KL_LABEL_COUNT);
    answers += attack * data->cases.count;
    for (size_t row = 0; exam && row < data->cases.count; row++)
        if (truth->labels[row] != KL_NO_LABEL && answers[row] != KL_NO_LABEL &&
            (!scheme || strcmp(scheme, data->cases.at[row]->scheme) == 0))
            kl_exam_count(exam, truth->labels[row], answers[row]);
}

static void add_exams(kl_exams *exams, kl_protocol protocol, const kl_labelled *data,
                      const uint32_t *fold_of, const uint8_t *answers)
{
    for (size_t attack = 0; attack < (protocol == KL_PROTOCOL_LOCK ? 1 : data->attacks.count);
         attack++)
        add_exam(exams, protocol, data, attack, NULL, answers);
    /* Schemes are numbered as they first appear. */
    for (size_t row = 0, next = 0; protocol == KL_PROTOCOL_LOCK && row < data->cases.count; row++)
        if (fold_of[row] == next) {
            add_exam(exams, protocol, data, 0, data->cases.at[row]->scheme, answers);
            next++;
        }
}

static kl_status examine(const kl_training *training, const kl_labelled *data, kl_protocol protocol,
                         const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(pool);
    uint32_t *fold_of = KL_NEW(&pool, uint32_t, data->cases.count);
    uint8_t *answers = new_answers(data, &pool);
    if (pool.failed)
        return kl_no_memory(err);
    size_t folds = (size_t)training->settings[FOLDS], done = 0, failed = 0;
    KL_TRY(kl_deal_cases(data->cases.at, data->cases.count, protocol, training->seed, &folds,
                         fold_of, err));
    if (folds < 2) {
        kl_exams_skip(training->exams, protocol, FINAL, "the study has only one");
        return KL_OK;
    }
#pragma omp parallel for num_threads(budget->threads) schedule(dynamic) reduction(+ : done, failed)
    for (size_t fold = 0; fold < folds; fold++)
        if (!kl_budget_spent(budget)) {
            failed += answer_fold(training, data, fold_of, fold, answers) != KL_OK;
            done++;
        }
    if (failed)
        return kl_no_memory(err);
    if (done < folds)
        kl_exams_skip(training->exams, protocol, FINAL, "the time ran out");
    else
        add_exams(training->exams, protocol, data, fold_of, answers);
    return KL_OK;
}

static kl_status examine_held_out(const kl_training *training, const kl_madeline *model,
                                  const kl_labelled *data, kl_error *err)
{
    KL_SCRATCH(pool);
    uint8_t *answers = new_answers(data, &pool);
    if (!answers)
        return kl_no_memory(err);
    for (size_t row = 0; row < data->cases.count; row++)
        answer_case(model, data, row, answers);
    for (size_t attack = 0; attack < data->attacks.count; attack++)
        add_exam(training->exams, KL_PROTOCOL_HELD_OUT, data, attack, NULL, answers);
    return KL_OK;
}

static double largest(const kl_labelled *data, kl_feature_id feature)
{
    float most = 0;
    for (size_t row = 0; row < data->cases.count; row++)
        most = fmaxf(most, kl_row(data->features, row)[feature]);
    return most;
}

/* `predict` parses the recipe each time, so it keeps only each protocol's first exam. */
static kl_status write_model(const kl_training *training, const kl_labelled *data,
                             const kl_madeline *model, kl_error *err)
{
    KL_EXAMS(firsts);
    kl_exam *const *exams = training->exams->list.at;
    for (size_t i = 0; i < training->exams->list.count; i++)
        if (i == 0 || exams[i]->protocol != exams[i - 1]->protocol)
            KL_PUSH(&firsts.pool, firsts.list, exams[i]);
    json_auto_t *recipe = kl_training_recipe(training);
    if (training->exams->pool.failed || firsts.pool.failed ||
        json_object_update_new(recipe,
                               json_pack("{sf sf so}", "most_nodes", largest(data, KL_F_NODES),
                                         "most_key_bits", largest(data, KL_F_KEY_BITS), "exams",
                                         kl_exams_json(&firsts))) != 0)
        return kl_no_memory(err);
    return kl_madeline_write(training->path, model, recipe, err);
}

static kl_status check_enough(const kl_training *training, const kl_labelled *data, kl_error *err)
{
    if (data->cases.count < LEAST_CASES)
        return kl_fail_at(err, training->results_path, 0,
                          "has %zu judged cases, and madeline needs at least %d", data->cases.count,
                          LEAST_CASES);
    const uint8_t *labels = data->attacks.at[0].labels;
    if (memcmp(labels, labels + 1, data->cases.count - 1) == 0)
        return kl_fail_at(
            err, training->results_path, 0,
            "every case is %s, so there is nothing to tell apart; study more locks and sizes",
            kl_label_names[labels[0]]);
    return KL_OK;
}

static kl_status run(const kl_training *training, const kl_budget *budget, kl_train_report *report,
                     kl_error *err)
{
    (void)report;
    KL_LABELLED(data);
    KL_LABELLED(held_out);
    KL_MADELINE(model);
    KL_TRY(kl_labelled_read(training, training->results, budget, &data, err));
    KL_TRY(check_enough(training, &data, err));
    if (training->held_out)
        KL_TRY(kl_labelled_read(training, training->held_out, budget, &held_out, err));
    KL_TRY(fit(training, &data, NULL, 0, &model, err));
    for (kl_protocol protocol = 0; protocol < KL_PROTOCOL_HELD_OUT; protocol++)
        if (training->protocols >> protocol & 1)
            KL_TRY(examine(training, &data, protocol, budget, err));
    KL_TRY(examine_held_out(training, &model, &held_out, err));
    return write_model(training, &data, &model, err);
}

const kl_trainer kl_trainer_madeline = {
    .name = "madeline",
    .summary = "the decision trees of `predict`, from a study's results",
    .from_results = true,
    .protocols = 1 << KL_PROTOCOL_PAPER | 1 << KL_PROTOCOL_FAMILY | 1 << KL_PROTOCOL_LOCK,
    .settings = settings,
    .setting_count = KL_COUNT(settings),
    .run = run,
};
