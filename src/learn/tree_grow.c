/* The examples are sorted once by each feature. A node is a range of all those lists, and a split
 * keeps them sorted, so that a level of the tree costs one pass over the data. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "learn/tree.h"

/* Row numbers are stored as floats. */
enum { MAX_NODES = 1 << 24 };

typedef struct {
    float value;
    uint32_t example; /* an index into the examples' rows */
} entry;

typedef struct {
    const kl_examples *examples;
    const kl_tree_options *options;
    kl_pool *pool;
    KL_VECTOR(float) nodes;
    size_t width, cols;
    kl_random random;
    entry *sorted, *lists, *spare; /* a list is `examples->count` entries; one for each feature */
    uint32_t *features;            /* in the order in which a node tries them */
    uint8_t *labels;               /* these three by example */
    double *weights;
    bool *goes_high;
} grower;

typedef struct {
    size_t feature, low_count;
    double disorder;
} split;

static entry *list_of(const grower *g, size_t feature)
{
    return g->lists + feature * g->examples->count;
}

static double x_log_x(double x)
{
    return x > 1e-9 ? x * log(x) : 0;
}

/* The entropy of each side times its weight; the least sum has the most information gain. */
static double disorder_of(const double *low, const double *all, size_t classes)
{
    double low_weight = 0, weight = 0, sum = 0;
    for (size_t c = 0; c < classes; c++) {
        low_weight += low[c];
        weight += all[c];
        sum += x_log_x(low[c]) + x_log_x(all[c] - low[c]);
    }
    return x_log_x(low_weight) + x_log_x(weight - low_weight) - sum;
}

/* The best cut never lies inside a run of one class, unless equal values bring in another. */
static bool is_boundary(const grower *g, const entry *list, size_t at, size_t count)
{
    return list[at - 1].value < list[at].value &&
           (g->labels[list[at - 1].example] != g->labels[list[at].example] ||
            (at > 1 && list[at - 2].value == list[at - 1].value) ||
            (at + 1 < count && list[at + 1].value == list[at].value));
}

static void try_feature(const grower *g, size_t feature, size_t first, size_t count,
                        const double *all, split *best)
{
    const entry *list = list_of(g, feature) + first;
    double low[KL_TREE_MAX_CLASSES] = {0};
    for (size_t at = 1; at < count; at++) {
        low[g->labels[list[at - 1].example]] += g->weights[list[at - 1].example];
        if (!is_boundary(g, list, at, count))
            continue;
        const double disorder = disorder_of(low, all, g->examples->classes);
        if (disorder < best->disorder - 1e-9)
            *best = (split){feature, at, disorder};
    }
}

/* `low_count` is 0 where no feature tells the examples apart. */
static split find_split(grower *g, size_t first, size_t count, const double *all)
{
    size_t wanted = g->width;
    if (g->options->trees > 1) {
        kl_random_shuffle(&g->random, g->features, g->width);
        wanted = g->options->part ? g->options->part : (size_t)ceil(sqrt((double)g->width));
    }
    split best = {.disorder = INFINITY};
    for (size_t i = 0; i < g->width && (i < wanted || !best.low_count); i++)
        try_feature(g, g->features[i], first, count, all, &best);
    return best;
}

static void apply_split(grower *g, split by, size_t first, size_t count)
{
    for (size_t at = 0; at < count; at++)
        g->goes_high[list_of(g, by.feature)[first + at].example] = at >= by.low_count;
    for (size_t feature = 0; feature < g->width; feature++) {
        entry *list = list_of(g, feature) + first;
        size_t low = 0, high = 0;
        for (size_t at = 0; at < count; at++) {
            const entry next = list[at];
            list[low] = g->spare[high] = next;
            high += g->goes_high[next.example];
            low += !g->goes_high[next.example];
        }
        memcpy(list + low, g->spare, high * sizeof *list);
    }
}

/* Returns the first of the new rows. */
static size_t add_nodes(grower *g, size_t count)
{
    const size_t first = g->nodes.count / g->cols;
    g->pool->failed |= first + count > MAX_NODES;
    for (size_t i = 0; i < count * g->cols; i++)
        KL_PUSH(g->pool, g->nodes, 0);
    return first;
}

/* Halfway, unless that rounds up to the higher value. */
static float threshold_between(float low, float high)
{
    const float middle = low / 2 + high / 2;
    return middle < high ? middle : low;
}

