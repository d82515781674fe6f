#include "cli/target.h"

#include <string.h>

#include "cli/netlist_options.h"
#include "cli/print.h"
#include "formats/key.h"
#include "oracle/ports.h"

static const char *port_match(size_t index)
{
    return (const char *[]){"name", "position", NULL}[index];
}

const cli_option cli_oracle_options[] = {
    {"oracle", CLI_INPUT, "ORIGINAL", .help = "the unlocked netlist, which attacks may only query"},
    {"oracle-key", CLI_KEY, "BITS|@FILE",
     .help = "the locked netlist under this key is the oracle"},
    {"oracle-cmd", CLI_TEXT, "COMMAND", .help = "a shell command that answers patterns on stdin"},
    {"match-ports", CLI_TEXT, "HOW", "pair the two netlists' ports by (default: name)",
     .choice = port_match},
    {0},
};

static kl_status start_judge(cli_args *args, const kl_logic *original, cli_target *target,
                             kl_error *err)
{
    return kl_judge_start(&target->judge, &target->locked, target->oracle, original,
                          cli_seed(args, 1), err);
}

static kl_status use_original(cli_args *args, const kl_budget *budget, cli_target *target,
                              kl_error *err)
{
    KL_TRY(kl_oracle_from_logic(&target->original, budget->threads, &target->oracle, err));
    return start_judge(args, &target->original, target, err);
}

kl_status cli_target_use_key(cli_args *args, const char *argument, const kl_budget *budget,
                             cli_target *target, kl_error *err)
{
    uint8_t *key;
    KL_TRY(kl_key_read(argument, target->locked.keys.count, &args->pool, &key, err));
    KL_TRY(kl_logic_from_netlist(&target->locked, key, &target->original, err));
    return use_original(args, budget, target, err);
}

static kl_status use_netlist(cli_args *args, const char *path, const kl_budget *budget,
                             cli_target *target, kl_error *err)
{
    KL_NETLIST(original);
    KL_TRY(cli_read_oracle(args, path, &original, err));
    const char *how = cli_text(args, "match-ports");
    const kl_port_match match =
        how && strcmp(how, "position") == 0 ? KL_MATCH_POSITION : KL_MATCH_NAME;
    KL_TRY(kl_ports_align(&target->locked, &original, match, &target->original, err));
    return use_original(args, budget, target, err);
}

static kl_status use_command(cli_args *args, const char *command, const kl_budget *budget,
                             cli_target *target, kl_error *err)
{
    const kl_netlist *locked = &target->locked;
    KL_TRY(kl_oracle_from_command(command, locked->inputs.count, locked->outputs.count,
                                  &target->oracle, err));
    kl_oracle_set_budget(target->oracle, budget);
    return start_judge(args, NULL, target, err);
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
    KL_TRY(cli_read_locked(args, args->operands[0], locked, err));
    if (!locked->keys.count)
        return kl_fail_at(
            err, locked->path, 0,
            "has no key inputs; if they are not named keyinput..., give --key-prefix");
    if (locked->flops.count)
        cli_note(args, "full scan is assumed: %zu flip-flops are cut into inputs and outputs",
                 locked->flops.count);
    if (path)
        return use_netlist(args, path, budget, target, err);
    if (key)
        return cli_target_use_key(args, key, budget, target, err);
    return command ? use_command(args, command, budget, target, err) : KL_OK;
}

void cli_target_free(cli_target *target)
{
    kl_judge_free(&target->judge);
    kl_oracle_free(target->oracle);
    kl_logic_free(&target->original);
    kl_netlist_free(&target->locked);
}
