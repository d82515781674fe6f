#include "report/study_page.h"

#include <math.h>
#include <string.h>

#include "study/request.h"

enum { MAX_ROWS = 200, MAX_CAUSES = 20 };

typedef struct {
    size_t of[KL_VERDICT_COUNT];
    size_t unfinished;  /* among the unjudged */
    double log_seconds; /* summed over the unsafe */
} cell;

typedef struct {
    size_t cases, priced;
    double overhead; /* summed over the priced */
    cell *cells;     /* for each attack, then for all together */
} row;

typedef struct {
    kl_pool pool;
    kl_names attacks, labels;
    KL_VECTOR(row) rows; /* by label */
} table;

/* As markup. */
typedef const char *row_label(kl_markup *m, const kl_case *c);

static void table_free(table *t)
{
    kl_names_free(&t->attacks);
    kl_names_free(&t->labels);
    kl_pool_free(&t->pool);
}

static const char *by_lock(kl_markup *m, const kl_case *c)
{
    return kl_page_name(m, c->lock);
}

static const char *by_size(kl_markup *m, const kl_case *c)
{
    const bool in_bits = !c->size[strspn(c->size, "0123456789")];
    return kl_phrase(m, "%s %s%s", by_lock(m, c), kl_escape(m, c->size),
                     in_bits ? "&nbsp;bits" : "");
}

static const char *by_circuit(kl_markup *m, const kl_case *c)
{
    return kl_page_name(m, c->circuit);
}

static uint32_t number_of(kl_names *names, const char *text)
{
    return kl_names_intern(names, text, strlen(text));
}

static void count_case(table *t, row *r, const kl_case *c)
{
    r->cases++;
    r->priced += !isnan(c->area_overhead);
    r->overhead += isnan(c->area_overhead) ? 0 : c->area_overhead;
    r->cells[t->attacks.texts.count].of[c->verdict]++;
    for (const kl_run *run = c->runs; run < c->runs + c->run_count; run++) {
        cell *own = &r->cells[number_of(&t->attacks, run->attack)];
        own->of[run->verdict]++;
        own->unfinished += run->status != KL_JOB_DONE;
        own->log_seconds += run->verdict == KL_UNSAFE ? log(fmax(run->seconds, 1e-4)) : 0;
    }
}

static kl_status fill(table *t, const kl_results *results, row_label *label_of, kl_error *err)
{
    const kl_case *end = results->cases.at + results->cases.count;
    for (const kl_case *c = results->cases.at; c < end; c++)
        for (size_t i = 0; i < c->run_count; i++)
            if (number_of(&t->attacks, c->runs[i].attack) == KL_NONE)
                return kl_no_memory(err);
    for (const kl_case *c = results->cases.at; c < end; c++) {
        KL_MARKUP(scratch, NULL);
        const uint32_t index = number_of(&t->labels, label_of(&scratch, c));
        if (index == t->rows.count)
            KL_PUSH(&t->pool, t->rows,
                    (row){.cells = KL_NEW(&t->pool, cell, t->attacks.texts.count + 1)});
        if (index >= t->rows.count || t->pool.failed || scratch.pool.failed)
            return kl_no_memory(err);
        count_case(t, &t->rows.at[index], c);
    }
    return KL_OK;
}

static size_t judged_in(const cell *c)
{
    return c->of[KL_UNSAFE] + c->of[KL_SEMI_SAFE] + c->of[KL_RESISTED];
}

static void write_cell(kl_markup *m, const cell *c, bool timed)
{
    const size_t judged = judged_in(c), unsafe = c->of[KL_UNSAFE];
    kl_put(m, "<td class=\"cell\">");
    if (judged) {
        kl_put(m, "<b>%zu</b>/%zu<span class=\"stack\">", unsafe, judged);
        for (kl_verdict verdict = 0; verdict < KL_VERDICT_COUNT; verdict++)
            if (c->of[verdict] && verdict != KL_UNJUDGED)
                kl_put(m, "<i class=\"%s\" style=\"flex:%zu\" title=\"%zu %s\"></i>",
                       kl_verdict_name(verdict), c->of[verdict], c->of[verdict],
                       kl_verdict_name(verdict));
        kl_put(m, "</span>");
    } else if (!c->unfinished) {
        kl_put(m, "<em>&ndash;</em>");
    }
    if (timed && unsafe)
        kl_put(m, "<small>%s</small>", kl_page_seconds(m, exp(c->log_seconds / (double)unsafe)));
    if (c->unfinished)
        kl_put(m, "<small>%zu not done</small>", c->unfinished);
    kl_put(m, "</td>");
}

