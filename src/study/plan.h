/* A study's plan: a JSON file, expanded into cases and their jobs. */
#ifndef KL_STUDY_PLAN_H
#define KL_STUDY_PLAN_H

#include "audit/target.h"
#include "formats/options.h"
#include "locks/lock.h"
#include "results/results.h"

enum { KL_MAX_STUDY_JOBS = 2000000 };

/* A netlist file, and how to read it. */
typedef struct {
    const char *path;
    kl_format_options format;
} kl_plan_file;

typedef struct {
    kl_run row;              /* with only the fields that name the job */
    const kl_attack *attack; /* NULL for the whole audit */
    kl_audit_goal goal;
    double megabytes;
} kl_plan_job;

typedef struct {
    kl_case row; /* likewise */
    const kl_plan_file *original;
    const kl_plan_file *locked; /* NULL where the study does the locking */
    kl_port_match match;
    const kl_lock *lock;
    const kl_lock_params *params;
    KL_VECTOR(const kl_plan_job *) jobs;
    uint32_t fingerprint; /* of its names, which decides its shard */
} kl_plan_case;

typedef struct {
    kl_pool pool;
    const char *path;
    KL_VECTOR(kl_plan_case) cases;
    size_t job_count;
    int most_threads; /* that a job may take */
    double most_megabytes;
    KL_VECTOR(const char *) inputs; /* every file that it names */
} kl_plan;

#define KL_PLAN(name) KL_AUTO(kl_plan_free) kl_plan name = {0}

kl_status kl_plan_read(const char *path, kl_plan *plan, kl_error *err);
void kl_plan_free(kl_plan *plan);

/* The first `length` bytes of `text` as a pattern that matches only them. */
const char *kl_glob_literal(const char *text, size_t length, kl_pool *pool);

/* Shards count from 1. */
static inline bool kl_in_shard(const kl_plan_case *c, size_t shard, size_t shards)
{
    return shards == 0 || c->fingerprint % shards == shard - 1;
}

#endif
