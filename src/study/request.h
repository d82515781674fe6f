/* A study as the user asks for it: by a plan or a results file, and named options. */
#ifndef KL_STUDY_REQUEST_H
#define KL_STUDY_REQUEST_H

#include "base/options.h"
#include "study/study.h"

enum { KL_MAX_SHARDS = 100000 };

extern const kl_option kl_study_option_rows[];

typedef struct {
    kl_pool pool;
    const kl_values *values;
    const char *source;
    bool has_plan; /* else the source is the results, and there is nothing to run */
    kl_plan plan;
    const char *results_path; /* with `shard`, that shard's own file */
    kl_study_options options; /* the caller may add a progress callback */
} kl_study_request;

#define KL_STUDY_REQUEST(name) KL_AUTO(kl_study_request_free) kl_study_request name = {0}

/* Reads the plan, and refuses outputs that would replace a file of it. The arguments must outlive
 * the request. */
kl_status kl_study_request_read(const kl_values *values, const char *source,
                                kl_study_request *request, kl_error *err);
void kl_study_request_free(kl_study_request *request);

/* Refuses to write `path` where the study reads it, or an option names it. */
kl_status kl_study_request_check(const kl_study_request *request, const char *path, kl_error *err);

/* The counts of all jobs in the results. */
kl_study_tally kl_study_tally_of(const kl_results *results);

/* Runs or merges the plan's jobs, if there is a plan, and reads all results. */
kl_status kl_study_request_run(const kl_study_request *request, const kl_budget *budget,
                               kl_results *results, kl_study_tally *tally, kl_error *err);

#endif
