#ifndef KL_REPORT_TRAIN_H
#define KL_REPORT_TRAIN_H

#include "train/trainer.h"

/* What `train` prints; NULL where memory ran out. */
json_t *kl_json_training(const kl_training *training, const kl_train_report *report,
                         double seconds);

#endif
