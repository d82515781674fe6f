#include "locks/wiring.h"

#include "locks/key_gates.h"

enum { DECOYS_A_DRAW = 16 };

kl_status kl_wiring_start(kl_locking *locking, double bits_per_gate, kl_wiring *wiring,
                          kl_error *err)
{
    const kl_netlist *netlist = locking->netlist;
    kl_pool *pool = locking->pool;
    *wiring = (kl_wiring){.locking = locking, .nets = netlist->gates.count};
    KL_TRY(kl_places_find(locking, NULL, &wiring->places, err));
    const size_t room = (size_t)(bits_per_gate * (double)wiring->places.gates.count);
    if (locking->params->bits > room && !locking->params->limit_depth)
        return kl_lock_refuse_size(locking, room, err);
    wiring->places.bits = KL_MIN(wiring->places.bits, room);
    if (locking->params->attack_aware)
        KL_TRY(
            kl_pair_twins(locking, wiring->places.gates, wiring->places.bits, &wiring->twins, err));
    wiring->decoys = kl_decoys_new(locking);
    wiring->readers = KL_NEW(pool, uint32_t, wiring->nets);
    const kl_fanouts fanouts = kl_netlist_fanouts(netlist, pool);
    if (pool->failed)
        return kl_no_memory(err);
    for (kl_net net = 0; net < wiring->nets; net++) {
        wiring->readers[net] = fanouts.first[net + 1] - fanouts.first[net];
        wiring->ranked += wiring->decoys.rank[net] != KL_NONE;
    }
    for (size_t i = 0; i < netlist->outputs.count; i++)
        wiring->readers[netlist->outputs.at[i]]++;
    return KL_OK;
}

size_t kl_wiring_decoys(kl_wiring *wiring, kl_net sink, uint32_t gates, kl_net *drawn,
                        size_t wanted)
{
    if (!kl_slack_allows(&wiring->places.slack, sink, gates, KL_NONE))
        return 0;
    kl_net pool[DECOYS_A_DRAW];
    const size_t count = kl_decoys_draw(&wiring->decoys, sink, pool, DECOYS_A_DRAW);
    size_t found = 0;
    for (size_t i = 0; i < count && found < wanted; i++)
        if (wiring->places.usable[pool[i]] &&
            kl_slack_allows(&wiring->places.slack, sink, gates, pool[i]))
            drawn[found++] = pool[i];
    return found;
}

bool kl_wiring_draw(kl_wiring *wiring, kl_net sink, kl_wire *wire)
{
    const kl_netlist *netlist = wiring->locking->netlist;
    const uint32_t width = wiring->places.usable[sink] ? netlist->gates.at[sink].width : 0;
    const uint32_t start = width ? kl_random_below(wiring->locking->random, width) : 0;
    for (uint32_t i = 0; i < width; i++) {
        const uint32_t pin = (start + i) % width;
        const kl_net source = kl_fanins(netlist, sink)[pin];
        if (source < wiring->nets && wiring->places.usable[source] &&
            wiring->decoys.rank[source] < wiring->decoys.rank[sink]) {
            *wire = (kl_wire){source, sink, pin};
            return true;
        }
    }
    return false;
}

size_t kl_wiring_path(kl_wiring *wiring, kl_net sink, kl_wire *path, size_t length)
{
    size_t count = 0;
    while (count < length && kl_wiring_draw(wiring, sink, &path[count]))
        sink = path[count++].source;
    return count;
}

bool kl_wiring_may_feed(const kl_wiring *wiring, kl_net net, kl_wire wire)
{
    const kl_netlist *netlist = wiring->locking->netlist;
    for (uint32_t pin = 0; pin < netlist->gates.at[wire.sink].width; pin++)
        if (kl_fanins(netlist, wire.sink)[pin] == net)
            return false;
    return wiring->decoys.rank[net] < wiring->decoys.rank[wire.sink] &&
           kl_slack_allows(&wiring->places.slack, wire.sink, 1, net);
}

void kl_wiring_reroute(kl_wiring *wiring, kl_wire wire, kl_net choice)
{
    kl_fanins(wiring->locking->netlist, wire.sink)[wire.pin] = choice;
    wiring->readers[wire.source]--;
}

bool kl_wiring_lock(kl_wiring *wiring, kl_wire wire, kl_net wrong, bool closes_loop)
{
    if (!kl_slack_take(&wiring->places.slack, wire.sink, 1, closes_loop ? KL_NONE : wrong))
        return false;
    kl_wiring_reroute(wiring, wire, kl_add_choice(wiring->locking, wire.source, wrong));
    return true;
}
