#ifndef KL_REPORT_PREDICT_H
#define KL_REPORT_PREDICT_H

#include "advise/predict.h"

/* What `predict` prints; NULL where memory ran out. */
json_t *kl_json_prediction(const kl_prediction *prediction);

#endif
