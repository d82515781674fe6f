#include "netlist/renumber.h"

#include <string.h>

#include "netlist/graph.h"
#include "netlist/library.h"

kl_ids kl_netlist_live_gates(const kl_netlist *netlist, kl_pool *pool)
{
    KL_SCRATCH(scratch);
    kl_ids roots = {0}, gates = {0};
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        KL_PUSH(&scratch, roots, netlist->output_ports.at[i].net);
    for (size_t i = 0; i < netlist->flops.count; i++)
        for (kl_control control = 0; control < KL_CONTROL_COUNT; control++)
            KL_PUSH(&scratch, roots, *kl_flop_control(&netlist->flops.at[i], control));
    const bool *live = kl_netlist_cone(netlist, roots.at, roots.count, &scratch);
    pool->failed |= scratch.failed;
    for (kl_net net = 0; !pool->failed && net < netlist->gates.count; net++)
        if (live[net] && kl_is_gate(netlist->gates.at[net].kind))
            KL_PUSH(pool, gates, net);
    return gates;
}

typedef struct {
    const kl_netlist *from;
    kl_netlist *to;
    kl_net *moved; /* by old net */
    bool lines;
} renumbering;

static void add_net(const renumbering *r, kl_net old, bool named)
{
    const char *name = named ? kl_net_name(r->from, old) : NULL;
    r->moved[old] = name ? kl_netlist_mention(r->to, name, strlen(name), 0)
                         : kl_netlist_add(r->to, KL_UNDRIVEN, NULL, 0);
    if (r->lines && !r->to->pool.failed)
        r->to->gates.at[r->moved[old]].line = r->from->gates.at[old].line;
}

static void copy_gate(const renumbering *r, kl_net old)
{
    const kl_gate *gate = &r->from->gates.at[old];
    const kl_net net = r->moved[old], *fanins = kl_fanins(r->from, old);
    if (gate->kind == KL_LUT)
        kl_netlist_define_lut(r->to, net, kl_table(r->from, old), fanins, gate->width);
    else
        kl_netlist_define(r->to, net, gate->kind, fanins, gate->width);
    if (r->to->pool.failed)
        return;
    r->to->gates.at[net].cell = gate->cell;
    for (uint32_t pin = 0; pin < gate->width; pin++)
        kl_fanins(r->to, net)[pin] = r->moved[fanins[pin]];
}

static void copy_ports(const renumbering *r)
{
    for (size_t i = 0; i < r->from->input_ports.count; i++) {
        const kl_net old = r->from->input_ports.at[i];
        kl_netlist_declare_input(r->to, r->moved[old], r->from->gates.at[old].kind);
    }
    for (size_t i = 0; i < r->from->flops.count; i++) {
        kl_flop flop = r->from->flops.at[i];
        flop.q = r->moved[flop.q];
        for (kl_control control = 0; control < KL_CONTROL_COUNT; control++) {
            kl_net *net = kl_flop_control(&flop, control);
            *net = *net == KL_NONE ? KL_NONE : r->moved[*net];
        }
        kl_netlist_declare_flop(r->to, flop);
    }
    for (size_t i = 0; i < r->from->output_ports.count; i++) {
        const kl_port port = r->from->output_ports.at[i];
        const char *name = kl_output_name(r->from, i);
        kl_netlist_declare_output(r->to, r->moved[port.net],
                                  name ? kl_netlist_intern(r->to, name, strlen(name)) : KL_NONE);
        if (name && port.name == r->from->gates.at[port.net].name)
            kl_netlist_set_name(r->to, r->moved[port.net], name);
    }
}

kl_status kl_netlist_renumber(const kl_netlist *netlist, kl_ids gates, bool inner_names,
                              kl_netlist *result, kl_error *err)
{
    KL_SCRATCH(scratch);
    const renumbering r = {netlist, result, KL_NEW(&scratch, kl_net, netlist->gates.count),
                           inner_names};
    if (scratch.failed || netlist->pool.failed)
        return kl_no_memory(err);
    kl_netlist_inherit(result, netlist);
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        add_net(&r, netlist->input_ports.at[i], true);
    for (size_t i = 0; i < netlist->flops.count; i++)
        add_net(&r, netlist->flops.at[i].q, true);
    for (size_t i = 0; i < gates.count; i++)
        add_net(&r, gates.at[i], inner_names);
    for (size_t i = 0; i < gates.count; i++)
        copy_gate(&r, gates.at[i]);
    copy_ports(&r);
    return kl_netlist_finish(result, err);
}
