#include "locks/deliver.h"

#include <string.h>
#include <unistd.h>

#include "formats/formats.h"
#include "formats/key.h"

const kl_option kl_delivery_options[] = {
    {"key-out", KL_OPT_OUTPUT, "FILE", .help = "where the key goes (default: LOCKED.key)"},
    {"key", KL_OPT_KEY, "BITS|@FILE",
     .help = "the key of an ORIGINAL that is locked already (default: @ORIGINAL.key)"},
    {0},
};

kl_status kl_delivery_plan(const kl_values *values, const char *original_path, kl_pool *pool,
                           kl_delivery *delivery, kl_error *err)
{
    *delivery = (kl_delivery){kl_values_text(values, "output"), kl_values_text(values, "key-out")};
    if (!delivery->key_path) {
        delivery->key_path = kl_pool_printf(pool, "%s.key", delivery->netlist_path);
        if (!delivery->key_path)
            return kl_no_memory(err);
        KL_TRY(kl_values_check_output(values, &original_path, 1, delivery->key_path, err));
    }
    return kl_netlist_check_path(delivery->netlist_path, err);
}

kl_status kl_earlier_key_read(const kl_values *values, const kl_format_options *format,
                              const kl_netlist *original, const kl_delivery *delivery,
                              kl_pool *pool, uint8_t **key, kl_error *err)
{
    *key = NULL;
    const char *given = kl_values_text(values, "key");
    if (!original->keys.count)
        return given ? kl_fail_at(err, original->path, 0, "has no key inputs for --key") : KL_OK;
    if (given)
        return kl_key_read(given, original->keys.count, pool, key, err);
    const char *beside = original->path ? kl_pool_printf(pool, "@%s.key", original->path) : "@";
    if (!beside)
        return kl_no_memory(err);
    if (access(beside + 1, F_OK) != 0)
        return kl_fail_at(err, original->path, 0,
                          "is locked already; give the key to its %zu key inputs with --key",
                          original->keys.count);
    if (delivery && (kl_same_file(beside + 1, delivery->key_path) ||
                     kl_same_file(beside + 1, delivery->netlist_path)))
        return kl_fail_at(err, beside + 1, 0, "holds the earlier key; choose another name");
    kl_notify(format, NULL, "reading the earlier key from %s", beside + 1);
    return kl_key_read(beside, original->keys.count, pool, key, err);
}

kl_status kl_locked_name_keys(kl_locked *locked, const char *prefix, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_netlist *netlist = &locked->netlist;
    size_t number = netlist->keys.count - locked->added_bits;
    for (size_t bit = number; prefix && bit < netlist->keys.count; bit++) {
        const char *name = kl_net_name(netlist, netlist->keys.at[bit]);
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            continue;
        do
            name = kl_pool_printf(&scratch, "%s%zu", prefix, number++);
        while (name && kl_names_find(&netlist->names, name, strlen(name)) != KL_NONE);
        if (!name)
            return kl_no_memory(err);
        kl_netlist_set_name(netlist, netlist->keys.at[bit], name);
    }
    return kl_netlist_finish(netlist, err);
}

/* The key lands first: a netlist without its key is worthless. */
kl_status kl_delivery_write(const kl_delivery *delivery, const kl_locked *locked,
                            const kl_format_options *format, kl_error *err)
{
    KL_AUTO(kl_output_discard) kl_output netlist = {0};
    KL_AUTO(kl_output_discard) kl_output key = {0};
    KL_TRY(kl_output_open(&netlist, delivery->netlist_path, KL_MODE_PUBLIC, err));
    KL_TRY(kl_netlist_print(&locked->netlist, format, &netlist, err));
    KL_TRY(kl_output_close(&netlist, err));
    KL_TRY(kl_key_print(locked->key, locked->netlist.keys.count, delivery->key_path, &key, err));
    KL_TRY(kl_output_commit(&key, err));
    return kl_output_commit(&netlist, err);
}
