#include "cli/netlist_options.h"
#include "cli/results.h"
#include "cli/target.h"
#include "formats/key.h"

#define DEFAULT_SECONDS 600

static const cli_option options[] = {
    {"key", CLI_KEY, "BITS|@FILE", "the key to judge", .required = true},
    {"time", CLI_NUMBER, "S", "wall-clock seconds for the proof (default: 600)", .min = 0.001,
     .max = 1e9},
    {0},
};

static kl_status run(cli_args *args, kl_error *err)
{
    const kl_budget budget = cli_budget(args, DEFAULT_SECONDS);
    CLI_TARGET(target);
    KL_TRY(cli_target_open(args, &budget, &target, err));
    if (!target.oracle)
        return kl_fail(err, KL_BAD_INPUT, "verify needs --oracle, --oracle-key or --oracle-cmd");
    uint8_t *key;
    KL_TRY(kl_key_read(cli_text(args, "key"), target.locked.keys.count, &args->pool, &key, err));
    kl_judgement judgement;
    KL_TRY(kl_judge_circuit(&target.judge, &target.locked, key, &budget, &judgement, err));
    args->check_failed = judgement.equivalent != KL_YES;
    if (cli_flag(args, "json"))
        return cli_print_json(
            cli_add_netlist(cli_add_judgement(json_object(), &judgement), &target.locked), err);
    cli_print_judgement(&judgement);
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
