#include "report/verify_json.h"

static json_t *json_share(size_t right, size_t total)
{
    return total ? json_real((double)right / (double)total) : json_null();
}

json_t *kl_json_verification(const kl_netlist *locked, const kl_verification *found)
{
    const kl_precision *p = &found->precision;
    json_t *likeness = json_pack("{sosososo}", "kpa", kl_json_number(found->kpa), "precision",
                                 json_share(p->right, p->total), "gate_precision",
                                 json_share(p->right_of[KL_SITE_GATE], p->total_of[KL_SITE_GATE]),
                                 "wire_precision",
                                 json_share(p->right_of[KL_SITE_WIRE], p->total_of[KL_SITE_WIRE]));
    json_t *object = kl_json_add_judgement(json_object(), &found->judgement);
    return kl_json_add_netlist(kl_json_add_fields(object, likeness), locked);
}
