#include "api/handles.h"
#include "formats/key.h"
#include "locks/run.h"
#include "locks/settings.h"
#include "report/json.h"

static const kl_option key_options[] = {
    {"key", KL_OPT_KEY, "BITS|@FILE", .help = "the key of an original that is locked already"},
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds", .min = 0.001, .max = 1e9},
    {0},
};

/* Leaves `*key` NULL for an original that has no key inputs. */
static kl_status read_earlier_key(kl_call *call, const kl_netlist *original, uint8_t **key,
                                  kl_error *err)
{
    *key = NULL;
    const char *given = kl_values_text(&call->values, "key");
    if (original->keys.count && !given)
        return kl_fail_at(err, original->path, 0,
                          "is locked already; give the option \"key=BITS\"");
    return given ? kl_key_read(given, original->keys.count, &call->pool, key, err) : KL_OK;
}

static kl_status lock(kl_call *call, const keylens_netlist *original, keylens_options options,
                      keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(original);
    KL_TRY(kl_call_options(call, options,
                           KL_GROUPS(kl_lock_options, key_options, kl_compute_options), err));
    uint8_t *earlier_key;
    KL_TRY(read_earlier_key(call, &original->netlist, &earlier_key, err));
    KL_TRY(kl_call_budget(call, 3600, err));
    const kl_lock *scheme = kl_lock_find(kl_values_text(&call->values, "scheme"));
    kl_lock_params params;
    KL_TRY(kl_lock_params_read(&call->values, &params, err));
    if (kl_values_has(&call->values, "near") && kl_lock_option_unread(scheme, "near"))
        kl_notify(&call->format, NULL, "--near has no effect on %s", scheme->name);
    kl_random random = kl_values_has(&call->values, "seed")
                           ? kl_random_seeded(kl_values_seed(&call->values, 0))
                           : kl_random_system();
    KL_LOCKED(locked);
    KL_TRY(kl_lock_run(scheme, &original->netlist, earlier_key, &params, &random, &call->budget,
                       &locked, err));
    const size_t bits = locked.netlist.keys.count;
    json_t *object = kl_json_add_netlist(
        json_pack("{ss sI sf sf}", "scheme", scheme->name, "key_bits", (json_int_t)bits,
                  "area_overhead", locked.area_overhead, "depth_overhead", locked.depth_overhead),
        &locked.netlist);
    return kl_result_hand_over((kl_findings){object, locked.key, bits, &locked.netlist}, result,
                               err);
}

keylens_status keylens_lock(keylens_context *context, const keylens_netlist *original,
                            keylens_options options, keylens_result **result)
{
    KL_CALL(context, lock(call, original, options, result, err));
}
