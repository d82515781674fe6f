/* Sets a plan against its results, to find what is left to do. */
#ifndef KL_STUDY_BACKLOG_H
#define KL_STUDY_BACKLOG_H

#include "results/database.h"
#include "study/study.h"

typedef struct {
    const kl_plan_case *c;
    uint32_t checksum; /* of a file that came locked */
    bool locked;
    KL_VECTOR(const kl_plan_job *) jobs;
} kl_open_case;

typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_open_case) cases;
} kl_backlog;

/* Enters the open jobs as pending, so that no reader takes a case that is half attacked for one
 * that held. Refuses files that have changed since the results were made. */
kl_status kl_backlog_find(const kl_plan *plan, const kl_database *database,
                          const kl_study_options *options, kl_backlog *backlog,
                          kl_study_tally *tally, kl_error *err);

static inline void kl_backlog_free(kl_backlog *backlog)
{
    kl_pool_free(&backlog->pool);
}

/* Gives all open jobs of a case a row with no result. */
kl_status kl_backlog_mark(const kl_database *database, const kl_open_case *open,
                          kl_job_status status, const char *note, kl_error *err);

#endif
