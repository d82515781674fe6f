/* A job in a process of its own, so that its crash, or its hunger, ends only itself. */
#ifndef KL_STUDY_CELL_H
#define KL_STUDY_CELL_H

#include <stdio.h>

#include "base/file.h"
#include "base/process.h"
#include "results/results.h"

/* Runs in the child, on a copy of the parent's memory, and writes its reply to `reply`. */
typedef kl_status kl_cell_work(const void *context, FILE *reply, kl_error *err);

/* Starts as {0}. */
typedef struct {
    kl_process process;
    FILE *reply;
    double started, seconds_limit, megabytes_limit;
    /* Set when it has ended. */
    kl_job_status status;
    double seconds, cpu_seconds, megabytes;
    kl_error cause; /* unless the job is done */
} kl_cell;

/* The limits are set before. `folder` takes the child's temporary files. */
kl_status kl_cell_start(kl_cell *cell, kl_cell_work *work, const void *context, const char *folder,
                        kl_error *err);

/* Enforces the limits, and never waits. Once it is true, a job that is done has left its reply
 * ready to read. */
bool kl_cell_ended(kl_cell *cell);

/* Kills the child if it still runs, and leaves the cell as {0}. */
void kl_cell_close(kl_cell *cell);

#endif
