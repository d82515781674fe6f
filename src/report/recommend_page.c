#include "report/recommend_page.h"

#include <math.h>

#include "report/chart.h"

#define LEAST_OVERHEAD 0.001
#define LEAST_SECONDS 0.001

/* In percent of the plot. */
#define LABEL_WIDTH 30.0
#define LABEL_HEIGHT 10.0

enum { MAX_LABELS = 5, MAX_LABEL_LETTERS = 20 };

/* NAN leaves the candidate out of the plot. */
typedef double security(const kl_advice *advice);

static double error_rate(const kl_advice *advice)
{
    return 1 - advice->kcv;
}

static double attack_seconds(const kl_advice *advice)
{
    return advice->measured ? advice->seconds : NAN;
}

static double chance_to_hold(const kl_advice *advice)
{
    return advice->holds;
}

static const char *name_of(kl_markup *m, const kl_advice *advice)
{
    return kl_phrase(m, "%s&nbsp;%s", kl_escape_short(m, advice->lock, MAX_LABEL_LETTERS),
                     kl_escape(m, advice->size));
}

static const char *tone_of(const kl_advice *advice)
{
    return advice->measured ? kl_verdict_name(advice->verdict) : "estimated";
}

static bool label_hides_a_dot(const kl_chart *chart, const kl_recommendation *r, security *value_of,
                              kl_chart_point at)
{
    for (const kl_advice *a = r->ranking.at; a < r->ranking.at + r->ranking.count; a++) {
        const kl_chart_point dot =
            kl_chart_place(chart, (kl_chart_point){a->area_overhead, value_of(a)});
        if (fabs(dot.x - at.x) < LABEL_WIDTH && dot.y < at.y - 1 && dot.y > at.y - LABEL_HEIGHT)
            return true;
    }
    return false;
}

/* Names the best few, where there is room. */
static void label_leaders(const kl_chart *chart, const kl_recommendation *r, security *value_of)
{
    kl_chart_point taken[MAX_LABELS];
    size_t count = 0;
    for (size_t i = 0; i < r->ranking.count && count < MAX_LABELS; i++) {
        const kl_advice *advice = &r->ranking.at[i];
        const kl_chart_point point = {advice->area_overhead, value_of(advice)},
                             at = kl_chart_place(chart, point);
        bool has_room =
            !isnan(point.x + point.y) && (!i || !label_hides_a_dot(chart, r, value_of, at));
        for (size_t other = 0; other < count; other++)
            has_room &= fabs(taken[other].y - at.y) > LABEL_HEIGHT;
        if (!has_room)
            continue;
        taken[count++] = at;
        kl_chart_label(chart, point,
                       kl_phrase(chart->m, "%zu. %s", i + 1, name_of(chart->m, advice)));
    }
}

static void plot(kl_markup *m, const kl_recommendation *r, kl_axis y, security *value_of)
{
    kl_axis x = {.title = "area overhead", .low = 1, .high = LEAST_OVERHEAD, .logarithmic = true};
    for (const kl_advice *a = r->ranking.at; a < r->ranking.at + r->ranking.count; a++) {
        x.low = fmax(fmin(x.low, a->area_overhead), LEAST_OVERHEAD);
        x.high = fmax(x.high, a->area_overhead);
        y.low = y.logarithmic ? fmax(fmin(y.low, value_of(a)), LEAST_SECONDS) : y.low;
        y.high = fmax(y.high, value_of(a));
    }
    const kl_chart chart = kl_chart_begin(m, x, y);
    for (size_t i = r->ranking.count; i--;) {
        const kl_advice *advice = &r->ranking.at[i];
        if (!isnan(advice->area_overhead + value_of(advice)))
            kl_chart_dot(&chart, (kl_chart_point){advice->area_overhead, value_of(advice)},
                         tone_of(advice), kl_phrase(m, "%zu. %s", i + 1, name_of(m, advice)));
    }
    label_leaders(&chart, r, value_of);
    kl_chart_end(&chart);
}

