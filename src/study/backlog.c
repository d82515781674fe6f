#include "study/backlog.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "results/record.h"

/* Line ends do not count, so a copy of a file from another system is the same file. */
static kl_status add_to_checksum(const char *path, uint32_t *checksum, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_text text;
    KL_TRY(kl_file_read(path, &scratch, &text, err));
    size_t kept = 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] != '\r' || text.bytes[i + 1] != '\n')
            text.bytes[kept++] = text.bytes[i];
    *checksum = (uint32_t)crc32_z(*checksum, (const Bytef *)text.bytes, kept);
    return KL_OK;
}

static uint32_t add_word(uint32_t checksum, const char *word)
{
    return word ? (uint32_t)crc32_z(checksum, (const Bytef *)word, strlen(word)) : checksum;
}

static kl_status checksum_of(const kl_plan_file *file, uint32_t *checksum, kl_error *err)
{
    *checksum = add_word(add_word(0, file->format.top), file->format.key_prefix);
    for (size_t i = 0; i < file->format.camo.count; i++)
        *checksum = add_word(*checksum, file->format.camo.at[i]);
    for (size_t i = 0; i < file->format.liberty.count; i++)
        KL_TRY(add_to_checksum(file->format.liberty.at[i], checksum, err));
    for (size_t i = 0; i < file->format.includes.count; i++)
        KL_TRY(add_to_checksum(file->format.includes.at[i], checksum, err));
    return add_to_checksum(file->path, checksum, err);
}

static kl_status refuse_change(const kl_plan_file *file, const kl_database *database, kl_error *err)
{
    return kl_fail_at(err, file->path, 0,
                      "is not the file that %s was made from, or is read another way; give it a "
                      "new name in the plan, or "
                      "write new results",
                      database->path);
}

static kl_status enter_circuit(const kl_database *database, const kl_plan_case *c,
                               kl_names *entered, kl_error *err)
{
    const size_t known = entered->texts.count;
    const uint32_t id = kl_names_intern(entered, c->row.circuit, strlen(c->row.circuit));
    if (id != known)
        return id == KL_NONE ? kl_no_memory(err) : KL_OK;
    uint32_t checksum;
    bool changed;
    KL_TRY(checksum_of(c->original, &checksum, err));
    KL_TRY(kl_record_circuit(database, &c->row, checksum, &changed, err));
    return changed ? refuse_change(c->original, database, err) : KL_OK;
}

kl_status kl_backlog_mark(const kl_database *database, const kl_open_case *open,
                          kl_job_status status, const char *note, kl_error *err)
{
    for (size_t i = 0; i < open->jobs.count; i++) {
        const kl_run row = kl_run_unfinished(&open->jobs.at[i]->row, status, note);
        KL_TRY(kl_record_run(database, &open->c->row, &row, err));
    }
    return KL_OK;
}

static kl_status enter_case(const kl_database *database, const kl_plan_case *c, bool retry,
                            kl_backlog *backlog, kl_study_tally *tally, kl_error *err)
{
    kl_open_case open = {.c = c};
    bool changed;
    if (c->locked)
        KL_TRY(checksum_of(c->locked, &open.checksum, err));
    KL_TRY(kl_recorded_case(database, &c->row, open.checksum, &open.locked, &changed, err));
    if (changed)
        return refuse_change(c->locked ? c->locked : c->original, database, err);
    for (size_t i = 0; i < c->jobs.count; i++) {
        kl_job_status status;
        KL_TRY(kl_recorded_status(database, &c->row, &c->jobs.at[i]->row, &status, err));
        status = retry && status != KL_JOB_DONE ? KL_JOB_PENDING : status;
        tally->jobs++;
        tally->by_status[status]++;
        if (status == KL_JOB_PENDING)
            KL_PUSH(&backlog->pool, open.jobs, c->jobs.at[i]);
    }
    if (open.jobs.count)
        KL_PUSH(&backlog->pool, backlog->cases, open);
    if (backlog->pool.failed)
        return kl_no_memory(err);
    if (!open.locked) {
        kl_case row = c->row;
        const kl_packed none = {0};
        row.key_bits = row.area_overhead = row.depth_overhead = NAN;
        KL_TRY(kl_record_case(database, &row, open.checksum, &none, &none, err));
    }
    return kl_backlog_mark(database, &open, KL_JOB_PENDING, NULL, err);
}

kl_status kl_backlog_find(const kl_plan *plan, const kl_database *database,
                          const kl_study_options *options, kl_backlog *backlog,
                          kl_study_tally *tally, kl_error *err)
{
    KL_AUTO(kl_names_free) kl_names circuits = {0};
    *tally = (kl_study_tally){0};
    KL_TRY(kl_database_run(database, "BEGIN IMMEDIATE", NULL, err));
    KL_TRY(kl_record_forget_pending(database, err));
    for (const kl_plan_case *c = plan->cases.at; c < plan->cases.at + plan->cases.count; c++) {
        if (!kl_in_shard(c, options->shard, options->shards))
            continue;
        KL_TRY(enter_circuit(database, c, &circuits, err));
        KL_TRY(enter_case(database, c, options->retry, backlog, tally, err));
    }
    return kl_database_run(database, "COMMIT", NULL, err);
}
