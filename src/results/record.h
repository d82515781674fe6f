/* Writes a study's results. The caller groups these calls into transactions. */
#ifndef KL_RESULTS_RECORD_H
#define KL_RESULTS_RECORD_H

#include "results/packed.h"

/* The row of a job that has no result. */
kl_run kl_run_unfinished(const kl_run *planned, kl_job_status status, const char *note);

/* These two forget what was refused of a file that has been mended since. */

/* Enters the case's circuit. `*changed` is set where the one on record came from other bytes. */
kl_status kl_record_circuit(const kl_database *database, const kl_case *c, uint32_t checksum,
                            bool *changed, kl_error *err);

/* Whether the case's locked netlist is on record, and whether that came from other bytes. */
kl_status kl_recorded_case(const kl_database *database, const kl_case *c, uint32_t checksum,
                           bool *locked, bool *changed, kl_error *err);

/* Stores the case without its runs, and its netlists where it has them. */
kl_status kl_record_case(const kl_database *database, const kl_case *c, uint32_t checksum,
                         const kl_packed *original, const kl_packed *locked, kl_error *err);

kl_status kl_record_run(const kl_database *database, const kl_case *c, const kl_run *run,
                        kl_error *err);

/* KL_JOB_PENDING where the job is not on record. */
kl_status kl_recorded_status(const kl_database *database, const kl_case *c, const kl_run *run,
                             kl_job_status *status, kl_error *err);

kl_status kl_record_forget_pending(const kl_database *database, kl_error *err);

/* Adds the rows of the results at `path`, in a transaction of its own. A job that is done stays as
 * it is. */
kl_status kl_record_merge(const kl_database *database, const char *path, kl_error *err);

#endif
