#include "train/cola_course.h"

#include <math.h>

#include "learn/muon.h"
#include "train/cola_crew.h"
#include "train/loop.h"

enum { VALIDATIONS = 16, MOST_CHECKS = 512, HELD_BACK_PARTS = 8, WARM_UP_STEPS = 30 };

#define GRADIENT_CLIP 5.0F
#define LEAST_SPREAD 0.1

typedef struct {
    const kl_cola_course *course;
    kl_cola *model;
    kl_cola_crew crew;
    kl_cola_samples lessons[2]; /* of originals, and of locked netlists */
    kl_cola_samples checks, batch;
    bool checks_are_lessons;
} state;

void kl_cola_multiply(const kl_exhibit *exhibit, size_t layouts, size_t copies, kl_random *random,
                      kl_pool *pool, kl_cola_samples *samples)
{
    for (size_t i = 0; i < copies; i++)
        KL_PUSH(
            pool, *samples,
            (kl_cola_sample){exhibit, i % layouts, i < layouts ? 0 : kl_random_next(random) | 1});
}

static double setting(const state *s, size_t index)
{
    return s->course->training->settings[index];
}

/* Originals are few, and are what `recommend` is mostly asked about, so they fill half a batch. */
static kl_status take_step(void *context, uint64_t step, double *loss, kl_error *err)
{
    state *s = context;
    const kl_training *training = s->course->training;
    kl_random random = kl_random_seeded(kl_mix(training->seed) + step);
    for (size_t i = 0; i < s->batch.count; i++) {
        const kl_cola_samples from = s->lessons[s->lessons[i % 2].count ? i % 2 : 1 - i % 2];
        s->batch.at[i] = from.at[kl_random_below(&random, from.count)];
    }
    KL_TRY(kl_cola_crew_learn(&s->crew, s->course, s->batch, loss, err));
    const double warmth = fmin(1, (double)(step + 1) / WARM_UP_STEPS);
    const double left = 1 - (double)step / (double)training->steps;
    const kl_adam adam = {.rate = (float)(setting(s, KL_COLA_RATE) * warmth * left),
                          .decay = (float)setting(s, KL_COLA_DECAY),
                          .clip = GRADIENT_CLIP};
    return kl_muon_step(s->crew.compute, &s->model->params, adam, err);
}

typedef struct {
    size_t right, all;
    size_t *truths;  /* by class */
    size_t netlists; /* behind the answers, since copies of one add no evidence */
} tally;

static void count(tally *t, size_t truth, size_t answer)
{
    t->right += truth == answer;
    t->all++;
    t->truths[truth]++;
}

static void count_answers(const state *s, const kl_exhibit *exhibit, const float *outputs,
                          tally tallies[KL_COLA_LOSSES])
{
    const kl_cola *model = s->model;
    for (size_t c = 0; c < model->candidates.count; c++) {
        const float holds = exhibit->measured[c].of[KL_COLA_HOLDS];
        if (!isnan(holds))
            count(&tallies[KL_LOSS_ESTIMATES], holds >= 0.5F,
                  outputs[kl_cola_output(c, KL_COLA_HOLDS)] >= 0);
    }
    const uint32_t label = kl_cola_label(s->course, model, exhibit);
    if (label != KL_NONE)
        count(&tallies[KL_LOSS_LABEL], label,
              kl_argmax(outputs + kl_cola_first_class(model), model->classes.count));
    if (exhibit->locked && kl_cnn_reads_pictures(&model->cnn))
        count(&tallies[KL_LOSS_HOLDS], exhibit->holds, outputs[0] >= 0);
}

static kl_score score_of(tally t, size_t classes, const char *task, double loss)
{
    size_t most = 0;
    for (size_t c = 0; c < classes; c++)
        most = KL_MAX(most, t.truths[c]);
    return (kl_score){.task = task,
                      .loss = loss,
                      .accuracy = (double)t.right / (double)KL_MAX(t.all, 1),
                      .baseline = (double)most / (double)KL_MAX(t.all, 1),
                      .baseline_rule = "commonest answer",
                      .samples = t.netlists};
}

