#include "cli/netlist_options.h"

#include "cli/print.h"

const kl_option cli_netlist_options[] = {
    {"key-prefix", KL_OPT_TEXT, "TEXT", .help = "inputs whose names start with this are the key"},
    {"liberty", KL_OPT_INPUT, "FILE", .help = "a cell library; may be repeated"},
    {"include", KL_OPT_INPUT, "FILE",
     .help = "a file that defines further modules; may be repeated"},
    {"top", KL_OPT_TEXT, "MODULE",
     .help = "the module to read (default: the one that no other uses)"},
    {"camo", KL_OPT_TEXT, "CELL=NAND,NOR,XOR",
     .help = "a camouflaged cell and the gates it may be; may be repeated"},
    {"plain-gates", KL_OPT_FLAG, .help = "write BENCH without MUX gates, which ABC reads reversed"},
    {0},
};

static void print_note(void *args, const char *message)
{
    cli_note(args, "%s", message);
}

static kl_strings every_use(cli_args *args, const char *name)
{
    KL_VECTOR(const char *) texts = {0};
    for (size_t i = 0; cli_text_at(args, name, i); i++)
        KL_PUSH(&args->pool, texts, cli_text_at(args, name, i));
    return (kl_strings){texts.at, texts.count};
}

kl_status cli_format_options(cli_args *args, kl_format_options *options, kl_error *err)
{
    *options = (kl_format_options){.key_prefix = cli_text(args, "key-prefix"),
                                   .top = cli_text(args, "top"),
                                   .liberty = every_use(args, "liberty"),
                                   .includes = every_use(args, "include"),
                                   .camo = every_use(args, "camo"),
                                   .plain_gates = cli_flag(args, "plain-gates"),
                                   .notify = print_note,
                                   .context = args};
    if (options->key_prefix && !*options->key_prefix)
        return kl_fail(err, KL_BAD_INPUT, "--key-prefix is empty");
    return args->pool.failed ? kl_no_memory(err) : KL_OK;
}

kl_status cli_read_netlist(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err)
{
    kl_format_options options;
    KL_TRY(cli_format_options(args, &options, err));
    return kl_netlist_read(path, &options, netlist, err);
}

kl_status cli_read_locked(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err)
{
    kl_format_options options;
    KL_TRY(cli_format_options(args, &options, err));
    options.expect_key = true;
    return kl_netlist_read(path, &options, netlist, err);
}

kl_status cli_read_oracle(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err)
{
    kl_format_options options;
    KL_TRY(cli_format_options(args, &options, err));
    options.camo.count = 0;
    return kl_netlist_read(path, &options, netlist, err);
}

kl_status cli_write_netlist(cli_args *args, const kl_netlist *netlist, const char *path,
                            kl_error *err)
{
    kl_format_options options;
    KL_TRY(cli_format_options(args, &options, err));
    return kl_netlist_write(netlist, &options, path, err);
}
