/* How a classifier of a study's cases is examined: which cases are held out, and how its answers
 * on them are tallied. */
#ifndef KL_TRAIN_PROTOCOL_H
#define KL_TRAIN_PROTOCOL_H

#include <jansson.h>

#include "results/results.h"

typedef enum {
    KL_PROTOCOL_PAPER,    /* a random tenth is held out, so a circuit lands on both sides */
    KL_PROTOCOL_FAMILY,   /* whole circuit families are */
    KL_PROTOCOL_LOCK,     /* each locking scheme is, in turn */
    KL_PROTOCOL_HELD_OUT, /* the cases of another study are put to the finished model */
    KL_PROTOCOL_COUNT,
} kl_protocol;

/* NULL past the last. */
const char *kl_protocol_name(size_t protocol);

/* Each of these deals `count` cases into `folds` folds, by the number that each case has in
 * `groups`. The fair deal spreads every group over the folds as evenly as can be, so that none
 * with two cases is ever missing from the training side. The other keeps each group whole, evens
 * out the folds' sizes, and leaves a fold empty only where the groups are fewer. */
kl_status kl_deal_fairly(const uint32_t *groups, size_t count, size_t folds, uint64_t seed,
                         uint32_t *fold_of, kl_error *err);
kl_status kl_deal_whole_groups(const uint32_t *groups, size_t count, size_t folds, uint64_t seed,
                               uint32_t *fold_of, kl_error *err);

/* Deals cases as a protocol does: fairly over each scheme and verdict, or by whole families, or
 * with a fold for each scheme. `*folds` is the number wanted, which the last way ignores, and
 * becomes the number filled. */
kl_status kl_deal_cases(const kl_case *const *cases, size_t count, kl_protocol protocol,
                        uint64_t seed, size_t *folds, uint32_t *fold_of, kl_error *err);

/* A confusion matrix of answers on held-out cases. */
typedef struct {
    kl_protocol protocol;
    const char *task;     /* such as "label", or an attack's name */
    const char *left_out; /* the family or lock; NULL for the sum over all folds */
    const char *skipped;  /* NULL, or a constant that says why no case was held out */
    size_t classes;
    const char **names;
    size_t *counts; /* a row for each true class, and a column for each answer */
} kl_exam;

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_exam *) list;
} kl_exams;

#define KL_EXAMS(name) KL_AUTO(kl_exams_free) kl_exams name = {0}

void kl_exams_free(kl_exams *exams);

/* Adds an empty matrix, and copies the texts. NULL where memory ran out. */
kl_exam *kl_exams_add(kl_exams *exams, kl_protocol protocol, const char *task, const char *left_out,
                      const char *const *names, size_t classes);

/* Records that a protocol which was asked for could not be followed. */
void kl_exams_skip(kl_exams *exams, kl_protocol protocol, const char *task, const char *why);

static inline void kl_exam_count(kl_exam *exam, size_t truth, size_t answer)
{
    exam->counts[truth * exam->classes + answer]++;
}

/* The rates are NaN where there is no case. */
typedef struct {
    size_t cases;
    double accuracy;
    double balanced;          /* the mean recall of the classes that have a case */
    double majority;          /* the accuracy of always giving the commonest true class */
    double majority_balanced; /* its balanced accuracy */
} kl_grade;

kl_grade kl_exam_grade(const kl_exam *exam);

/* A new list, or NULL where memory ran out. */
json_t *kl_exams_json(const kl_exams *exams);

#endif
