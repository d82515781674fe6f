#include "netlist/graph.h"

kl_fanouts kl_netlist_fanouts(const kl_netlist *netlist, kl_pool *pool)
{
    const size_t nets = netlist->gates.count;
    kl_fanouts fanouts = {.first = KL_NEW(pool, uint32_t, nets + 1)};
    if (!fanouts.first)
        return fanouts;
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            fanouts.first[kl_fanins(netlist, net)[pin]]++;
    }
    for (size_t net = 0; net < nets; net++)
        fanouts.first[net + 1] += fanouts.first[net];
    fanouts.sinks = KL_NEW(pool, kl_net, fanouts.first[nets]);
    for (size_t i = netlist->order.count; fanouts.sinks && i-- > 0;) {
        const kl_net net = netlist->order.at[i];
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            fanouts.sinks[--fanouts.first[kl_fanins(netlist, net)[pin]]] = net;
    }
    return fanouts;
}

uint32_t *kl_netlist_levels(const kl_netlist *netlist, kl_pool *pool)
{
    uint32_t *levels = KL_NEW(pool, uint32_t, netlist->gates.count);
    for (size_t i = 0; levels && i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        uint32_t level = 0;
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            level = KL_MAX(level, levels[kl_fanins(netlist, net)[pin]] + 1);
        levels[net] = level;
    }
    return levels;
}

uint32_t kl_netlist_depth(const kl_netlist *netlist, kl_pool *pool)
{
    const uint32_t *levels = kl_netlist_levels(netlist, pool);
    uint32_t depth = 0;
    for (size_t i = 0; levels && i < netlist->outputs.count; i++)
        depth = KL_MAX(depth, levels[netlist->outputs.at[i]]);
    return depth;
}

bool *kl_netlist_key_reach(const kl_netlist *netlist, kl_pool *pool)
{
    KL_SCRATCH(scratch);
    const kl_fanouts fanouts = kl_netlist_fanouts(netlist, &scratch);
    kl_net *pending = KL_NEW(&scratch, kl_net, netlist->gates.count);
    bool *reached = KL_NEW(pool, bool, netlist->gates.count);
    pool->failed |= scratch.failed;
    if (pool->failed)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < netlist->keys.count; i++)
        reached[pending[count++] = netlist->keys.at[i]] = true;
    while (count) {
        const kl_net net = pending[--count];
        for (uint32_t i = fanouts.first[net]; i < fanouts.first[net + 1]; i++)
            if (!reached[fanouts.sinks[i]])
                reached[pending[count++] = fanouts.sinks[i]] = true;
    }
    return reached;
}

bool *kl_netlist_cone(const kl_netlist *netlist, const kl_net *roots, size_t count, kl_pool *pool)
{
    KL_SCRATCH(scratch);
    kl_net *pending = KL_NEW(&scratch, kl_net, netlist->gates.count);
    bool *inside = KL_NEW(pool, bool, netlist->gates.count);
    pool->failed |= scratch.failed;
    if (pool->failed)
        return NULL;
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++)
        if (roots[i] != KL_NONE && !inside[roots[i]])
            inside[pending[waiting++] = roots[i]] = true;
    while (waiting) {
        const kl_net net = pending[--waiting];
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++) {
            const kl_net source = kl_fanins(netlist, net)[pin];
            if (!inside[source])
                inside[pending[waiting++] = source] = true;
        }
    }
    return inside;
}

size_t kl_netlist_gate_count(const kl_netlist *netlist)
{
    return netlist->gates.count - netlist->input_ports.count - netlist->flops.count;
}
