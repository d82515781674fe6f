#include "results/record.h"

#include <math.h>

kl_run kl_run_unfinished(const kl_run *planned, kl_job_status status, const char *note)
{
    kl_run run = *planned;
    run.status = status;
    run.note = note;
    run.outcome = NULL;
    run.verdict = run.paper_verdict = KL_UNJUDGED;
    run.equivalent = KL_UNDECIDED;
    run.error_rate = run.hamming_distance = run.locked_distance = run.kcv = NAN;
    run.queries = run.seconds = run.cpu_seconds = run.megabytes = NAN;
    return run;
}

kl_status kl_record_circuit(const kl_database *database, const kl_case *c, uint32_t checksum,
                            bool *changed, kl_error *err)
{
    const kl_bound values[] = {{.text = c->circuit}, {.text = c->family}, KL_BIND_NUMBER(checksum)};
    KL_TRY(kl_database_run(database,
                           "DELETE FROM runs WHERE circuit = ?1 AND status = 'refused' AND "
                           "?3 != (SELECT checksum FROM circuits WHERE circuit = ?1)",
                           values, err));
    KL_TRY(kl_database_run(database,
                           "INSERT INTO circuits VALUES (?1, ?2, ?3, NULL, NULL) ON CONFLICT DO "
                           "UPDATE SET family = ?2, checksum = iif(netlist IS NULL, ?3, checksum)",
                           values, err));
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(&cursor, database, "SELECT checksum FROM circuits WHERE circuit = ?",
                           values, err));
    *changed = kl_cursor_number(&cursor, 0) != checksum;
    return KL_OK;
}

kl_status kl_recorded_case(const kl_database *database, const kl_case *c, uint32_t checksum,
                           bool *locked, bool *changed, kl_error *err)
{
    char seed[KL_SEED_DIGITS];
    kl_bound values[4];
    kl_bind_case(c, seed, values);
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(
        &cursor, database,
        "SELECT checksum, bytes FROM cases WHERE (" KL_CASE_KEY ") = (?, ?, ?, ?)", values, err));
    const bool differs = cursor.has_row && kl_cursor_number(&cursor, 0) != checksum;
    *locked = cursor.has_row && kl_cursor_number(&cursor, 1) > 0;
    *changed = *locked && differs;
    return differs && !*locked
               ? kl_database_run(database,
                                 "DELETE FROM runs WHERE (" KL_CASE_KEY ") = (?, ?, ?, ?)", values,
                                 err)
               : KL_OK;
}

static kl_bound bytes_of(const kl_packed *packed)
{
    return (kl_bound)KL_BIND_NUMBER(packed->data ? (double)packed->bytes : NAN);
}

kl_status kl_record_case(const kl_database *database, const kl_case *c, uint32_t checksum,
                         const kl_packed *original, const kl_packed *locked, kl_error *err)
{
    const kl_bound circuit[] = {
        bytes_of(original), {.blob = original->data, .size = original->size}, {.text = c->circuit}};
    KL_TRY(kl_database_run(
        database, "UPDATE circuits SET bytes = ?, netlist = ? WHERE circuit = ? AND bytes IS NULL",
        circuit, err));
    kl_bound values[] = {[4] = {.text = c->scheme},
                         KL_BIND_NUMBER(checksum),
                         KL_BIND_NUMBER(c->key_bits),
                         KL_BIND_NUMBER(c->area_overhead),
                         KL_BIND_NUMBER(c->depth_overhead),
                         {.text = locked->key_prefix},
                         bytes_of(locked),
                         {.blob = locked->data, .size = locked->size}};
    char seed[KL_SEED_DIGITS];
    kl_bind_case(c, seed, values);
    return kl_database_run(database, "REPLACE INTO cases VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", values,
                           err);
}

enum { RUN_KEY_COLUMNS = 8 };

static void bind_run(const kl_case *c, const kl_run *run, char seed[KL_SEED_DIGITS],
                     kl_bound *values)
{
    kl_bind_case(c, seed, values);
    values[4] = (kl_bound){.text = run->attack};
    values[5] = (kl_bound)KL_BIND_NUMBER(run->time_limit);
    values[6] = (kl_bound)KL_BIND_NUMBER(run->threads);
    values[7] = (kl_bound){.text = run->until};
}

