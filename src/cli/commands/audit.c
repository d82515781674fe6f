#include <string.h>

#include "cli/campaign.h"
#include "cli/netlist_options.h"
#include "cli/page.h"
#include "cli/results.h"

static const char *verdict_name(size_t index)
{
    return index < KL_VERDICT_COUNT ? kl_verdict_name((kl_verdict)index) : NULL;
}

static const kl_option options[] = {
    {"fail-on", KL_OPT_TEXT, "VERDICT", "exit with 1 on this verdict, a worse one, or unjudged",
     .choice = verdict_name},
    {0},
};

static bool meets(const char *threshold, kl_verdict verdict)
{
    for (kl_verdict level = verdict; threshold && level < KL_VERDICT_COUNT; level++)
        if (verdict == KL_UNJUDGED || strcmp(threshold, kl_verdict_name(level)) == 0)
            return true;
    return false;
}

static kl_status report(cli_args *args, const kl_netlist *locked, const kl_audit *audit,
                        kl_error *err)
{
    const kl_judgement *best = kl_audit_judgement(audit);
    args->check_failed = meets(cli_text(args, "fail-on"), audit->verdict);
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_audit(locked, audit), err);
    cli_print_trials(audit);
    printf("\nverdict: %s\nreason: %s.\n", kl_verdict_name(audit->verdict), audit->reason);
    if (best)
        cli_print_judgement(best);
    if (best && audit->best->circuit_is_best)
        puts("These figures are of a circuit with no key, which --recovered-out writes.");
    cli_print_key(audit->key, locked->keys.count);
    return KL_OK;
}

static kl_status run(cli_args *args, kl_error *err)
{
    return cli_campaign_run(args, NULL, report, err);
}

const cli_command cli_audit = {
    .name = "audit",
    .operands = "LOCKED [--oracle ORIGINAL]",
    .summary = "Run the attacks that apply, judge their keys, and give a verdict.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {cli_oracle_options, options, kl_page_options, kl_page_key_options,
               kl_problem_options, cli_campaign_options, kl_netlist_options, kl_compute_options},
    .run = run,
};
