#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/page.h"
#include "cli/print.h"
#include "report/study_page.h"
#include "report/study_rows.h"
#include "study/slurm.h"

enum { MAX_SHARDS = 100000, MAX_CAUSES = 5 };

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "RESULTS", "the SQLite file to fill or go on with (default: PLAN.db)",
     .letter = 'o'},
    {"export", KL_OPT_OUTPUT, "FILE", .help = "write all rows as .csv or .json; may be repeated"},
    {"retry", KL_OPT_FLAG, .help = "run again the jobs that crashed, overran or were refused"},
    {"shard", KL_OPT_TEXT, "I/N", .help = "run part I of N, from 1, into a file beside RESULTS"},
    {"merge", KL_OPT_FLAG, .help = "gather the shards' files into RESULTS, and run nothing"},
    {"slurm", KL_OPT_INTEGER, "N", "write RESULTS.sbatch, a job array of N shards, and run nothing",
     .min = 1, .max = MAX_SHARDS},
    {"threads", KL_OPT_INTEGER, "N", "cores for all jobs together (default: all)", .min = 1,
     .max = 1024},
    {"time", KL_OPT_NUMBER, "S", "stop after S seconds; the same command goes on", .min = 0.001,
     .max = 1e9},
    {0},
};

static kl_status read_shard(const char *text, kl_study_options *request, kl_error *err)
{
    char *end;
    request->shard = strtoul(text, &end, 10);
    if (isdigit((unsigned char)*text) && *end == '/' && isdigit((unsigned char)end[1]))
        request->shards = strtoul(end + 1, &end, 10);
    if (*end || request->shard < 1 || request->shard > request->shards ||
        request->shards > MAX_SHARDS)
        return kl_fail(err, KL_BAD_INPUT, "--shard takes I/N, with I from 1 to N; not '%s'", text);
    return KL_OK;
}

/* The plan's inputs, and the results, are files that the parser has not seen. */
static kl_status check_outputs(const cli_args *args, const kl_plan *plan, const char *results_path,
                               kl_error *err)
{
    for (size_t i = 0; i <= args->settings.count; i++) {
        const bool made_up = i == args->settings.count;
        const char *path = made_up ? results_path : args->settings.at[i].text;
        if (!made_up && args->settings.at[i].option->type != KL_OPT_OUTPUT)
            continue;
        for (size_t input = 0; input < plan->inputs.count; input++)
            if (kl_same_file(path, plan->inputs.at[input]))
                return kl_fail_at(err, path, 0, "the plan reads that file; choose another name");
    }
    return cli_check_output(args, results_path, err);
}

static void show_progress(void *context, const kl_study_tally *tally)
{
    const cli_args *args = context;
    const size_t left = tally->by_status[KL_JOB_PENDING];
    const double seconds = kl_now() - args->start;
    if (tally->ran)
        cli_progress(args, "%zu of %zu jobs, %.0f s; about %.0f min to go", tally->jobs - left,
                     tally->jobs, seconds, ceil(seconds / (double)tally->ran * (double)left / 60));
    else
        cli_progress(args, "%zu of %zu jobs, %.0f s", tally->jobs - left, tally->jobs, seconds);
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

/* Names the first few causes, and fails where the plan's input let no job run. */
static kl_status note_failures(const cli_args *args, const kl_results *results,
                               const kl_study_tally *tally, kl_error *err)
{
    const kl_run *shown[MAX_CAUSES];
    size_t count = 0;
    for (const kl_case *c = results->cases.at; c < results->cases.at + results->cases.count; c++)
        for (const kl_run *run = c->runs; run < c->runs + c->run_count && count < MAX_CAUSES;
             run++) {
            bool known = run->status == KL_JOB_DONE || run->status == KL_JOB_PENDING;
            for (size_t i = 0; i < count; i++)
                known |= shown[i]->note == run->note;
            if (!known)
                shown[count++] = run;
        }
    if (count && tally->by_status[KL_JOB_REFUSED] == tally->jobs)
        return kl_fail(err, KL_BAD_INPUT, "%s", shown[0]->note);
    for (size_t i = 0; i < count; i++)
        cli_note(args, "%s: %s", kl_job_status_name(shown[i]->status), shown[i]->note);
    return KL_OK;
}

/* With no tally, all jobs in the results count. */
static kl_status report(cli_args *args, const char *path, const kl_study_tally *tally,
                        kl_error *err)
{
    KL_RESULTS(results);
    kl_page page;
    KL_TRY(kl_results_read(path, &results, err));
    KL_TRY(cli_page_prepare(args, false, &page, err));
    if (page.path)
        KL_TRY(kl_study_page_write(&page, &results, path, err));
    const kl_study_tally counted = tally ? *tally : kl_study_tally_of(&results);
    for (size_t i = 0; cli_text_at(args, "export", i); i++)
        KL_TRY(kl_study_export(&results, cli_text_at(args, "export", i), err));
    KL_TRY(note_failures(args, &results, &counted, err));
    if (counted.by_status[KL_JOB_PENDING])
        cli_note(args, "%zu jobs are still to run; `keylens study PLAN` goes on with them",
                 counted.by_status[KL_JOB_PENDING]);
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_study(&results, &counted), err);
    print_summary(path, &results, &counted);
    return KL_OK;
}

