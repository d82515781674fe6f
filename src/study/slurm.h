#ifndef KL_STUDY_SLURM_H
#define KL_STUDY_SLURM_H

#include "study/plan.h"

typedef struct {
    const char *program, *results_path; /* the program's path is absolute */
    size_t shards;
    int cores; /* for each task; 0 for as many as one job needs */
    bool retry;
} kl_slurm_options;

/* Writes a script for `sbatch` that runs each shard as one task of a job array. */
kl_status kl_slurm_write(const kl_plan *plan, const kl_slurm_options *options, const char *path,
                         kl_error *err);

#endif
