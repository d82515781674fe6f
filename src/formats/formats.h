/* Files in, netlists out, and back. */
#ifndef KL_FORMATS_FORMATS_H
#define KL_FORMATS_FORMATS_H

#include "base/file.h"
#include "formats/options.h"
#include "netlist/netlist.h"

/* Reads `path` into an empty netlist and finishes it. The format is the one that the suffix names,
 * or else the one that the file starts like. The caller frees the netlist, also after a failure.
 * `options` may be NULL. */
kl_status kl_netlist_read(const char *path, const kl_format_options *options, kl_netlist *netlist,
                          kl_error *err);

/* The same for a file's contents. */
kl_status kl_netlist_parse(kl_text text, const char *path, const kl_format_options *options,
                           kl_netlist *netlist, kl_error *err);

/* Refuses a path whose suffix names no format, so that a long job can ask before it starts. A path
 * with no suffix, such as /dev/stdout, gets BENCH. */
kl_status kl_netlist_check_path(const char *path, kl_error *err);

/* Writes to an open output, in the format that its path's suffix names. */
kl_status kl_netlist_print(const kl_netlist *netlist, const kl_format_options *options,
                           kl_output *out, kl_error *err);

/* Opens, prints and commits. */
kl_status kl_netlist_write(const kl_netlist *netlist, const kl_format_options *options,
                           const char *path, kl_error *err);

#endif
