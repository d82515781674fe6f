/* Files in, netlists out, and back. */
#ifndef KL_FORMATS_FORMATS_H
#define KL_FORMATS_FORMATS_H

#include "base/file.h"
#include "netlist/netlist.h"

typedef struct {
    const char *key_prefix; /* inputs that start with it are the key; NULL finds the usual names */
    /* Hears what the user should know of how a file was read or written. May be NULL. */
    void (*notify)(void *context, const char *message);
    void *context;
} kl_format_options;

/* Reads `path` into an empty netlist, choosing the format by suffix, and finishes it. The caller
 * frees the netlist, also after a failure. `options` may be NULL. */
kl_status kl_netlist_read(const char *path, const kl_format_options *options, kl_netlist *netlist,
                          kl_error *err);

/* Writes to an open output, in the format that its path's suffix names. */
kl_status kl_netlist_print(const kl_netlist *netlist, const kl_format_options *options,
                           kl_output *out, kl_error *err);

/* Opens, prints and commits. */
kl_status kl_netlist_write(const kl_netlist *netlist, const kl_format_options *options,
                           const char *path, kl_error *err);

#endif
