/* Validates the whole-graph network on fixed lessons, beside trivial rules, and calibrates it. */
#ifndef KL_TRAIN_GNN_EXAM_H
#define KL_TRAIN_GNN_EXAM_H

#include "train/gnn_course.h"
#include "train/trainer.h"

/* Scores each task that has a share in `course`, on the same locks of its circuits each time, and
 * sets the model's sharpness for each kind of site that came up. `seen` says that the circuits are
 * also trained on, which the names of the tasks then show. */
kl_status kl_gnn_examine(const kl_gnn_course *course, bool seen, kl_gnn_pass *pass,
                         kl_train_report *report, kl_error *err);

#endif
