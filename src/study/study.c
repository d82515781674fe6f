/* One process hands out the jobs, and alone writes to the results. */
#include "study/study.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/workshop.h"
#include "results/record.h"
#include "study/backlog.h"
#include "study/jobs.h"

enum { POLL_MICROSECONDS = 2000, POLLS_PER_REPORT = 128 };

/* With no job, it locks the case. */
typedef struct {
    const kl_open_case *open;
    const kl_plan_job *job;
} task;

typedef struct {
    task task; /* `open` is NULL in a free slot */
    kl_child child;
} slot;

typedef struct {
    kl_database database;
    kl_backlog backlog;
    kl_workshop shop;
    kl_study_tally *tally;
    KL_VECTOR(task) queue;
    size_t next_task, next_case;
    slot *slots;
    int cores, free_cores;
} study;

static void study_free(study *s)
{
    for (int i = 0; s->slots && i < s->cores; i++)
        kl_child_close(&s->slots[i].child);
    kl_workshop_close(&s->shop);
    kl_backlog_free(&s->backlog);
    kl_database_close(&s->database);
}

static int cores_of(task t)
{
    return t.job ? t.job->row.threads : 1;
}

static void queue_attacks(study *s, const kl_open_case *open)
{
    for (size_t i = 0; i < open->jobs.count; i++)
        KL_PUSH(&s->backlog.pool, s->queue, (task){open, open->jobs.at[i]});
}

/* The next case opens only when no job waits, so that cases finish in the plan's order. */
static const task *next_task(study *s)
{
    if (s->next_task == s->queue.count && s->next_case < s->backlog.cases.count) {
        const kl_open_case *open = &s->backlog.cases.at[s->next_case++];
        s->next_task = s->queue.count = 0;
        if (open->locked)
            queue_attacks(s, open);
        else
            KL_PUSH(&s->backlog.pool, s->queue, (task){open, NULL});
    }
    return s->next_task < s->queue.count ? &s->queue.at[s->next_task] : NULL;
}

static kl_status start_tasks(study *s, kl_error *err)
{
    for (const task *t; s->free_cores && (t = next_task(s)) && cores_of(*t) <= s->free_cores;) {
        slot *free_slot = s->slots;
        while (free_slot->task.open)
            free_slot++;
        free_slot->task = *t;
        s->next_task++;
        s->free_cores -= cores_of(*t);
        kl_child *child = &free_slot->child;
        KL_TRY(t->job
                   ? kl_start_attack(child, t->open->c, t->job, &s->database, s->shop.folder, err)
                   : kl_start_locking(child, t->open->c, s->shop.folder, err));
    }
    return s->backlog.pool.failed ? kl_no_memory(err) : KL_OK;
}

static void count_ended(kl_study_tally *tally, kl_job_status status, size_t jobs)
{
    tally->by_status[KL_JOB_PENDING] -= jobs;
    tally->by_status[status] += jobs;
    tally->ran += jobs;
}

static kl_status record_locking(study *s, const kl_open_case *open, kl_child *child, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_case row = open->c->row;
    kl_packed original, locked;
    KL_TRY(kl_finish_locking(child, &scratch, &row, &original, &locked, err));
    KL_TRY(kl_database_run(&s->database, "BEGIN IMMEDIATE", NULL, err));
    KL_TRY(kl_record_case(&s->database, &row, open->checksum, &original, &locked, err));
    if (child->status == KL_JOB_DONE) {
        queue_attacks(s, open);
    } else {
        KL_TRY(kl_backlog_mark(&s->database, open, child->status, child->cause.message, err));
        count_ended(s->tally, child->status, open->jobs.count);
    }
    return kl_database_run(&s->database, "COMMIT", NULL, err);
}

static kl_status record_attack(study *s, task t, kl_child *child, kl_error *err)
{
    const kl_run row = kl_finish_attack(child, t.job);
    KL_TRY(kl_record_run(&s->database, &t.open->c->row, &row, err));
    count_ended(s->tally, row.status, 1);
    return KL_OK;
}

static kl_status collect_tasks(study *s, bool *any, kl_error *err)
{
    *any = false;
    for (slot *each = s->slots; each < s->slots + s->cores; each++) {
        if (!each->task.open || !kl_child_ended(&each->child))
            continue;
        KL_TRY(each->task.job ? record_attack(s, each->task, &each->child, err)
                              : record_locking(s, each->task.open, &each->child, err));
        kl_child_close(&each->child);
        s->free_cores += cores_of(each->task);
        each->task = (task){0};
        *any = true;
    }
    return KL_OK;
}

kl_status kl_study_run(const kl_plan *plan, const char *results_path,
                       const kl_study_options *options, const kl_budget *budget,
                       kl_study_tally *tally, kl_error *err)
{
    KL_AUTO(study_free)
    study s = {.tally = tally, .cores = budget->threads, .free_cores = budget->threads};
    if (plan->most_threads > s.cores)
        return kl_fail_at(err, plan->path, 0, "gives a job %d threads, and this study has only %d",
                          plan->most_threads, s.cores);
    KL_TRY(kl_workshop_open(&s.shop, err));
    KL_TRY(kl_database_open_to_write(&s.database, results_path, err));
    KL_TRY(kl_backlog_find(plan, &s.database, options, &s.backlog, tally, err));
    s.slots = KL_NEW(&s.backlog.pool, slot, s.cores);
    if (!s.slots)
        return kl_no_memory(err);
    for (size_t polls = 0; tally->by_status[KL_JOB_PENDING] && !kl_budget_spent(budget); polls++) {
        bool ended;
        KL_TRY(start_tasks(&s, err));
        usleep(POLL_MICROSECONDS);
        KL_TRY(collect_tasks(&s, &ended, err));
        if (options->progress && (ended || polls % POLLS_PER_REPORT == 0))
            options->progress(options->context, tally);
    }
    return KL_OK;
}

const char *kl_shard_path(const char *results_path, size_t shard, size_t shards, kl_pool *pool)
{
    return kl_pool_printf(pool, "%s.%zu-of-%zu.db", results_path, shard, shards);
}

kl_status kl_study_merge(const kl_plan *plan, const char *results_path, kl_study_tally *tally,
                         kl_error *err)
{
    KL_AUTO(study_free) study s = {0};
    const char *literal = kl_glob_literal(results_path, strlen(results_path), &s.backlog.pool);
    const char *pattern =
        literal ? kl_pool_printf(&s.backlog.pool, "%s.[1-9]*-of-[1-9]*.db", literal) : NULL;
    KL_AUTO(globfree) glob_t shards = {0};
    const int failure = pattern ? glob(pattern, 0, NULL, &shards) : GLOB_NOSPACE;
    if (failure)
        return failure == GLOB_NOSPACE
                   ? kl_no_memory(err)
                   : kl_fail_at(err, results_path, 0, "no shard has written results beside it");
    KL_TRY(kl_database_open_to_write(&s.database, results_path, err));
    for (size_t i = 0; i < shards.gl_pathc; i++)
        KL_TRY(kl_record_merge(&s.database, shards.gl_pathv[i], err));
    return kl_backlog_find(plan, &s.database, &(kl_study_options){0}, &s.backlog, tally, err);
}
