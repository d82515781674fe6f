/* Checks a built netlist and derives its scan view and gate order. */
#include "netlist/netlist.h"

typedef enum { UNSEEN, OPEN, OPEN_FEEDBACK, DONE } visit;

typedef struct {
    kl_net net;
    uint32_t next_pin;
} frame;

typedef struct {
    kl_netlist *netlist;
    uint8_t *visits;
    frame *stack;
} walk;

static kl_status refuse_undriven(const kl_netlist *netlist, kl_net net, kl_error *err)
{
    const char *name = kl_net_name(netlist, net);
    return kl_fail_at(err, netlist->path, netlist->gates.at[net].line,
                      "net '%s' is used but nothing drives it", name ? name : "?");
}

/* Depth-first from `root`; with `record`, appends to the order and the feedback set. */
static kl_status visit_cone(walk *w, kl_net root, bool record, kl_error *err)
{
    kl_netlist *netlist = w->netlist;
    if (root == KL_NONE || w->visits[root] != UNSEEN)
        return KL_OK;
    size_t depth = 0;
    w->stack[depth++] = (frame){root, 0};
    w->visits[root] = OPEN;
    while (depth) {
        frame *top = &w->stack[depth - 1];
        const kl_gate *gate = &netlist->gates.at[top->net];
        if (gate->kind == KL_UNDRIVEN)
            return refuse_undriven(netlist, top->net, err);
        if (top->next_pin == gate->width) {
            w->visits[top->net] = DONE;
            if (record && kl_is_gate(gate->kind))
                KL_PUSH(&netlist->pool, netlist->order, top->net);
            depth--;
            continue;
        }
        const kl_net source = netlist->fanins.at[gate->first + top->next_pin++];
        if (w->visits[source] == UNSEEN) {
            w->visits[source] = OPEN;
            w->stack[depth++] = (frame){source, 0};
        } else if (w->visits[source] == OPEN && record) {
            w->visits[source] = OPEN_FEEDBACK;
            KL_PUSH(&netlist->pool, netlist->feedback, source);
        }
    }
    return KL_OK;
}

static void derive_scan_view(kl_netlist *netlist)
{
    kl_pool *pool = &netlist->pool;
    netlist->inputs.count = netlist->keys.count = netlist->outputs.count = 0;
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        const kl_net net = netlist->input_ports.at[i];
        kl_ids *group = netlist->gates.at[net].kind == KL_KEY ? &netlist->keys : &netlist->inputs;
        KL_PUSH(pool, *group, net);
    }
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        KL_PUSH(pool, netlist->outputs, netlist->output_ports.at[i].net);
    for (size_t i = 0; i < netlist->flops.count; i++) {
        KL_PUSH(pool, netlist->inputs, netlist->flops.at[i].q);
        KL_PUSH(pool, netlist->outputs, netlist->flops.at[i].d);
    }
}

kl_status kl_netlist_finish(kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    walk w = {netlist, KL_NEW(&scratch, uint8_t, netlist->gates.count),
              KL_NEW(&scratch, frame, netlist->gates.count)};
    if (scratch.failed || netlist->pool.failed)
        return kl_no_memory(err);

    derive_scan_view(netlist);
    netlist->order.count = netlist->feedback.count = 0;
    for (size_t i = 0; i < netlist->outputs.count; i++)
        KL_TRY(visit_cone(&w, netlist->outputs.at[i], true, err));
    for (size_t i = 0; i < netlist->flops.count; i++) {
        const kl_flop *flop = &netlist->flops.at[i];
        KL_TRY(visit_cone(&w, flop->clock, false, err));
        KL_TRY(visit_cone(&w, flop->clear, false, err));
        KL_TRY(visit_cone(&w, flop->preset, false, err));
    }
    /* What is still undriven feeds only dead logic, so any value will do. */
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (netlist->gates.at[net].kind == KL_UNDRIVEN)
            kl_netlist_define(netlist, net, KL_CONST0, NULL, 0);
    return netlist->pool.failed ? kl_no_memory(err) : KL_OK;
}
