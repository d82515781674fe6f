/* Decision trees that split by information gain, alone or as a random forest. */
#ifndef KL_LEARN_TREE_H
#define KL_LEARN_TREE_H

#include "base/error.h"
#include "learn/matrix.h"

enum { KL_TREE_MAX_CLASSES = 64, KL_TREE_MAX_DEPTH = 32 };

typedef struct {
    kl_matrix features;    /* a row of finite numbers for each example */
    const uint8_t *labels; /* each below `classes` */
    size_t classes;
    const uint32_t *rows; /* the examples to learn from */
    size_t count;         /* of `rows`; at least 1 */
} kl_examples;

typedef struct {
    /* One tree sees all examples and features. Each of several sees a bootstrap sample, and at each
     * node a random part of the features. */
    size_t trees;
    size_t part;      /* the features in that part; 0 for the square root of their number */
    size_t max_depth; /* up to KL_TREE_MAX_DEPTH */
    size_t min_split; /* a node with fewer examples stays a leaf */
    bool balanced;    /* each class weighs the same in all, however rare it is */
    bool tune_shares; /* tuning goes by the log loss of the shares, not by the right answers */
    uint64_t seed;
} kl_tree_options;

/* The columns of a node, which is a row of floats so that a forest is stored as one tensor. */
enum {
    KL_TREE_FEATURE,
    KL_TREE_THRESHOLD,
    KL_TREE_CHILD, /* the row for values up to the threshold, before that for the rest; 0 if none */
    KL_TREE_EXAMPLES,
    KL_TREE_SHARES, /* one column for each class: its share of the node's weight */
};

/* The first `trees` nodes are the roots. It owns nothing. */
typedef struct {
    kl_matrix nodes;
    size_t trees;
} kl_forest;

/* The nodes live in `pool`. */
kl_status kl_forest_grow(const kl_examples *examples, const kl_tree_options *options, kl_pool *pool,
                         kl_forest *forest, kl_error *err);

/* Sets `max_depth` and `min_split`, within the limits that they state on entry, to what does best
 * when each fold of the examples is left out in turn. `fold_of` is indexed like the labels, and
 * only the examples' rows are read. With a single fold, the options stay as they are. */
kl_status kl_forest_tune(const kl_examples *examples, const uint32_t *fold_of, size_t folds,
                         kl_tree_options *options, kl_error *err);

/* Whether nodes from a file are safe to walk with `width` features. */
bool kl_forest_sound(const kl_forest *forest, size_t width);

/* Fills in the nodes from one tree's root to its leaf, and returns how many they are. */
size_t kl_forest_path(const kl_forest *forest, size_t tree, const float *features,
                      const float *path[KL_TREE_MAX_DEPTH + 1]);

/* Fills in each class's mean share over the trees, and returns the first class with the most. */
size_t kl_forest_predict(const kl_forest *forest, const float *features, float *shares);

static inline size_t kl_forest_classes(const kl_forest *forest)
{
    return forest->nodes.cols - KL_TREE_SHARES;
}

#endif
