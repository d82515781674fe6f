#include "train/cola_picks.h"

#include <math.h>
#include <string.h>

#include "learn/tree.h"

typedef struct {
    const kl_cola_picks *of;
    bool verdict_first;
    kl_ids circuits; /* the exhibits that are scored */
    size_t *best;    /* by circuit: the measured winner */
} contest;

static const kl_exhibit *exhibit_of(const contest *c, size_t circuit)
{
    return &c->of->gallery->exhibits.at[c->circuits.at[circuit]];
}

static kl_score score_of(const contest *c, const size_t *picks)
{
    kl_score score = {.samples = c->circuits.count};
    for (size_t i = 0; i < c->circuits.count; i++) {
        const kl_outlook *measured = exhibit_of(c, i)->measured;
        const double excess =
            kl_outlook_cost(&measured[picks[i]], c->of->alpha, c->verdict_first) -
            kl_outlook_cost(&measured[c->best[i]], c->of->alpha, c->verdict_first);
        score.loss += fmin(excess, 1) / (double)score.samples;
        score.accuracy += excess <= KL_PICK_TOLERANCE;
    }
    score.accuracy /= (double)score.samples;
    return score;
}

/* Chosen with hindsight, which can only flatter it. */
static size_t best_fixed_answer(const contest *c, size_t *picks, double *accuracy)
{
    size_t best = 0;
    *accuracy = -1;
    for (size_t candidate = 0; candidate < c->of->gallery->candidates.count; candidate++) {
        for (size_t i = 0; i < c->circuits.count; i++)
            picks[i] = candidate;
        const double own = score_of(c, picks).accuracy;
        if (own > *accuracy) {
            *accuracy = own;
            best = candidate;
        }
    }
    return best;
}

/* The tree's classes are the candidates that win somewhere, as many as it can take. */
typedef struct {
    size_t candidates[KL_TREE_MAX_CLASSES], count;
} winners;

static uint8_t class_of(winners *known, size_t candidate)
{
    size_t i = 0;
    while (i < known->count && known->candidates[i] != candidate)
        i++;
    if (i == known->count && i < KL_TREE_MAX_CLASSES)
        known->candidates[known->count++] = candidate;
    return (uint8_t)i;
}

static kl_status ask_trees(const contest *c, size_t *picks, kl_error *err)
{
    KL_SCRATCH(pool);
    const size_t count = c->circuits.count;
    const kl_matrix features = kl_matrix_new(&pool, count, KL_COLA_FEATURES);
    uint8_t *labels = KL_NEW(&pool, uint8_t, count);
    uint32_t *rows = KL_NEW(&pool, uint32_t, count), *fold_of = KL_NEW(&pool, uint32_t, count);
    if (pool.failed)
        return kl_no_memory(err);
    winners known = {0};
    for (size_t i = 0; i < count; i++) {
        memcpy(kl_row(features, i), exhibit_of(c, i)->features, KL_COLA_FEATURES * sizeof(float));
        labels[i] = class_of(&known, c->best[i]);
        fold_of[i] = c->of->fold_of[c->circuits.at[i]];
        picks[i] = 0;
    }
    for (uint32_t fold = 0; fold < c->of->folds; fold++) {
        kl_examples examples = {features, labels, known.count, rows, 0};
        for (uint32_t i = 0; i < count; i++)
            if (fold_of[i] != fold && labels[i] < known.count)
                rows[examples.count++] = i;
        if (!examples.count)
            continue;
        kl_tree_options options = {.trees = 1, .max_depth = KL_TREE_MAX_DEPTH, .min_split = 2};
        kl_forest tree;
        KL_TRY(kl_forest_tune(&examples, fold_of, c->of->folds, &options, err));
        KL_TRY(kl_forest_grow(&examples, &options, &pool, &tree, err));
        float shares[KL_TREE_MAX_CLASSES];
        for (size_t i = 0; i < count; i++)
            if (fold_of[i] == fold)
                picks[i] = known.candidates[kl_forest_predict(&tree, kl_row(features, i), shares)];
    }
    return KL_OK;
}

static kl_status hold_contest(contest *c, kl_pool *pool, kl_train_report *report, kl_error *err)
{
    static const char *const tasks[2][2] = {{"unseen: pick", "unseen: tree's pick"},
                                            {"unseen: first", "unseen: tree's first"}};
    const kl_gallery *gallery = c->of->gallery;
    size_t *picks = KL_NEW(pool, size_t, c->circuits.count);
    if (!picks)
        return kl_no_memory(err);
    for (size_t i = 0; i < c->circuits.count; i++) {
        const kl_exhibit *exhibit = exhibit_of(c, i);
        const kl_outlook *estimates =
            c->of->estimates + c->circuits.at[i] * gallery->candidates.count;
        c->best[i] =
            kl_gallery_best(gallery, exhibit, exhibit->measured, c->of->alpha, c->verdict_first);
        picks[i] = kl_gallery_best(gallery, exhibit, estimates, c->of->alpha, c->verdict_first);
    }
    kl_score scores[2] = {score_of(c, picks)};
    KL_TRY(ask_trees(c, picks, err));
    scores[1] = score_of(c, picks);
    double baseline;
    const kl_cola_candidate fixed = gallery->candidates.at[best_fixed_answer(c, picks, &baseline)];
    for (size_t i = 0; i < KL_COUNT(scores); i++) {
        scores[i].task = tasks[c->verdict_first][i];
        scores[i].baseline = baseline;
        scores[i].baseline_rule = kl_pool_printf(pool, "always %s %s", fixed.lock, fixed.size);
        report->scores[report->score_count++] = scores[i];
    }
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_cola_score_picks(const kl_cola_picks *picks, kl_pool *pool, kl_train_report *report,
                              kl_error *err)
{
    contest c = {.of = picks, .best = KL_NEW(pool, size_t, picks->count)};
    for (uint32_t i = 0; i < picks->count; i++)
        if (!picks->gallery->exhibits.at[i].locked && picks->gallery->exhibits.at[i].complete)
            KL_PUSH(pool, c.circuits, i);
    if (pool->failed)
        return kl_no_memory(err);
    KL_TRY(hold_contest(&c, pool, report, err));
    c.verdict_first = true;
    return hold_contest(&c, pool, report, err);
}
