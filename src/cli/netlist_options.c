#include "cli/netlist_options.h"

#include "cli/print.h"

static void print_note(void *args, const char *message)
{
    cli_note(args, "%s", message);
}

kl_status cli_format_options(cli_args *args, kl_format_options *options, kl_error *err)
{
    KL_TRY(kl_format_options_read(&args->settings, &args->pool, options, err));
    options->notify = print_note;
    options->context = args;
    return KL_OK;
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
