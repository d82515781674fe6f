/* Training one CoLA network on part of a gallery, and putting questions to it. */
#ifndef KL_TRAIN_COLA_COURSE_H
#define KL_TRAIN_COLA_COURSE_H

#include "train/gallery.h"
#include "train/trainer.h"

/* The trainer's settings, as indices into those of a kl_training. */
enum {
    KL_COLA_PICTURES,
    KL_COLA_LAYOUTS,
    KL_COLA_COPIES,
    KL_COLA_LOCKED,
    KL_COLA_LARGEST,
    KL_COLA_ALPHA,
    KL_COLA_LABEL_WEIGHT,
    KL_COLA_RATE,
    KL_COLA_DECAY,
    KL_COLA_BATCH,
    KL_COLA_PATIENCE,
    KL_COLA_FOLDS,
    KL_COLA_ABLATION,
};

/* One picture, or one row of features, which is made afresh at each use. */
typedef struct {
    const kl_exhibit *exhibit;
    size_t layout;
    uint64_t change; /* the seed of its augmentation; 0 for none */
} kl_cola_sample;

typedef KL_VECTOR(kl_cola_sample) kl_cola_samples;

typedef struct {
    const kl_training *training;
    const kl_gallery *gallery;
    const kl_budget *budget;
} kl_cola_course;

/* Appends `copies` samples: the first `layouts` pictures as they are, then augmented ones. */
void kl_cola_multiply(const kl_exhibit *exhibit, size_t layouts, size_t copies, kl_random *random,
                      kl_pool *pool, kl_cola_samples *samples);

/* The paper's class: "none" where the netlist's own lock holds, and otherwise the lock of least
 * measured LSL. KL_NONE where that is unknown. */
uint32_t kl_cola_label(const kl_cola_course *course, const kl_cola *model,
                       const kl_exhibit *exhibit);

enum { KL_LOSS_ESTIMATES, KL_LOSS_LABEL, KL_LOSS_HOLDS, KL_COLA_LOSSES };

/* Adds one sample's losses to `losses`, and sets the gradient of their sum at every output. */
void kl_cola_loss(const kl_cola_course *course, const kl_cola *model, const kl_exhibit *exhibit,
                  const float *outputs, double losses[KL_COLA_LOSSES], float *doutputs);

/* Sets a row of outputs for each sample, in `pool`. Only pictures are read in `int8`. */
kl_status kl_cola_answer(const kl_cola *model, kl_cola_samples samples, bool int8, int threads,
                         kl_pool *pool, kl_matrix *outputs, kl_error *err);

/* Trains the empty `model` on `lessons`, and keeps the weights that do best on `checks`. Neither
 * may be empty. */
kl_status kl_cola_fit(const kl_cola_course *course, kl_cola_samples lessons, kl_cola_samples checks,
                      kl_cola *model, kl_train_report *report, kl_error *err);

/* The same on all copies of the exhibits that `chosen` marks, of whose families an eighth is held
 * back for the checks. With a `patience` of 0 none is, and the checks are lessons. */
kl_status kl_cola_fit_exhibits(const kl_cola_course *course, const bool *chosen, kl_cola *model,
                               kl_train_report *report, kl_error *err);

#endif
