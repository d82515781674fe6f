#include "study/slurm.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/shell.h"

#define SETUP_SECONDS 10 /* a guess for each job, on top of its time limit */
#define OWN_MEGABYTES 256

/* How long the fullest shard takes if every job runs to its limit. */
static double longest_minutes(const kl_plan *plan, size_t shards, int cores, kl_pool *pool)
{
    double *seconds = KL_NEW(pool, double, shards), longest = 0, longest_job = 0;
    for (size_t i = 0; seconds && i < plan->cases.count; i++) {
        const kl_plan_case *c = &plan->cases.at[i];
        double *sum = &seconds[c->fingerprint % shards];
        for (size_t j = 0; j < c->jobs.count; j++) {
            const kl_run *job = &c->jobs.at[j]->row;
            const int side_by_side = cores / job->threads;
            *sum += (job->time_limit + SETUP_SECONDS) / side_by_side;
            longest_job = fmax(longest_job, job->time_limit);
        }
        longest = fmax(longest, *sum);
    }
    return ceil((longest + longest_job) / 60) + 1;
}

kl_status kl_slurm_write(const kl_plan *plan, const kl_slurm_options *options, const char *path,
                         kl_error *err)
{
    KL_SCRATCH(scratch);
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return kl_fail(err, KL_UNAVAILABLE, "cannot name this folder: %s", strerror(errno));
    const int cores = KL_MAX(options->cores, plan->most_threads);
    const double minutes = longest_minutes(plan, options->shards, cores, &scratch);
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_PUBLIC, err));
    fprintf(out.stream,
            "#!/bin/sh\n#SBATCH --job-name=keylens-study\n#SBATCH --array=1-%zu\n"
            "#SBATCH --cpus-per-task=%d\n#SBATCH --mem=%.0fM\n#SBATCH --time=%.0f\n"
            "#SBATCH --requeue\n"
            "# The time allows for every job to reach its limit. A task that is cut short goes on\n"
            "# from where it stopped when this script is submitted again.\n",
            options->shards, cores, ceil(cores * plan->most_megabytes) + OWN_MEGABYTES, minutes);
    fprintf(out.stream,
            "cd %s || exit\nexec %s study --threads %d --shard \"$SLURM_ARRAY_TASK_ID/%zu\"%s -o "
            "%s -- %s\n",
            kl_shell_word(folder, &scratch), kl_shell_word(options->program, &scratch), cores,
            options->shards, options->retry ? " --retry" : "",
            kl_shell_word(options->results_path, &scratch), kl_shell_word(plan->path, &scratch));
    if (scratch.failed)
        return kl_no_memory(err);
    return kl_output_commit(&out, err);
}
