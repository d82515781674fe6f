#include <stdlib.h>
#include <unistd.h>

#include "api/handles.h"
#include "formats/formats.h"
#include "formats/key.h"
#include "report/facts.h"

kl_status kl_netlist_hand_over(kl_netlist *netlist, keylens_netlist **handle, kl_error *err)
{
    *handle = calloc(1, sizeof **handle);
    if (!*handle)
        return kl_no_memory(err);
    KL_SWAP((*handle)->netlist, *netlist);
    return KL_OK;
}

void keylens_netlist_free(keylens_netlist *netlist)
{
    if (netlist)
        kl_netlist_free(&netlist->netlist);
    free(netlist);
}

kl_status kl_call_page(kl_call *call, kl_strings inputs, kl_page *page, kl_error *err)
{
    KL_TRY(kl_page_read(&(kl_invocation){call->name, inputs, &call->values, true}, &call->pool,
                        page, err));
    page->command = NULL; /* no command line repeats a call */
    return call->pool.failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_call_outputs(kl_call *call, const keylens_netlist *first,
                          const keylens_netlist *second, kl_page *page, kl_error *err)
{
    const keylens_netlist *const netlists[] = {first, second};
    KL_VECTOR(const char *) files = {0};
    for (size_t i = 0; i < KL_COUNT(netlists) && netlists[i]; i++) {
        const char *const *path = &netlists[i]->netlist.path;
        KL_TRY(kl_values_check_outputs(&call->values, path, 1, err));
        if (netlists[i]->from_file && access(*path, R_OK) == 0)
            KL_PUSH(&call->pool, files, *path);
    }
    return kl_call_page(call, (kl_strings){files.at, files.count}, page, err);
}

static kl_status read_file(kl_call *call, const char *path, keylens_options options, bool locked,
                           keylens_netlist **netlist, kl_error *err)
{
    KL_NEED_ROOM(netlist);
    KL_NEED(path);
    const kl_option *rows =
        kl_call_rows(call, kl_netlist_options, "key-prefix liberty include top camo");
    KL_TRY(kl_call_options(call, options, KL_GROUPS(rows), err));
    call->format.expect_key = locked;
    KL_NETLIST(read);
    KL_TRY(kl_netlist_read(path, &call->format, &read, err));
    KL_TRY(kl_netlist_hand_over(&read, netlist, err));
    (*netlist)->from_file = true;
    return KL_OK;
}

keylens_status keylens_read(keylens_context *context, const char *path, keylens_options options,
                            keylens_netlist **netlist)
{
    KL_CALL(context, read_file(call, path, options, false, netlist, err));
}

keylens_status keylens_read_locked(keylens_context *context, const char *path,
                                   keylens_options options, keylens_netlist **netlist)
{
    KL_CALL(context, read_file(call, path, options, true, netlist, err));
}

static kl_status write_file(kl_call *call, const keylens_netlist *netlist, const char *path,
                            keylens_options options, kl_error *err)
{
    KL_NEED(netlist);
    KL_NEED(path);
    const kl_option *rows = kl_call_rows(call, kl_netlist_options, "plain-gates");
    KL_TRY(kl_call_options(call, options, KL_GROUPS(rows), err));
    KL_TRY(kl_values_check_output(&call->values, &netlist->netlist.path, 1, path, err));
    return kl_netlist_write(&netlist->netlist, &call->format, path, err);
}

keylens_status keylens_write(keylens_context *context, const keylens_netlist *netlist,
                             const char *path, keylens_options options)
{
    KL_CALL(context, write_file(call, netlist, path, options, err));
}

static kl_status unlock(kl_call *call, const keylens_netlist *locked, const char *key,
                        keylens_netlist **unlocked, kl_error *err)
{
    KL_NEED_ROOM(unlocked);
    KL_NEED(locked);
    KL_NEED(key);
    KL_NETLIST(made);
    KL_TRY(kl_key_unlock(&locked->netlist, key, &call->format, &made, err));
    return kl_netlist_hand_over(&made, unlocked, err);
}

keylens_status keylens_unlock(keylens_context *context, const keylens_netlist *locked,
                              const char *key, keylens_netlist **unlocked)
{
    KL_CALL(context, unlock(call, locked, key, unlocked, err));
}

static kl_status info(kl_call *call, const keylens_netlist *netlist, keylens_result **result,
                      kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(netlist);
    kl_facts facts;
    KL_TRY(kl_facts_gather(&netlist->netlist, &facts, err));
    return kl_result_hand_over((kl_goods){.object = kl_json_facts(&netlist->netlist, &facts)},
                               result, err);
}

keylens_status keylens_info(keylens_context *context, const keylens_netlist *netlist,
                            keylens_result **result)
{
    KL_CALL(context, info(call, netlist, result, err));
}

static const kl_ids *nets_of(const kl_netlist *netlist, keylens_pins pins)
{
    return pins == KEYLENS_INPUTS    ? &netlist->inputs
           : pins == KEYLENS_OUTPUTS ? &netlist->outputs
                                     : &netlist->keys;
}

size_t keylens_pin_count(const keylens_netlist *netlist, keylens_pins pins)
{
    return netlist ? nets_of(&netlist->netlist, pins)->count : 0;
}

const char *keylens_pin_name(const keylens_netlist *netlist, keylens_pins pins, size_t index)
{
    if (index >= keylens_pin_count(netlist, pins))
        return NULL;
    const kl_netlist *inner = &netlist->netlist;
    const char *name = pins == KEYLENS_OUTPUTS
                           ? kl_output_name(inner, index)
                           : kl_net_name(inner, nets_of(inner, pins)->at[index]);
    return name ? name : "";
}
