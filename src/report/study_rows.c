#include "report/study_rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "report/dump.h"
#include "results/database.h"

static bool is_csv(const char *path)
{
    return kl_has_suffix(path, ".csv") || kl_has_suffix(path, ".csv.gz");
}

kl_status kl_study_check_export(const char *path, kl_error *err)
{
    if (is_csv(path) || kl_has_suffix(path, ".json") || kl_has_suffix(path, ".json.gz"))
        return KL_OK;
    return kl_fail_at(err, path, 0, "names no format for a study's rows; use .csv or .json");
}

/* A spreadsheet would run a formula, and turn a name such as 007 or 1e5 into a number. A size, or
 * a seed short enough to survive, is meant as one. */
static bool needs_text_mark(const char *text, const char *column)
{
    enum { EXACT_DIGITS = 15 };
    const size_t length = strlen(text), digits = strspn(text, "0123456789.");
    const char first = text[strspn(text, " \t\r\n")];
    const bool meant = (strcmp(column, "size") == 0 || strcmp(column, "seed") == 0) &&
                       digits <= EXACT_DIGITS && (!text[digits] || strcmp(text + digits, "%") == 0);
    const bool numeric = isdigit((unsigned char)first) || first == '.';
    return length && (strchr("=+-@'", first) || isspace((unsigned char)*text) ||
                      (!meant && numeric && strspn(text, "0123456789.,:/-+eE% ") == length));
}

static void print_csv_text(FILE *stream, const char *text, const char *column)
{
    fputs(needs_text_mark(text, column) ? "\"'" : "\"", stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"\"" : "%c", *text);
    fputc('"', stream);
}

static void print_csv_row(FILE *stream, const kl_cursor *cursor)
{
    const int columns = sqlite3_column_count(cursor->statement);
    for (int i = 0; i < columns; i++) {
        const bool is_text = sqlite3_column_type(cursor->statement, i) == SQLITE_TEXT;
        const char *text = kl_cursor_text(cursor, i);
        if (text && is_text)
            print_csv_text(stream, text, sqlite3_column_name(cursor->statement, i));
        else if (text)
            fputs(text, stream);
        fputc(i + 1 < columns ? ',' : '\n', stream);
    }
}

static json_t *json_cell(const kl_cursor *cursor, int column, const char *name)
{
    const int type = sqlite3_column_type(cursor->statement, column);
    if (type == SQLITE_INTEGER && strcmp(name, "equivalent") == 0)
        return json_boolean(sqlite3_column_int(cursor->statement, column));
    return type == SQLITE_INTEGER ? json_integer(sqlite3_column_int64(cursor->statement, column))
           : type == SQLITE_FLOAT ? kl_json_number(kl_cursor_number(cursor, column))
                                  : kl_json_text(kl_cursor_text(cursor, column));
}

static kl_status print_json_row(FILE *stream, const kl_cursor *cursor, bool first, kl_error *err)
{
    json_t *row = json_object();
    for (int i = 0; row && i < sqlite3_column_count(cursor->statement); i++) {
        const char *name = sqlite3_column_name(cursor->statement, i);
        row = kl_json_add_fields(row, json_pack("{so}", name, json_cell(cursor, i, name)));
    }
    KL_SCRATCH(scratch);
    const char *text = kl_json_dump(row, &scratch);
    json_decref(row);
    if (!text)
        return kl_no_memory(err);
    fprintf(stream, "%s%s", first ? "\n" : ",\n", text);
    return KL_OK;
}

kl_status kl_study_export(const kl_results *results, const char *path, kl_error *err)
{
    KL_TRY(kl_study_check_export(path, err));
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_PUBLIC, err));
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(&cursor, results->database, "SELECT * FROM results", NULL, err));
    const bool csv = is_csv(path);
    const int columns = sqlite3_column_count(cursor.statement);
    for (int i = 0; csv && i < columns; i++)
        fprintf(out.stream, "%s%c", sqlite3_column_name(cursor.statement, i),
                i + 1 < columns ? ',' : '\n');
    fputs(csv ? "" : "[", out.stream);
    for (bool first = true; cursor.has_row; first = false) {
        if (csv)
            print_csv_row(out.stream, &cursor);
        else
            KL_TRY(print_json_row(out.stream, &cursor, first, err));
        KL_TRY(kl_cursor_next(&cursor, err));
    }
    fputs(csv ? "" : "\n]\n", out.stream);
    return kl_output_commit(&out, err);
}

static json_t *case_json(const kl_case *c)
{
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, c->seed);
    return json_pack("{so so so ss ss ss? so}", "circuit", kl_json_text(c->circuit), "lock",
                     kl_json_text(c->lock), "size", kl_json_text(c->size), "seed", seed, "verdict",
                     kl_verdict_name(c->verdict), "paper_label", kl_paper_label(c->paper_verdict),
                     "kcv", kl_json_number(c->kcv));
}

json_t *kl_json_study(const kl_results *results, const kl_study_tally *tally)
{
    json_t *by_status = json_object(), *cases = json_array();
    for (kl_job_status status = 0; status < KL_JOB_STATUS_COUNT; status++)
        by_status = kl_json_add_fields(by_status, json_pack("{sI}", kl_job_status_name(status),
                                                            (json_int_t)tally->by_status[status]));
    for (size_t i = 0; i < results->cases.count; i++)
        cases = kl_json_append(cases, case_json(&results->cases.at[i]));
    return json_pack("{so sI sI so so}", "results", kl_json_text(results->database->path), "jobs",
                     (json_int_t)tally->jobs, "ran", (json_int_t)tally->ran, "by_status", by_status,
                     "cases", cases);
}
