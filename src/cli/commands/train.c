#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/netlist_options.h"
#include "cli/print.h"
#include "train/trainer.h"

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "FILE", "where the best weights go", .letter = 'o'},
    {"validate", KL_OPT_INPUT, "CIRCUIT",
     .help =
         "a file or folder to validate on; may be repeated (default: a part of the training data)"},
    {"steps", KL_OPT_INTEGER, "N", "training steps (default: the model's)", .min = 1, .max = 1e12},
    {"set", KL_OPT_TEXT, "NAME=VALUE", .help = "change a setting of the model; may be repeated"},
    {"list", KL_OPT_FLAG, .help = "list the models and their settings"},
    {"model", KL_OPT_INPUT, "FILE", .help = "start from these weights"},
    {"resume", KL_OPT_FLAG, .help = "go on from FILE.checkpoint, which an unfinished run left"},
    {"time", KL_OPT_NUMBER, "S", "stop after S seconds and leave a checkpoint", .min = 0.001,
     .max = 1e9},
    {0},
};

static json_t *trainer_json(const kl_trainer *trainer)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < trainer->setting_count; i++)
        json_object_set_new(settings, trainer->settings[i].name,
                            json_real(trainer->settings[i].initial));
    return json_pack("{sI so}", "steps", (json_int_t)trainer->steps, "settings", settings);
}

static kl_status list_trainers(const cli_args *args, kl_error *err)
{
    if (cli_flag(args, "json")) {
        json_t *models = json_object();
        for (size_t i = 0; kl_trainer_at(i); i++)
            json_object_set_new(models, kl_trainer_at(i)->name, trainer_json(kl_trainer_at(i)));
        return cli_print_json(models, err);
    }
    for (size_t i = 0; kl_trainer_at(i); i++) {
        const kl_trainer *trainer = kl_trainer_at(i);
        printf("%s%s: %s; %" PRIu64 " steps\n", i ? "\n" : "", trainer->name, trainer->summary,
               trainer->steps);
        for (size_t s = 0; s < trainer->setting_count; s++) {
            const kl_setting *setting = &trainer->settings[s];
            const int used = printf("  %s=%.10g", setting->name, setting->initial);
            printf("%*s%s\n", KL_MAX(20 - used, 1), "", setting->help);
        }
    }
    return KL_OK;
}

static void print_scores(FILE *stream, const kl_train_report *report)
{
    for (const kl_score *s = report->scores; s < report->scores + report->score_count; s++)
        fprintf(stream, "  %-16s loss %.4f, %5.1f%% of %zu right; baseline %.1f%% (%s)\n", s->task,
                s->loss, 100 * s->accuracy, s->samples, 100 * s->baseline,
                s->baseline_rule ? s->baseline_rule : "trivial");
}

static void show_progress(void *context, const kl_train_report *report)
{
    const cli_args *args = context;
    char line[80];
    snprintf(line, sizeof line, "step %" PRIu64 " of %" PRIu64 ", %.0f s, training loss %.4f",
             report->step, report->steps, report->seconds, report->loss);
    if (report->score_count == 0) {
        cli_progress(args, "%s", line);
    } else if (!cli_flag(args, "quiet")) {
        cli_progress_end();
        fprintf(stderr, "%s\n", line);
        print_scores(stderr, report);
    }
}

static kl_status print_report(const cli_args *args, const kl_training *training,
                              const kl_train_report *report, kl_error *err)
{
    const bool finished = report->step >= report->steps;
    if (cli_flag(args, "json"))
        return cli_print_json(
            json_pack("{ss so so? sI sI sf so}", "model", training->trainer->name, "weights",
                      kl_json_text(training->path), "checkpoint",
                      finished ? NULL : kl_json_text(training->checkpoint_path), "steps_done",
                      (json_int_t)report->step, "steps", (json_int_t)report->steps, "seconds",
                      kl_now() - args->start, "validation", kl_scores_json(report)),
            err);
    printf("Wrote %s after %" PRIu64 " of %" PRIu64 " steps. On the validation data:\n",
           training->path, report->step, report->steps);
    print_scores(stdout, report);
    if (!finished)
        printf("To go on from %s, repeat the command with --resume.\n", training->checkpoint_path);
    return KL_OK;
}

static kl_status read_request(cli_args *args, kl_training *training, kl_error *err)
{
    if (args->operand_count < 2 || !cli_flag(args, "output"))
        return kl_fail(err, KL_BAD_INPUT, "usage: keylens train %s [options]",
                       args->command->operands);
    const kl_trainer *trainer = kl_trainer_find(args->operands[0]);
    if (!trainer)
        return kl_fail(err, KL_BAD_INPUT, "there is no model '%s'; see keylens train --list",
                       args->operands[0]);
    *training = kl_training_of(trainer);
    for (size_t i = 0; cli_text_at(args, "set", i); i++)
        KL_TRY(kl_training_set(training, cli_text_at(args, "set", i), err));
    training->steps = (uint64_t)cli_number(args, "steps", (double)trainer->steps);
    training->seed = cli_seed(args, 1);
    training->path = cli_text(args, "output");
    training->checkpoint_path = kl_pool_printf(&args->pool, "%s.checkpoint", training->path);
    training->start_path = cli_text(args, "model");
    training->resume = cli_flag(args, "resume");
    training->progress = show_progress;
    training->context = args;
    return args->pool.failed ? kl_no_memory(err) : KL_OK;
}

/* What would lose work is refused before the training, not after it. */
static kl_status check_outputs(const cli_args *args, const kl_training *training, kl_error *err)
{
    KL_TRY(cli_check_output(args, training->checkpoint_path, err));
    if (kl_corpus_holds(training->circuits, training->path) ||
        kl_corpus_holds(training->validation, training->path))
        return kl_fail_at(err, training->path, 0, "is one of the circuits; choose another name");
    if (!training->resume && access(training->checkpoint_path, F_OK) == 0)
        return kl_fail_at(
            err, training->checkpoint_path, 0,
            "holds an unfinished training; add --resume, or delete it to start again");
    KL_AUTO(kl_output_discard) kl_output trial = {0};
    return kl_output_open(&trial, training->path, KL_MODE_PUBLIC, err);
}

static kl_status run(cli_args *args, kl_error *err)
{
    if (cli_flag(args, "list"))
        return list_trainers(args, err);
    kl_training training;
    KL_TRY(read_request(args, &training, err));
    KL_CORPUS(circuits);
    KL_CORPUS(validation);
    kl_format_options format;
    KL_TRY(cli_format_options(args, &format, err));
    for (size_t i = 1; i < args->operand_count; i++)
        KL_TRY(kl_corpus_add(&circuits, args->operands[i], &format, err));
    for (size_t i = 0; cli_text_at(args, "validate", i); i++)
        KL_TRY(kl_corpus_add(&validation, cli_text_at(args, "validate", i), &format, err));
    training.circuits = &circuits;
    training.validation = &validation;
    KL_TRY(check_outputs(args, &training, err));

    const kl_budget budget = cli_budget(args, INFINITY);
    kl_train_report report;
    KL_TRY(kl_train(&training, &budget, &report, err));
    return print_report(args, &training, &report, err);
}

const cli_command cli_train = {
    .name = "train",
    .operands = "MODEL CIRCUIT... -o FILE",
    .summary = "Train a model on your own unlocked circuits, given as files or folders.",
    .max_operands = SIZE_MAX,
    .groups = {options, cli_netlist_options, cli_compute_options},
    .run = run,
};
