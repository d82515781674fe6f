/* lock, recommend and harden: the jobs that protect an original. */
#include "report/lock.h"
#include "api/handles.h"
#include "locks/settings.h"
#include "report/harden.h"
#include "report/recommend.h"
#include "report/recommend_page.h"

/* The commands' other rows of these groups are for files, which the caller writes. */
static kl_status read_options(kl_call *call, keylens_options options, const kl_option *first,
                              const kl_option *second, kl_error *err)
{
    const kl_option *key = kl_call_rows(call, kl_delivery_options, "key");
    const kl_option *prefix = kl_call_rows(call, kl_netlist_options, "key-prefix");
    return kl_call_options(call, options, KL_GROUPS(first, second, key, prefix, kl_compute_options),
                           err);
}

static kl_status read_earlier_key(kl_call *call, const keylens_netlist *original, uint8_t **key,
                                  kl_error *err)
{
    /* A key beside the file from which a netlist was derived is another netlist's. */
    kl_netlist view = original->netlist;
    view.path = original->from_file ? view.path : NULL;
    return kl_earlier_key_read(&call->values, &call->format, &view, NULL, &call->pool, key, err);
}

/* `locked` has no key where the job made none. */
static kl_status hand_over(json_t *object, kl_locked *locked, keylens_result **result,
                           kl_error *err)
{
    return kl_result_hand_over((kl_goods){object, locked->key, locked->netlist.keys.count,
                                          locked->key ? &locked->netlist : NULL},
                               result, err);
}

static kl_status lock(kl_call *call, const keylens_netlist *original, keylens_options options,
                      keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(original);
    KL_TRY(read_options(call, options, kl_lock_options, kl_lock_time_options, err));
    uint8_t *earlier_key;
    KL_TRY(read_earlier_key(call, original, &earlier_key, err));
    KL_TRY(kl_call_budget(call, KL_LOCK_DEFAULT_SECONDS, err));
    KL_LOCKED(locked);
    KL_TRY(kl_lock_as_set(&call->values, &call->format, &original->netlist, earlier_key,
                          &call->budget, &locked, err));
    return hand_over(kl_json_lock(kl_values_text(&call->values, "scheme"), &locked, NULL), &locked,
                     result, err);
}

keylens_status keylens_lock(keylens_context *context, const keylens_netlist *original,
                            keylens_options options, keylens_result **result)
{
    KL_CALL(context, lock(call, original, options, result, err));
}

static void pass_advice(void *call, const kl_advice *audited, size_t done, size_t candidates)
{
    kl_call_progress(call, kl_recommend_line(audited, done, candidates));
}

static kl_status recommend(kl_call *call, const keylens_netlist *original, keylens_options options,
                           keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(original);
    KL_TRY(read_options(call, options, kl_recommend_option_rows, kl_page_options, err));
    kl_recommend_options request = kl_recommend_options_of(&call->values);
    request.progress = pass_advice;
    request.context = call;
    kl_page page;
    KL_TRY(kl_call_outputs(call, original, NULL, &page, err));
    uint8_t *earlier_key = NULL;
    if (!request.estimate_only)
        KL_TRY(read_earlier_key(call, original, &earlier_key, err));
    KL_TRY(kl_call_budget(call, KL_RECOMMEND_SECONDS, err));
    KL_RECOMMENDATION(r);
    KL_TRY(kl_recommend(&original->netlist, earlier_key, &request, &call->budget, &r, err));
    if (r.winner.key)
        KL_TRY(kl_locked_name_keys(&r.winner, call->format.key_prefix, err));
    if (page.path)
        KL_TRY(kl_recommend_page_write(&page, &original->netlist, &r, err));
    return hand_over(kl_json_recommendation(&r), &r.winner, result, err);
}

keylens_status keylens_recommend(keylens_context *context, const keylens_netlist *original,
                                 keylens_options options, keylens_result **result)
{
    KL_CALL(context, recommend(call, original, options, result, err));
}

static void pass_protection(void *call, const kl_protection *audited, bool last,
                            const kl_judgement *best)
{
    kl_call_progress(call, kl_harden_line(audited, last, best));
}

static kl_status harden(kl_call *call, const keylens_netlist *original, keylens_options options,
                        keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(original);
    KL_TRY(read_options(call, options, kl_harden_option_rows, kl_page_options, err));
    kl_harden_options request = kl_harden_options_of(&call->values);
    request.progress = pass_protection;
    request.context = call;
    kl_page page;
    KL_TRY(kl_call_outputs(call, original, NULL, &page, err));
    uint8_t *earlier_key;
    KL_TRY(read_earlier_key(call, original, &earlier_key, err));
    KL_TRY(kl_call_budget(call, KL_HARDEN_SECONDS, err));
    KL_HARDENING(h);
    KL_TRY(kl_harden(&original->netlist, earlier_key, &request, &call->budget, &h, err));
    if (page.path)
        KL_TRY(kl_hardening_page_write(&page, &h, err));
    return hand_over(kl_json_hardening(&h, NULL), &h.locked, result, err);
}

keylens_status keylens_harden(keylens_context *context, const keylens_netlist *original,
                              keylens_options options, keylens_result **result)
{
    KL_CALL(context, harden(call, original, options, result, err));
}
