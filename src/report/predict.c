#include "report/predict.h"

#include "report/json.h"

json_t *kl_json_prediction(const kl_prediction *prediction)
{
    json_t *reasons = json_array(), *attacks = json_array();
    json_t *shares = json_object(), *features = json_object();
    for (size_t i = 0; i < prediction->reasons.count; i++)
        reasons = kl_json_append(reasons, json_string(prediction->reasons.at[i]));
    for (size_t i = 0; i < prediction->attacks.count; i++) {
        const kl_attack_estimate *one = &prediction->attacks.at[i];
        attacks = kl_json_append(attacks, json_pack("{ss ss sf}", "attack", one->attack, "label",
                                                    kl_label_names[one->label], "confidence",
                                                    one->confidence));
    }
    for (size_t i = 0; i < KL_LABEL_COUNT; i++)
        shares =
            kl_json_add_fields(shares, json_pack("{sf}", kl_label_names[i], prediction->shares[i]));
    for (size_t i = 0; i < KL_FEATURE_COUNT; i++)
        features = kl_json_add_fields(
            features, json_pack("{sf}", kl_features[i].name, (double)prediction->features[i]));
    return json_pack("{ss sf so sb ss ss ss? ss? so so so}", "label",
                     kl_label_names[prediction->label], "confidence", prediction->confidence,
                     "reasons", reasons, "measured", false, "budget", prediction->budget, "note",
                     prediction->note, "record", prediction->record, "warning", prediction->warning,
                     "shares", shares, "attacks", attacks, "features", features);
}
