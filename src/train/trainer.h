/* A trainer is one file in train/table/, NAME.c, that defines `const kl_trainer kl_trainer_NAME`.
 * The build writes its row into the table, which the `train` command walks. */
#ifndef KL_TRAIN_TRAINER_H
#define KL_TRAIN_TRAINER_H

#include <jansson.h>

#include "base/budget.h"
#include "train/corpus.h"
#include "train/protocol.h"

enum { KL_MAX_SETTINGS = 24, KL_MAX_SCORES = 12 };

/* A number that the user may change with `--set NAME=VALUE`. */
typedef struct {
    const char *name;
    double initial, least, most;
    bool whole;
    const char *help;
} kl_setting;

/* How a model does at one task on the validation data. */
typedef struct {
    const char *task;          /* a constant, such as "gates" */
    double loss, accuracy;     /* means over the samples */
    double baseline;           /* the accuracy of a trivial rule */
    const char *baseline_rule; /* a constant that names the rule */
    size_t samples;
} kl_score;

typedef struct {
    uint64_t step, steps; /* done, and planned */
    double loss;          /* the mean training loss since the last report */
    double seconds;
    size_t score_count; /* 0 in a report between validations */
    kl_score scores[KL_MAX_SCORES];
} kl_train_report;

typedef struct kl_trainer kl_trainer;

typedef struct {
    const kl_trainer *trainer;
    const kl_corpus *circuits;
    const kl_corpus *validation; /* never NULL; where empty, the trainer sets data aside itself */
    /* For a trainer that learns from a study, whose two corpora are then empty. */
    const kl_results *results, *held_out; /* the latter may be NULL */
    const char *results_path;
    unsigned protocols; /* a bit, 1 << protocol, for each that is to be examined */
    kl_exams *exams;    /* receives the confusion matrices */

    double settings[KL_MAX_SETTINGS]; /* in the order of the trainer's */
    uint64_t steps, seed;
    const char *path;            /* receives the best weights so far */
    const char *checkpoint_path; /* receives the latest state; removed when all steps are done */
    const char *start_path;      /* weights to go on from; NULL for random ones */
    bool resume;
    void (*progress)(void *context, const kl_train_report *report); /* may be NULL */
    void *context;
} kl_training;

struct kl_trainer {
    const char *name, *summary;
    uint64_t steps;     /* by default; 0 for a model that is not trained in steps */
    size_t least_gates; /* a smaller corpus is refused */
    bool from_results;  /* learns from a study's results, not from circuits */
    unsigned protocols; /* by default */
    const kl_setting *settings;
    size_t setting_count;
    /* Running out of budget is no error: `report->step` then falls short of `report->steps`. */
    kl_status (*run)(const kl_training *training, const kl_budget *budget, kl_train_report *report,
                     kl_error *err);
};

/* In alphabetical order; NULL past the end. */
const kl_trainer *kl_trainer_at(size_t index);

/* NULL for an unknown name. */
const kl_trainer *kl_trainer_find(const char *name);

/* The trainer's default steps, protocols and settings; the caller fills in the rest. */
kl_training kl_training_of(const kl_trainer *trainer);

/* Applies `NAME=VALUE`. */
kl_status kl_training_set(kl_training *training, const char *assignment, kl_error *err);

/* Checks the corpus, then runs the trainer. The report describes the weights that were kept. */
kl_status kl_train(const kl_training *training, const kl_budget *budget, kl_train_report *report,
                   kl_error *err);

/* New references, or NULL where memory ran out. A recipe holds `circuits`, `validation_circuits`,
 * `started_from`, `seed`, `steps` and `settings`. From a study it holds, in place of the first
 * two, `study`: its `file`, `budget`, the number of `cases`, and lists of its `families` and
 * `schemes`. */
json_t *kl_training_recipe(const kl_training *training);
json_t *kl_scores_json(const kl_train_report *report);

#endif
