#include "train/loop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "learn/weights.h"

#define SECONDS_BETWEEN_REPORTS 5.0

typedef struct {
    const kl_train_loop *loop;
    const kl_training *training;
    kl_params best;        /* a view of the parameters with values of its own */
    kl_train_report *kept; /* the scores of `best`, and the steps done */
    double started, reported, loss_sum;
    uint64_t loss_count;
    unsigned stale; /* validations since the last that was better */
} run;

static void report_progress(run *r, kl_train_report *report)
{
    r->reported = kl_now();
    report->step = r->kept->step;
    report->steps = r->kept->steps;
    report->seconds = r->kept->seconds = r->reported - r->started;
    if (r->loss_count)
        r->kept->loss = r->loss_sum / (double)r->loss_count;
    report->loss = r->kept->loss;
    r->loss_sum = 0;
    r->loss_count = 0;
    if (r->training->progress)
        r->training->progress(r->training->context, report);
}

static double total_loss(const kl_train_report *report)
{
    double loss = 0;
    for (size_t i = 0; i < report->score_count; i++)
        loss += report->scores[i].loss;
    return loss;
}

static void keep_best(run *r, const kl_train_report *latest)
{
    const size_t *ends = r->loop->network_ends;
    const bool first = r->kept->score_count == 0, better = total_loss(latest) < total_loss(r->kept);
    r->stale++;
    for (size_t i = 0; i < latest->score_count; i++) {
        if (!first && !(ends ? latest->scores[i].loss < r->kept->scores[i].loss : better))
            continue;
        const size_t start = ends && i ? ends[i - 1] : 0, end = ends ? ends[i] : r->best.count;
        memcpy(r->best.values + start, r->loop->params->values + start,
               (end - start) * sizeof(float));
        r->kept->scores[i] = latest->scores[i];
        r->stale = 0;
    }
    r->kept->score_count = latest->score_count;
}

static json_t *recipe_of(const run *r)
{
    json_t *recipe = kl_training_recipe(r->training);
    if (r->loop->about && json_object_update(recipe, r->loop->about) != 0) {
        json_decref(recipe);
        return NULL;
    }
    return recipe;
}

static kl_status save(const run *r, kl_error *err)
{
    const kl_training *training = r->training;
    json_auto_t *recipe = recipe_of(r);
    if (json_object_set_new(recipe, "steps_done", json_integer((json_int_t)r->kept->step)) ||
        json_object_set_new(recipe, "stale_validations", json_integer(r->stale)) ||
        json_object_set_new(recipe, "validation", kl_scores_json(r->kept)))
        return kl_no_memory(err);
    const char *kind = training->trainer->name;
    KL_TRY(kl_weights_write(training->path, kind, recipe, &r->best, KL_WEIGHTS_HALF, err));
    if (r->kept->step < r->kept->steps)
        return kl_weights_write(training->checkpoint_path, kind, recipe, r->loop->params,
                                KL_WEIGHTS_CHECKPOINT, err);
    unlink(training->checkpoint_path);
    return KL_OK;
}

static kl_status validate_and_save(run *r, kl_error *err)
{
    kl_train_report latest = {0};
    KL_TRY(r->loop->validate(r->loop->context, &latest, err));
    if (!isfinite(total_loss(&latest)))
        return kl_fail(err, KL_BAD_INPUT, "the training diverged; try a lower learning rate");
    keep_best(r, &latest);
    if (r->loop->patience && r->stale >= r->loop->patience)
        r->kept->steps = r->kept->step;
    report_progress(r, &latest);
    return r->training->path ? save(r, err) : KL_OK;
}

/* Compares as text, since the file holds its numbers rounded. */
static bool same_json(const json_t *a, const json_t *b)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(KL_RECIPE_DIGITS);
    char *first = json_dumps(a, flags), *second = json_dumps(b, flags);
    const bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

static kl_status load_own(run *r, const char *path, kl_params *params, uint64_t *steps_done,
                          kl_error *err)
{
    KL_WEIGHTS(weights);
    KL_TRY(kl_weights_open(path, r->training->trainer->name, &weights, err));
    json_auto_t *recipe = recipe_of(r);
    for (void *at = json_object_iter(recipe); at; at = json_object_iter_next(recipe, at)) {
        const char *field = json_object_iter_key(at);
        if (!same_json(json_object_iter_value(at), json_object_get(weights.recipe, field)))
            return kl_fail_at(err, path, 0,
                              "cannot resume: this run differs from that one in its %s", field);
    }
    r->stale = (unsigned)json_integer_value(json_object_get(weights.recipe, "stale_validations"));
    *steps_done = (uint64_t)json_integer_value(json_object_get(weights.recipe, "steps_done"));
    return kl_weights_load(&weights, params, err);
}

/* Validates the weights kept so far, which later ones have to beat, then loads the checkpoint. */
static kl_status resume(run *r, kl_error *err)
{
    kl_params *params = r->loop->params;
    kl_train_report earlier = {0};
    if (access(r->training->checkpoint_path, F_OK) != 0)
        return kl_fail_at(err, r->training->checkpoint_path, 0,
                          "there is no checkpoint to resume from");
    if (access(r->training->path, F_OK) == 0) {
        KL_TRY(load_own(r, r->training->path, params, &earlier.step, err));
        KL_TRY(r->loop->validate(r->loop->context, &earlier, err));
        keep_best(r, &earlier);
    }
    return load_own(r, r->training->checkpoint_path, params, &r->kept->step, err);
}

kl_status kl_train_loop_run(const kl_train_loop *loop, const kl_training *training,
                            const kl_budget *budget, kl_train_report *report, kl_error *err)
{
    KL_SCRATCH(pool);
    run r = {loop, training, *loop->params, report, .started = kl_now(), .reported = kl_now()};
    r.best.values = KL_NEW(&pool, float, r.best.count);
    if (pool.failed)
        return kl_no_memory(err);
    *report = (kl_train_report){.steps = training->steps};
    if (training->resume) {
        KL_TRY(resume(&r, err));
    } else if (training->start_path) {
        KL_TRY(kl_weights_read(training->start_path, training->trainer->name, loop->params, err));
        kl_adam_reset(loop->params);
    }

    for (bool last = false; !last && report->step < report->steps;) {
        double loss = 0;
        KL_TRY(loop->step(loop->context, report->step, &loss, err));
        r.loss_sum += loss;
        r.loss_count++;
        last = ++report->step == training->steps || kl_budget_spent(budget);
        if (last || report->step % KL_MAX(loop->validate_every, 1) == 0)
            KL_TRY(validate_and_save(&r, err));
        else if (kl_now() - r.reported > SECONDS_BETWEEN_REPORTS)
            report_progress(&r, &(kl_train_report){0});
    }
    if (report->score_count)
        memcpy(loop->params->values, r.best.values, r.best.count * sizeof(float));
    return KL_OK;
}
