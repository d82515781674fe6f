#include "cli/netlist_options.h"
#include "cli/print.h"
#include "report/facts.h"

static kl_status run(cli_args *args, kl_error *err)
{
    KL_NETLIST(netlist);
    kl_facts facts;
    KL_TRY(cli_read_locked(args, args->operands[0], &netlist, err));
    KL_TRY(kl_facts_gather(&netlist, &facts, err));
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_facts(&netlist, &facts), err);
    for (size_t i = 0; i < KL_FACT_COUNTS; i++)
        printf("%-11s %zu\n", facts.counts[i].label, facts.counts[i].value);
    printf("%-11s %s\n%-11s %.10g\n", "loops", facts.cyclic ? "yes" : "none", "area", facts.area);
    return KL_OK;
}

const cli_command cli_info = {
    .name = "info",
    .operands = "FILE",
    .summary = "Count a netlist's ports, gates, key bits and sites, and find its depth and loops.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_netlist_options},
    .run = run,
};
