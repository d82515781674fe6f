/* A training as the user asks for it: by a model's name, files and named options. */
#ifndef KL_TRAIN_JOB_H
#define KL_TRAIN_JOB_H

#include "base/options.h"
#include "train/trainer.h"

extern const kl_option kl_train_options[];

/* Owns what `training` points to, so it must not move. */
typedef struct {
    kl_pool pool;
    kl_corpus circuits, validation;
    kl_results results, held_out;
    kl_exams exams;
    kl_training training;
} kl_train_job;

#define KL_TRAIN_JOB(name) KL_AUTO(kl_train_job_free) kl_train_job name = {0}

/* Reads the data at `paths`, and refuses outputs that would lose work. The caller may then set
 * `training.progress`, and calls kl_train. The values and the paths must outlive the job. */
kl_status kl_train_job_prepare(const kl_values *values, const char *model, const char *const *paths,
                               size_t count, const kl_format_options *format, kl_train_job *job,
                               kl_error *err);
void kl_train_job_free(kl_train_job *job);

#endif
