#include "study/jobs.h"

#include <math.h>

#include "formats/formats.h"
#include "locks/run.h"
#include "locks/settings.h"
#include "netlist/area.h"
#include "results/record.h"

#define GRACE_SECONDS 30 /* past its time limit, a job is killed after this or a tenth more */

static void set_limits(kl_child *child, double seconds, double megabytes)
{
    child->seconds_limit = seconds + fmax(GRACE_SECONDS, seconds / 10);
    child->megabytes_limit = megabytes;
}

/* The packed netlists follow it. */
typedef struct {
    double key_bits, area_overhead, depth_overhead;
    kl_packed netlists[2];
} locking_reply;

static kl_status obtain_locked(const kl_plan_case *c, const kl_netlist *original, kl_locked *locked,
                               kl_error *err)
{
    if (original->keys.count)
        return kl_fail_at(
            err, original->path, 0,
            "has key inputs; list it under 'locked', with its original as the oracle");
    if (c->lock) {
        const kl_budget budget = kl_budget_of(KL_LOCK_DEFAULT_SECONDS, 1);
        kl_random random = kl_random_seeded(c->row.seed);
        return kl_lock_run(c->lock, original, NULL, c->params, &random, &budget, locked, err);
    }
    KL_TRY(kl_netlist_read(c->locked->path, &c->locked->format, &locked->netlist, err));
    locked->area_overhead = kl_netlist_area(&locked->netlist) / kl_netlist_area(original) - 1;
    locked->depth_overhead = NAN;
    return locked->netlist.keys.count
               ? KL_OK
               : kl_fail_at(err, c->locked->path, 0, "has no key inputs; give its 'key-prefix'");
}

static kl_status lock_case(const void *context, FILE *stream, kl_error *err)
{
    const kl_plan_case *c = context;
    KL_NETLIST(original);
    KL_LOCKED(locked);
    KL_TRY(kl_netlist_read(c->original->path, &c->original->format, &original, err));
    KL_TRY(obtain_locked(c, &original, &locked, err));
    locking_reply reply = {(double)locked.netlist.keys.count, locked.area_overhead,
                           .depth_overhead = locked.depth_overhead};
    KL_TRY(kl_netlist_pack(&original, &locked.pool, &reply.netlists[0], err));
    KL_TRY(kl_netlist_pack(&locked.netlist, &locked.pool, &reply.netlists[1], err));
    reply.netlists[1].key_prefix = c->locked ? c->locked->format.key_prefix : NULL;
    fwrite(&reply, sizeof reply, 1, stream);
    for (size_t i = 0; i < KL_COUNT(reply.netlists); i++)
        fwrite(reply.netlists[i].data, 1, reply.netlists[i].size, stream);
    return KL_OK;
}

kl_status kl_start_locking(kl_child *child, const kl_plan_case *c, const char *folder,
                           kl_error *err)
{
    double megabytes = 0;
    for (size_t i = 0; i < c->jobs.count; i++)
        megabytes = fmax(megabytes, c->jobs.at[i]->megabytes);
    set_limits(child, KL_LOCK_DEFAULT_SECONDS, megabytes);
    return kl_child_start(child, lock_case, c, folder, err);
}

kl_status kl_finish_locking(kl_child *child, kl_pool *pool, kl_case *row, kl_packed *original,
                            kl_packed *locked, kl_error *err)
{
    locking_reply reply = {NAN, NAN, .depth_overhead = NAN};
    bool whole = child->status != KL_JOB_DONE || fread(&reply, sizeof reply, 1, child->reply);
    for (size_t i = 0; whole && reply.netlists[0].size && i < KL_COUNT(reply.netlists); i++) {
        char *data = KL_NEW(pool, char, reply.netlists[i].size);
        whole = data && fread(data, reply.netlists[i].size, 1, child->reply);
        reply.netlists[i].data = data;
    }
    row->key_bits = reply.key_bits;
    row->area_overhead = reply.area_overhead;
    row->depth_overhead = reply.depth_overhead;
    *original = reply.netlists[0];
    *locked = reply.netlists[1];
    return whole ? KL_OK : kl_no_memory(err);
}

typedef struct {
    const kl_plan_case *c;
    const kl_plan_job *job;
    kl_packed original, locked;
} attack_request;