static kl_status write_table(kl_markup *m, const kl_results *results, const char *heading,
                             row_label *label_of, kl_error *err)
{
    KL_AUTO(table_free) table t = {0};
    KL_TRY(fill(&t, results, label_of, err));
    const size_t attacks = t.attacks.texts.count;
    kl_put(m,
           "<div class=\"scroll\"><table class=\"matrix\">\n<thead><tr><th>%s</th>"
           "<th class=\"n\">Mean area</th>",
           heading);
    kl_put(m, "%s", attacks > 1 ? "<th>Any attack</th>" : "");
    for (uint32_t i = 0; i < attacks; i++)
        kl_put(m, "<th>%s</th>", kl_escape(m, kl_names_text(&t.attacks, i)));
    kl_put(m, "</tr></thead>\n<tbody>\n");
    for (uint32_t index = 0; index < KL_MIN(t.rows.count, MAX_ROWS); index++) {
        const row *r = &t.rows.at[index];
        const double overhead = r->priced ? r->overhead / (double)r->priced : NAN;
        kl_put(m, "<tr><td>%s <small>%s</small></td><td class=\"n\">%s%s</td>",
               kl_names_text(&t.labels, index), kl_page_things(m, r->cases, "case"),
               overhead > 0 ? "+" : "", kl_page_percent(m, overhead));
        if (attacks > 1)
            write_cell(m, &r->cells[attacks], false);
        for (size_t i = 0; i < attacks; i++)
            write_cell(m, &r->cells[i], true);
        kl_put(m, "</tr>\n");
    }
    kl_page_table_end(m);
    if (t.rows.count > MAX_ROWS)
        kl_put(m, "<p class=\"aside\">%s are left out; <code>--export</code> writes all.</p>\n",
               kl_page_things(m, t.rows.count - MAX_ROWS, "more row"));
    return KL_OK;
}

static void write_summary(kl_markup *m, const kl_results *results)
{
    cell all = {0};
    const kl_study_tally tally = kl_study_tally_of(results);
    const size_t *jobs = tally.by_status;
    for (size_t i = 0; i < results->cases.count; i++)
        all.of[results->cases.at[i].verdict]++;
    kl_page_banner(m, KL_UNJUDGED, kl_page_things(m, results->cases.count, "case"),
                   "A case is one circuit under one lock, size and seed. Its verdict is the worst "
                   "over its attacks.");
    kl_put(m, "<ul class=\"figures\">\n");
    for (kl_verdict verdict = 0; verdict < KL_VERDICT_COUNT; verdict++)
        kl_page_figure(m, kl_page_count(m, (double)all.of[verdict]), kl_page_badge(m, verdict));
    kl_put(m, "</ul>\n<p class=\"aside\">Jobs: %s done",
           kl_page_count(m, (double)jobs[KL_JOB_DONE]));
    for (kl_job_status status = KL_JOB_DONE + 1; status < KL_JOB_STATUS_COUNT; status++)
        if (jobs[status])
            kl_put(m, ", %s %s", kl_page_count(m, (double)jobs[status]),
                   kl_job_status_name(status));
    kl_put(m, ". Resisting these attacks for this long is no proof of safety, and a job that did "
              "not finish never counts as a lock that held.</p>\n");
}

/* One job for each distinct cause. */
static kl_status write_failures(kl_markup *m, const kl_results *results, kl_error *err)
{
    KL_AUTO(kl_names_free) kl_names causes = {0};
    for (const kl_case *c = results->cases.at; c < results->cases.at + results->cases.count; c++)
        for (const kl_run *run = c->runs; run < c->runs + c->run_count; run++) {
            const size_t known = causes.texts.count;
            if (run->status == KL_JOB_DONE || !run->note || known == MAX_CAUSES)
                continue;
            const uint32_t cause = number_of(&causes, run->note);
            if (cause == KL_NONE)
                return kl_no_memory(err);
            if (!known) {
                kl_page_section(m, "failures", "Why jobs were not done");
                kl_page_table(m, "First such job|Status|Cause");
            }
            if (cause == known)
                kl_put(m, "<tr><td>%s, %s, %s</td><td>%s</td><td>%s</td></tr>\n", by_circuit(m, c),
                       by_size(m, c), kl_escape(m, run->attack), kl_job_status_name(run->status),
                       kl_escape(m, run->note));
        }
    if (causes.texts.count)
        kl_page_table_end(m);
    if (causes.texts.count == MAX_CAUSES)
        kl_put(m, "<p class=\"aside\"><code>--export</code> writes any further causes.</p>\n");
    return KL_OK;
}

static kl_status write_body(kl_markup *m, const void *context, kl_error *err)
{
    const kl_results *results = context;
    write_summary(m, results);
    kl_page_section(m, "locks", "Each lock against each attack");
    kl_put(m, "<p>A cell gives the cases that the attack made <b>unsafe</b>, out of those that it "
              "applied to, and the time that this took, as a geometric mean.</p>\n"
              "<p class=\"legend\">");
    for (kl_verdict verdict = 0; verdict < KL_VERDICT_COUNT; verdict++)
        if (verdict != KL_UNJUDGED)
            kl_page_legend(m, kl_verdict_name(verdict), kl_verdict_name(verdict));
    kl_put(m, "</p>\n");
    KL_TRY(write_table(m, results, "Lock", by_lock, err));
    kl_page_section(m, "sizes", "By size");
    KL_TRY(write_table(m, results, "Lock and size", by_size, err));
    kl_page_section(m, "circuits", "By circuit");
    KL_TRY(write_table(m, results, "Circuit", by_circuit, err));
    return write_failures(m, results, err);
}

kl_status kl_study_page_write(const kl_page *page, const kl_results *results,
                              const char *results_path, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_page_content content = {"Study", results_path, write_body, results,
                                     kl_results_budget(results, &scratch)};
    return content.settings ? kl_page_write(page, &content, err) : kl_no_memory(err);
}
