#include "results/database.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 0x4b4c5354 /* KLST */
#define FORMAT_VERSION 1
#define PATIENCE_MILLISECONDS 60000
#define SPELL(value) #value
#define PRAGMA(name, value) "PRAGMA " #name " = " SPELL(value) ";"
#define STAMP PRAGMA(application_id, APPLICATION_ID) PRAGMA(user_version, FORMAT_VERSION)

/* A netlist is BENCH text, `bytes` long, packed by zlib. No key is stored. */
static const char schema[] =
    "BEGIN;" STAMP "CREATE TABLE circuits (circuit TEXT PRIMARY KEY, family TEXT NOT NULL,"
    " checksum INTEGER NOT NULL, bytes INTEGER, netlist BLOB);"
    "CREATE TABLE cases (circuit TEXT NOT NULL, lock TEXT NOT NULL, size TEXT NOT NULL,"
    " seed TEXT NOT NULL, scheme TEXT NOT NULL, checksum INTEGER NOT NULL, key_bits INTEGER,"
    " area_overhead REAL, depth_overhead REAL, key_prefix TEXT, bytes INTEGER, netlist BLOB,"
    " PRIMARY KEY (" KL_CASE_KEY "));"
    "CREATE TABLE runs (circuit TEXT NOT NULL, lock TEXT NOT NULL, size TEXT NOT NULL,"
    " seed TEXT NOT NULL, attack TEXT NOT NULL, time_limit REAL NOT NULL,"
    " threads INTEGER NOT NULL, until TEXT NOT NULL, status TEXT NOT NULL, outcome TEXT,"
    " verdict TEXT NOT NULL, paper_label TEXT, equivalent INTEGER, error_rate REAL,"
    " hamming_distance REAL, locked_distance REAL, kcv REAL, queries INTEGER, seconds REAL,"
    " cpu_seconds REAL, megabytes REAL, note TEXT, PRIMARY KEY (" KL_RUN_KEY "));"
    "CREATE VIEW results AS SELECT circuit, family, lock, scheme, size, seed, key_bits,"
    " area_overhead, depth_overhead, attack, time_limit, threads, until, status, outcome, verdict,"
    " paper_label, equivalent, error_rate, hamming_distance, locked_distance, kcv, queries,"
    " seconds, cpu_seconds, megabytes, note"
    " FROM runs JOIN cases USING (" KL_CASE_KEY ") JOIN circuits USING (circuit)"
    " ORDER BY " KL_RUN_KEY "; COMMIT";

static kl_status check(const kl_database *database, int code, kl_error *err)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return KL_OK;
    if (code == SQLITE_NOMEM)
        return kl_no_memory(err);
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return kl_fail_at(err, database->path, 0, "holds no readable study results (%s)",
                          sqlite3_errmsg(database->sqlite));
    const int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN
                          ? sqlite3_system_errno(database->sqlite)
                          : 0;
    return kl_fail(err, KL_UNAVAILABLE, "%s: %s%s%s", database->path, sqlite3_errstr(code),
                   cause ? ": " : "", cause ? strerror(cause) : "");
}

static kl_status check_format(const kl_database *database, bool may_create, kl_error *err)
{
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(&cursor, database,
                           "SELECT application_id, user_version, schema_version FROM "
                           "pragma_application_id, pragma_user_version, pragma_schema_version",
                           NULL, err));
    const double application = kl_cursor_number(&cursor, 0), version = kl_cursor_number(&cursor, 1);
    const bool empty = application == 0 && kl_cursor_number(&cursor, 2) == 0;
    kl_cursor_end(&cursor);
    if (empty && may_create)
        return check(database, sqlite3_exec(database->sqlite, schema, NULL, NULL, NULL), err);
    if (application != APPLICATION_ID)
        return kl_fail_at(err, database->path, 0, "holds no study results");
    if (version != FORMAT_VERSION)
        return kl_fail_at(err, database->path, 0,
                          "has format version %g, and this keylens reads %d; upgrade keylens",
                          version, FORMAT_VERSION);
    return KL_OK;
}

