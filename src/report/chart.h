/* Plots as SVG. Places are percentages, so a plot fills any width and its text keeps its size. */
#ifndef KL_REPORT_CHART_H
#define KL_REPORT_CHART_H

#include "draw/markup.h"

typedef enum { KL_UNIT_SHARE, KL_UNIT_SECONDS, KL_UNIT_COUNT } kl_axis_unit;

/* From `low` to `high`, widened to round numbers but for a count. */
typedef struct {
    const char *title; /* markup */
    kl_axis_unit unit;
    double low, high;
    bool logarithmic;
    bool with_zero; /* a logarithmic axis gets one more step, for 0 */
} kl_axis;

typedef struct {
    kl_markup *m;
    kl_axis x, y;
} kl_chart;

typedef struct {
    double x, y;
} kl_chart_point;

/* Opens a figure under the title of `y`, and draws the axes. */
kl_chart kl_chart_begin(kl_markup *m, kl_axis x, kl_axis y);
void kl_chart_end(const kl_chart *chart);

/* Where a value lies, in percent of the plot from its left or its top. */
kl_chart_point kl_chart_place(const kl_chart *chart, kl_chart_point point);

/* Below, `tone` is one or more classes of the style sheet, and texts are markup. */
void kl_chart_band(const kl_chart *chart, double low, double high, const char *tone,
                   const char *text);
void kl_chart_dot(const kl_chart *chart, kl_chart_point point, const char *tone, const char *tip);

/* Beside a point, on the side that has more room. */
void kl_chart_label(const kl_chart *chart, kl_chart_point point, const char *text);

/* Each value holds from its own x to the next, and the last to `end`. */
void kl_chart_steps(const kl_chart *chart, const kl_chart_point *points, size_t count, double end,
                    const char *tone, bool filled);

#endif