static kl_status validate(void *context, kl_train_report *report, kl_error *err)
{
    static const char *const tasks[2][KL_COLA_LOSSES] = {
        {"candidate holds", "label", "own lock holds"},
        {"trained on: candidate holds", "trained on: label", "trained on: own lock holds"}};
    const state *s = context;
    const size_t classes = s->model->classes.count;
    KL_SCRATCH(pool);
    float *unused = KL_NEW(&pool, float, kl_cola_output_count(s->model));
    bool *seen = KL_NEW(&pool, bool, s->course->gallery->exhibits.count);
    tally tallies[KL_COLA_LOSSES];
    for (size_t i = 0; i < KL_COLA_LOSSES; i++)
        tallies[i] = (tally){.truths = KL_NEW(&pool, size_t, classes)};
    kl_matrix outputs;
    KL_TRY(kl_cola_answer(s->model, s->checks, false, s->course->budget->threads, &pool, &outputs,
                          err));
    double losses[KL_COLA_LOSSES] = {0};
    for (size_t i = 0; i < s->checks.count; i++) {
        const kl_exhibit *exhibit = s->checks.at[i].exhibit;
        kl_cola_loss(s->course, s->model, exhibit, kl_row(outputs, i), losses, unused);
        size_t before[KL_COLA_LOSSES];
        for (size_t t = 0; t < KL_COLA_LOSSES; t++)
            before[t] = tallies[t].all;
        count_answers(s, exhibit, kl_row(outputs, i), tallies);
        bool *met = &seen[exhibit - s->course->gallery->exhibits.at];
        for (size_t t = 0; t < KL_COLA_LOSSES; t++)
            tallies[t].netlists += !*met && tallies[t].all > before[t];
        *met = true;
    }
    for (size_t i = 0; i < KL_COLA_LOSSES; i++)
        if (tallies[i].all || i == KL_LOSS_ESTIMATES)
            report->scores[report->score_count++] =
                score_of(tallies[i], classes, tasks[s->checks_are_lessons][i],
                         losses[i] / (double)s->checks.count);
    return KL_OK;
}

/* An untrained network then gives each candidate its mean, and has only the differences to learn.
 */
static void start_at_means(kl_cola *model, kl_cola_samples samples)
{
    float *bias = model->cnn.layers[model->cnn.count - 1].linear.bias->values.at;
    for (size_t c = 0; c < model->candidates.count; c++) {
        for (size_t q = 0; q < KL_COLA_QUANTITIES; q++) {
            const bool chance = q < KL_COLA_OVERHEAD;
            double sum = 0, known = 0;
            for (size_t i = 0; i < samples.count; i++) {
                const float value = samples.at[i].exhibit->measured[c].of[q];
                sum += isnan(value) ? 0 : chance ? value : kl_cola_encode(q, value);
                known += !isnan(value);
            }
            /* With no verdict to go by, a candidate counts as broken. */
            const float mean = known > 0 ? (float)(sum / known) : (float)(q == KL_COLA_KCV);
            bias[kl_cola_output(c, q)] = chance ? kl_cola_encode(q, mean) : mean;
        }
    }
}

static void fit_standardisation(kl_cola *model, kl_cola_samples samples)
{
    for (size_t f = 0; f < KL_COLA_FEATURES; f++) {
        double mean = 0, square = 0;
        for (size_t i = 0; i < samples.count; i++) {
            const double value = samples.at[i].exhibit->features[f];
            mean += value / (double)samples.count;
            square += value * value / (double)samples.count;
        }
        model->centre->values.at[f] = (float)mean;
        model->spread->values.at[f] =
            (float)sqrt(fmax(square - mean * mean, LEAST_SPREAD * LEAST_SPREAD));
    }
}

/* The sizes of the smallest and the largest netlist, from their features. */
static json_t *gates_json(kl_cola_samples samples)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < samples.count; i++) {
        const double gates = roundf(expm1f(samples.at[i].exhibit->features[KL_F_GATES]));
        least = fmin(least, gates);
        most = fmax(most, gates);
    }
    return json_pack("[II]", (json_int_t)fmin(least, most), (json_int_t)most);
}

