#include "results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "results/packed.h"

const char *kl_job_status_name(kl_job_status status)
{
    static const char *const names[] = {"done",          "refused", "crashed",
                                        "out-of-memory", "overran", "pending"};
    return names[status];
}

kl_job_status kl_job_status_named(const char *name)
{
    for (kl_job_status status = 0; name && status < KL_JOB_PENDING; status++)
        if (strcmp(kl_job_status_name(status), name) == 0)
            return status;
    return KL_JOB_PENDING;
}

/* Reads a row's columns from left to right. */
typedef struct {
    kl_cursor cursor;
    kl_names *texts;
    int column;
    bool out_of_memory;
} row_reader;

static const char *next_text(row_reader *row)
{
    const char *text = kl_cursor_text(&row->cursor, row->column++);
    if (!text)
        return NULL;
    const uint32_t id = kl_names_intern(row->texts, text, strlen(text));
    row->out_of_memory |= id == KL_NONE;
    return id == KL_NONE ? NULL : kl_names_text(row->texts, id);
}

static const char *next_name(row_reader *row)
{
    const char *text = next_text(row);
    return text ? text : "";
}

static double next_number(row_reader *row)
{
    return kl_cursor_number(&row->cursor, row->column++);
}

static kl_verdict next_verdict(row_reader *row, const char *(*name_of)(kl_verdict))
{
    const char *text = next_name(row);
    for (kl_verdict verdict = 0; verdict < KL_VERDICT_COUNT; verdict++)
        if (name_of(verdict) && strcmp(name_of(verdict), text) == 0)
            return verdict;
    return KL_UNJUDGED;
}

static kl_case next_case(row_reader *row)
{
    kl_case c = {.circuit = next_name(row)};
    c.family = next_name(row);
    c.lock = next_name(row);
    c.scheme = next_name(row);
    c.size = next_name(row);
    c.seed = strtoull(next_name(row), NULL, 10);
    c.key_bits = next_number(row);
    c.area_overhead = next_number(row);
    c.depth_overhead = next_number(row);
    return c;
}

static kl_run next_run(row_reader *row)
{
    kl_run run = {.attack = next_name(row)};
    run.time_limit = next_number(row);
    run.threads = sqlite3_column_int(row->cursor.statement, row->column++);
    run.until = next_name(row);
    run.status = kl_job_status_named(next_text(row));
    run.outcome = next_text(row);
    run.verdict = next_verdict(row, kl_verdict_name);
    run.paper_verdict = next_verdict(row, kl_paper_label);
    const double equivalent = next_number(row);
    run.equivalent = equivalent == 1 ? KL_YES : equivalent == 0 ? KL_NO : KL_UNDECIDED;
    double *figures[] = {&run.error_rate,  &run.hamming_distance, &run.locked_distance,
                         &run.kcv,         &run.queries,          &run.seconds,
                         &run.cpu_seconds, &run.megabytes};
    for (size_t i = 0; i < KL_COUNT(figures); i++)
        *figures[i] = next_number(row);
    run.note = next_name(row);
    return run;
}

/* An attack that does not apply says nothing. Any other that gave no verdict might have won. To
 * have resisted guesses alone, made without the oracle, is no verdict either. */
static void conclude_case(kl_case *c)
{
    bool searched = false;
    c->verdict = c->paper_verdict = KL_RESISTED;
    c->kcv = 0;
    for (const kl_run *run = c->runs; run < c->runs + c->run_count; run++) {
        if (run->outcome && strcmp(run->outcome, "not-applicable") == 0)
            continue;
        searched |= run->queries > 0;
        c->verdict = KL_MIN(c->verdict, run->verdict);
        c->paper_verdict = KL_MIN(c->paper_verdict, run->paper_verdict);
        c->kcv = fmax(c->kcv, run->kcv);
    }
    if (!searched) {
        c->verdict = KL_MIN(c->verdict, KL_UNJUDGED);
        c->paper_verdict = KL_MIN(c->paper_verdict, KL_UNJUDGED);
    }
    if (c->verdict == KL_UNJUDGED)
        c->kcv = NAN;
}

