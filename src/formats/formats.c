#include "formats/formats.h"

#include <string.h>

#include "formats/bench.h"

static void mark_keys(kl_netlist *netlist, const char *prefix)
{
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        const kl_net net = netlist->input_ports.at[i];
        const char *name = kl_net_name(netlist, net);
        if (prefix ? strncmp(name, prefix, strlen(prefix)) == 0
                   : strncasecmp(name, "keyinput", strlen("keyinput")) == 0)
            netlist->gates.at[net].kind = KL_KEY;
    }
}

kl_status kl_netlist_read(const char *path, const kl_format_options *options, kl_netlist *netlist,
                          kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_text text;
    KL_TRY(kl_file_read(path, &scratch, &text, err));
    KL_TRY(kl_text_check(&text, path, err));
    kl_netlist_set_path(netlist, path);
    KL_TRY(kl_bench_parse(&text, netlist, err));
    mark_keys(netlist, options ? options->key_prefix : NULL);
    return kl_netlist_finish(netlist, err);
}

kl_status kl_netlist_print(const kl_netlist *netlist, const kl_format_options *options,
                           kl_output *out, kl_error *err)
{
    (void)options;
    return kl_bench_print(netlist, out->stream, err);
}

kl_status kl_netlist_write(const kl_netlist *netlist, const kl_format_options *options,
                           const char *path, kl_error *err)
{
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_PUBLIC, err));
    KL_TRY(kl_netlist_print(netlist, options, &out, err));
    return kl_output_commit(&out, err);
}
