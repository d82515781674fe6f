#include "report/harden.h"

#include <math.h>

#include "report/audit_page.h"
#include "report/lock.h"

static json_t *figures_of(const kl_judgement *judgement)
{
    return judgement->patterns ? kl_json_add_judgement(json_object(), judgement) : json_null();
}

static json_t *add_outcome(json_t *object, const kl_protection *p)
{
    object =
        kl_json_add_fields(object, json_pack("{ss ss ss? so}", "placement", p->recipe->placement,
                                             "verdict", kl_verdict_name(p->verdict), "attack",
                                             p->attack, "best_key", figures_of(&p->best_key)));
    return kl_json_add_judgement(object, p->attack ? &p->judgement : NULL);
}

static json_t *list_tried(const kl_hardening *hardening)
{
    json_t *list = json_array();
    for (size_t i = 0; i < hardening->tried.count; i++) {
        const kl_protection *p = &hardening->tried.at[i];
        json_t *row = json_pack("{ss sI sf sf sf}", "scheme", p->recipe->scheme, "key_bits",
                                (json_int_t)p->key_bits, "area_overhead", p->area_overhead,
                                "depth_overhead", p->depth_overhead, "seconds", p->seconds);
        list = kl_json_append(list, add_outcome(row, p));
    }
    return list;
}

/* An attack's key may be the right one, or near it. */
static json_t *keyless_audit(const kl_hardening *hardening)
{
    json_t *audit = kl_json_audit(&hardening->locked.netlist, &hardening->audit);
    const json_t *attacks = json_object_get(audit, "attacks");
    json_object_del(audit, "key");
    json_object_del(audit, "key_inputs");
    for (size_t i = 0; i < json_array_size(attacks); i++) {
        json_object_del(json_array_get(attacks, i), "key");
        json_object_del(json_array_get(attacks, i), "undecided_bits");
    }
    return audit;
}

json_t *kl_json_hardening(const kl_hardening *hardening, const char *key_path)
{
    const kl_protection *chosen = &hardening->tried.at[0];
    json_t *object = kl_json_lock(chosen->recipe->scheme, &hardening->locked, key_path);
    return kl_json_add_fields(
        add_outcome(object, chosen),
        json_pack("{so sf so so so}", "summary", kl_json_text(hardening->summary), "seconds",
                  hardening->seconds, "ceiling", figures_of(&hardening->ceiling), "audit",
                  keyless_audit(hardening), "tried", list_tried(hardening)));
}

kl_status kl_hardening_page_write(const kl_page *page, const kl_hardening *hardening, kl_error *err)
{
    const kl_budget budget = kl_budget_of(INFINITY, 1);
    KL_TARGET(target, &hardening->locked.netlist, hardening->audit.seed);
    KL_TRY(kl_target_use_key(&target, hardening->locked.key, &budget, err));
    return kl_audit_page_write(page, &target, &hardening->audit, err);
}
