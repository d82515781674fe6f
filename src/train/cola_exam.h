/* CoLA's exams. Each trains networks of its own on the training study, adds its confusion matrices
 * to the training's, and writes no file. One that the budget cuts short says so. */
#ifndef KL_TRAIN_COLA_EXAM_H
#define KL_TRAIN_COLA_EXAM_H

#include "train/cola_course.h"

/* The paper's: a random tenth of the augmented samples, in floats and in int8. With the setting
 * `ablation`, also without the layouts, and without any augmentation. */
kl_status kl_cola_examine_paper(const kl_cola_course *course, kl_error *err);

/* Each fold of families in turn. It adds the picks' scores to `report`. */
kl_status kl_cola_examine_families(const kl_cola_course *course, kl_train_report *report,
                                   kl_error *err);

/* The paper's unseen locks: no netlist that `unsail` or `cac` locked is trained on. */
kl_status kl_cola_examine_locks(const kl_cola_course *course, kl_error *err);
bool kl_cola_is_unseen_lock(const kl_exhibit *exhibit);

/* Puts the held-out study to the finished model. */
kl_status kl_cola_examine_held_out(const kl_cola_course *course, const kl_cola *model,
                                   kl_error *err);

#endif
