#include <math.h>

#include "cli/netlist_options.h"
#include "cli/results.h"
#include "cli/target.h"
#include "report/verify_json.h"

static const kl_option options[] = {
    {"key", KL_OPT_KEY, "BITS|@FILE", "the key to judge", .required = true},
    {0},
};

static void print_likeness(const kl_verification *found)
{
    for (kl_site_kind kind = 0; kind < KL_SITE_KIND_COUNT; kind++) {
        const size_t right = found->precision.right_of[kind],
                     total = found->precision.total_of[kind];
        if (total)
            printf("precision on %s sites: %.2f%% (%zu of %zu)\n", kl_site_kind_name(kind),
                   100.0 * (double)right / (double)total, right, total);
    }
    if (!isnan(found->kpa))
        printf("KPA: %.2f%%\n", 100 * found->kpa);
}

static kl_status run(cli_args *args, kl_error *err)
{
    const kl_budget budget = cli_budget(args, KL_VERIFY_DEFAULT_SECONDS);
    CLI_TARGET(target);
    KL_TRY(cli_target_open(args, &budget, &target, err));
    kl_verification found;
    KL_TRY(kl_verify(&target.chip, cli_text(args, "key"), cli_text(args, "true-key"), &budget,
                     &found, err));
    if (cli_interrupted())
        cli_note(args, "interrupted; this is the result so far");
    args->check_failed = found.judgement.equivalent != KL_YES;
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_verification(&target.locked, &found), err);
    cli_print_judgement(&found.judgement);
    print_likeness(&found);
    return KL_OK;
}

const cli_command cli_verify = {
    .name = "verify",
    .operands = "LOCKED --oracle ORIGINAL --key BITS|@FILE",
    .summary = "Judge a key; exit with 0 only if it is proved right.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {options, kl_verify_options, cli_oracle_options, kl_netlist_options,
               kl_compute_options},
    .run = run,
};
