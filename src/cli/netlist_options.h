/* How every command reads and writes netlists. */
#ifndef CLI_NETLIST_OPTIONS_H
#define CLI_NETLIST_OPTIONS_H

#include "cli/cli.h"
#include "formats/formats.h"
#include "formats/settings.h"

/* kl_netlist_options as the library takes them; notes go to stderr. Valid until the command ends.
 */
kl_status cli_format_options(cli_args *args, kl_format_options *options, kl_error *err);

kl_status cli_read_netlist(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err);

/* For a file that should hold a lock: inputs such as `key[0]` count as its key too. */
kl_status cli_read_locked(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err);

/* For the original behind a locked file, in which no cell is camouflaged. */
kl_status cli_read_oracle(cli_args *args, const char *path, kl_netlist *netlist, kl_error *err);

kl_status cli_write_netlist(cli_args *args, const kl_netlist *netlist, const char *path,
                            kl_error *err);

#endif
