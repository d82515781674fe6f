/* Error rate and Hamming distance over time. */
#include <math.h>

#include "report/audit/sections.h"
#include "report/chart.h"

#define EARLIEST_SECONDS 0.001
#define LEAST_DISTANCE 1e-5
#define DOT_SPACING 2.0 /* percent of the plot */

enum { TONES = 7 };

typedef double measure(const kl_judgement *judgement);

static double error_rate(const kl_judgement *judgement)
{
    return judgement->error_rate;
}

static double hamming_distance(const kl_judgement *judgement)
{
    return judgement->hamming_distance;
}

/* By how many judged trials beat it, so that the strongest get the colours. */
static size_t rank_of(const kl_audit *audit, const kl_trial *trial)
{
    size_t rank = 0;
    for (const kl_trial *other = audit->trials; other < audit->trials + audit->trial_count; other++)
        rank += other->judged &&
                (kl_judgement_better(&other->judgement, &trial->judgement) ||
                 (other < trial && !kl_judgement_better(&trial->judgement, &other->judgement)));
    return rank;
}

static const char *tone_of(kl_markup *m, size_t rank)
{
    return rank < TONES ? kl_phrase(m, "series%zu", rank) : "faint";
}

/* From the last backwards, leaving out those that would cover the one before. */
static void plot_trial(const kl_chart *chart, const kl_audit *audit, const kl_trial *trial,
                       measure *value_of)
{
    kl_markup *m = chart->m;
    kl_chart_point last = {INFINITY, INFINITY};
    for (size_t i = audit->history.count; i--;) {
        const kl_moment *moment = &audit->history.at[i];
        const kl_chart_point point = {moment->seconds, value_of(&moment->judgement)},
                             at = kl_chart_place(chart, point);
        if (moment->trial != trial || hypot(at.x - last.x, at.y - last.y) < DOT_SPACING)
            continue;
        kl_chart_dot(chart, point, tone_of(m, rank_of(audit, trial)),
                     kl_phrase(m, "%s: %s after %s", trial->attack->name,
                               kl_page_percent(m, point.y), kl_page_seconds(m, point.x)));
        last = at;
    }
}

static void plot(const kl_chart *chart, const kl_audit *audit, measure *value_of)
{
    kl_chart_point *best = KL_NEW(&chart->m->pool, kl_chart_point, audit->history.count);
    for (size_t i = 0; best && i < audit->history.count; i++) {
        const kl_moment *moment = &audit->history.at[i];
        best[i] = (kl_chart_point){moment->seconds,
                                   fmin(value_of(&moment->judgement), i ? best[i - 1].y : 1)};
    }
    kl_chart_steps(chart, best, best ? audit->history.count : 0, audit->seconds, "ink", false);
    for (size_t i = 0; i < audit->trial_count; i++)
        plot_trial(chart, audit, &audit->trials[i], value_of);
    kl_chart_end(chart);
}

static kl_axis distance_axis(const kl_audit *audit)
{
    kl_axis axis = {.title = "Hamming distance", .low = 0.01, .high = 1, .logarithmic = true};
    for (size_t i = 0; i < audit->history.count; i++) {
        const double distance = audit->history.at[i].judgement.hamming_distance;
        axis.with_zero |= distance == 0;
        axis.low = distance > 0 ? fmin(axis.low, distance) : axis.low;
    }
    return axis;
}

static void write_legend(kl_markup *m, const kl_audit *audit)
{
    bool others = false;
    kl_put(m, "<p class=\"legend\">");
    kl_page_legend(m, "line ink", "best so far");
    for (const kl_trial *trial = audit->trials; trial < audit->trials + audit->trial_count;
         trial++) {
        const size_t rank = rank_of(audit, trial);
        others |= trial->judged && rank >= TONES;
        if (trial->judged && rank < TONES)
            kl_page_legend(m, tone_of(m, rank), trial->attack->name);
    }
    if (others)
        kl_page_legend(m, "faint", "others");
    kl_put(m, "</p>\n");
}

void kl_section_history(kl_markup *m, const kl_findings *f)
{
    const kl_audit *audit = f->audit;
    if (!audit->history.count)
        return;
    kl_page_section(m, "history", "How close they came, and when");
    kl_put(m, "<p>Each dot is a circuit that an attack recovered. The lower it lies, the better "
              "the copy.</p>\n<div class=\"pair\">\n");
    const kl_axis time = {
        .title = "time since the start",
        .unit = KL_UNIT_SECONDS,
        .low = fmax(audit->history.at[0].seconds, fmax(EARLIEST_SECONDS, audit->seconds / 1000)),
        .high = audit->seconds,
        .logarithmic = true};
    const kl_chart errors = kl_chart_begin(m, time, (kl_axis){.title = "Error rate", .high = 1});
    kl_chart_band(&errors, 0, KL_UNSAFE_ERROR_RATE, "unsafe", "unsafe");
    kl_chart_band(&errors, KL_UNSAFE_ERROR_RATE, KL_SEMI_SAFE_ERROR_RATE, "semi-safe", "semi-safe");
    plot(&errors, audit, error_rate);

    /* The verdict's limits are on the locked outputs alone. */
    const double locked_share =
        (double)f->corruption->locked_count / (double)f->locked->outputs.count;
    const double unsafe = locked_share * KL_UNSAFE_DISTANCE;
    kl_axis axis = distance_axis(audit);
    axis.low = fmax(fmin(axis.low, unsafe / 2), LEAST_DISTANCE);
    const kl_chart distances = kl_chart_begin(m, time, axis);
    kl_chart_band(&distances, 0, unsafe, "unsafe", "unsafe");
    kl_chart_band(&distances, unsafe, locked_share * KL_SEMI_SAFE_DISTANCE, "semi-safe",
                  "semi-safe");
    plot(&distances, audit, hamming_distance);
    kl_put(m, "</div>\n");
    write_legend(m, audit);
}
