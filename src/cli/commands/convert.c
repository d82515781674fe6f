#include "cli/netlist_options.h"
#include "cli/print.h"
#include "formats/key.h"
#include "netlist/graph.h"

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "OUT",
     "the file to write: .bench, .v, .blif, .aig or .aag, then any .gz", .letter = 'o',
     .required = true},
    {"key", KL_OPT_KEY, "BITS|@FILE",
     .help = "write the circuit as this key unlocks it, simplified"},
    {0},
};

static kl_status unlock(cli_args *args, kl_netlist *netlist, kl_error *err)
{
    KL_NETLIST(locked);
    kl_format_options format;
    KL_TRY(cli_format_options(args, &format, err));
    KL_TRY(cli_read_locked(args, args->operands[0], &locked, err));
    return kl_key_unlock(&locked, cli_text(args, "key"), &format, netlist, err);
}

static kl_status run(cli_args *args, kl_error *err)
{
    const char *output = cli_text(args, "output");
    KL_NETLIST(netlist);
    KL_TRY(kl_netlist_check_path(output, err));
    KL_TRY(cli_flag(args, "key") ? unlock(args, &netlist, err)
                                 : cli_read_netlist(args, args->operands[0], &netlist, err));
    KL_TRY(cli_write_netlist(args, &netlist, output, err));
    if (!cli_flag(args, "json"))
        return KL_OK;
    return cli_print_json(json_pack("{so sI sI sb}", "output", kl_json_text(output), "gates",
                                    (json_int_t)kl_netlist_gate_count(&netlist), "key_bits",
                                    (json_int_t)netlist.keys.count, "cyclic",
                                    netlist.feedback.count > 0),
                          err);
}

const cli_command cli_convert = {
    .name = "convert",
    .operands = "IN -o OUT",
    .summary = "Write a netlist in another format, or unlocked by a key.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {options, kl_netlist_options},
    .run = run,
};
