/* Corruption by output. */
#include <math.h>
#include <stdlib.h>

#include "report/audit/sections.h"
#include "report/chart.h"

enum { MAX_COLUMNS = 256, MAX_ROWS = 12, END_ROWS = 5 };

typedef struct {
    size_t index;
    double random, best; /* how often it is wrong under random keys, and in the best copy */
} output;

static int most_corrupted_first(const void *first, const void *second)
{
    const output *a = first, *b = second;
    if (a->random != b->random)
        return a->random < b->random ? 1 : -1;
    return a->index > b->index ? 1 : -1;
}

static output *sorted_locked_outputs(kl_markup *m, const kl_findings *f)
{
    const kl_corruption *c = f->corruption;
    output *outputs = KL_NEW(&m->pool, output, c->locked_count), *next = outputs;
    for (size_t i = 0; outputs && i < f->locked->outputs.count; i++)
        if (c->locked[i])
            *next++ = (output){i, c->random_keys.shares[i], c->best_circuit.shares[i]};
    if (outputs)
        qsort(outputs, c->locked_count, sizeof *outputs, most_corrupted_first);
    return outputs;
}

static void write_summary(kl_markup *m, const kl_findings *f, const output *outputs)
{
    const kl_corruption *c = f->corruption;
    double sum = 0, exact = 0;
    for (size_t i = 0; i < c->locked_count; i++) {
        sum += outputs[i].random;
        exact += outputs[i].best == 0;
    }
    kl_put(m,
           "<p>The key reaches <b>%s of %s</b>%s. Under random keys, %s of their bits %s; 50%% "
           "would tell an attacker nothing.",
           kl_page_count(m, (double)c->locked_count),
           kl_page_things(m, f->locked->outputs.count, "output"),
           f->locked->flops.count ? ", counting each flip-flop's data input as one" : "",
           kl_page_percent(m, sum / (double)c->locked_count),
           c->against_oracle ? "are wrong"
                             : "differ from those under one more random key, which stands in "
                               "for the oracle");
    if (c->best_circuit.patterns)
        kl_put(m, " The best copy, from <b>%s</b>, has <b>%s</b> of these outputs right on all %s.",
               f->audit->best->attack->name, kl_page_count(m, exact),
               kl_page_things(m, c->best_circuit.patterns, "pattern"));
    kl_put(m, "</p>\n");
}

static void plot(kl_markup *m, const kl_corruption *c, const output *outputs)
{
    const size_t count = c->locked_count, columns = KL_MIN(count, MAX_COLUMNS);
    kl_chart_point random[MAX_COLUMNS], best[MAX_COLUMNS];
    double highest = 0.5, worst_copy = 0;
    for (size_t column = 0; column < columns; column++) {
        const size_t first = column * count / columns, end = (column + 1) * count / columns;
        random[column] = best[column] = (kl_chart_point){(double)first, 0};
        for (size_t i = first; i < end; i++) {
            random[column].y += outputs[i].random / (double)(end - first);
            best[column].y += outputs[i].best / (double)(end - first);
        }
        worst_copy = fmax(worst_copy, best[column].y);
        highest = fmax(highest, fmax(random[column].y, worst_copy));
    }
    const kl_chart chart = kl_chart_begin(
        m,
        (kl_axis){.title = columns < count ? "outputs, the most corrupted first, in groups"
                                           : "outputs, the most corrupted first",
                  .unit = KL_UNIT_COUNT,
                  .high = (double)count},
        (kl_axis){.title = "How often an output is wrong", .high = highest});
    kl_chart_steps(&chart, random, columns, (double)count, "random", true);
    kl_chart_steps(&chart, best, c->best_circuit.patterns ? columns : 0, (double)count, "copy",
                   true);
    kl_chart_end(&chart);
    kl_put(m, "<p class=\"legend\">");
    kl_page_legend(m, "random", "under random keys");
    if (c->best_circuit.patterns)
        kl_page_legend(m, "copy", worst_copy > 0 ? "in the best copy" : "in the best copy: never");
    kl_put(m, "</p>\n");
}

static void write_row(kl_markup *m, const kl_findings *f, const output *o)
{
    kl_put(m, "<tr><td>%s%s</td><td class=\"bars\">%s</td>",
           kl_page_name(m, kl_output_name(f->locked, o->index)),
           o->index < f->locked->output_ports.count ? "" : " <em>flip-flop</em>",
           kl_page_bar(m, o->random, "random", kl_page_percent(m, o->random)));
    if (f->corruption->best_circuit.patterns)
        kl_put(m, "<td class=\"bars\">%s</td>",
               kl_page_bar(m, o->best, "copy", kl_page_percent(m, o->best)));
    kl_put(m, "</tr>\n");
}

void kl_section_outputs(kl_markup *m, const kl_findings *f)
{
    const kl_corruption *c = f->corruption;
    const size_t count = c->locked_count;
    kl_page_section(m, "outputs", "Corruption by output");
    const output *outputs = sorted_locked_outputs(m, f);
    if (!outputs || !count) {
        kl_put(m, "<p>The key reaches no output.</p>\n");
        return;
    }
    write_summary(m, f, outputs);
    if (count > MAX_ROWS)
        plot(m, c, outputs);
    kl_page_table(m, c->best_circuit.patterns
                         ? "Output|Wrong under random keys|Wrong in the best copy"
                         : "Output|Wrong under random keys");
    for (size_t i = 0; i < count; i++) {
        if (count > MAX_ROWS && i == END_ROWS) {
            i = count - END_ROWS;
            kl_put(m, "<tr><td colspan=\"%d\"><em>%s in between</em></td></tr>\n",
                   c->best_circuit.patterns ? 3 : 2, kl_page_things(m, i - END_ROWS, "output"));
        }
        write_row(m, f, &outputs[i]);
    }
    kl_page_table_end(m);
}