static kl_status write_script(cli_args *args, const kl_plan *plan, const char *results_path,
                              kl_error *err)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return kl_fail(err, KL_UNAVAILABLE, "cannot find this program: %s", strerror(errno));
    const kl_slurm_options request = {program, results_path, (size_t)cli_number(args, "slurm", 1),
                                      (int)cli_number(args, "threads", 0), cli_flag(args, "retry")};
    const char *path = kl_pool_printf(&args->pool, "%s.sbatch", results_path);
    KL_TRY(path ? check_outputs(args, plan, path, err) : kl_no_memory(err));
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

static kl_status run_plan(cli_args *args, const kl_plan *plan, const char *path, kl_error *err)
{
    kl_study_options request = {
        .retry = cli_flag(args, "retry"), .progress = show_progress, .context = args};
    if (cli_flag(args, "shard")) {
        KL_TRY(read_shard(cli_text(args, "shard"), &request, err));
        path = kl_shard_path(path, request.shard, request.shards, &args->pool);
        KL_TRY(path ? check_outputs(args, plan, path, err) : kl_no_memory(err));
    }
    const kl_budget budget = cli_budget(args, INFINITY);
    kl_study_tally tally;
    KL_TRY(cli_flag(args, "merge") ? kl_study_merge(plan, path, &tally, err)
                                   : kl_study_run(plan, path, &request, &budget, &tally, err));
    return report(args, path, &tally, err);
}

static kl_status run(cli_args *args, kl_error *err)
{
    const char *operand = args->operands[0], *path = cli_text(args, "output");
    const int modes = cli_flag(args, "shard") + cli_flag(args, "merge") + cli_flag(args, "slurm");
    if (modes > 1)
        return kl_fail(err, KL_BAD_INPUT, "give only one of --shard, --merge and --slurm");
    for (size_t i = 0; cli_text_at(args, "export", i); i++)
        KL_TRY(kl_study_check_export(cli_text_at(args, "export", i), err));
    if (kl_is_database(operand))
        return modes || path || cli_flag(args, "retry")
                   ? kl_fail_at(err, operand, 0, "holds results, and these options need the plan")
                   : report(args, operand, NULL, err);
    KL_PLAN(plan);
    KL_TRY(kl_plan_read(operand, &plan, err));
    const size_t stem = strlen(operand) - (kl_has_suffix(operand, ".json") ? strlen(".json") : 0);
    path = path ? path : kl_pool_printf(&args->pool, "%.*s.db", (int)stem, operand);
    KL_TRY(path ? check_outputs(args, &plan, path, err) : kl_no_memory(err));
    return cli_flag(args, "slurm") ? write_script(args, &plan, path, err)
                                   : run_plan(args, &plan, path, err);
}

const cli_command cli_study = {
    .name = "study",
    .operands = "(PLAN | RESULTS)",
    .summary = "Run circuits x locks x sizes x attacks x seeds from a plan, or export the results.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {options, kl_page_options},
    .run = run,
};