static void grow_node(grower *g, size_t row, size_t first, size_t count, size_t depth)
{
    if (g->pool->failed || !g->nodes.at)
        return;
    double all[KL_TREE_MAX_CLASSES] = {0}, weight = 0;
    for (const entry *e = g->lists + first; e < g->lists + first + count; e++)
        all[g->labels[e->example]] += g->weights[e->example];
    size_t present = 0;
    for (size_t c = 0; c < g->examples->classes; c++) {
        weight += all[c];
        present += all[c] > 0;
    }
    float *node = g->nodes.at + row * g->cols;
    node[KL_TREE_EXAMPLES] = (float)count;
    for (size_t c = 0; c < g->examples->classes; c++)
        node[KL_TREE_SHARES + c] = (float)(all[c] / weight);
    if (present < 2 || count < g->options->min_split ||
        depth >= KL_MIN(g->options->max_depth, KL_TREE_MAX_DEPTH))
        return;
    const split by = find_split(g, first, count, all);
    if (!by.low_count)
        return;

    const entry *above = list_of(g, by.feature) + first + by.low_count;
    node[KL_TREE_FEATURE] = (float)by.feature;
    node[KL_TREE_THRESHOLD] = threshold_between(above[-1].value, above->value);
    const size_t child = add_nodes(g, 2);
    g->nodes.at[row * g->cols + KL_TREE_CHILD] = (float)child;
    apply_split(g, by, first, count);
    grow_node(g, child, first, by.low_count, depth + 1);
    grow_node(g, child + 1, first + by.low_count, count - by.low_count, depth + 1);
}

static void draw_weights(grower *g)
{
    const size_t count = g->examples->count;
    double of_class[KL_TREE_MAX_CLASSES] = {0};
    memset(g->weights, 0, count * sizeof *g->weights);
    for (size_t i = 0; i < count; i++) {
        const size_t example = g->options->trees > 1 ? kl_random_below(&g->random, count) : i;
        g->weights[example]++;
        of_class[g->labels[example]]++;
    }
    for (size_t i = 0; g->options->balanced && i < count; i++)
        if (g->weights[i] > 0)
            g->weights[i] *= (double)count / of_class[g->labels[i]];
}

static void grow_tree(grower *g, size_t root)
{
    const size_t count = g->examples->count;
    draw_weights(g);
    size_t drawn = 0;
    for (size_t feature = 0; feature < g->width; feature++) {
        drawn = 0;
        for (const entry *e = g->sorted + feature * count, *end = e + count; e < end; e++) {
            list_of(g, feature)[drawn] = *e;
            drawn += g->weights[e->example] > 0;
        }
    }
    grow_node(g, root, 0, drawn, 0);
}

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->example > b->example) - (a->example < b->example);
}

static void sort_examples(grower *g)
{
    const kl_examples *examples = g->examples;
    for (uint32_t i = 0; i < examples->count; i++)
        g->labels[i] = examples->labels[examples->rows[i]];
    for (uint32_t feature = 0; feature < g->width; feature++) {
        entry *list = g->sorted + feature * examples->count;
        for (uint32_t i = 0; i < examples->count; i++)
            list[i] = (entry){kl_row(examples->features, examples->rows[i])[feature], i};
        qsort(list, examples->count, sizeof *list, compare_entries);
        g->features[feature] = feature;
    }
}

kl_status kl_forest_grow(const kl_examples *examples, const kl_tree_options *options, kl_pool *pool,
                         kl_forest *forest, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t count = examples->count, width = examples->features.cols;
    grower g = {.examples = examples,
                .options = options,
                .pool = pool,
                .width = width,
                .cols = KL_TREE_SHARES + examples->classes,
                .random = kl_random_seeded(options->seed)};
    g.sorted = KL_NEW(&scratch, entry, width * count);
    g.lists = KL_NEW(&scratch, entry, width * count);
    g.spare = KL_NEW(&scratch, entry, count);
    g.features = KL_NEW(&scratch, uint32_t, width);
    g.labels = KL_NEW(&scratch, uint8_t, count);
    g.weights = KL_NEW(&scratch, double, count);
    g.goes_high = KL_NEW(&scratch, bool, count);
    if (scratch.failed)
        return kl_no_memory(err);

    sort_examples(&g);
    add_nodes(&g, options->trees);
    for (size_t tree = 0; tree < options->trees; tree++)
        grow_tree(&g, tree);
    *forest = (kl_forest){{g.nodes.at, g.nodes.count / g.cols, g.cols, g.cols}, options->trees};
    return pool->failed ? kl_no_memory(err) : KL_OK;
}
