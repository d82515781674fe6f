#include "train/cola_exam.h"

#include <string.h>

#include "train/cola_picks.h"

/* Of so many parts of the samples, two are the test set and one tells when to stop. */
enum { PAPER_PARTS = 20, PAPER_TEST_PARTS = 2 };

/* The paper has 240 netlists, 4,560 pictures with Keras's changes, and 10,560 with its layouts. */
enum { KERAS_COPIES = 19 };

static const char *const unseen_locks[] = {"unsail", "cac"};

/* Any of them may be NULL. */
typedef struct {
    kl_exam *label; /* the classifier's answer */
    kl_exam *pick;  /* the same question put to the estimates, as `recommend` reads them */
    kl_exam *holds; /* of locked netlists */
} papers;

static kl_exam *add_labels(const kl_cola_course *course, const kl_cola *model, kl_protocol protocol,
                           const char *task, const char *left_out)
{
    return kl_exams_add(course->training->exams, protocol, task, left_out, model->classes.at,
                        model->classes.count);
}

static papers add_papers(const kl_cola_course *course, const kl_cola *model, kl_protocol protocol)
{
    static const char *const answers[] = {"needs a lock", "holds"};
    papers made = {.label = add_labels(course, model, protocol, "label", NULL)};
    made.pick = add_labels(course, model, protocol, "lowest LSL", NULL);
    if (course->gallery->options.pictures)
        made.holds = kl_exams_add(course->training->exams, protocol, "own lock holds", NULL,
                                  answers, KL_COUNT(answers));
    return made;
}

static kl_status cut_short(const kl_cola_course *course, kl_protocol protocol, kl_error *err)
{
    kl_exam *exam = kl_exams_add(course->training->exams, protocol, "label", NULL, NULL, 0);
    if (!exam)
        return kl_no_memory(err);
    exam->skipped = "the run was stopped, or its time ran out";
    return KL_OK;
}

/* `outlooks`, unless NULL, receives a row of estimates for each sample. */
static kl_status sit(const kl_cola_course *course, const kl_cola *model, kl_cola_samples samples,
                     bool int8, papers into, kl_outlook *outlooks, kl_error *err)
{
    KL_SCRATCH(pool);
    const size_t candidates = model->candidates.count;
    kl_outlook *own = KL_NEW(&pool, kl_outlook, candidates);
    kl_matrix outputs;
    KL_TRY(kl_cola_answer(model, samples, int8, course->budget->threads, &pool, &outputs, err));
    for (size_t i = 0; i < samples.count; i++) {
        const kl_exhibit *exhibit = samples.at[i].exhibit;
        const float *row = kl_row(outputs, i);
        kl_outlook *estimates = outlooks ? outlooks + i * candidates : own;
        for (size_t c = 0; c < candidates; c++)
            estimates[c] = kl_cola_outlook(row, c);
        const bool holds = course->gallery->options.pictures && exhibit->locked && row[0] >= 0;
        const size_t pick = kl_gallery_best(course->gallery, exhibit, estimates,
                                            course->training->settings[KL_COLA_ALPHA], false);
        const uint32_t label = kl_cola_label(course, model, exhibit);
        if (into.label && label != KL_NONE)
            kl_exam_count(into.label, label,
                          kl_argmax(row + kl_cola_first_class(model), model->classes.count));
        if (into.pick && label != KL_NONE)
            kl_exam_count(into.pick, label, holds ? 0 : model->class_of[pick]);
        if (into.holds && exhibit->locked)
            kl_exam_count(into.holds, exhibit->holds, holds);
    }
    return course->training->exams->pool.failed ? kl_no_memory(err) : KL_OK;
}

static bool is_studied(const kl_cola_course *course, const kl_exhibit *exhibit)
{
    return exhibit->results == course->training->results;
}

typedef struct {
    kl_cola_samples lessons, checks, tests;
} split;

