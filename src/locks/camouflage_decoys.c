#include "locks/camouflage_decoys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "locks/place.h"

/* A search for nearby nets looks at this many connections at most, which bounds the cost of a
 * net with thousands of readers. */
enum { NEAR_HOPS = 4, NEAR_EFFORT = 4096 };

typedef struct {
    double time;
    kl_net net;
} arrival;

static int compare_arrivals(const void *first, const void *second)
{
    const arrival *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->net > b->net) - (a->net < b->net);
}

/* Ranks the nets by their arrival times under random gate delays. */
static void rank_nets(const kl_netlist *netlist, bool by_level, kl_decoys *decoys, kl_pool *pool)
{
    double *times = KL_NEW(pool, double, netlist->gates.count);
    arrival *arrivals = KL_NEW(pool, arrival, netlist->gates.count);
    const bool *usable = kl_lock_usable_nets(netlist, pool);
    if (pool->failed)
        return;
    size_t count = 0;
    for (size_t i = 0; i < netlist->inputs.count; i++)
        if (usable[netlist->inputs.at[i]])
            arrivals[count++] = (arrival){0, netlist->inputs.at[i]};
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        if (netlist->gates.at[net].width == 0)
            continue;
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            times[net] = fmax(times[net], times[kl_fanins(netlist, net)[pin]]);
        times[net] += by_level ? 1 : 0.01 - log(1 - kl_random_unit(decoys->random));
        if (usable[net])
            arrivals[count++] = (arrival){times[net], net};
    }
    qsort(arrivals, count, sizeof *arrivals, compare_arrivals);
    memset(decoys->rank, 0xff, netlist->gates.count * sizeof *decoys->rank);
    for (uint32_t rank = 0; rank < count; rank++) {
        decoys->by_rank[rank] = arrivals[rank].net;
        decoys->rank[arrivals[rank].net] = rank;
    }
}

static void list_neighbours(const kl_netlist *netlist, kl_decoys *decoys, kl_pool *pool)
{
    const kl_fanouts fanouts = kl_netlist_fanouts(netlist, pool);
    if (pool->failed)
        return;
    uint32_t count = 0;
    for (kl_net net = 0; net < netlist->gates.count; net++) {
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            decoys->neighbours[count++] = kl_fanins(netlist, net)[pin];
        for (uint32_t i = fanouts.first[net]; i < fanouts.first[net + 1]; i++)
            decoys->neighbours[count++] = fanouts.sinks[i];
        decoys->first[net + 1] = count;
    }
}

kl_decoys kl_decoys_new(const kl_locking *locking)
{
    const kl_netlist *netlist = locking->netlist;
    kl_pool *pool = locking->pool;
    const size_t nets = netlist->gates.count;
    kl_decoys decoys = {.random = locking->random,
                        .near = locking->params->near,
                        .by_rank = KL_NEW(pool, kl_net, nets),
                        .rank = KL_NEW(pool, uint32_t, nets),
                        .first = KL_NEW(pool, uint32_t, nets + 1),
                        .neighbours = KL_NEW(pool, kl_net, 2 * netlist->fanins.count),
                        .seen = KL_NEW(pool, uint32_t, nets),
                        .ball = KL_NEW(pool, kl_net, nets)};
    rank_nets(netlist, locking->params->attack_aware, &decoys, pool);
    list_neighbours(netlist, &decoys, pool);
    return decoys;
}

/* Adds the neighbours of `net` to the ball. Where they exceed the effort left, it takes a run of
 * them from a random start. */
static void widen_ball(kl_decoys *decoys, kl_net net, size_t *size, size_t *effort)
{
    const uint32_t degree = decoys->first[net + 1] - decoys->first[net];
    const size_t taken = KL_MIN(degree, *effort);
    size_t at = taken < degree ? kl_random_below(decoys->random, degree) : 0;
    for (size_t i = 0; i < taken; i++, at = at + 1 == degree ? 0 : at + 1) {
        const kl_net other = decoys->neighbours[decoys->first[net] + at];
        if (decoys->seen[other] != decoys->round) {
            decoys->seen[other] = decoys->round;
            decoys->ball[(*size)++] = other;
        }
    }
    *effort -= taken;
}

/* Fills the ball with the sink, then its neighbours, `*adjacent` in all, then nets further off. */
static size_t grow_ball(kl_decoys *decoys, kl_net sink, size_t *adjacent)
{
    size_t size = 1, done = 1, effort = SIZE_MAX;
    decoys->seen[sink] = ++decoys->round;
    decoys->ball[0] = sink;
    widen_ball(decoys, sink, &size, &effort);
    *adjacent = size;
    effort = NEAR_EFFORT;
    for (int hop = 1; decoys->near && hop < NEAR_HOPS; hop++)
        for (const size_t end = size; done < end && effort > 0; done++)
            widen_ball(decoys, decoys->ball[done], &size, &effort);
    return size;
}

size_t kl_decoys_draw(kl_decoys *decoys, kl_net sink, kl_net *drawn, size_t wanted)
{
    const uint32_t limit = decoys->rank[sink];
    size_t adjacent, found = 0, close = 0;
    const size_t size = grow_ball(decoys, sink, &adjacent);
    size_t left = limit;
    for (size_t i = 0; i < size; i++) {
        const kl_net net = decoys->ball[i];
        if (decoys->rank[net] >= limit)
            continue;
        left--;
        if (i >= adjacent)
            decoys->ball[close++] = net;
    }
    while (found < wanted && close > 0) {
        const uint32_t pick = kl_random_below(decoys->random, close);
        drawn[found++] = decoys->ball[pick];
        decoys->ball[pick] = decoys->ball[--close];
    }
    while (found < wanted && left > 0) {
        const kl_net net = decoys->by_rank[kl_random_below(decoys->random, limit)];
        if (decoys->seen[net] != decoys->round) {
            decoys->seen[net] = decoys->round;
            drawn[found++] = net;
            left--;
        }
    }
    return found;
}
