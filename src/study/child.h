/* A job in a process of its own, so that its crash, or its hunger, ends only itself. */
#ifndef KL_STUDY_CHILD_H
#define KL_STUDY_CHILD_H

#include <stdio.h>

#include "base/file.h"
#include "base/process.h"
#include "results/results.h"

/* Runs in the child, on a copy of the parent's memory, and writes its reply to `reply`. */
typedef kl_status kl_child_work(const void *context, FILE *reply, kl_error *err);

/* Starts as {0}. */
typedef struct {
    kl_process process;
    FILE *reply;
    double started, seconds_limit, megabytes_limit;
    double inherited_megabytes; /* the parent's, which do not count */
    /* Set when it has ended. */
    kl_job_status status;
    double seconds, cpu_seconds, megabytes;
    kl_error cause; /* unless the job is done */
} kl_child;

/* The limits are set before. `folder` takes the child's temporary files. */
kl_status kl_child_start(kl_child *child, kl_child_work *work, const void *context,
                         const char *folder, kl_error *err);

/* Enforces the limits, and never waits. Once it is true, a job that is done has left its reply
 * ready to read. */
bool kl_child_ended(kl_child *child);

/* Kills the child if it still runs, and leaves the child as {0}. */
void kl_child_close(kl_child *child);

#endif