static kl_status read_rows(kl_results *results, row_reader *row, kl_error *err)
{
    KL_VECTOR(kl_run) runs = {0};
    kl_case last = {0};
    KL_TRY(kl_cursor_start(&row->cursor, results->database, "SELECT * FROM results", NULL, err));
    while (row->cursor.has_row) {
        row->column = 0;
        const kl_case c = next_case(row);
        if (c.circuit != last.circuit || c.lock != last.lock || c.size != last.size ||
            c.seed != last.seed)
            KL_PUSH(&results->pool, results->cases, last = c);
        if (!KL_PUSH(&results->pool, runs, next_run(row)) || results->pool.failed ||
            !results->cases.at || row->out_of_memory)
            return kl_no_memory(err);
        results->cases.at[results->cases.count - 1].run_count++;
        KL_TRY(kl_cursor_next(&row->cursor, err));
    }
    for (size_t i = 0, first = 0; runs.at && i < results->cases.count; i++) {
        results->cases.at[i].runs = runs.at + first;
        first += results->cases.at[i].run_count;
        conclude_case(&results->cases.at[i]);
    }
    return KL_OK;
}

bool kl_is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    FILE *file = fopen(path, "re");
    /* Looking into a pipe would take the bytes from its real reader. */
    const bool read = file && pread(fileno(file), start, sizeof start, 0) > 0;
    if (file)
        fclose(file);
    return read && memcmp(start, magic, sizeof magic) == 0;
}

kl_status kl_results_read(const char *path, kl_results *results, kl_error *err)
{
    results->database = KL_NEW(&results->pool, kl_database, 1);
    if (!results->database)
        return kl_no_memory(err);
    KL_TRY(kl_database_open(results->database, path, err));
    row_reader row = {.texts = &results->texts};
    const kl_status status = read_rows(results, &row, err);
    kl_cursor_end(&row.cursor);
    return status;
}

void kl_results_free(kl_results *results)
{
    if (results->database)
        kl_database_close(results->database);
    kl_names_free(&results->texts);
    kl_pool_free(&results->pool);
    *results = (kl_results){0};
}

static kl_status read_netlist(const kl_results *results, const kl_case *c, bool locked,
                              kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_packed packed;
    KL_TRY(kl_packed_fetch(results->database, c, locked, &scratch, &packed, err));
    return kl_netlist_unpack(&packed, locked, c->circuit, netlist, err);
}

kl_status kl_results_original(const kl_results *results, const kl_case *c, kl_netlist *netlist,
                              kl_error *err)
{
    return read_netlist(results, c, false, netlist, err);
}

kl_status kl_results_locked(const kl_results *results, const kl_case *c, kl_netlist *netlist,
                            kl_error *err)
{
    return read_netlist(results, c, true, netlist, err);
}

const char *kl_results_budget(const kl_results *results, kl_pool *pool)
{
    kl_error ignored;
    KL_CURSOR(cursor);
    const char *sql =
        "SELECT coalesce(group_concat(attacks || ': ' || budget, '; '), 'no attack') FROM"
        " (SELECT group_concat(attack, ', ') AS attacks, budget FROM (SELECT attack,"
        " iif(min(time_limit) < max(time_limit), printf('%g to ', min(time_limit)), '') ||"
        " printf('%g s on %d thread%s', max(time_limit), threads, iif(threads > 1, 's', ''))"
        " AS budget FROM runs WHERE status = 'done' GROUP BY attack, threads)"
        " GROUP BY budget ORDER BY max(attack = '" KL_WHOLE_AUDIT "') DESC, attacks)";
    if (kl_cursor_start(&cursor, results->database, sql, NULL, &ignored) != KL_OK ||
        !kl_cursor_text(&cursor, 0))
        return NULL;
    return kl_pool_printf(pool, "%s", kl_cursor_text(&cursor, 0));
}
