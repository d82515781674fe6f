#include "report/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/key.h"

json_t *kl_json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *c = ascii; *c; c++)
        if (*c & 0x80)
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *kl_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *kl_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *kl_json_add_fields(json_t *object, json_t *fields)
{
    if (json_object_update_new(object, fields) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *kl_json_add_judgement(json_t *object, const kl_judgement *judgement)
{
    if (!judgement)
        return kl_json_add_fields(object,
                                  json_pack("{snsnsnsnsn}", "equivalent", "error_rate",
                                            "hamming_distance", "locked_distance", "patterns"));
    json_t *equivalent = judgement->equivalent == KL_UNDECIDED
                             ? json_null()
                             : json_boolean(judgement->equivalent == KL_YES);
    return kl_json_add_fields(object, json_pack("{sosfsfsfsI}", "equivalent", equivalent,
                                                "error_rate", judgement->error_rate,
                                                "hamming_distance", judgement->hamming_distance,
                                                "locked_distance", judgement->locked_distance,
                                                "patterns", (json_int_t)judgement->patterns));
}

static json_t *add_key(json_t *object, const uint8_t *key, size_t key_bits)
{
    KL_SCRATCH(scratch);
    const char *text = key ? kl_key_text(key, key_bits, &scratch) : NULL;
    return kl_json_add_fields(object, scratch.failed ? NULL : json_pack("{ss?}", "key", text));
}

static json_t *add_trial(json_t *object, const kl_trial *trial, size_t key_bits)
{
    const kl_attack_result *result = &trial->result;
    json_t *undecided = json_array();
    for (size_t bit = 0; result->has_key && bit < key_bits; bit++)
        if (result->undecided[bit])
            undecided = kl_json_append(undecided, json_integer((json_int_t)bit));
    object = kl_json_add_fields(
        object, json_pack("{sssssfsIsIsosbso}", "attack", trial->attack->name, "outcome",
                          kl_outcome_name(result->outcome), "seconds", result->seconds, "queries",
                          (json_int_t)result->queries, "iterations", (json_int_t)result->iterations,
                          "undecided_bits", undecided, "keyless", trial->circuit_is_best, "note",
                          kl_json_text(*result->note ? result->note : NULL)));
    object = add_key(object, result->has_key ? result->key : NULL, key_bits);
    return kl_json_add_judgement(object, trial->judged ? &trial->judgement : NULL);
}

json_t *kl_json_add_netlist(json_t *object, const kl_netlist *netlist)
{
    json_t *names = json_array();
    for (size_t i = 0; i < netlist->keys.count; i++)
        names = kl_json_append(names, kl_json_text(kl_net_name(netlist, netlist->keys.at[i])));
    return kl_json_add_fields(
        object,
        json_pack("{sIso}", "flip_flops", (json_int_t)netlist->flops.count, "key_inputs", names));
}

json_t *kl_json_audit(const kl_netlist *locked, const kl_audit *audit)
{
    const size_t bits = locked->keys.count;
    json_t *attacks = json_array();
    for (size_t i = 0; i < audit->trial_count; i++)
        attacks = kl_json_append(attacks, add_trial(json_object(), &audit->trials[i], bits));
    json_t *object = json_pack("{ssss?sosf}", "verdict", kl_verdict_name(audit->verdict),
                               "paper_label", kl_paper_label(audit->paper_verdict), "reason",
                               kl_json_text(audit->reason), "seconds", audit->seconds);
    object = add_key(object, audit->key, bits);
    object = kl_json_add_judgement(object, kl_audit_judgement(audit));
    object = kl_json_add_fields(object, json_pack("{so}", "attacks", attacks));
    return kl_json_add_netlist(object, locked);
}

json_t *kl_json_attack(const kl_netlist *locked, const kl_audit *audit)
{
    json_t *object = add_trial(json_object(), &audit->trials[0], locked->keys.count);
    return kl_json_add_netlist(object, locked);
}
