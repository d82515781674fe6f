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

static kl_status read_original(cli_args *args, cli_target *target, kl_error *err)
{
    const char *key_argument = cli_text(args, "oracle-key"), *match = cli_text(args, "match-ports");
    if (key_argument) {
        uint8_t *key;
        KL_TRY(kl_key_read(key_argument, target->locked.keys.count, &args->pool, &key, err));
        return kl_logic_from_netlist(&target->locked, key, &target->original, err);
    }
    KL_NETLIST(original);
    KL_TRY(cli_read_netlist(args, cli_text(args, "oracle"), &original, err));
    const bool by_position = match && strcmp(match, "position") == 0;
    return kl_ports_align(&target->locked, &original,
                          by_position ? KL_MATCH_POSITION : KL_MATCH_NAME, &target->original, err);
}

kl_status cli_target_open(cli_args *args, const kl_budget *budget, cli_target *target,
                          kl_error *err)
{
    const char *command = cli_text(args, "oracle-cmd");
    const int oracles = cli_flag(args, "oracle") + cli_flag(args, "oracle-key") + (command != NULL);
    if (oracles > 1)
        return kl_fail(err, KL_BAD_INPUT,
                       "give only one of --oracle, --oracle-key and --oracle-cmd");
    kl_netlist *locked = &target->locked;
    KL_TRY(cli_read_netlist(args, args->operands[0], locked, err));
    if (!locked->keys.count)
        return kl_fail_at(
            err, locked->path, 0,
            "has no key inputs; if they are not named keyinput..., give --key-prefix");
    if (locked->flops.count)
        cli_note(args, "full scan is assumed: %zu flip-flops are cut into inputs and outputs",
                 locked->flops.count);
    if (!oracles)
        return KL_OK;

    if (command) {
        KL_TRY(kl_oracle_from_command(command, locked->inputs.count, locked->outputs.count,
                                      &target->oracle, err));
    } else {
        KL_TRY(read_original(args, target, err));
        KL_TRY(kl_oracle_from_logic(&target->original, budget->threads, &target->oracle, err));
    }
    kl_oracle_set_budget(target->oracle, budget);
    return kl_judge_start(&target->judge, locked, target->oracle,
                          command ? NULL : &target->original, cli_seed(args, 1), err);
}

void cli_target_free(cli_target *target)
{
    kl_judge_free(&target->judge);
    kl_oracle_free(target->oracle);
    kl_logic_free(&target->original);
    kl_netlist_free(&target->locked);
}
