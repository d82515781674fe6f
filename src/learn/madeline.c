#include "learn/madeline.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "learn/weights.h"

#define KIND "madeline"

enum { NODE_COLUMNS = KL_TREE_SHARES + KL_LABEL_COUNT };

const char *const kl_label_names[KL_LABEL_COUNT] = {"unsafe", "semi-safe", "safe"};

void kl_madeline_free(kl_madeline *model)
{
    json_decref(model->recipe);
    kl_pool_free(&model->pool);
    *model = (kl_madeline){0};
}

static kl_status make_tensors(const kl_madeline *model, kl_params *params, kl_error *err)
{
    for (size_t task = 0; task < model->tasks.count; task++)
        kl_params_declare(params, model->tasks.at[task].forest.nodes.rows, NODE_COLUMNS,
                          (kl_init){0}, "nodes.%zu", task);
    return kl_params_allocate(params, 0, err);
}

kl_status kl_madeline_write(const char *path, const kl_madeline *model, json_t *recipe,
                            kl_error *err)
{
    KL_PARAMS(params);
    KL_TRY(make_tensors(model, &params, err));
    json_t *tasks = json_array(), *features = json_array();
    int failed = json_object_set_new(recipe, "safe_share", json_real(model->safe_share));
    for (size_t i = 0; i < model->tasks.count; i++) {
        const kl_madeline_task *task = &model->tasks.at[i];
        const kl_matrix nodes = task->forest.nodes;
        memcpy(params.tensors.at[i]->values.at, nodes.at, nodes.rows * nodes.cols * sizeof(float));
        failed |= json_array_append_new(
            tasks,
            json_pack("{ss s[fff] sb sI sI}", "attack", task->attack, "priors", task->priors[0],
                      task->priors[1], task->priors[2], "partial", task->partial, "trees",
                      (json_int_t)task->forest.trees, "nodes", (json_int_t)nodes.rows));
    }
    for (size_t i = 0; i < KL_FEATURE_COUNT; i++)
        failed |= json_array_append_new(features, json_string(kl_features[i].name));
    failed |= json_object_set_new(recipe, "tasks", tasks);
    failed |= json_object_set_new(recipe, "features", features);
    return failed ? kl_no_memory(err)
                  : kl_weights_write(path, KIND, recipe, &params, KL_WEIGHTS_FULL, err);
}

/* The nodes are not there yet, but their number is within what the file can hold. */
static kl_status read_shape(const kl_weights *weights, kl_madeline *model, kl_error *err)
{
    json_t *tasks;
    double safe_share = 0;
    bool sound =
        json_unpack(weights->recipe, "{so sF}", "tasks", &tasks, "safe_share", &safe_share) == 0 &&
        json_array_size(tasks) > 0;
    size_t room = weights->data_size / (NODE_COLUMNS * sizeof(float));
    for (size_t i = 0; sound && i < json_array_size(tasks); i++) {
        const char *attack;
        double priors[KL_LABEL_COUNT];
        int partial;
        json_int_t trees, nodes;
        sound = json_unpack(json_array_get(tasks, i), "{ss s[FFF] sb sI sI}", "attack", &attack,
                            "priors", &priors[0], &priors[1], &priors[2], "partial", &partial,
                            "trees", &trees, "nodes", &nodes) == 0 &&
                (size_t)nodes <= room;
        for (size_t c = 0; sound && c < KL_LABEL_COUNT; c++)
            sound = priors[c] >= 0 && priors[c] <= 1;
        if (!sound)
            break;
        room -= (size_t)nodes;
        const kl_forest forest = {{NULL, (size_t)nodes, NODE_COLUMNS, NODE_COLUMNS}, (size_t)trees};
        KL_PUSH(&model->pool, model->tasks,
                (kl_madeline_task){attack,
                                   forest,
                                   partial && i,
                                   {(float)priors[0], (float)priors[1], (float)priors[2]}});
    }

    model->safe_share = (float)safe_share;
    if (!sound)
        return kl_fail_at(err, weights->path, 0, "the weight file's recipe is damaged");
    return model->pool.failed ? kl_no_memory(err) : KL_OK;
}

static size_t feature_named(const char *name, size_t likely)
{
    for (size_t i = 0; i < KL_FEATURE_COUNT; i++)
        if (strcmp(kl_features[(likely + i) % KL_FEATURE_COUNT].name, name) == 0)
            return (likely + i) % KL_FEATURE_COUNT;
    return KL_FEATURE_COUNT;
}

