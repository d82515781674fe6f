/* The SQLite file of a study: its tables, its format version, and statements on it. */
#ifndef KL_RESULTS_DATABASE_H
#define KL_RESULTS_DATABASE_H

#include <sqlite3.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

/* The columns that name a case, and a job of it. */
#define KL_CASE_KEY "circuit, lock, size, seed"
#define KL_RUN_KEY KL_CASE_KEY ", attack, time_limit, threads, until"

typedef struct kl_database {
    sqlite3 *sqlite;
    const char *path;
    FILE *claim; /* keeps a second writer out */
} kl_database;

#define KL_DATABASE(name) KL_AUTO(kl_database_close) kl_database name = {0}

kl_status kl_database_open(kl_database *database, const char *path, kl_error *err);

/* Creates the file where it is absent. Others may read it meanwhile, but not write. */
kl_status kl_database_open_to_write(kl_database *database, const char *path, kl_error *err);

/* Rolls back what was not committed. */
void kl_database_close(kl_database *database);

typedef struct {
    const kl_database *database;
    sqlite3_stmt *statement;
    bool has_row;
} kl_cursor;

#define KL_CURSOR(name) KL_AUTO(kl_cursor_end) kl_cursor name = {0}

/* A value for a `?` in a statement. With none of its fields set, or a NAN, it is NULL. */
typedef struct {
    const char *text;
    const void *blob;
    size_t size;
    bool is_number;
    double number;
} kl_bound;

#define KL_BIND_NUMBER(value)                        \
    {                                                \
        .is_number = true, .number = (double)(value) \
    }

/* Runs `sql` up to its first row. `values` has one item for each `?`, and must outlive the cursor.
 * `cursor` may be one that has been used. */
kl_status kl_cursor_start(kl_cursor *cursor, const kl_database *database, const char *sql,
                          const kl_bound *values, kl_error *err);
kl_status kl_cursor_next(kl_cursor *cursor, kl_error *err);
void kl_cursor_end(kl_cursor *cursor);

/* A column of the current row. The text lasts until the next row; NULL becomes NULL or NAN. */
const char *kl_cursor_text(const kl_cursor *cursor, int column);
double kl_cursor_number(const kl_cursor *cursor, int column);

/* For a statement that yields no rows. */
kl_status kl_database_run(const kl_database *database, const char *sql, const kl_bound *values,
                          kl_error *err);

#endif
