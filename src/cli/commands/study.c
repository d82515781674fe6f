#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/netlist_options.h"
#include "cli/page.h"
#include "cli/print.h"
#include "report/progress.h"
#include "report/study_outputs.h"
#include "report/study_rows.h"
#include "study/failures.h"
#include "study/slurm.h"

static const kl_option options[] = {
    {"slurm", KL_OPT_INTEGER, "N", "write RESULTS.sbatch, a job array of N shards, and run nothing",
     .min = 1, .max = KL_MAX_SHARDS},
    {0},
};

static void show_progress(void *context, const kl_study_tally *tally)
{
    const cli_args *args = context;
    const double seconds = kl_now() - args->start;
    cli_progress(args, "%.0f s: %s", seconds, kl_study_line(tally, seconds).text);
}

static void print_summary(const char *path, const kl_results *results, const kl_study_tally *tally)
{
    KL_SCRATCH(scratch);
    const char *budget = kl_results_budget(results, &scratch);
    size_t verdicts[KL_VERDICT_COUNT] = {0};
    for (size_t i = 0; i < results->cases.count; i++)
        verdicts[results->cases.at[i].verdict]++;
    cli_progress_end();
    printf("%s\njobs: %zu", path, tally->jobs);
    for (kl_job_status status = 0; status < KL_JOB_STATUS_COUNT; status++)
        if (tally->by_status[status])
            printf(", %zu %s", tally->by_status[status], kl_job_status_name(status));
    printf("\ncases: %zu", results->cases.count);
    for (kl_verdict verdict = 0; verdict < KL_VERDICT_COUNT; verdict++)
        if (verdicts[verdict])
            printf(", %zu %s", verdicts[verdict], kl_verdict_name(verdict));
    printf("\nattacks: %s\n", budget ? budget : "");
}

static kl_status write_script(cli_args *args, const kl_study_request *study, kl_error *err)
{
    const kl_plan *plan = &study->plan;
    const char *results_path = study->results_path;
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return kl_fail(err, KL_UNAVAILABLE, "cannot find this program: %s", strerror(errno));
    const kl_slurm_options request = {program, results_path, (size_t)cli_number(args, "slurm", 1),
                                      (int)cli_number(args, "threads", 0), cli_flag(args, "retry")};
    const char *path = kl_pool_printf(&args->pool, "%s.sbatch", results_path);
    KL_TRY(path ? kl_study_request_check(study, path, err) : kl_no_memory(err));
    KL_TRY(kl_slurm_write(plan, &request, path, err));
    if (cli_flag(args, "json"))
        return cli_print_json(
            json_pack("{so sI}", "script", kl_json_text(path), "jobs", (json_int_t)plan->job_count),
            err);
    printf("%s: %zu jobs in %zu shards\nSubmit it with sbatch. When all tasks have ended, repeat "
           "this command with --merge in place of --slurm.\n",
           path, plan->job_count, request.shards);
    return KL_OK;
}

static kl_status run(cli_args *args, kl_error *err)
{
    KL_TRY(kl_study_check_exports(&args->settings, err));
    KL_STUDY_REQUEST(request);
    KL_TRY(kl_study_request_read(&args->settings, args->operands[0], &request, err));
    if (cli_flag(args, "slurm"))
        return write_script(args, &request, err);
    request.options.progress = show_progress;
    request.options.context = args;
    kl_page page;
    KL_TRY(cli_page_prepare(args, false, &page, err));
    const kl_budget budget = cli_budget(args, INFINITY);
    KL_RESULTS(results);
    kl_study_tally tally;
    KL_TRY(kl_study_request_run(&request, &budget, &results, &tally, err));
    KL_TRY(kl_study_write_outputs(&request, &page, &results, err));
    kl_format_options notes;
    KL_TRY(cli_format_options(args, &notes, err));
    KL_TRY(kl_study_note_failures(&results, &tally, &notes, err));
    if (tally.by_status[KL_JOB_PENDING])
        cli_note(args, "%zu jobs are still to run; `keylens study PLAN` goes on with them",
                 tally.by_status[KL_JOB_PENDING]);
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_study(&results, &tally), err);
    print_summary(request.results_path, &results, &tally);
    return KL_OK;
}

const cli_command cli_study = {
    .name = "study",
    .operands = "(PLAN | RESULTS)",
    .summary = "Run circuits x locks x sizes x attacks x seeds from a plan, or export the results.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_study_option_rows, options, kl_study_export_options, kl_page_options},
    .run = run,
};