/* Deals all copies at random, so that copies of one netlist land on every side. */
static kl_status split_at_random(const kl_cola_course *course, size_t layouts, size_t copies,
                                 bool (*left_out)(const kl_exhibit *), kl_pool *pool, split *sides,
                                 kl_error *err)
{
    const kl_gallery *gallery = course->gallery;
    kl_random random = kl_random_seeded(course->training->seed);
    kl_cola_samples all = {0};
    for (const kl_exhibit *e = gallery->exhibits.at;
         e < gallery->exhibits.at + gallery->exhibits.count; e++)
        if (is_studied(course, e) && !(left_out && left_out(e)))
            kl_cola_multiply(e, layouts, copies, &random, pool, &all);
    for (size_t i = all.count; i > 1; i--) {
        const size_t other = kl_random_below(&random, i);
        KL_SWAP(all.at[i - 1], all.at[other]);
    }
    *sides = (split){0};
    for (size_t i = 0; i < all.count; i++) {
        const size_t part = i % PAPER_PARTS;
        kl_cola_samples *side = part < PAPER_TEST_PARTS    ? &sides->tests
                                : part == PAPER_TEST_PARTS ? &sides->checks
                                                           : &sides->lessons;
        KL_PUSH(pool, *side, all.at[i]);
    }
    if (pool->failed)
        return kl_no_memory(err);
    if (!sides->lessons.count)
        return kl_fail_at(err, course->training->results_path, 0,
                          "holds too few netlists to split at random");
    return KL_OK;
}

/* `arm` names a part of the ablation; NULL for the whole data set. */
static kl_status examine_arm(const kl_cola_course *course, size_t layouts, size_t copies,
                             const char *arm, kl_error *err)
{
    KL_SCRATCH(pool);
    KL_COLA(model);
    split sides;
    kl_train_report report;
    KL_TRY(split_at_random(course, layouts, copies, NULL, &pool, &sides, err));
    KL_TRY(kl_cola_fit(course, sides.lessons, sides.checks, &model, &report, err));
    if (report.step < report.steps)
        return cut_short(course, KL_PROTOCOL_PAPER, err);
    const papers floats =
        arm ? (papers){.label = add_labels(course, &model, KL_PROTOCOL_PAPER, arm, NULL)}
            : add_papers(course, &model, KL_PROTOCOL_PAPER);
    KL_TRY(sit(course, &model, sides.tests, false, floats, NULL, err));
    if (arm || !course->gallery->options.pictures)
        return KL_OK;
    papers integers = {.label = add_labels(course, &model, KL_PROTOCOL_PAPER, "label, int8", NULL)};
    integers.pick = add_labels(course, &model, KL_PROTOCOL_PAPER, "lowest LSL, int8", NULL);
    return sit(course, &model, sides.tests, true, integers, NULL, err);
}

kl_status kl_cola_examine_paper(const kl_cola_course *course, kl_error *err)
{
    const double *settings = course->training->settings;
    KL_TRY(examine_arm(course, course->gallery->options.layouts, (size_t)settings[KL_COLA_COPIES],
                       NULL, err));
    if (settings[KL_COLA_ABLATION] > 0) {
        KL_TRY(examine_arm(course, 1, KERAS_COPIES, "one layout", err));
        KL_TRY(examine_arm(course, 1, 1, "not augmented", err));
    }
    return KL_OK;
}

bool kl_cola_is_unseen_lock(const kl_exhibit *exhibit)
{
    for (size_t i = 0; exhibit->locked && i < KL_COUNT(unseen_locks); i++)
        if (strcmp(exhibit->source->scheme, unseen_locks[i]) == 0)
            return true;
    return false;
}

kl_status kl_cola_examine_locks(const kl_cola_course *course, kl_error *err)
{
    const kl_gallery *gallery = course->gallery;
    const size_t layouts = gallery->options.layouts;
    const size_t copies = (size_t)course->training->settings[KL_COLA_COPIES];
    KL_SCRATCH(pool);
    KL_COLA(model);
    split sides;
    kl_train_report report;
    KL_TRY(split_at_random(course, layouts, copies, kl_cola_is_unseen_lock, &pool, &sides, err));
    KL_TRY(kl_cola_fit(course, sides.lessons, sides.checks, &model, &report, err));
    if (report.step < report.steps)
        return cut_short(course, KL_PROTOCOL_LOCK, err);
    const papers pooled = add_papers(course, &model, KL_PROTOCOL_LOCK);
    kl_random random = kl_random_seeded(course->training->seed);
    for (size_t s = 0; s < KL_COUNT(unseen_locks); s++) {
        kl_cola_samples tests = {0};
        for (const kl_exhibit *e = gallery->exhibits.at;
             e < gallery->exhibits.at + gallery->exhibits.count; e++)
            if (is_studied(course, e) && e->locked &&
                strcmp(e->source->scheme, unseen_locks[s]) == 0)
                kl_cola_multiply(e, layouts, copies, &random, &pool, &tests);
        if (pool.failed)
            return kl_no_memory(err);
        const papers own = {
            .label = add_labels(course, &model, KL_PROTOCOL_LOCK, "label", unseen_locks[s])};
        KL_TRY(sit(course, &model, tests, true, pooled, NULL, err));
        KL_TRY(sit(course, &model, tests, true, own, NULL, err));
    }
    return KL_OK;
}