kl_status kl_record_run(const kl_database *database, const kl_case *c, const kl_run *run,
                        kl_error *err)
{
    const double equivalent = run->equivalent == KL_YES ? 1 : run->equivalent == KL_NO ? 0 : NAN;
    kl_bound values[] = {[RUN_KEY_COLUMNS] = {.text = kl_job_status_name(run->status)},
                         {.text = run->outcome},
                         {.text = kl_verdict_name(run->verdict)},
                         {.text = kl_paper_label(run->paper_verdict)},
                         KL_BIND_NUMBER(equivalent),
                         KL_BIND_NUMBER(run->error_rate),
                         KL_BIND_NUMBER(run->hamming_distance),
                         KL_BIND_NUMBER(run->locked_distance),
                         KL_BIND_NUMBER(run->kcv),
                         KL_BIND_NUMBER(run->queries),
                         KL_BIND_NUMBER(run->seconds),
                         KL_BIND_NUMBER(run->cpu_seconds),
                         KL_BIND_NUMBER(run->megabytes),
                         {.text = run->note && *run->note ? run->note : NULL}};
    char seed[KL_SEED_DIGITS];
    bind_run(c, run, seed, values);
    return kl_database_run(database,
                           "REPLACE INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                           values, err);
}

kl_status kl_recorded_status(const kl_database *database, const kl_case *c, const kl_run *run,
                             kl_job_status *status, kl_error *err)
{
    char seed[KL_SEED_DIGITS];
    kl_bound values[RUN_KEY_COLUMNS];
    bind_run(c, run, seed, values);
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(&cursor, database,
                           "SELECT status FROM runs WHERE (" KL_RUN_KEY ") = (?,?,?,?,?,?,?,?)",
                           values, err));
    *status = kl_job_status_named(cursor.has_row ? kl_cursor_text(&cursor, 0) : NULL);
    return KL_OK;
}

kl_status kl_record_forget_pending(const kl_database *database, kl_error *err)
{
    return kl_database_run(database, "DELETE FROM runs WHERE status = 'pending'", NULL, err);
}

static kl_status check_same_sources(const kl_database *database, const char *path, kl_error *err)
{
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(&cursor, database,
                           "SELECT circuit FROM circuits a JOIN shard.circuits b USING (circuit)"
                           " WHERE a.checksum != b.checksum AND a.bytes AND b.bytes UNION ALL "
                           "SELECT circuit FROM cases a JOIN shard.cases b USING (" KL_CASE_KEY ")"
                           " WHERE a.checksum != b.checksum AND a.bytes AND b.bytes",
                           NULL, err));
    return cursor.has_row ? kl_fail_at(err, path, 0, "its circuit '%s' differs from the one in %s",
                                       kl_cursor_text(&cursor, 0), database->path)
                          : KL_OK;
}

kl_status kl_record_merge(const kl_database *database, const char *path, kl_error *err)
{
    static const char *const steps[] = {
        "BEGIN",
        "REPLACE INTO circuits SELECT * FROM shard.circuits WHERE circuit NOT IN "
        "(SELECT circuit FROM circuits WHERE bytes)",
        "REPLACE INTO cases SELECT * FROM shard.cases b WHERE NOT EXISTS (SELECT 1 FROM cases"
        " WHERE (" KL_CASE_KEY ") = (b.circuit, b.lock, b.size, b.seed) AND bytes)",
        "REPLACE INTO runs SELECT * FROM shard.runs b WHERE NOT EXISTS (SELECT 1 FROM runs"
        " WHERE (" KL_RUN_KEY ") = (b.circuit, b.lock, b.size, b.seed, b.attack, b.time_limit,"
        " b.threads, b.until) AND (status = 'done' OR b.status = 'pending'))",
        "COMMIT",
        "DETACH shard",
    };
    KL_DATABASE(shard);
    KL_TRY(kl_database_open(&shard, path, err));
    const kl_bound file = {.text = sqlite3_db_filename(shard.sqlite, "main")};
    KL_TRY(kl_database_run(database, "ATTACH ? AS shard", &file, err));
    KL_TRY(check_same_sources(database, path, err));
    for (size_t i = 0; i < KL_COUNT(steps); i++)
        KL_TRY(kl_database_run(database, steps[i], NULL, err));
    return KL_OK;
}