static void write_plots(kl_markup *m, const kl_recommendation *r)
{
    kl_page_section(m, "plots", "Overhead against security");
    kl_put(m, "<p>Each dot is a lock at one size. The best lie at the top left: hard to break, "
              "and cheap.</p>\n<div class=\"pair\">\n");
    plot(m, r, (kl_axis){.title = "Error rate of the best attack", .high = 1}, error_rate);
    if (r->ranking.at->measured)
        plot(m, r,
             (kl_axis){"Core time until broken or stopped", KL_UNIT_SECONDS, 1, LEAST_SECONDS,
                       .logarithmic = true},
             attack_seconds);
    else
        plot(m, r, (kl_axis){.title = "Chance that it holds", .high = 1}, chance_to_hold);
    kl_put(m, "</div>\n<p class=\"legend\">");
    /* The ranking keeps those of one tone together. */
    for (const kl_advice *a = r->ranking.at; a < r->ranking.at + r->ranking.count; a++)
        if (a == r->ranking.at || tone_of(a) != tone_of(a - 1))
            kl_page_legend(m, tone_of(a), tone_of(a));
    kl_put(m, "</p>\n");
}

static const char *score(kl_markup *m, double value)
{
    return isnan(value) ? "&ndash;" : kl_phrase(m, "%.3f", value);
}

static void write_advice(kl_markup *m, size_t rank, const kl_advice *advice)
{
    kl_put(m, "<tr><td>%zu</td><td class=\"cell\"><b>%s</b></td><td class=\"wide\">", rank,
           name_of(m, advice));
    if (advice->measured)
        kl_put(m, "%s <em>after %s</em>", kl_page_badge(m, advice->verdict),
               kl_page_seconds(m, advice->seconds));
    else if (isnan(advice->holds))
        kl_put(m, "<em>not measured</em>");
    else
        kl_put(m, "<em>estimated: %s to hold</em>", kl_page_percent(m, advice->holds));
    if (advice->reason)
        kl_put(m, " <small>%s</small>", kl_escape(m, advice->reason));
    kl_put(m,
           "</td><td class=\"n\">%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>"
           "<td class=\"n\">%s</td><td class=\"n\">%s</td></tr>\n",
           kl_page_count(m, advice->key_bits), kl_page_percent(m, advice->area_overhead),
           kl_page_percent(m, advice->depth_overhead), score(m, advice->kcv),
           score(m, advice->lsl));
}

static const char *answer_of(kl_markup *m, const kl_recommendation *r)
{
    const kl_advice *best = r->ranking.at;
    if (!best->measured)
        return isnan(best->holds) ? "Nothing was measured" : "An estimate";
    return best->verdict == KL_RESISTED ? kl_phrase(m, "Use %s", name_of(m, best)) : "None held";
}

static kl_status write_body(kl_markup *m, const void *context, kl_error *err)
{
    const kl_recommendation *r = context;
    if (!r->ranking.count)
        return kl_fail(err, KL_INTERNAL, "the ranking is empty");
    kl_page_banner(m, r->ranking.at->verdict, answer_of(m, r),
                   kl_phrase(m, "%s.", kl_page_prose(m, r->summary)));
    write_plots(m, r);
    kl_page_section(m, "ranking", "The ranking");
    kl_put(m,
           "<p>By verdict, then by LSL, which is %g &times; area overhead + %g &times; KCV. KCV is "
           "1 less the error rate of the best attack, so less is better in both. A size is the "
           "share of the gates that are locked.</p>\n",
           r->alpha, 1 - r->alpha);
    kl_page_table(m, "Rank|Lock|Verdict|#Key bits|#Added area|#Added depth|#KCV|#LSL");
    for (size_t i = 0; i < r->ranking.count; i++)
        write_advice(m, i + 1, &r->ranking.at[i]);
    kl_page_table_end(m);
    if (r->estimate.trained_on && !r->ranking.at[r->ranking.count - 1].measured)
        kl_put(m, "<p class=\"aside\">The estimator learned from: %s</p>\n",
               kl_escape(m, r->estimate.trained_on));
    return KL_OK;
}

kl_status kl_recommend_page_write(const kl_page *page, const kl_netlist *original,
                                  const kl_recommendation *recommendation, kl_error *err)
{
    char settings[128];
    snprintf(settings, sizeof settings,
             "Alpha %g, %.1f s in all. Any seed is left out, since it gives the keys.",
             recommendation->alpha, recommendation->seconds);
    const kl_page_content content = {"Recommendation", original->path, write_body, recommendation,
                                     settings};
    return kl_page_write(page, &content, err);
}
