#include "cli/campaign.h"
#include "cli/netlist_options.h"
#include "cli/results.h"

static const char *attack_name(size_t index)
{
    return kl_attack_at(index) ? kl_attack_at(index)->name : NULL;
}

static const kl_option options[] = {
    {"attack", KL_OPT_TEXT, "NAME", "the attack", .required = true, .choice = attack_name},
    {0},
};

static kl_status report(cli_args *args, const kl_netlist *locked, const kl_audit *audit,
                        kl_error *err)
{
    const kl_trial *trial = &audit->trials[0];
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_attack(locked, audit), err);
    cli_print_trials(audit);
    if (trial->judged)
        cli_print_judgement(&trial->judgement);
    cli_print_key(audit->key, locked->keys.count);
    return KL_OK;
}

static kl_status run(cli_args *args, kl_error *err)
{
    return cli_campaign_run(args, kl_attack_find(cli_text(args, "attack")), report, err);
}

const cli_command cli_attack = {
    .name = "attack",
    .operands = "LOCKED --attack NAME",
    .summary = "Run one attack.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {options, cli_oracle_options, kl_problem_options, cli_campaign_options,
               kl_netlist_options, kl_compute_options},
    .run = run,
};
