#include "advise/predict.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "audit/target.h"
#include "train/protocol.h"

enum { FOREST_REASONS = 5, NUMBER_SIZE = 32 };

const kl_option kl_predict_option_rows[] = {
    {"model", KL_OPT_INPUT, "FILE",
     .help = "weights from `train madeline` (default: the shipped ones)"},
    {0},
};

kl_predict_options kl_predict_options_read(const kl_values *values)
{
    return (kl_predict_options){.model = kl_values_text(values, "model")};
}

/* All the tests that found one feature on one side of their thresholds. */
typedef struct {
    size_t feature;
    bool above;
    float threshold;
    float push, most; /* how much they raised the label's share: together, and the strongest */
} clue;

typedef struct {
    clue at[2 * KL_FEATURE_COUNT]; /* in the order of their first tests */
    size_t count;
} clues;

/* Along one path a later test is the tighter one. Among many trees, the strongest speaks. */
static void add_clue(clues *all, clue next, bool one_path)
{
    clue *c = all->at;
    while (c < all->at + all->count && (c->feature != next.feature || c->above != next.above))
        c++;
    if (c == all->at + all->count) {
        all->at[all->count++] = next;
        return;
    }
    c->push += next.push;
    if (one_path || next.most > c->most) {
        c->most = next.most;
        c->threshold = next.threshold;
    }
}

static void follow_paths(const kl_forest *forest, const float *features, kl_label label, clues *all)
{
    for (size_t tree = 0; tree < forest->trees; tree++) {
        const float *path[KL_TREE_MAX_DEPTH + 1];
        const size_t length = kl_forest_path(forest, tree, features, path);
        for (size_t i = 0; i + 1 < length; i++) {
            const size_t feature = (size_t)path[i][KL_TREE_FEATURE];
            const float threshold = path[i][KL_TREE_THRESHOLD];
            const float push =
                path[i + 1][KL_TREE_SHARES + label] - path[i][KL_TREE_SHARES + label];
            add_clue(all, (clue){feature, features[feature] > threshold, threshold, push, push},
                     forest->trees == 1);
        }
    }
}

/* Leaves, strongest first, the few that did most for the label. */
static void keep_strongest(clues *all)
{
    size_t kept = 0;
    for (; kept < KL_MIN(all->count, FOREST_REASONS); kept++) {
        for (size_t i = kept + 1; i < all->count; i++)
            if (all->at[i].push > all->at[kept].push)
                KL_SWAP(all->at[i], all->at[kept]);
        if (all->at[kept].push <= 0)
            break;
    }
    all->count = kept;
}

static const char *number_text(const kl_feature *feature, double value, char text[NUMBER_SIZE])
{
    value *= feature->share ? 100 : 1;
    snprintf(text, NUMBER_SIZE, value < 100 ? "%.3g%s" : "%.0f%s", value,
             feature->share ? "%" : "");
    return text;
}

static void explain(const kl_forest *forest, kl_prediction *p)
{
    clues all = {0};
    follow_paths(forest, p->features, p->label, &all);
    if (forest->trees > 1)
        keep_strongest(&all);
    for (const clue *c = all.at; c < all.at + all.count; c++) {
        const kl_feature *feature = &kl_features[c->feature];
        char value[NUMBER_SIZE], threshold[NUMBER_SIZE];
        KL_PUSH(&p->pool, p->reasons,
                kl_pool_printf(&p->pool, "%s: %s, %s the threshold of %s", feature->meaning,
                               number_text(feature, p->features[c->feature], value),
                               c->above ? "over" : "within",
                               number_text(feature, c->threshold, threshold)));
    }
    if (!all.count)
        KL_PUSH(&p->pool, p->reasons, "no feature sets this netlist apart from the training cases");
}

/* How this label fared on families that the model had not seen, where its training measured that.
 */
static const char *track_record(const json_t *exams, kl_label label, kl_pool *pool)
{
    for (size_t i = 0; i < json_array_size(exams); i++) {
        const char *protocol;
        json_t *rows;
        if (json_unpack(json_array_get(exams, i), "{ss so}", "protocol", &protocol, "confusion",
                        &rows) != 0 ||
            strcmp(protocol, kl_protocol_name(KL_PROTOCOL_FAMILY)) != 0)
            continue;
        double counts[KL_LABEL_COUNT];
        for (size_t truth = 0; truth < KL_LABEL_COUNT; truth++)
            counts[truth] = json_number_value(json_array_get(json_array_get(rows, truth), label));
        if (counts[0] + counts[1] + counts[2] > 0)
            return kl_pool_printf(
                pool,
                "Of the unseen designs that the model called %s, %.0f proved unsafe, %.0f "
                "semi-safe and %.0f safe.",
                kl_label_names[label], counts[0], counts[1], counts[2]);
    }
    return NULL;
}

static void describe_model(const json_t *recipe, kl_prediction *p)
{
    const json_t *study = json_object_get(recipe, "study");
    const char *budget = json_string_value(json_object_get(study, "budget"));
    const double nodes = json_number_value(json_object_get(recipe, "most_nodes"));
    const double key_bits = json_number_value(json_object_get(recipe, "most_key_bits"));
    p->budget = kl_pool_printf(&p->pool, "%s", budget ? budget : "unknown attacks");
    p->record = track_record(json_object_get(recipe, "exams"), p->label, &p->pool);
    p->note = kl_pool_printf(
        &p->pool,
        "This is an estimate, and no attack was run: `keylens audit` measures. The model learned "
        "from %.0f netlists under these budgets: %s. A \"safe\" lock may fall to a longer attack.",
        json_number_value(json_object_get(study, "cases")), p->budget ? p->budget : "");
    if (p->features[KL_F_NODES] > nodes || p->features[KL_F_KEY_BITS] > key_bits)
        p->warning = kl_pool_printf(
            &p->pool,
            "The netlist is larger than the model's cases, which had up to %.0f simple gates and "
            "%.0f key bits.",
            nodes, key_bits);
}

kl_status kl_predict(const kl_netlist *locked, const kl_predict_options *options,
                     kl_prediction *prediction, kl_error *err)
{
    KL_TRY(kl_target_check(&(kl_target){.locked = locked}, &(kl_format_options){0}, err));
    KL_MADELINE(model);
    KL_TRY(kl_madeline_read(options->model, &model, err));
    KL_TRY(kl_features_measure(locked, prediction->features, err));

    kl_pool *pool = &prediction->pool;
    for (size_t task = 0; task < model.tasks.count; task++) {
        const kl_vote vote = kl_madeline_vote(&model, task, prediction->features);
        KL_PUSH(pool, prediction->attacks,
                (kl_attack_estimate){kl_pool_printf(pool, "%s", model.tasks.at[task].attack),
                                     vote.label, fmin(1, vote.chances[vote.label])});
    }
    const kl_vote worst = kl_madeline_decide(&model, prediction->features);
    for (size_t label = 0; label < KL_LABEL_COUNT; label++)
        prediction->shares[label] = fmin(1, worst.chances[label]);
    prediction->label = worst.label;
    prediction->confidence = prediction->shares[worst.label];
    explain(&model.tasks.at[worst.task].forest, prediction);
    describe_model(model.recipe, prediction);
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

void kl_prediction_free(kl_prediction *prediction)
{
    kl_pool_free(&prediction->pool);
    *prediction = (kl_prediction){0};
}
