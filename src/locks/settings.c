#include "locks/settings.h"

#include <string.h>

#include "formats/scan.h"
#include "locks/camouflage.h"
#include "locks/place.h"

static const char *scheme_name(size_t index)
{
    return kl_lock_at(index) ? kl_lock_at(index)->name : NULL;
}

static const struct {
    const char *name;
    kl_place_scorer *scorer;
} placements[] = {{"random", kl_score_alike},
                  {"fault-impact", kl_score_fault_impact},
                  {"masking", kl_score_masking},
                  {"attack-aware", NULL}};

static const char *placement_name(size_t index)
{
    return index < KL_COUNT(placements) ? placements[index].name : NULL;
}

static kl_place_scorer *scorer_named(const char *placement)
{
    for (size_t i = 0; placement && i < KL_COUNT(placements); i++)
        if (strcmp(placements[i].name, placement) == 0)
            return placements[i].scorer;
    return NULL;
}

const kl_option kl_lock_options[] = {
    {"scheme", KL_OPT_TEXT, "NAME", "the lock", .required = true, .choice = scheme_name},
    {"bits", KL_OPT_INTEGER, "N", "key bits to add", .min = 1, .max = 1e7},
    {"scale", KL_OPT_NUMBER, "PERCENT", "share of the gates to lock", .min = 0.0001, .max = 100},
    {"placement", KL_OPT_TEXT, "NAME",
     "where key gates go (default: random; and-or by skew, redact by impact)",
     .choice = placement_name},
    {"resynthesize", KL_OPT_FLAG,
     .help = "have ABC rebuild the locked netlist, to hide its structure"},
    {"max-depth-overhead", KL_OPT_NUMBER, "PERCENT", "let the longest path grow by at most this",
     .min = 0, .max = 1e4},
    {"distance", KL_OPT_INTEGER, "H",
     "sfll-hd: the Hamming distance (default: bits / 16, at least 1)", .min = 1, .max = 1e7},
    {"patterns", KL_OPT_INTEGER, "N",
     "cac: protected patterns, which share the key bits (default: 1)", .min = 1, .max = 1024},
    {"loop-length", KL_OPT_INTEGER, "N", "rnd-cycle: gates in each loop (default: 4)", .min = 1,
     .max = 64},
    {"gates", KL_OPT_TEXT, "KIND,...",
     .help = "camouflage: what a hidden gate may be (default: all)"},
    {"decoys", KL_OPT_INTEGER, "N",
     "camouflage: dummy drivers for a hidden pin, the two ties included (default: 3)",
     .min = KL_MIN_DUMMIES, .max = KL_MAX_DUMMIES},
    {"near", KL_OPT_FLAG, .help = "draw decoy wires from nearby nets"},
    {0},
};

const kl_option kl_lock_time_options[] = {
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds for the lock and its proof (default: 3600)",
     .min = 0.001, .max = 1e9},
    {0},
};

#define AWARE_SCHEMES "camo-gate, camo-unified, camo-wire, dmux, mux"

/* The options that only some schemes read. */
static const struct {
    const char *option, *schemes;
} scopes[] = {
    {"placement", "and-or, camo-gate, camo-unified, camo-wire, dmux, lut, mux, rd-cycle, redact, "
                  "rnd-cycle, unsail, xor"},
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

/* Where `lock` ignores the option, the schemes that read it, as a list for people; else NULL. */
static const char *other_readers(const kl_lock *lock, const char *option)
{
    for (size_t i = 0; i < KL_COUNT(scopes); i++)
        if (strcmp(scopes[i].option, option) == 0 && !lists(scopes[i].schemes, lock->name))
            return scopes[i].schemes;
    return NULL;
}

static kl_status parse_gate_kinds(const char *list, uint32_t *kinds, kl_error *err)
{
    for (const char *name = list; name && *(name += strspn(name, ", "));) {
        const size_t length = strcspn(name, ", ");
        const kl_kind kind = kl_kind_named((kl_word){.text = name, .length = length});
        if (kind < KL_BUF || kind > KL_XNOR)
            return kl_fail(err, KL_BAD_INPUT,
                           "--gates takes BUF, NOT, AND, NAND, OR, NOR, XOR and XNOR; not '%.*s'",
                           (int)length, name);
        *kinds |= 1U << kind;
        name += length;
    }
    return KL_OK;
}

/* Whoever asks for a defence must not get a lock without it. */
static kl_status check_placement(const char *scheme, const char *placement, kl_error *err)
{
    if (scheme && placement && strcmp(placement, "attack-aware") == 0 &&
        !lists(AWARE_SCHEMES, scheme))
        return kl_fail(err, KL_BAD_INPUT, "--placement attack-aware is for %s; not for %s",
                       AWARE_SCHEMES, scheme);
    return KL_OK;
}

kl_status kl_lock_params_read(const kl_values *values, kl_lock_params *params, kl_error *err)
{
    if (!kl_values_text(values, "bits") == !kl_values_text(values, "scale"))
        return kl_fail(err, KL_BAD_INPUT, "lock needs either --bits N or --scale PERCENT");
    const char *placement = kl_values_text(values, "placement");
    const bool aware = placement && strcmp(placement, "attack-aware") == 0;
    KL_TRY(check_placement(kl_values_text(values, "scheme"), placement, err));
    *params = (kl_lock_params){
        .bits = (size_t)kl_values_number(values, "bits", 0),
        .scale = kl_values_number(values, "scale", 0) / 100,
        .attack_aware = aware,
        .scorer = scorer_named(placement),
        .resynthesize = kl_values_text(values, "resynthesize"),
        .distance = (unsigned)kl_values_number(values, "distance", 0),
        .patterns = (unsigned)kl_values_number(values, "patterns", 0),
        .loop_length = (unsigned)kl_values_number(values, "loop-length", 0),
        .limit_depth = kl_values_text(values, "max-depth-overhead"),
        .max_depth_overhead = kl_values_number(values, "max-depth-overhead", 0) / 100,
        .options = (unsigned)kl_values_number(values, "decoys", 0),
        .near = kl_values_text(values, "near"),
    };
    return parse_gate_kinds(kl_values_text(values, "gates"), &params->gate_kinds, err);
}

kl_random kl_lock_random(const kl_values *values)
{
    return kl_values_has(values, "seed") ? kl_random_seeded(kl_values_seed(values, 0))
                                         : kl_random_system();
}

/* A script may pass one set of options to many schemes, so these are notes, not errors. */
static void note_unread_options(const kl_values *values, const kl_format_options *format,
                                const kl_lock *lock)
{
    for (const kl_option *option = kl_lock_options; option->name; option++) {
        const char *readers = other_readers(lock, option->name);
        if (readers && kl_values_has(values, option->name))
            kl_notify(format, NULL, "--%s has no effect on %s; it is for %s", option->name,
                      lock->name, readers);
    }
}

kl_status kl_lock_as_set(const kl_values *values, const kl_format_options *format,
                         const kl_netlist *original, const uint8_t *earlier_key,
                         const kl_budget *budget, kl_locked *locked, kl_error *err)
{
    if (!kl_values_has(values, "scheme"))
        return kl_fail(err, KL_BAD_INPUT, "lock needs --scheme NAME");
    const kl_lock *lock = kl_lock_find(kl_values_text(values, "scheme"));
    kl_lock_params params;
    KL_TRY(kl_lock_params_read(values, &params, err));
    note_unread_options(values, format, lock);
    kl_random random = kl_lock_random(values);
    KL_TRY(kl_lock_run(lock, original, earlier_key, &params, &random, budget, locked, err));
    return kl_locked_name_keys(locked, format->key_prefix, err);
}