/* A reader too asks for write access, which it needs to roll back what a killed study left. */
static kl_status attach(kl_database *database, bool may_create, kl_error *err)
{
    KL_SCRATCH(scratch);
    /* SQLite gives a meaning to names such as `:memory:` and `file:x`. */
    const char *path =
        kl_pool_printf(&scratch, "%s%s", *database->path == '/' ? "" : "./", database->path);
    if (!path)
        return kl_no_memory(err);
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX;
    KL_TRY(check(database, sqlite3_open_v2(path, &database->sqlite, flags, NULL), err));
    sqlite3_busy_timeout(database->sqlite, PATIENCE_MILLISECONDS);
    return check_format(database, may_create, err);
}

kl_status kl_database_open(kl_database *database, const char *path, kl_error *err)
{
    database->path = path;
    if (access(path, R_OK) != 0)
        return kl_fail_at(err, path, 0, "%s", strerror(errno));
    return attach(database, false, err);
}

kl_status kl_database_open_to_write(kl_database *database, const char *path, kl_error *err)
{
    database->path = path;
    database->claim = fopen(path, "ae");
    if (!database->claim)
        return kl_fail(err, KL_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
    /* SQLite's own locks lie on other bytes. A file system without locks fails in SQLite. */
    struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
    if (fcntl(fileno(database->claim), F_OFD_SETLK, &first_byte) != 0 && errno == EAGAIN)
        return kl_fail(err, KL_UNAVAILABLE,
                       "%s: another study is writing to it; use --shard to share the work", path);
    const kl_status status = attach(database, true, err);
    struct stat facts;
    if (status != KL_OK && fstat(fileno(database->claim), &facts) == 0 && S_ISREG(facts.st_mode) &&
        !facts.st_size)
        unlink(path);
    return status;
}

void kl_database_close(kl_database *database)
{
    sqlite3_close(database->sqlite);
    if (database->claim)
        fclose(database->claim);
    *database = (kl_database){0};
}

static int bind(sqlite3_stmt *statement, int place, const kl_bound *value)
{
    if (value->text)
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_STATIC);
    if (value->blob)
        return sqlite3_bind_blob64(statement, place, value->blob, value->size, SQLITE_STATIC);
    return value->is_number ? sqlite3_bind_double(statement, place, value->number) : SQLITE_OK;
}

kl_status kl_cursor_start(kl_cursor *cursor, const kl_database *database, const char *sql,
                          const kl_bound *values, kl_error *err)
{
    kl_cursor_end(cursor);
    cursor->database = database;
    KL_TRY(check(database, sqlite3_prepare_v2(database->sqlite, sql, -1, &cursor->statement, NULL),
                 err));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(cursor->statement); i++)
        KL_TRY(check(database, bind(cursor->statement, i + 1, &values[i]), err));
    return kl_cursor_next(cursor, err);
}

kl_status kl_cursor_next(kl_cursor *cursor, kl_error *err)
{
    const int code = sqlite3_step(cursor->statement);
    cursor->has_row = code == SQLITE_ROW;
    return check(cursor->database, code, err);
}

void kl_cursor_end(kl_cursor *cursor)
{
    sqlite3_finalize(cursor->statement);
    *cursor = (kl_cursor){0};
}

const char *kl_cursor_text(const kl_cursor *cursor, int column)
{
    return (const char *)sqlite3_column_text(cursor->statement, column);
}

double kl_cursor_number(const kl_cursor *cursor, int column)
{
    return sqlite3_column_type(cursor->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(cursor->statement, column);
}

kl_status kl_database_run(const kl_database *database, const char *sql, const kl_bound *values,
                          kl_error *err)
{
    KL_CURSOR(cursor);
    return kl_cursor_start(&cursor, database, sql, values, err);
}
