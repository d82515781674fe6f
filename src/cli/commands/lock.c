#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/netlist_options.h"
#include "cli/results.h"
#include "formats/key.h"
#include "locks/camouflage.h"
#include "locks/place.h"
#include "locks/run.h"

#define DEFAULT_SECONDS 3600

static const char *scheme_name(size_t index)
{
    return kl_lock_at(index) ? kl_lock_at(index)->name : NULL;
}

static const char *placement_name(size_t index)
{
    return index == 0 ? "random" : index == 1 ? "fault-impact" : NULL;
}

static const cli_option options[] = {
    {"scheme", CLI_TEXT, "NAME", "the lock", .required = true, .choice = scheme_name},
    {"output", CLI_OUTPUT, "LOCKED", "the netlist to write", .letter = 'o', .required = true},
    {"bits", CLI_INTEGER, "N", "key bits to add", .min = 1, .max = 1e7},
    {"scale", CLI_NUMBER, "PERCENT", "share of the gates to lock", .min = 0.0001, .max = 100},
    {"key-out", CLI_OUTPUT, "FILE", .help = "where the key goes (default: LOCKED.key)"},
    {"key", CLI_KEY, "BITS|@FILE",
     .help = "the key of an ORIGINAL that is locked already (default: @ORIGINAL.key)"},
    {"placement", CLI_TEXT, "NAME", "where key gates go (default: random; and-or by skew)",
     .choice = placement_name},
    {"resynthesize", CLI_FLAG,
     .help = "have ABC rebuild the locked netlist, to hide its structure"},
    {"max-depth-overhead", CLI_NUMBER, "PERCENT", "let the longest path grow by at most this",
     .min = 0, .max = 1e4},
    {"distance", CLI_INTEGER, "H", "sfll-hd: the Hamming distance (default: bits / 16, at least 1)",
     .min = 1, .max = 1e7},
    {"patterns", CLI_INTEGER, "N", "cac: protected patterns, which share the key bits (default: 1)",
     .min = 1, .max = 1024},
    {"loop-length", CLI_INTEGER, "N", "rnd-cycle: gates in each loop (default: 4)", .min = 1,
     .max = 64},
    {"gates", CLI_TEXT, "KIND,...", .help = "camouflage: what a hidden gate may be (default: all)"},
    {"decoys", CLI_INTEGER, "N",
     "camouflage: dummy drivers for a hidden pin, the two ties included (default: 3)",
     .min = KL_MIN_DUMMIES, .max = KL_MAX_DUMMIES},
    {"near", CLI_FLAG, .help = "draw decoy wires from nearby nets"},
    {"time", CLI_NUMBER, "S", "wall-clock seconds for the lock and its proof (default: 3600)",
     .min = 0.001, .max = 1e9},
    {0},
};

/* The options that only some schemes read. */
static const struct {
    const char *option, *schemes;
} scopes[] = {
    {"placement", "and-or, dmux, lut, mux, rd-cycle, rnd-cycle, unsail, xor"},
    {"distance", "sfll-hd"},
    {"patterns", "cac"},
    {"loop-length", "rnd-cycle"},
    {"gates", "camo-gate, camo-unified"},
    {"decoys", "camo-unified, camo-wire"},
    {"near", "camo-unified, camo-wire, mux, rd-cycle, rnd-cycle"},
};

static bool lists(const char *list, const char *name)
{
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

/* A script may pass one set of options to many schemes, so these are notes, not errors. */
static void note_unread_options(const cli_args *args, const kl_lock *lock)
{
    for (size_t i = 0; i < KL_COUNT(scopes); i++)
        if (cli_flag(args, scopes[i].option) && !lists(scopes[i].schemes, lock->name))
            cli_note(args, "--%s has no effect on %s; it is for %s", scopes[i].option, lock->name,
                     scopes[i].schemes);
}

static kl_status parse_gate_kinds(const char *list, uint32_t *kinds, kl_error *err)
{
    for (const char *name = list; name && *(name += strspn(name, ", "));) {
        const size_t length = strcspn(name, ", ");
        kl_kind kind = KL_BUF;
        while (kind <= KL_XNOR && (strlen(kl_kind_name(kind)) != length ||
                                   strncasecmp(name, kl_kind_name(kind), length) != 0))
            kind++;
        if (kind > KL_XNOR)
            return kl_fail(err, KL_BAD_INPUT,
                           "--gates takes BUF, NOT, AND, NAND, OR, NOR, XOR and XNOR; not '%.*s'",
                           (int)length, name);
        *kinds |= 1U << kind;
        name += length;
    }
    return KL_OK;
}

static kl_status read_params(const cli_args *args, kl_lock_params *params, kl_error *err)
{
    if (cli_flag(args, "bits") == cli_flag(args, "scale"))
        return kl_fail(err, KL_BAD_INPUT, "lock needs either --bits N or --scale PERCENT");
    const char *placement = cli_text(args, "placement");
    *params = (kl_lock_params){
        .bits = (size_t)cli_number(args, "bits", 0),
        .scale = cli_number(args, "scale", 0) / 100,
        .scorer = !placement                         ? NULL
                  : strcmp(placement, "random") == 0 ? kl_score_alike
                                                     : kl_score_fault_impact,
        .resynthesize = cli_flag(args, "resynthesize"),
        .distance = (unsigned)cli_number(args, "distance", 0),
        .patterns = (unsigned)cli_number(args, "patterns", 0),
        .loop_length = (unsigned)cli_number(args, "loop-length", 0),
        .limit_depth = cli_flag(args, "max-depth-overhead"),
        .max_depth_overhead = cli_number(args, "max-depth-overhead", 0) / 100,
        .options = (unsigned)cli_number(args, "decoys", 0),
        .near = cli_flag(args, "near"),
    };
    return parse_gate_kinds(cli_text(args, "gates"), &params->gate_kinds, err);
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
            "{ss so sI sI sf sf}", "scheme", lock->name, "key_file", cli_json_text(key_path),
            "key_bits", (json_int_t)bits, "added_key_bits", (json_int_t)locked->added_bits,
            "area_overhead", locked->area_overhead, "depth_overhead", locked->depth_overhead);
        return cli_print_json(cli_add_netlist(object, &locked->netlist), err);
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
    KL_TRY(read_params(args, &params, err));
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
    .groups = {options, cli_netlist_options, cli_compute_options},
    .run = run,
};
