/* Runs a plan's jobs into a results file, going on from whatever that holds. */
#ifndef KL_STUDY_STUDY_H
#define KL_STUDY_STUDY_H

#include "study/plan.h"

/* Of the plan's jobs, or the shard's. */
typedef struct {
    size_t jobs, by_status[KL_JOB_STATUS_COUNT];
    size_t ran; /* in this call */
} kl_study_tally;

typedef struct {
    size_t shard, shards; /* 0 shards for the whole plan */
    bool retry;           /* run again the jobs that ended without a result */
    /* Called as jobs end, and a few times a second, from the calling thread. May be NULL. */
    void (*progress)(void *context, const kl_study_tally *tally);
    void *context;
} kl_study_options;

/* Each job runs in a child process, and together they use the budget's threads. Once the budget is
 * spent, the jobs in hand are dropped and stay pending. */
kl_status kl_study_run(const kl_plan *plan, const char *results_path,
                       const kl_study_options *options, const kl_budget *budget,
                       kl_study_tally *tally, kl_error *err);

/* Where a shard keeps its results; NULL where memory ran out. */
const char *kl_shard_path(const char *results_path, size_t shard, size_t shards, kl_pool *pool);

/* Adds the files of all shards to the results, leaves them in place, and runs nothing. */
kl_status kl_study_merge(const kl_plan *plan, const char *results_path, kl_study_tally *tally,
                         kl_error *err);

#endif
