#include <string.h>
#include <unistd.h>

#include "cli/netlist_options.h"
#include "cli/results.h"
#include "formats/key.h"
#include "locks/run.h"
#include "locks/settings.h"

#define DEFAULT_SECONDS 3600

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "LOCKED", "the netlist to write", .letter = 'o', .required = true},
    {"key-out", KL_OPT_OUTPUT, "FILE", .help = "where the key goes (default: LOCKED.key)"},
    {"key", KL_OPT_KEY, "BITS|@FILE",
     .help = "the key of an ORIGINAL that is locked already (default: @ORIGINAL.key)"},
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds for the lock and its proof (default: 3600)",
     .min = 0.001, .max = 1e9},
    {0},
};

/* A script may pass one set of options to many schemes, so these are notes, not errors. */
static void note_unread_options(const cli_args *args, const kl_lock *lock)
{
    for (const kl_option *option = kl_lock_options; option->name; option++) {
        const char *readers = kl_lock_option_unread(lock, option->name);
        if (readers && cli_flag(args, option->name))
            cli_note(args, "--%s has no effect on %s; it is for %s", option->name, lock->name,
                     readers);
    }
}

static kl_status choose_key_path(cli_args *args, const char **path, kl_error *err)
{
    *path = cli_text(args, "key-out");
    if (*path)
        return KL_OK;
    *path = kl_pool_printf(&args->pool, "%s.key", cli_text(args, "output"));
    return *path ? cli_check_output(args, *path, err) : kl_no_memory(err);
}

/* Leaves `*key` NULL for an original that has no key inputs. */
static kl_status read_earlier_key(cli_args *args, const kl_netlist *original, const char *key_path,
                                  uint8_t **key, kl_error *err)
{
    *key = NULL;
    const char *given = cli_text(args, "key");
    if (!original->keys.count)
        return given ? kl_fail_at(err, original->path, 0, "has no key inputs for --key") : KL_OK;
    if (given)
        return kl_key_read(given, original->keys.count, &args->pool, key, err);
    const char *beside = kl_pool_printf(&args->pool, "@%s.key", args->operands[0]);
    if (!beside)
        return kl_no_memory(err);
    if (access(beside + 1, F_OK) != 0)
        return kl_fail_at(err, original->path, 0,
                          "is locked already; give the key to its %zu key inputs with --key",
                          original->keys.count);
    if (kl_same_file(beside + 1, key_path) || kl_same_file(beside + 1, cli_text(args, "output")))
        return kl_fail_at(err, beside + 1, 0, "holds the earlier key; choose another name");
    cli_note(args, "reading the earlier key from %s", beside + 1);
    return kl_key_read(beside, original->keys.count, &args->pool, key, err);
}

/* With --key-prefix, a new key input that lacks the prefix would be read back as data. */
static kl_status apply_key_prefix(cli_args *args, kl_locked *locked, kl_error *err)
{
    const char *prefix = cli_text(args, "key-prefix");
    kl_netlist *netlist = &locked->netlist;
    size_t number = netlist->keys.count - locked->added_bits;
    for (size_t bit = number; prefix && bit < netlist->keys.count; bit++) {
        const char *name = kl_net_name(netlist, netlist->keys.at[bit]);
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            continue;
        do
            name = kl_pool_printf(&args->pool, "%s%zu", prefix, number++);
        while (name && kl_names_find(&netlist->names, name, strlen(name)) != KL_NONE);
        if (!name)
            return kl_no_memory(err);
        kl_netlist_set_name(netlist, netlist->keys.at[bit], name);
    }
    return kl_netlist_finish(netlist, err);
}

/* Both files are complete before either lands, and the key lands first: a netlist without its key
 * is worthless. */
static kl_status write_files(cli_args *args, const kl_locked *locked, const char *key_path,
                             kl_error *err)
{
    kl_format_options format;
    KL_TRY(cli_format_options(args, &format, err));
    KL_AUTO(kl_output_discard) kl_output netlist = {0};
    KL_AUTO(kl_output_discard) kl_output key = {0};
    KL_TRY(kl_output_open(&netlist, cli_text(args, "output"), KL_MODE_PUBLIC, err));
    KL_TRY(kl_netlist_print(&locked->netlist, &format, &netlist, err));
    KL_TRY(kl_output_close(&netlist, err));
    KL_TRY(kl_key_print(locked->key, locked->netlist.keys.count, key_path, &key, err));
    KL_TRY(kl_output_commit(&key, err));
    return kl_output_commit(&netlist, err);
}

static kl_status print_result(const cli_args *args, const kl_lock *lock, const kl_locked *locked,
                              const char *key_path, kl_error *err)
{
    const size_t bits = locked->netlist.keys.count;
    if (cli_flag(args, "json")) {
        json_t *object = json_pack(
            "{ss so sI sI sf sf}", "scheme", lock->name, "key_file", kl_json_text(key_path),
            "key_bits", (json_int_t)bits, "added_key_bits", (json_int_t)locked->added_bits,
            "area_overhead", locked->area_overhead, "depth_overhead", locked->depth_overhead);
        return cli_print_json(kl_json_add_netlist(object, &locked->netlist), err);
    }
    printf("%s: locked with %s, %zu key bits", cli_text(args, "output"), lock->name, bits);
    if (locked->added_bits < bits)
        printf(" (%zu of them new)", locked->added_bits);
    printf("\n%s: the key, proved to restore the circuit\n", key_path);
    printf("area %+.1f%%, depth %+.1f%%\n", 100 * locked->area_overhead,
           100 * locked->depth_overhead);
    return KL_OK;
}

static kl_status run(cli_args *args, kl_error *err)
{
    const kl_lock *lock = kl_lock_find(cli_text(args, "scheme"));
    kl_lock_params params;
    const char *key_path;
    KL_TRY(kl_lock_params_read(&args->settings, &params, err));
    KL_TRY(choose_key_path(args, &key_path, err));
    KL_TRY(kl_netlist_check_path(cli_text(args, "output"), err));
    note_unread_options(args, lock);
    KL_NETLIST(original);
    KL_TRY(cli_read_netlist(args, args->operands[0], &original, err));
    uint8_t *earlier_key;
    KL_TRY(read_earlier_key(args, &original, key_path, &earlier_key, err));

    const kl_budget budget = cli_budget(args, DEFAULT_SECONDS);
    kl_random random =
        cli_flag(args, "seed") ? kl_random_seeded(cli_seed(args, 0)) : kl_random_system();
    KL_LOCKED(locked);
    KL_TRY(kl_lock_run(lock, &original, earlier_key, &params, &random, &budget, &locked, err));
    KL_TRY(apply_key_prefix(args, &locked, err));
    KL_TRY(write_files(args, &locked, key_path, err));
    return print_result(args, lock, &locked, key_path, err);
}

const cli_command cli_lock = {
    .name = "lock",
    .operands = "ORIGINAL --scheme NAME (--bits N | --scale PERCENT) -o LOCKED",
    .summary = "Lock or camouflage a netlist, and prove that its key restores it.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_lock_options, options, cli_netlist_options, cli_compute_options},
    .run = run,
};
