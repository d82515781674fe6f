/* Walking trees, and choosing their limits. */
#include "learn/tree.h"

#include <math.h>
#include <string.h>

/* Bounds the loss on a case whose class its leaves never saw. */
#define LEAST_SHARE 0.001

size_t kl_forest_path(const kl_forest *forest, size_t tree, const float *features,
                      const float *path[KL_TREE_MAX_DEPTH + 1])
{
    const float *node = path[0] = kl_row(forest->nodes, tree);
    size_t length = 1;
    for (; node[KL_TREE_CHILD] != 0 && length <= KL_TREE_MAX_DEPTH; length++) {
        const bool above = features[(size_t)node[KL_TREE_FEATURE]] > node[KL_TREE_THRESHOLD];
        node = path[length] = kl_row(forest->nodes, (size_t)node[KL_TREE_CHILD] + above);
    }
    return length;
}

/* A tree that is cut short at some limits is the tree that those limits would have grown. */
static size_t predict_within(const kl_forest *forest, const float *features, size_t max_depth,
                             size_t min_split, float *shares)
{
    const size_t classes = kl_forest_classes(forest);
    memset(shares, 0, classes * sizeof *shares);
    for (size_t tree = 0; tree < forest->trees; tree++) {
        const float *path[KL_TREE_MAX_DEPTH + 1];
        const size_t last = kl_forest_path(forest, tree, features, path) - 1;
        size_t depth = 0;
        while (depth < last && depth < max_depth &&
               path[depth][KL_TREE_EXAMPLES] >= (float)min_split)
            depth++;
        for (size_t c = 0; c < classes; c++)
            shares[c] += path[depth][KL_TREE_SHARES + c] / (float)forest->trees;
    }
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        best = shares[c] > shares[best] ? c : best;
    return best;
}

size_t kl_forest_predict(const kl_forest *forest, const float *features, float *shares)
{
    return predict_within(forest, features, KL_TREE_MAX_DEPTH, 0, shares);
}

static bool below(float value, size_t bound)
{
    return value >= 0 && value < (float)bound;
}

bool kl_forest_sound(const kl_forest *forest, size_t width)
{
    const kl_matrix nodes = forest->nodes;
    bool sound = forest->trees && forest->trees <= nodes.rows && nodes.cols > KL_TREE_SHARES &&
                 kl_forest_classes(forest) <= KL_TREE_MAX_CLASSES;
    for (size_t row = 0; sound && row < nodes.rows; row++) {
        const float *node = kl_row(nodes, row);
        sound = node[KL_TREE_CHILD] == 0 ||
                (below(node[KL_TREE_CHILD], nodes.rows - 1) && below(node[KL_TREE_FEATURE], width));
        sound &= below(node[KL_TREE_EXAMPLES], UINT32_MAX);
        for (size_t col = KL_TREE_SHARES; col < nodes.cols; col++)
            sound &= node[col] >= 0 && node[col] <= 1;
    }
    return sound;
}

/* From the plainest tree on, since the first of equal scores wins. */
static const size_t depths[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, KL_TREE_MAX_DEPTH};
static const size_t splits[] = {64, 32, 16, 8, 4, 2};
enum { TRIALS = KL_COUNT(depths) * KL_COUNT(splits) };

static kl_tree_options trial_options(kl_tree_options limits, size_t trial)
{
    limits.max_depth = KL_MIN(limits.max_depth, depths[trial / KL_COUNT(splits)]);
    limits.min_split = KL_MAX(limits.min_split, splits[trial % KL_COUNT(splits)]);
    return limits;
}

/* Adds to each trial's score how it does on one fold, with each label at its `worth`. */
static kl_status score_fold(const kl_examples *examples, const uint32_t *fold_of, size_t fold,
                            const kl_tree_options *limits, const double *worth, double *scores,
                            kl_error *err)
{
    KL_SCRATCH(pool);
    uint32_t *rows = KL_NEW(&pool, uint32_t, examples->count);
    if (!rows)
        return kl_no_memory(err);
    kl_examples rest = *examples;
    rest.rows = rows;
    rest.count = 0;
    for (size_t i = 0; i < examples->count; i++)
        if (fold_of[examples->rows[i]] != fold)
            rows[rest.count++] = examples->rows[i];
    if (rest.count == 0 || rest.count == examples->count)
        return KL_OK;

    kl_forest forest;
    KL_TRY(kl_forest_grow(&rest, limits, &pool, &forest, err));
    for (size_t i = 0; i < examples->count; i++) {
        const uint32_t row = examples->rows[i];
        for (size_t trial = 0; fold_of[row] == fold && trial < TRIALS; trial++) {
            const kl_tree_options tried = trial_options(*limits, trial);
            float shares[KL_TREE_MAX_CLASSES];
            const size_t truth = examples->labels[row];
            const size_t answer = predict_within(&forest, kl_row(examples->features, row),
                                                 tried.max_depth, tried.min_split, shares);
            scores[trial] +=
                worth[truth] *
                (limits->tune_shares ? log1p(shares[truth] / LEAST_SHARE) : answer == truth);
        }
    }
    return KL_OK;
}

kl_status kl_forest_tune(const kl_examples *examples, const uint32_t *fold_of, size_t folds,
                         kl_tree_options *options, kl_error *err)
{
    double worth[KL_TREE_MAX_CLASSES] = {0}, scores[TRIALS] = {0};
    for (size_t i = 0; i < examples->count; i++)
        worth[examples->labels[examples->rows[i]]]++;
    for (size_t c = 0; c < examples->classes; c++)
        worth[c] = options->balanced && worth[c] > 0 ? 1 / worth[c] : 1;
    for (size_t fold = 0; fold < folds; fold++)
        KL_TRY(score_fold(examples, fold_of, fold, options, worth, scores, err));
    size_t best = 0;
    for (size_t trial = 1; trial < TRIALS; trial++)
        best = scores[trial] > scores[best] + 1e-9 ? trial : best;
    if (scores[best] > 0)
        *options = trial_options(*options, best);
    return KL_OK;
}
