#include "cli/netlist_options.h"
#include "cli/results.h"
#include "cli/target.h"
#include "formats/key.h"
#include "sites/sites.h"

#define DEFAULT_SECONDS 600

static const kl_option options[] = {
    {"key", KL_OPT_KEY, "BITS|@FILE", "the key to judge", .required = true},
    {"true-key", KL_OPT_KEY, "BITS|@FILE", .help = "the designer's key, for precision and KPA"},
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds for the proof (default: 600)", .min = 0.001,
     .max = 1e9},
    {0},
};

typedef struct {
    bool known;
    kl_precision precision;
    double kpa;
} likeness;

static kl_status compare_keys(cli_args *args, const kl_netlist *locked, const uint8_t *key,
                              likeness *result, kl_error *err)
{
    KL_SITES(sites);
    uint8_t *truth;
    KL_TRY(kl_key_read(cli_text(args, "true-key"), locked->keys.count, &args->pool, &truth, err));
    KL_TRY(kl_sites_lift(locked, &sites, err));
    size_t right = 0;
    for (size_t bit = 0; bit < locked->keys.count; bit++)
        right += key[bit] == truth[bit];
    *result = (likeness){true, kl_sites_precision(&sites, key, truth),
                         (double)right / (double)locked->keys.count};
    return KL_OK;
}

static json_t *json_share(size_t right, size_t total)
{
    return total ? json_real((double)right / (double)total) : json_null();
}

static json_t *add_likeness(json_t *object, const likeness *l)
{
    const kl_precision *p = &l->precision;
    return kl_json_add_fields(
        object, json_pack("{sosososo}", "kpa", l->known ? json_real(l->kpa) : json_null(),
                          "precision", json_share(p->right, p->total), "gate_precision",
                          json_share(p->right_of[KL_SITE_GATE], p->total_of[KL_SITE_GATE]),
                          "wire_precision",
                          json_share(p->right_of[KL_SITE_WIRE], p->total_of[KL_SITE_WIRE])));
}

static void print_likeness(const likeness *l)
{
    for (kl_site_kind kind = 0; kind < KL_SITE_KIND_COUNT; kind++) {
        const size_t right = l->precision.right_of[kind], total = l->precision.total_of[kind];
        if (total)
            printf("precision on %s sites: %.2f%% (%zu of %zu)\n", kl_site_kind_name(kind),
                   100.0 * (double)right / (double)total, right, total);
    }
    if (l->known)
        printf("KPA: %.2f%%\n", 100 * l->kpa);
}

static kl_status run(cli_args *args, kl_error *err)
{
    const kl_budget budget = cli_budget(args, DEFAULT_SECONDS);
    CLI_TARGET(target);
    KL_TRY(cli_target_open(args, &budget, &target, err));
    if (!target.chip.oracle && !cli_flag(args, "true-key"))
        return kl_fail(err, KL_BAD_INPUT,
                       "verify needs --oracle, --oracle-key, --oracle-cmd or --true-key");
    uint8_t *key;
    KL_TRY(kl_key_read(cli_text(args, "key"), target.locked.keys.count, &args->pool, &key, err));
    likeness alike = {0};
    if (cli_flag(args, "true-key"))
        KL_TRY(compare_keys(args, &target.locked, key, &alike, err));
    if (!target.chip.oracle)
        KL_TRY(kl_target_use_key_text(&target.chip, cli_text(args, "true-key"), &budget, err));
    kl_judgement judgement;
    KL_TRY(kl_judge_gather(&target.chip.judge, &budget, err));
    KL_TRY(kl_judge_circuit(&target.chip.judge, &target.locked, key, &budget, &judgement, err));
    args->check_failed = judgement.equivalent != KL_YES;
    if (cli_flag(args, "json"))
        return cli_print_json(
            kl_json_add_netlist(
                add_likeness(kl_json_add_judgement(json_object(), &judgement), &alike),
                &target.locked),
            err);
    cli_print_judgement(&judgement);
    print_likeness(&alike);
    return KL_OK;
}

const cli_command cli_verify = {
    .name = "verify",
    .operands = "LOCKED --oracle ORIGINAL --key BITS|@FILE",
    .summary = "Judge a key; exit with 0 only if it is proved right.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {options, cli_oracle_options, cli_netlist_options, cli_compute_options},
    .run = run,
};
