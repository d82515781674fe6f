#include "report/facts.h"

#include <math.h>

#include "netlist/area.h"
#include "netlist/graph.h"
#include "sites/sites.h"

kl_status kl_facts_gather(const kl_netlist *netlist, kl_facts *facts, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_SITES(sites);
    if (netlist->keys.count)
        KL_TRY(kl_sites_lift(netlist, &sites, err));
    *facts = (kl_facts){
        .counts =
            {
                {"inputs", "inputs", netlist->input_ports.count - netlist->keys.count},
                {"outputs", "outputs", netlist->output_ports.count},
                {"flip_flops", "flip-flops", netlist->flops.count},
                {"gates", "gates", kl_netlist_gate_count(netlist)},
                {"depth", "depth", kl_netlist_depth(netlist, &scratch)},
                {"key_bits", "key bits", netlist->keys.count},
                {"sites", "sites", sites.sites.count},
            },
        .cyclic = netlist->feedback.count > 0,
        .area = kl_netlist_area(netlist),
    };
    return scratch.failed || isnan(facts->area) ? kl_no_memory(err) : KL_OK;
}

json_t *kl_json_facts(const kl_netlist *netlist, const kl_facts *facts)
{
    json_t *object = json_object();
    for (size_t i = 0; i < KL_FACT_COUNTS; i++)
        object = kl_json_add_fields(
            object, json_pack("{sI}", facts->counts[i].field, (json_int_t)facts->counts[i].value));
    object = kl_json_add_fields(object,
                                json_pack("{sb sf}", "cyclic", facts->cyclic, "area", facts->area));
    return kl_json_add_netlist(object, netlist);
}
