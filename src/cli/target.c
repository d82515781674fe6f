#include "cli/target.h"

#include "cli/netlist_options.h"

const kl_option cli_oracle_options[] = {
    {"oracle", KL_OPT_INPUT, "ORIGINAL",
     .help = "the unlocked netlist, which attacks may only query"},
    {"oracle-key", KL_OPT_KEY, "BITS|@FILE",
     .help = "the locked netlist under this key is the oracle"},
    {"oracle-cmd", KL_OPT_TEXT, "COMMAND",
     .help = "a shell command that answers patterns on stdin"},
    {"match-ports", KL_OPT_TEXT, "HOW", "pair the two netlists' ports by (default: name)",
     .choice = kl_port_match_name},
    {0},
};

static kl_status use_netlist(cli_args *args, const char *path, const kl_budget *budget,
                             cli_target *target, kl_error *err)
{
    KL_NETLIST(original);
    KL_TRY(cli_read_oracle(args, path, &original, err));
    const kl_port_match match = kl_port_match_named(cli_text(args, "match-ports"));
    return kl_target_use_netlist(&target->chip, &original, match, budget, err);
}

kl_status cli_target_open(cli_args *args, const kl_budget *budget, cli_target *target,
                          kl_error *err)
{
    const char *path = cli_text(args, "oracle"), *key = cli_text(args, "oracle-key"),
               *command = cli_text(args, "oracle-cmd");
    if (!!path + !!key + !!command > 1)
        return kl_fail(err, KL_BAD_INPUT,
                       "give only one of --oracle, --oracle-key and --oracle-cmd");
    kl_netlist *locked = &target->locked;
    target->chip = (kl_target){.locked = locked, .seed = cli_seed(args, 1)};
    KL_TRY(cli_read_locked(args, args->operands[0], locked, err));
    kl_format_options format;
    KL_TRY(cli_format_options(args, &format, err));
    KL_TRY(kl_target_check(&target->chip, &format, err));
    if (path)
        return use_netlist(args, path, budget, target, err);
    if (key)
        return kl_target_use_key_text(&target->chip, key, budget, err);
    return command ? kl_target_use_command(&target->chip, command, budget, err) : KL_OK;
}

void cli_target_free(cli_target *target)
{
    kl_target_free(&target->chip);
    kl_netlist_free(&target->locked);
}
