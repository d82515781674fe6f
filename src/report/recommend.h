#ifndef KL_REPORT_RECOMMEND_H
#define KL_REPORT_RECOMMEND_H

#include "advise/recommend.h"
#include "report/json.h"

/* What `recommend` prints. It never holds a key. */
json_t *kl_json_recommendation(const kl_recommendation *recommendation);

#endif
