/* A study's results, as read from its SQLite file. */
#ifndef KL_RESULTS_RESULTS_H
#define KL_RESULTS_RESULTS_H

#include "judge/verdict.h"

/* The attack's name for a job that runs the whole audit. */
#define KL_WHOLE_AUDIT "audit"

typedef enum {
    KL_JOB_DONE,
    KL_JOB_REFUSED, /* the lock does not fit the circuit, or the input is bad */
    KL_JOB_CRASHED,
    KL_JOB_OUT_OF_MEMORY,
    KL_JOB_OVERRAN, /* it ignored its time limit, and was killed */
    KL_JOB_PENDING,
    KL_JOB_STATUS_COUNT,
} kl_job_status;

const char *kl_job_status_name(kl_job_status status);

/* KL_JOB_PENDING for NULL or an unknown name. */
kl_job_status kl_job_status_named(const char *name);

/* One attack on one case. Unknown numbers are NAN. */
typedef struct {
    const char *attack;
    double time_limit;
    int threads;
    const char *until; /* what ended it early: "proved", "working" or "unsafe" */
    kl_job_status status;
    const char *outcome; /* as kl_outcome_name gives it; NULL unless the job is done */
    /* KL_UNJUDGED unless the job is done and the attack applies. KL_RESISTED speaks for this
     * attack alone. */
    kl_verdict verdict, paper_verdict;
    kl_answer equivalent;
    double error_rate, hamming_distance, locked_distance; /* of the best circuit */
    double kcv; /* 1 less the lowest error rate; 0 where nothing was recovered */
    double queries, seconds, cpu_seconds, megabytes;
    const char *note;
} kl_run;

/* One locked netlist: a circuit, a lock, a size and a seed. */
typedef struct {
    const char *circuit, *family;
    const char *lock;   /* the plan's name for the scheme with its options, such as "xor near" */
    const char *scheme; /* a row of the lock table, or any name for a file that came locked */
    const char
        *size; /* "10%" of the gates, "64" key bits, or the name of a file that came locked */
    uint64_t seed;
    double key_bits, area_overhead, depth_overhead; /* NAN where it could not be locked */
    const kl_run *runs;
    size_t run_count;
    /* The worst over the runs; KL_UNJUDGED in place of KL_RESISTED where a job did not finish. */
    kl_verdict verdict, paper_verdict;
    double kcv; /* the highest over the runs; NAN where unjudged */
} kl_case;

typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_case) cases; /* by circuit, lock, size and seed */
    kl_names texts;           /* so that equal texts are the same pointer */
    struct kl_database *database;
} kl_results;

#define KL_RESULTS(name) KL_AUTO(kl_results_free) kl_results name = {0}

/* Whether the file starts as SQLite's do. */
bool kl_is_database(const char *path);

/* `path` must outlive the results. */
kl_status kl_results_read(const char *path, kl_results *results, kl_error *err);
void kl_results_free(kl_results *results);

/* Each parses a stored netlist into an empty one, which the caller frees also after a failure.
 * Several threads may call them at once. A case that could not be locked has no locked netlist. */
kl_status kl_results_original(const kl_results *results, const kl_case *c, kl_netlist *netlist,
                              kl_error *err);
kl_status kl_results_locked(const kl_results *results, const kl_case *c, kl_netlist *netlist,
                            kl_error *err);

/* The attacks and their budgets in one line, such as "audit: 3 s on 1 thread; ...". NULL where
 * memory ran out. */
const char *kl_results_budget(const kl_results *results, kl_pool *pool);

#endif