/* The netlists as written, in the layout that `recommend` draws. */
static kl_cola_samples as_written(const kl_cola_course *course, bool studied, kl_pool *pool)
{
    kl_cola_samples samples = {0};
    for (size_t i = 0; i < course->gallery->exhibits.count; i++) {
        const kl_exhibit *exhibit = &course->gallery->exhibits.at[i];
        if (is_studied(course, exhibit) == studied)
            KL_PUSH(pool, samples, (kl_cola_sample){.exhibit = exhibit});
    }
    return samples;
}

/* The studied exhibits come first in the gallery, so `all` and `fold_of` are indexed like it. */
static kl_status examine_fold(const kl_cola_course *course, kl_cola_samples all,
                              const uint32_t *fold_of, uint32_t fold, papers *into,
                              kl_outlook *estimates, kl_error *err)
{
    KL_SCRATCH(pool);
    KL_COLA(model);
    const size_t candidates = course->gallery->candidates.count;
    bool *chosen = KL_NEW(&pool, bool, course->gallery->exhibits.count);
    kl_outlook *outlooks = KL_NEW(&pool, kl_outlook, all.count * candidates);
    kl_cola_samples tests = {0};
    for (size_t i = 0; chosen && i < all.count; i++) {
        chosen[i] = fold_of[i] != fold;
        if (!chosen[i])
            KL_PUSH(&pool, tests, all.at[i]);
    }
    if (pool.failed)
        return kl_no_memory(err);
    if (!tests.count)
        return KL_OK;
    kl_train_report report;
    KL_TRY(kl_cola_fit_exhibits(course, chosen, &model, &report, err));
    if (!into->label)
        *into = add_papers(course, &model, KL_PROTOCOL_FAMILY);
    KL_TRY(sit(course, &model, tests, true, *into, outlooks, err));
    for (size_t i = 0; i < tests.count; i++)
        memcpy(estimates + (tests.at[i].exhibit - course->gallery->exhibits.at) * candidates,
               outlooks + i * candidates, candidates * sizeof *outlooks);
    return KL_OK;
}

kl_status kl_cola_examine_families(const kl_cola_course *course, kl_train_report *report,
                                   kl_error *err)
{
    KL_SCRATCH(pool);
    const kl_cola_samples all = as_written(course, true, &pool);
    const size_t folds = (size_t)course->training->settings[KL_COLA_FOLDS];
    uint32_t *families = KL_NEW(&pool, uint32_t, all.count);
    uint32_t *fold_of = KL_NEW(&pool, uint32_t, all.count);
    kl_outlook *estimates =
        KL_NEW(&pool, kl_outlook, all.count * course->gallery->candidates.count);
    if (pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < all.count; i++)
        families[i] = all.at[i].exhibit->family;
    KL_TRY(kl_deal_whole_groups(families, all.count, folds, course->training->seed, fold_of, err));
    const size_t earlier = course->training->exams->list.count;
    papers into = {0};
    for (uint32_t fold = 0; fold < folds; fold++) {
        KL_TRY(examine_fold(course, all, fold_of, fold, &into, estimates, err));
        if (kl_budget_spent(course->budget)) {
            course->training->exams->list.count = earlier;
            return cut_short(course, KL_PROTOCOL_FAMILY, err);
        }
    }
    const kl_cola_picks picks = {course->gallery, all.count,
                                 fold_of,         folds,
                                 estimates,       course->training->settings[KL_COLA_ALPHA]};
    return kl_cola_score_picks(&picks, &course->training->exams->pool, report, err);
}

kl_status kl_cola_examine_held_out(const kl_cola_course *course, const kl_cola *model,
                                   kl_error *err)
{
    KL_SCRATCH(pool);
    const kl_cola_samples tests = as_written(course, false, &pool);
    if (pool.failed)
        return kl_no_memory(err);
    return sit(course, model, tests, true, add_papers(course, model, KL_PROTOCOL_HELD_OUT), NULL,
               err);
}