/* A lone attack that applies and recovers nothing usable has been resisted, where an audit would
 * first ask for a search. */
static kl_verdict verdict_of_one(const kl_trial *trial, kl_verdict verdict)
{
    const bool applies = trial && trial->result.outcome != KL_NOT_APPLICABLE;
    return verdict == KL_UNJUDGED && applies ? KL_RESISTED : verdict;
}

static kl_run row_of(const kl_plan_job *job, const kl_audit *audit)
{
    kl_run row = kl_run_unfinished(&job->row, KL_JOB_DONE, NULL);
    row.kcv = kl_audit_kcv(audit);
    row.queries = 0;
    for (size_t i = 0; i < audit->trial_count; i++)
        row.queries += (double)audit->trials[i].result.queries;
    const kl_trial *best = job->attack ? &audit->trials[0] : audit->best;
    const bool proved = best && best->judged && best->judgement.equivalent == KL_YES;
    row.outcome = kl_outcome_name(proved && !job->attack ? KL_PROVED
                                  : best                 ? best->result.outcome
                                                         : KL_FAILED);
    row.verdict = job->attack ? verdict_of_one(best, audit->verdict) : audit->verdict;
    row.paper_verdict =
        job->attack ? verdict_of_one(best, audit->paper_verdict) : audit->paper_verdict;
    row.kcv = row.verdict == KL_UNJUDGED ? NAN : row.kcv;
    row.seconds = audit->seconds;
    if (best && best->judged) {
        row.equivalent = best->judgement.equivalent;
        row.error_rate = best->judgement.error_rate;
        row.hamming_distance = best->judgement.hamming_distance;
        row.locked_distance = best->judgement.locked_distance;
    }
    return row;
}

/* The reply is the row, whose texts are constants or the plan's, then its note. */
static kl_status attack_case(const void *context, FILE *stream, kl_error *err)
{
    const attack_request *request = context;
    const kl_plan_job *job = request->job;
    const kl_case *names = &request->c->row;
    KL_NETLIST(original);
    KL_NETLIST(locked);
    KL_TRY(kl_netlist_unpack(&request->original, false, names->circuit, &original, err));
    KL_TRY(kl_netlist_unpack(&request->locked, true, "locked", &locked, err));
    const kl_budget budget = kl_budget_of(job->row.time_limit, job->row.threads);
    /* With the lock's own seed, an attack would draw the numbers that made the key. */
    KL_TARGET(target, &locked, names->seed + 1);
    KL_TRY(kl_target_use_netlist(&target, &original, request->c->match, &budget, err));
    KL_AUDIT(audit);
    KL_TRY(kl_target_audit(&target, &(kl_audit_options){.only = job->attack, .goal = job->goal},
                           &budget, &audit, err));
    const kl_run row = row_of(job, &audit);
    fwrite(&row, sizeof row, 1, stream);
    fputs(job->attack ? audit.trials[0].result.note : audit.reason, stream);
    return KL_OK;
}

kl_status kl_start_attack(kl_child *child, const kl_plan_case *c, const kl_plan_job *job,
                          const kl_database *database, const char *folder, kl_error *err)
{
    KL_SCRATCH(scratch);
    attack_request request = {.c = c, .job = job};
    KL_TRY(kl_packed_fetch(database, &c->row, false, &scratch, &request.original, err));
    KL_TRY(kl_packed_fetch(database, &c->row, true, &scratch, &request.locked, err));
    set_limits(child, job->row.time_limit, job->megabytes);
    return kl_child_start(child, attack_case, &request, folder, err);
}

kl_run kl_finish_attack(kl_child *child, const kl_plan_job *job)
{
    char *note = child->cause.message;
    kl_run row;
    if (child->status == KL_JOB_DONE && fread(&row, sizeof row, 1, child->reply)) {
        note[fread(note, 1, sizeof child->cause.message - 1, child->reply)] = '\0';
    } else {
        row = kl_run_unfinished(
            &job->row, child->status == KL_JOB_DONE ? KL_JOB_CRASHED : child->status, NULL);
        row.seconds = child->seconds;
    }
    row.note = note;
    row.cpu_seconds = child->cpu_seconds;
    row.megabytes = child->megabytes;
    return row;
}
