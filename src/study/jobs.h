/* The two kinds of job, each as the work of a child and the reading of its reply. A case is locked
 * once. Its attacks then get the two stored netlists, and never a key. */
#ifndef KL_STUDY_JOBS_H
#define KL_STUDY_JOBS_H

#include "results/packed.h"
#include "study/child.h"
#include "study/plan.h"

kl_status kl_start_locking(kl_child *child, const kl_plan_case *c, const char *folder,
                           kl_error *err);

/* Fills in the figures of `row`, and the netlists, which are empty unless the job is done. */
kl_status kl_finish_locking(kl_child *child, kl_pool *pool, kl_case *row, kl_packed *original,
                            kl_packed *locked, kl_error *err);

kl_status kl_start_attack(kl_child *child, const kl_plan_case *c, const kl_plan_job *job,
                          const kl_database *database, const char *folder, kl_error *err);

/* The row's note lasts as long as the child. */
kl_run kl_finish_attack(kl_child *child, const kl_plan_job *job);

#endif
