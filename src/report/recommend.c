#include "report/recommend.h"

#include <math.h>

static json_t *advice_json(const kl_advice *advice)
{
    json_t *bits =
        isnan(advice->key_bits) ? json_null() : json_integer((json_int_t)advice->key_bits);
    return json_pack("{so so so so ss? so so so so sb so so so}", "scheme",
                     kl_json_text(advice->scheme), "lock", kl_json_text(advice->lock), "size",
                     kl_json_text(advice->size), "key_bits", bits, "verdict",
                     advice->measured ? kl_verdict_name(advice->verdict) : NULL, "lsl",
                     kl_json_number(advice->lsl), "area_overhead",
                     kl_json_number(advice->area_overhead), "depth_overhead",
                     kl_json_number(advice->depth_overhead), "kcv", kl_json_number(advice->kcv),
                     "measured", advice->measured, "chance_to_hold", kl_json_number(advice->holds),
                     "core_seconds", kl_json_number(advice->measured ? advice->seconds : NAN),
                     "reason", kl_json_text(advice->reason));
}

json_t *kl_json_recommendation(const kl_recommendation *recommendation)
{
    const kl_estimate *estimate = &recommendation->estimate;
    json_t *ranking = json_array();
    for (size_t i = 0; i < recommendation->ranking.count; i++)
        ranking = kl_json_append(ranking, advice_json(&recommendation->ranking.at[i]));
    return json_pack("{so so sf sf so so so so}", "ranking", ranking, "summary",
                     kl_json_text(recommendation->summary), "alpha", recommendation->alpha,
                     "seconds", recommendation->seconds, "needs_lock",
                     estimate->locked ? json_boolean(estimate->needs_lock) : json_true(),
                     "estimator", kl_json_text(estimate->model), "trained_on",
                     kl_json_text(estimate->trained_on), "warning",
                     kl_json_text(estimate->warning));
}