static void state_free(state *s)
{
    kl_cola_crew_free(&s->crew);
}

kl_status kl_cola_fit(const kl_cola_course *course, kl_cola_samples lessons, kl_cola_samples checks,
                      kl_cola *model, kl_train_report *report, kl_error *err)
{
    const kl_training *training = course->training;
    const kl_gallery *gallery = course->gallery;
    KL_TRY(kl_cola_new(gallery->candidates, gallery->options.pictures, training->seed, model, err));
    start_at_means(model, lessons);
    if (!gallery->options.pictures)
        fit_standardisation(model, lessons);

    KL_SCRATCH(pool);
    KL_AUTO(state_free)
    state s = {.course = course, .model = model, .checks_are_lessons = checks.at == lessons.at};
    s.batch.count = (size_t)setting(&s, KL_COLA_BATCH);
    s.batch.at = KL_NEW(&pool, kl_cola_sample, s.batch.count);
    for (size_t i = 0; i < lessons.count; i++)
        KL_PUSH(&pool, s.lessons[lessons.at[i].exhibit->locked], lessons.at[i]);
    const size_t kept = KL_MIN(checks.count, MOST_CHECKS);
    for (size_t i = 0; i < kept; i++)
        KL_PUSH(&pool, s.checks, checks.at[i * checks.count / kept]);
    json_auto_t *about = kl_cola_describe(model);
    if (pool.failed || json_object_set_new(about, "gates", gates_json(s.lessons[0])) != 0 ||
        json_object_set_new(about, "locked_gates", gates_json(s.lessons[1])) != 0)
        return kl_no_memory(err);
    KL_TRY(kl_cola_crew_start(&s.crew, model, course->budget->threads, err));
    const kl_train_loop loop = {.params = &model->params,
                                .context = &s,
                                .validate_every = KL_MAX(training->steps / VALIDATIONS, 10),
                                .step = take_step,
                                .validate = validate,
                                .patience = (unsigned)setting(&s, KL_COLA_PATIENCE),
                                .about = about};
    return kl_train_loop_run(&loop, training, course->budget, report, err);
}

kl_status kl_cola_fit_exhibits(const kl_cola_course *course, const bool *chosen, kl_cola *model,
                               kl_train_report *report, kl_error *err)
{
    const kl_gallery *gallery = course->gallery;
    KL_SCRATCH(pool);
    kl_random random = kl_random_seeded(course->training->seed);
    kl_cola_samples all = {0}, sides[2] = {{0}};
    kl_ids families = {0};
    for (size_t i = 0; i < gallery->exhibits.count; i++)
        if (chosen[i])
            kl_cola_multiply(&gallery->exhibits.at[i], gallery->options.layouts,
                             (size_t)course->training->settings[KL_COLA_COPIES], &random, &pool,
                             &all);
    for (size_t i = 0; i < all.count; i++)
        KL_PUSH(&pool, families, all.at[i].exhibit->family);
    uint32_t *part_of = KL_NEW(&pool, uint32_t, all.count), last = 0;
    if (pool.failed)
        return kl_no_memory(err);
    if (course->training->settings[KL_COLA_PATIENCE] == 0)
        return kl_cola_fit(course, all, all, model, report, err);
    KL_TRY(kl_deal_whole_groups(families.at, all.count, HELD_BACK_PARTS, course->training->seed,
                                part_of, err));
    for (size_t i = 0; i < all.count; i++)
        last = KL_MAX(last, part_of[i]);
    for (size_t i = 0; i < all.count; i++)
        KL_PUSH(&pool, sides[part_of[i] == last], all.at[i]);
    if (pool.failed)
        return kl_no_memory(err);
    if (!last)
        return kl_fail_at(err, course->training->results_path, 0,
                          "too few circuit families: one is held back to tell when to stop, and "
                          "none would be left to train on");
    return kl_cola_fit(course, sides[0], sides[1], model, report, err);
}