/* A file numbers features by its own list, so that it outlives additions to ours. */
static kl_status renumber_features(const kl_weights *weights, kl_forest *forest, kl_error *err)
{
    const json_t *names = json_object_get(weights->recipe, "features");
    if (!kl_forest_sound(forest, json_array_size(names)))
        return kl_fail_at(err, weights->path, 0, "the weight file's trees are damaged");
    for (size_t row = 0; row < forest->nodes.rows; row++) {
        float *node = kl_row(forest->nodes, row);
        if (node[KL_TREE_CHILD] == 0)
            continue;
        const size_t stored = (size_t)node[KL_TREE_FEATURE];
        const char *name = json_string_value(json_array_get(names, stored));
        const size_t feature = feature_named(name ? name : "", stored);
        if (feature == KL_FEATURE_COUNT)
            return kl_fail_at(err, weights->path, 0,
                              "needs a feature '%.40s' that this keylens lacks; train it again",
                              name ? name : "");
        node[KL_TREE_FEATURE] = (float)feature;
    }
    return KL_OK;
}

kl_status kl_madeline_read(const char *path, kl_madeline *model, kl_error *err)
{
    KL_WEIGHTS(weights);
    KL_PARAMS(params);
    KL_TRY(kl_weights_open(path, KIND, &weights, err));
    model->recipe = json_incref(weights.recipe);
    KL_TRY(read_shape(&weights, model, err));
    KL_TRY(make_tensors(model, &params, err));
    KL_TRY(kl_weights_load(&weights, &params, err));
    for (size_t task = 0; task < model->tasks.count; task++) {
        kl_forest *forest = &model->tasks.at[task].forest;
        forest->nodes.at = kl_pool_copy(&model->pool, params.tensors.at[task]->values.at,
                                        forest->nodes.rows, NODE_COLUMNS * sizeof(float));
        if (!forest->nodes.at)
            return kl_no_memory(err);
        KL_TRY(renumber_features(&weights, forest, err));
    }
    return KL_OK;
}

static float frequency(const kl_madeline_task *task, const float *node, size_t label)
{
    float total = FLT_MIN;
    for (size_t c = 0; c < KL_LABEL_COUNT; c++)
        total += node[KL_TREE_SHARES + c] * task->priors[c];
    return node[KL_TREE_SHARES + label] * task->priors[label] / total;
}

/* A leaf counts one more case, spread as at the root, so that a few cases never make it sure. */
static void add_chances(const kl_madeline_task *task, const float *root, const float *leaf,
                        float *chances)
{
    const float cases = leaf[KL_TREE_EXAMPLES];
    for (size_t c = 0; c < KL_LABEL_COUNT; c++)
        chances[c] += (cases * frequency(task, leaf, c) + frequency(task, root, c)) / (cases + 1) /
                      (float)task->forest.trees;
}

/* The median of the votes: trees that are torn between the extremes give "semi-safe". */
static kl_vote own_vote(const kl_madeline *model, size_t task, const float *features)
{
    const kl_forest *forest = &model->tasks.at[task].forest;
    float shares[KL_LABEL_COUNT];
    kl_forest_predict(forest, features, shares);
    kl_vote vote = {.task = task, .label = KL_LABEL_UNSAFE};
    if (shares[KL_LABEL_UNSAFE] < 0.5F)
        vote.label = shares[KL_LABEL_SAFE] > fmaxf(model->safe_share, shares[KL_LABEL_SEMI_SAFE])
                         ? KL_LABEL_SAFE
                         : KL_LABEL_SEMI_SAFE;
    for (size_t tree = 0; tree < forest->trees; tree++) {
        const float *path[KL_TREE_MAX_DEPTH + 1];
        const size_t length = kl_forest_path(forest, tree, features, path);
        add_chances(&model->tasks.at[task], path[0], path[length - 1], vote.chances);
    }
    return vote;
}

kl_vote kl_madeline_vote(const kl_madeline *model, size_t task, const float *features)
{
    kl_vote vote = own_vote(model, task, features);
    const kl_vote all = model->tasks.at[task].partial ? own_vote(model, 0, features) : vote;
    if (vote.label < all.label) {
        vote = all;
        vote.task = task;
    }
    return vote;
}

kl_vote kl_madeline_decide(const kl_madeline *model, const float *features)
{
    kl_vote worst = kl_madeline_vote(model, 0, features);
    for (size_t task = 1; task < model->tasks.count; task++) {
        const kl_vote vote = own_vote(model, task, features);
        if (vote.label < worst.label && !model->tasks.at[task].partial)
            worst = vote;
    }
    return worst;
}
