#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/netlist_options.h"
#include "cli/print.h"
#include "learn/tree.h"
#include "report/progress.h"
#include "report/train.h"
#include "train/job.h"

static const kl_option options[] = {
    {"list", KL_OPT_FLAG, .help = "list the models and their settings"},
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
        printf("%s%s: %s", i ? "\n" : "", trainer->name, trainer->summary);
        if (trainer->steps)
            printf("; %" PRIu64 " steps", trainer->steps);
        printf("\n");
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

/* Classes that neither occur nor are answered are left out. */
static void print_confusion(const kl_exam *exam)
{
    bool shown[KL_TREE_MAX_CLASSES] = {0};
    const size_t classes = KL_MIN(exam->classes, KL_COUNT(shown));
    int width = (int)strlen("truth \\ answer");
    for (size_t c = 0; c < classes; c++) {
        for (size_t other = 0; other < classes; other++)
            shown[c] |=
                exam->counts[c * exam->classes + other] || exam->counts[other * exam->classes + c];
        width = KL_MAX(width, (int)strlen(exam->names[c]));
    }
    printf("    %-*s", width, "truth \\ answer");
    for (size_t c = 0; c < classes; c++)
        if (shown[c])
            printf(" %6s", exam->names[c]);
    for (size_t truth = 0; truth < classes; truth++) {
        if (shown[truth])
            printf("\n    %-*s", width, exam->names[truth]);
        for (size_t c = 0; shown[truth] && c < classes; c++)
            if (shown[c])
                printf(" %*zu", KL_MAX(6, (int)strlen(exam->names[c])),
                       exam->counts[truth * exam->classes + c]);
    }
    printf("\n");
}

/* Only the first exam of each protocol shows its matrix; --json has them all. */
static void print_exams(const kl_exams *exams)
{
    static const char *const titles[KL_PROTOCOL_COUNT] = {
        "With random cases left out, as in the paper", "With whole families left out",
        "With each scheme left out", "On the validation study"};
    for (size_t i = 0; i < exams->list.count; i++) {
        const kl_exam *exam = exams->list.at[i];
        const kl_grade grade = kl_exam_grade(exam);
        const bool first = i == 0 || exam->protocol != exams->list.at[i - 1]->protocol;
        if (first)
            printf("%s:\n", titles[exam->protocol]);
        if (exam->skipped)
            printf("  not examined: %s\n", exam->skipped);
        if (!grade.cases)
            continue;
        printf(
            "  %-16s %5.1f%% of %5zu right, balanced %5.1f%%; majority %5.1f%%, balanced %5.1f%%\n",
            exam->left_out ? exam->left_out : exam->task, 100 * grade.accuracy, grade.cases,
            100 * grade.balanced, 100 * grade.majority, 100 * grade.majority_balanced);
        if (first)
            print_confusion(exam);
    }
}

static void show_progress(void *context, const kl_train_report *report)
{
    const cli_args *args = context;
    const kl_line line = kl_train_line(report);
    if (report->score_count == 0) {
        cli_progress(args, "%.0f s: %s", report->seconds, line.text);
    } else if (!cli_flag(args, "quiet")) {
        cli_progress_end();
        fprintf(stderr, "%.0f s: %s\n", report->seconds, line.text);
        print_scores(stderr, report);
    }
}

static kl_status print_report(const cli_args *args, const kl_training *training,
                              const kl_train_report *report, kl_error *err)
{
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_training(training, report, kl_now() - args->start), err);
    printf("Wrote %s", training->path);
    if (report->steps)
        printf(" after %" PRIu64 " of %" PRIu64 " steps", report->step, report->steps);
    printf(report->score_count ? ". On the validation data:\n" : ".\n");
    print_scores(stdout, report);
    print_exams(training->exams);
    if (report->step < report->steps)
        printf("To go on from %s, repeat the command with --resume.\n", training->checkpoint_path);
    return KL_OK;
}

static kl_status run(cli_args *args, kl_error *err)
{
    if (cli_flag(args, "list"))
        return list_trainers(args, err);
    if (args->operand_count < 2 || !cli_flag(args, "output"))
        return kl_fail(err, KL_BAD_INPUT, "usage: keylens train %s [options]",
                       args->command->operands);
    KL_TRAIN_JOB(job);
    kl_format_options format;
    KL_TRY(cli_format_options(args, &format, err));
    KL_TRY(kl_train_job_prepare(&args->settings, args->operands[0],
                                (const char *const *)args->operands + 1, args->operand_count - 1,
                                &format, &job, err));
    job.training.progress = show_progress;
    job.training.context = args;

    const kl_budget budget = cli_budget(args, INFINITY);
    kl_train_report report;
    KL_TRY(kl_train(&job.training, &budget, &report, err));
    return print_report(args, &job.training, &report, err);
}

const cli_command cli_train = {
    .name = "train",
    .operands = "MODEL DATA... -o FILE",
    .summary = "Train a model on unlocked circuits, as files or folders, or on a study's results.",
    .max_operands = SIZE_MAX,
    .groups = {kl_train_options, options, kl_netlist_options, kl_compute_options},
    .run = run,
};
