/* The condition that a key leaves no loop. Every feedback net starts as tainted, and taint passes
 * through each pin that the key does not block. It dies out exactly where no loop is left. */
#include "dip/dip.h"

typedef struct {
    kl_aig *aig;
    const kl_netlist *netlist;
    bool *key_only; /* by net: depends on nothing but the key */
    kl_lit *values; /* of those nets */
    kl_lit *tainted;
} taint;

static void build_key_logic(taint *t)
{
    const kl_netlist *netlist = t->netlist;
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        bool key_only = true;
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            key_only &= t->key_only[kl_fanins(netlist, net)[pin]];
        t->key_only[net] = key_only;
        if (key_only)
            t->values[net] = kl_logic_gate(t->aig, netlist, net, t->values);
    }
}

static kl_lit gate_taint(const taint *t, kl_net net)
{
    const kl_gate *gate = &t->netlist->gates.at[net];
    const kl_net *fanins = kl_fanins(t->netlist, net);
    if (gate->kind == KL_MUX && t->key_only[fanins[0]])
        return kl_aig_mux(t->aig, t->values[fanins[0]], t->tainted[fanins[1]],
                          t->tainted[fanins[2]]);
    const bool is_and = gate->kind == KL_AND || gate->kind == KL_NAND;
    const bool is_or = gate->kind == KL_OR || gate->kind == KL_NOR;
    kl_lit any = KL_FALSE, open = KL_TRUE;
    for (uint32_t pin = 0; pin < gate->width; pin++) {
        any = kl_aig_or(t->aig, any, t->tainted[fanins[pin]]);
        if ((is_and || is_or) && t->key_only[fanins[pin]])
            open = kl_aig_and(t->aig, open, t->values[fanins[pin]] ^ is_or);
    }
    return kl_aig_and(t->aig, any, open);
}

kl_status kl_dip_forbid_loops(kl_dip *dip, const kl_netlist *locked, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t nets = locked->gates.count;
    taint t = {&dip->space.aig, locked, KL_NEW(&scratch, bool, nets),
               KL_NEW(&scratch, kl_lit, nets), KL_NEW(&scratch, kl_lit, nets)};
    if (scratch.failed)
        return kl_no_memory(err);
    for (size_t bit = 0; bit < locked->keys.count; bit++) {
        t.key_only[locked->keys.at[bit]] = true;
        t.values[locked->keys.at[bit]] = dip->space.key_lits[bit];
    }
    build_key_logic(&t);
    for (size_t i = 0; i < locked->feedback.count; i++)
        t.tainted[locked->feedback.at[i]] = KL_TRUE;
    for (size_t pass = 0; pass < kl_logic_passes(locked) && !kl_budget_spent(dip->budget); pass++)
        for (size_t i = 0; i < locked->order.count; i++)
            t.tainted[locked->order.at[i]] = gate_taint(&t, locked->order.at[i]);
    for (size_t i = 0; i < locked->outputs.count && !kl_budget_spent(dip->budget); i++)
        kl_keyspace_require(&dip->space, t.tainted[locked->outputs.at[i]] ^ 1);
    return kl_keyspace_status(&dip->space, err);
}
