#include "cli/netlist_options.h"

#include "cli/print.h"

const cli_option cli_netlist_options[] = {
    {"key-prefix", CLI_TEXT, "TEXT", .help = "inputs whose names start with this are the key"},
    {0},
};

static void print_note(void *args, const char *message)
{
    cli_note(args, "%s", message);
}

kl_status cli_format_options(cli_args *args, kl_format_options *options, kl_error *err)
{
    (void)err;
    *options = (kl_format_options){
        .key_prefix = cli_text(args, "key-prefix"), .notify = print_note, .context = args};
    return KL_OK;
}

kl_status cli_read_netlist(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err)
{
    kl_format_options options;
    KL_TRY(cli_format_options(args, &options, err));
    return kl_netlist_read(path, &options, netlist, err);
}

kl_status cli_write_netlist(cli_args *args, const kl_netlist *netlist, const char *path,
                            kl_error *err)
{
    kl_format_options options;
    KL_TRY(cli_format_options(args, &options, err));
    return kl_netlist_write(netlist, &options, path, err);
}
