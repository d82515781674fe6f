#include <math.h>

#include "cli/netlist_options.h"
#include "cli/results.h"
#include "netlist/area.h"
#include "netlist/graph.h"
#include "sites/sites.h"

typedef struct {
    const char *field, *label;
    size_t value;
} count;

static json_t *add_counts(json_t *object, const count *counts, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        object = kl_json_add_fields(
            object, json_pack("{sI}", counts[i].field, (json_int_t)counts[i].value));
    return object;
}

static kl_status run(cli_args *args, kl_error *err)
{
    KL_NETLIST(netlist);
    KL_AUTO(kl_sites_free) kl_sites sites = {0};
    KL_TRY(cli_read_locked(args, args->operands[0], &netlist, err));
    if (netlist.keys.count)
        KL_TRY(kl_sites_lift(&netlist, &sites, err));
    const count counts[] = {
        {"inputs", "inputs", netlist.input_ports.count - netlist.keys.count},
        {"outputs", "outputs", netlist.output_ports.count},
        {"flip_flops", "flip-flops", netlist.flops.count},
        {"gates", "gates", kl_netlist_gate_count(&netlist)},
        {"depth", "depth", kl_netlist_depth(&netlist, &args->pool)},
        {"key_bits", "key bits", netlist.keys.count},
        {"sites", "sites", sites.sites.count},
    };
    const bool cyclic = netlist.feedback.count > 0;
    const double area = kl_netlist_area(&netlist);
    if (args->pool.failed || isnan(area))
        return kl_no_memory(err);
    if (cli_flag(args, "json")) {
        json_t *object = add_counts(json_object(), counts, KL_COUNT(counts));
        object = kl_json_add_fields(object, json_pack("{sb sf}", "cyclic", cyclic, "area", area));
        return cli_print_json(kl_json_add_netlist(object, &netlist), err);
    }
    for (size_t i = 0; i < KL_COUNT(counts); i++)
        printf("%-11s %zu\n", counts[i].label, counts[i].value);
    printf("%-11s %s\n%-11s %.10g\n", "loops", cyclic ? "yes" : "none", "area", area);
    return KL_OK;
}

const cli_command cli_info = {
    .name = "info",
    .operands = "FILE",
    .summary = "Count a netlist's ports, gates, key bits and sites, and find its depth and loops.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {cli_netlist_options},
    .run = run,
};
