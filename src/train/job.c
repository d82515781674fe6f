#include "train/job.h"

#include <string.h>
#include <unistd.h>

static const char *protocol_choice(size_t index)
{
    return index < KL_PROTOCOL_HELD_OUT    ? kl_protocol_name(index)
           : index == KL_PROTOCOL_HELD_OUT ? "none"
                                           : NULL;
}

const kl_option kl_train_options[] = {
    {"output", KL_OPT_OUTPUT, "FILE", "where the best weights go", .letter = 'o'},
    {"validate", KL_OPT_INPUT, "DATA",
     .help = "circuits to validate on, which may be repeated, or another study's results (default: "
             "a part of the training data)"},
    {"protocol", KL_OPT_TEXT, "NAME",
     "what to leave out of a study to measure accuracy; may be repeated",
     .choice = protocol_choice},
    {"steps", KL_OPT_INTEGER, "N", "training steps (default: the model's)", .min = 1, .max = 1e12},
    {"set", KL_OPT_TEXT, "NAME=VALUE", .help = "change a setting of the model; may be repeated"},
    {"model", KL_OPT_INPUT, "FILE", .help = "start from these weights"},
    {"resume", KL_OPT_FLAG, .help = "go on from FILE.checkpoint, which an unfinished run left"},
    {"time", KL_OPT_NUMBER, "S", "stop after S seconds and leave a checkpoint", .min = 0.001,
     .max = 1e9},
    {0},
};

static kl_status refuse_unread_options(const kl_values *values, const kl_trainer *trainer,
                                       size_t files, kl_error *err)
{
    static const char *const for_steps[] = {"steps", "model", "resume"};
    for (size_t i = 0; !trainer->steps && i < KL_COUNT(for_steps); i++)
        if (kl_values_has(values, for_steps[i]))
            return kl_fail(err, KL_BAD_INPUT,
                           "--%s does not apply to %s, which is not trained in steps", for_steps[i],
                           trainer->name);
    if (!trainer->from_results && kl_values_has(values, "protocol"))
        return kl_fail(err, KL_BAD_INPUT,
                       "--protocol does not apply to %s, which learns from circuits",
                       trainer->name);
    if (trainer->from_results && (files > 1 || kl_values_text_at(values, "validate", 1)))
        return kl_fail(
            err, KL_BAD_INPUT,
            "%s takes one study's results, and one more to validate on; merge shards first",
            trainer->name);
    return KL_OK;
}

static unsigned named_protocols(const kl_values *values)
{
    unsigned protocols = 0;
    for (size_t i = 0; kl_values_text_at(values, "protocol", i); i++)
        for (unsigned p = 0; p < KL_PROTOCOL_COUNT; p++)
            if (strcmp(kl_values_text_at(values, "protocol", i), kl_protocol_name(p)) == 0)
                protocols |= 1U << p;
    return protocols;
}

static kl_status read_options(const kl_values *values, kl_train_job *job, kl_error *err)
{
    kl_training *training = &job->training;
    for (size_t i = 0; kl_values_text_at(values, "set", i); i++)
        KL_TRY(kl_training_set(training, kl_values_text_at(values, "set", i), err));
    if (kl_values_has(values, "protocol"))
        training->protocols = named_protocols(values);
    training->steps = (uint64_t)kl_values_number(values, "steps", (double)training->steps);
    training->seed = kl_values_seed(values, 1);
    training->path = kl_values_text(values, "output");
    if (!training->path)
        return kl_fail(err, KL_BAD_INPUT, "name a file for the weights with --output");
    training->checkpoint_path = kl_pool_printf(&job->pool, "%s.checkpoint", training->path);
    training->start_path = kl_values_text(values, "model");
    training->resume = kl_values_has(values, "resume");
    return job->pool.failed ? kl_no_memory(err) : KL_OK;
}

static kl_status read_circuits(const kl_values *values, const char *const *paths, size_t count,
                               const kl_format_options *format, kl_train_job *job, kl_error *err)
{
    for (size_t i = 0; i < count; i++)
        KL_TRY(kl_corpus_add(&job->circuits, paths[i], format, err));
    for (size_t i = 0; kl_values_text_at(values, "validate", i); i++)
        KL_TRY(
            kl_corpus_add(&job->validation, kl_values_text_at(values, "validate", i), format, err));
    return KL_OK;
}

static kl_status read_studies(const char *path, const char *other, kl_train_job *job, kl_error *err)
{
    job->training.results_path = path;
    job->training.results = &job->results;
    KL_TRY(kl_results_read(path, &job->results, err));
    if (!other)
        return KL_OK;
    if (kl_same_file(other, path))
        return kl_fail_at(err, other, 0, "is named for both training and validation");
    job->training.held_out = &job->held_out;
    return kl_results_read(other, &job->held_out, err);
}

/* What would lose work is refused before the training, not after it. */
static kl_status check_outputs(const kl_values *values, const char *const *paths, size_t count,
                               const kl_training *training, kl_error *err)
{
    KL_TRY(kl_values_check_output(values, paths, count, training->checkpoint_path, err));
    if (kl_corpus_holds(training->circuits, training->path) ||
        kl_corpus_holds(training->validation, training->path))
        return kl_fail_at(err, training->path, 0, "is one of the circuits; choose another name");
    KL_TRY(kl_values_check_output(values, paths, count, training->path, err));
    if (!training->resume && access(training->checkpoint_path, F_OK) == 0)
        return kl_fail_at(
            err, training->checkpoint_path, 0,
            "holds an unfinished training; add --resume, or delete it to start again");
    KL_AUTO(kl_output_discard) kl_output trial = {0};
    return kl_output_open(&trial, training->path, KL_MODE_PUBLIC, err);
}

kl_status kl_train_job_prepare(const kl_values *values, const char *model, const char *const *paths,
                               size_t count, const kl_format_options *format, kl_train_job *job,
                               kl_error *err)
{
    const kl_trainer *trainer = kl_trainer_find(model);
    if (!trainer)
        return kl_fail(err, KL_BAD_INPUT, "there is no model '%s'; see keylens train --list",
                       model);
    if (!count)
        return kl_fail(err, KL_BAD_INPUT, "name the data to train on");
    KL_TRY(refuse_unread_options(values, trainer, count, err));
    job->training = kl_training_of(trainer);
    job->training.circuits = &job->circuits;
    job->training.validation = &job->validation;
    job->training.exams = &job->exams;
    KL_TRY(read_options(values, job, err));
    KL_TRY(trainer->from_results
               ? read_studies(paths[0], kl_values_text(values, "validate"), job, err)
               : read_circuits(values, paths, count, format, job, err));
    return check_outputs(values, paths, count, &job->training, err);
}

void kl_train_job_free(kl_train_job *job)
{
    kl_exams_free(&job->exams);
    kl_results_free(&job->held_out);
    kl_results_free(&job->results);
    kl_corpus_free(&job->validation);
    kl_corpus_free(&job->circuits);
    kl_pool_free(&job->pool);
}
