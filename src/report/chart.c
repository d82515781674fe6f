#include "report/chart.h"

#include <math.h>

#include "report/page.h"

#define SLACK 1e-9 /* keeps a round number from being rounded outwards once more */

enum { MAX_STEPS = 5 };

/* One, two or five times a power of ten. */
static double step_of(const kl_axis *axis)
{
    const double least = (axis->high - axis->low) / MAX_STEPS * (1 - SLACK);
    const double power = pow(10, floor(log10(least))), times = least / power;
    const double step = power * (times <= 2 ? 2 : times <= 5 ? 5 : 10);
    return axis->unit == KL_UNIT_COUNT ? fmax(step, 1) : step;
}

static kl_axis widened(kl_axis axis)
{
    if (axis.logarithmic) {
        axis.low = pow(10, floor(log10(axis.low) + SLACK));
        axis.high = fmax(pow(10, ceil(log10(axis.high) - SLACK)), 10 * axis.low);
        axis.low /= axis.with_zero ? 10 : 1;
    } else if (axis.unit != KL_UNIT_COUNT) {
        axis.high = fmax(axis.high, axis.low + 0.01);
        const double step = step_of(&axis);
        axis.low = step * floor(axis.low / step + SLACK);
        axis.high = step * ceil(axis.high / step - SLACK);
    }
    return axis;
}

static double percent_along(const kl_axis *axis, double value)
{
    const double least = axis->with_zero && value > 0 ? 10 * axis->low : axis->low;
    value = fmin(fmax(value, least), axis->high);
    return 100 * (axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                                    : (value - axis->low) / (axis->high - axis->low));
}

kl_chart_point kl_chart_place(const kl_chart *chart, kl_chart_point point)
{
    return (kl_chart_point){percent_along(&chart->x, point.x),
                            100 - percent_along(&chart->y, point.y)};
}

/* NAN past the last. */
static double tick_at(const kl_axis *axis, int index)
{
    if (axis->with_zero && !index)
        return 0;
    const double step = axis->logarithmic ? 0 : step_of(axis);
    const double value = axis->logarithmic ? axis->low * pow(10, index)
                                           : step * (ceil(axis->low / step - SLACK) + index);
    return value <= axis->high + SLACK * fabs(axis->high) ? value : NAN;
}

static const char *tick_text(kl_markup *m, const kl_axis *axis, int index)
{
    const double value = tick_at(axis, index);
    return axis->unit == KL_UNIT_SECONDS ? kl_page_seconds(m, value * (1 + SLACK))
           : axis->unit == KL_UNIT_COUNT ? kl_page_count(m, value)
                                         : kl_phrase(m, "%.6g%%", 100 * value + 0.0);
}

kl_chart kl_chart_begin(kl_markup *m, kl_axis x, kl_axis y)
{
    const kl_chart chart = {m, widened(x), widened(y)};
    kl_put(m,
           "<figure class=\"chart\"><figcaption>%s</figcaption>\n"
           "<div><svg role=\"img\" aria-label=\"%s, by %s\">\n",
           y.title, y.title, x.title);
    for (int i = 0; !isnan(tick_at(&chart.y, i)); i++) {
        const double at = 100 - percent_along(&chart.y, tick_at(&chart.y, i));
        kl_put(m,
               "<line x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/>"
               "<text class=\"end\" x=\"-8\" y=\"%.1f%%\" dy=\"4\">%s</text>\n",
               at, at, at, tick_text(m, &chart.y, i));
    }
    for (int i = 0; !isnan(tick_at(&chart.x, i)); i++) {
        const double at = percent_along(&chart.x, tick_at(&chart.x, i));
        kl_put(m,
               "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"/>"
               "<text class=\"middle\" x=\"%.1f%%\" y=\"100%%\" dy=\"19\">%s</text>\n",
               at, at, at, tick_text(m, &chart.x, i));
    }
    kl_put(m, "<text class=\"middle\" x=\"50%%\" y=\"100%%\" dy=\"37\">%s</text>\n", x.title);
    return chart;
}

void kl_chart_end(const kl_chart *chart)
{
    kl_put(chart->m, "</svg></div></figure>\n");
}

void kl_chart_band(const kl_chart *chart, double low, double high, const char *tone,
                   const char *text)
{
    const double top = 100 - percent_along(&chart->y, high),
                 bottom = 100 - percent_along(&chart->y, low);
    kl_put(chart->m,
           "<g class=\"band %s\"><rect y=\"%.1f%%\" width=\"100%%\" height=\"%.1f%%\"/>"
           "<text x=\"6\" y=\"%.1f%%\" dy=\"-6\">%s</text></g>\n",
           tone, top, bottom - top, bottom, text);
}

void kl_chart_dot(const kl_chart *chart, kl_chart_point point, const char *tone, const char *tip)
{
    const kl_chart_point at = kl_chart_place(chart, point);
    kl_put(
        chart->m,
        "<circle class=\"%s\" cx=\"%.1f%%\" cy=\"%.1f%%\" r=\"4.5\"><title>%s</title></circle>\n",
        tone, at.x, at.y, tip);
}

void kl_chart_label(const kl_chart *chart, kl_chart_point point, const char *text)
{
    const kl_chart_point at = kl_chart_place(chart, point);
    const bool leftwards = at.x > 60;
    kl_put(chart->m,
           "<text class=\"label%s\" x=\"%.1f%%\" y=\"%.1f%%\" dx=\"%d\" dy=\"-7\">%s</text>\n",
           leftwards ? " end" : "", at.x, at.y, leftwards ? -7 : 7, text);
}

/* A path takes no percentages, so it is stretched from a square of 100 by 100. */
void kl_chart_steps(const kl_chart *chart, const kl_chart_point *points, size_t count, double end,
                    const char *tone, bool filled)
{
    if (!count)
        return;
    kl_chart_point last = kl_chart_place(chart, points[0]);
    kl_put(chart->m,
           "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">"
           "<path class=\"%s %s\" d=\"M%.2f %.1fV%.1f",
           filled ? "area" : "steps", tone, last.x, filled ? 100 : last.y, last.y);
    for (size_t i = 1; i < count; i++) {
        const kl_chart_point next = kl_chart_place(chart, points[i]);
        if (fabs(next.y - last.y) < 0.1)
            continue;
        kl_put(chart->m, "H%.2fV%.1f", next.x, next.y);
        last = next;
    }
    kl_put(chart->m, "H%.2f%s\"/></svg>\n", percent_along(&chart->x, end), filled ? "V100Z" : "");
}
