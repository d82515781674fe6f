#include "logic/gating.h"

kl_gating kl_gating_of(const kl_netlist *netlist, const kl_lit *key, kl_aig *aig, kl_pool *pool)
{
    const kl_gating g = {aig, netlist, KL_NEW(pool, bool, netlist->gates.count),
                         KL_NEW(pool, kl_lit, netlist->gates.count)};
    if (pool->failed)
        return g;
    for (size_t bit = 0; bit < netlist->keys.count; bit++) {
        g.key_only[netlist->keys.at[bit]] = true;
        g.values[netlist->keys.at[bit]] = key[bit];
    }
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        bool key_only = true;
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            key_only &= g.key_only[kl_fanins(netlist, net)[pin]];
        g.key_only[net] = key_only;
        if (key_only)
            g.values[net] = kl_logic_gate(aig, netlist, net, g.values);
    }
    return g;
}

kl_lit kl_gating_passes(const kl_gating *gating, kl_net net, uint32_t pin)
{
    const kl_gate *gate = &gating->netlist->gates.at[net];
    const kl_net *fanins = kl_fanins(gating->netlist, net);
    if (gating->key_only[fanins[pin]])
        return KL_TRUE;
    if (gate->kind == KL_MUX && gating->key_only[fanins[0]])
        return gating->values[fanins[0]] ^ (pin == 1);
    const bool is_and = gate->kind == KL_AND || gate->kind == KL_NAND;
    const bool is_or = gate->kind == KL_OR || gate->kind == KL_NOR;
    kl_lit passes = KL_TRUE;
    for (uint32_t other = 0; (is_and || is_or) && other < gate->width; other++)
        if (gating->key_only[fanins[other]])
            passes = kl_aig_and(gating->aig, passes, gating->values[fanins[other]] ^ is_or);
    return passes;
}
