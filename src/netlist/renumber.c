#include "netlist/renumber.h"

#include <string.h>

#include "netlist/graph.h"
#include "netlist/library.h"

/* What the outputs and flip-flops read. */
static kl_ids find_roots(const kl_netlist *netlist, kl_pool *pool)
{
    kl_ids roots = {0};
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        KL_PUSH(pool, roots, netlist->output_ports.at[i].net);
    for (size_t i = 0; i < netlist->flops.count; i++)
        for (kl_control control = 0; control < KL_CONTROL_COUNT; control++)
            if (*kl_flop_control(&netlist->flops.at[i], control) != KL_NONE)
                KL_PUSH(pool, roots, *kl_flop_control(&netlist->flops.at[i], control));
    return roots;
}

kl_ids kl_netlist_live_gates(const kl_netlist *netlist, kl_pool *pool)
{
    KL_SCRATCH(scratch);
    const kl_ids roots = find_roots(netlist, &scratch);
    kl_ids gates = {0};
    const bool *live = kl_netlist_cone(netlist, roots.at, roots.count, &scratch);
    pool->failed |= scratch.failed;
    for (kl_net net = 0; !pool->failed && net < netlist->gates.count; net++)
        if (live[net] && kl_is_gate(netlist->gates.at[net].kind))
            KL_PUSH(pool, gates, net);
    return gates;
}

bool *kl_netlist_read_nets(const kl_netlist *netlist, kl_pool *pool)
{
    const kl_ids roots = find_roots(netlist, pool);
    bool *read = KL_NEW(pool, bool, netlist->gates.count);
    for (size_t i = 0; read && i < roots.count; i++)
        read[roots.at[i]] = true;
    for (kl_net net = 0; read && net < netlist->gates.count; net++)
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            read[kl_fanins(netlist, net)[pin]] = true;
    return read;
}

void kl_netlist_drop_unread_parts(kl_netlist *netlist, kl_ids kept)
{
    KL_SCRATCH(scratch);
    if (netlist->pool.failed || !netlist->flops.count)
        return;
    bool *read = kl_netlist_read_nets(netlist, &scratch);
    netlist->pool.failed |= scratch.failed;
    for (size_t i = 0; read && i < kept.count; i++)
        if (kept.at[i] != KL_NONE)
            read[kept.at[i]] = true;
    for (kl_net net = 0; read && net < netlist->gates.count; net++)
        if (!read[net] && netlist->gates.at[net].cell == KL_FLOP_PART)
            kl_netlist_define(netlist, net, KL_UNDRIVEN, NULL, 0);
}

void kl_netlist_copy_gate(kl_netlist *to, const kl_netlist *from, kl_net net, const kl_net *moved)
{
    const kl_gate *gate = &from->gates.at[net];
    const kl_net *fanins = kl_fanins(from, net);
    if (gate->kind == KL_LUT)
        kl_netlist_define_lut(to, moved[net], kl_table(from, net), fanins, gate->width);
    else
        kl_netlist_define(to, moved[net], gate->kind, fanins, gate->width);
    if (to->pool.failed)
        return;
    to->gates.at[moved[net]].cell = gate->cell;
    for (uint32_t pin = 0; pin < gate->width; pin++)
        kl_fanins(to, moved[net])[pin] = moved[fanins[pin]];
}

kl_flop kl_flop_renumbered(kl_flop flop, const kl_net *moved)
{
    flop.q = moved[flop.q];
    for (kl_control control = 0; control < KL_CONTROL_COUNT; control++) {
        kl_net *net = kl_flop_control(&flop, control);
        *net = *net == KL_NONE ? KL_NONE : moved[*net];
    }
    return flop;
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

static void copy_ports(const renumbering *r)
{
    for (size_t i = 0; i < r->from->input_ports.count; i++) {
        const kl_net old = r->from->input_ports.at[i];
        kl_netlist_declare_input(r->to, r->moved[old], r->from->gates.at[old].kind);
    }
    for (size_t i = 0; i < r->from->flops.count; i++)
        kl_netlist_declare_flop(r->to, kl_flop_renumbered(r->from->flops.at[i], r->moved));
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
        kl_netlist_copy_gate(result, netlist, gates.at[i], r.moved);
    copy_ports(&r);
    return kl_netlist_finish(result, err);
}
