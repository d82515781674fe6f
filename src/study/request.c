#include "study/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

const kl_option kl_study_option_rows[] = {
    {"output", KL_OPT_OUTPUT, "RESULTS", "the SQLite file to fill or go on with (default: PLAN.db)",
     .letter = 'o'},
    {"retry", KL_OPT_FLAG, .help = "run again the jobs that crashed, overran or were refused"},
    {"shard", KL_OPT_TEXT, "I/N", .help = "run part I of N, from 1, into a file beside RESULTS"},
    {"merge", KL_OPT_FLAG, .help = "gather the shards' files into RESULTS, and run nothing"},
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
        request->shards > KL_MAX_SHARDS)
        return kl_fail(err, KL_BAD_INPUT, "--shard takes I/N, with I from 1 to N; not '%s'", text);
    return KL_OK;
}

static kl_status spare_inputs(const kl_plan *plan, const char *path, kl_error *err)
{
    for (size_t i = 0; i < plan->inputs.count; i++)
        if (kl_same_file(path, plan->inputs.at[i]))
            return kl_fail_at(err, path, 0, "the plan reads that file; choose another name");
    return KL_OK;
}

kl_status kl_study_request_check(const kl_study_request *request, const char *path, kl_error *err)
{
    if (!path)
        return kl_no_memory(err);
    KL_TRY(spare_inputs(&request->plan, path, err));
    return kl_values_check_output(request->values, &request->source, 1, path, err);
}

static kl_status choose_results_path(kl_study_request *request, kl_error *err)
{
    const char *source = request->source, *path = kl_values_text(request->values, "output"),
               *shard = kl_values_text(request->values, "shard");
    const size_t stem = strlen(source) - (kl_has_suffix(source, ".json") ? strlen(".json") : 0);
    request->results_path =
        path ? path : kl_pool_printf(&request->pool, "%.*s.db", (int)stem, source);
    KL_TRY(kl_study_request_check(request, request->results_path, err));
    if (!shard)
        return KL_OK;
    KL_TRY(read_shard(shard, &request->options, err));
    request->results_path = kl_shard_path(request->results_path, request->options.shard,
                                          request->options.shards, &request->pool);
    return kl_study_request_check(request, request->results_path, err);
}

kl_status kl_study_request_read(const kl_values *values, const char *source,
                                kl_study_request *request, kl_error *err)
{
    *request = (kl_study_request){.values = values,
                                  .source = source,
                                  .has_plan = !kl_is_database(source),
                                  .results_path = source,
                                  .options.retry = kl_values_has(values, "retry")};
    const int modes = kl_values_has(values, "shard") + kl_values_has(values, "merge") +
                      kl_values_has(values, "slurm");
    if (modes > 1)
        return kl_fail(err, KL_BAD_INPUT, "give only one of --shard, --merge and --slurm");
    if (!request->has_plan && (modes || request->options.retry || kl_values_has(values, "output")))
        return kl_fail_at(err, source, 0, "holds results, and these options need the plan");
    if (request->has_plan)
        KL_TRY(kl_plan_read(source, &request->plan, err));
    for (size_t i = 0; i < values->count; i++)
        if (values->at[i].option->type == KL_OPT_OUTPUT)
            KL_TRY(kl_study_request_check(request, values->at[i].text, err));
    return request->has_plan ? choose_results_path(request, err) : KL_OK;
}

void kl_study_request_free(kl_study_request *request)
{
    kl_plan_free(&request->plan);
    kl_pool_free(&request->pool);
}

kl_study_tally kl_study_tally_of(const kl_results *results)
{
    kl_study_tally tally = {0};
    for (const kl_case *c = results->cases.at; c < results->cases.at + results->cases.count; c++)
        for (size_t i = 0; i < c->run_count; i++) {
            tally.jobs++;
            tally.by_status[c->runs[i].status]++;
        }
    return tally;
}

kl_status kl_study_request_run(const kl_study_request *request, const kl_budget *budget,
                               kl_results *results, kl_study_tally *tally, kl_error *err)
{
    const char *path = request->results_path;
    if (request->has_plan)
        KL_TRY(kl_values_has(request->values, "merge")
                   ? kl_study_merge(&request->plan, path, tally, err)
                   : kl_study_run(&request->plan, path, &request->options, budget, tally, err));
    KL_TRY(kl_results_read(path, results, err));
    if (!request->has_plan)
        *tally = kl_study_tally_of(results);
    return KL_OK;
}
