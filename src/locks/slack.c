#include "locks/slack.h"

#include <math.h>

#include "netlist/graph.h"

#define LIST_END (KL_NONE - 1)

uint32_t kl_depth_limit(const kl_lock_params *params, uint32_t depth)
{
    if (!params->limit_depth)
        return KL_NONE;
    return (uint32_t)fmin(depth * (1 + params->max_depth_overhead) + 1e-9, KL_MAX_NETS);
}

static void link_side(kl_slack *slack, const kl_slack_side *side, kl_net from, kl_net to)
{
    if (KL_PUSH(slack->pool, slack->links, (kl_slack_link){to, side->heads[from]}))
        side->heads[from] = (uint32_t)slack->links.count;
}

static void link_nets(kl_slack *slack, kl_net source, kl_net sink)
{
    link_side(slack, &slack->forward, source, sink);
    link_side(slack, &slack->backward, sink, source);
}

static void measure_paths(kl_slack *slack, const kl_netlist *netlist)
{
    const uint32_t *ahead = slack->forward.lengths;
    uint32_t *behind = slack->backward.lengths;
    for (size_t i = 0; i < netlist->order.count; i++)
        slack->delays[netlist->order.at[i]] = netlist->gates.at[netlist->order.at[i]].width > 0;
    for (size_t i = netlist->order.count; i-- > 0;) {
        const kl_net net = netlist->order.at[i];
        behind[net] = KL_MAX(behind[net], slack->delays[net]);
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++) {
            const kl_net source = kl_fanins(netlist, net)[pin];
            if (ahead[source] >= ahead[net])
                continue; /* it closes a loop */
            link_nets(slack, source, net);
            behind[source] = KL_MAX(behind[source], behind[net] + slack->delays[source]);
        }
    }
}

kl_slack kl_slack_new(const kl_locking *locking)
{
    const kl_netlist *netlist = locking->netlist;
    kl_pool *pool = locking->pool;
    kl_slack slack = {.pool = pool, .limit = KL_NONE};
    if (!locking->params->limit_depth)
        return slack;
    const size_t nets = netlist->gates.count;
    const uint32_t limit = kl_depth_limit(locking->params, kl_netlist_depth(netlist, pool));
    slack.delays = KL_NEW(pool, uint32_t, nets);
    slack.forward = (kl_slack_side){kl_netlist_levels(netlist, pool), KL_NEW(pool, uint32_t, nets)};
    slack.backward = (kl_slack_side){KL_NEW(pool, uint32_t, nets), KL_NEW(pool, uint32_t, nets)};
    slack.buckets = KL_NEW(pool, uint32_t, (size_t)limit + 1);
    slack.queued = KL_NEW(pool, uint32_t, nets);
    if (pool->failed)
        return slack;
    slack.limit = limit;
    measure_paths(&slack, netlist);
    for (size_t length = 0; length <= limit; length++)
        slack.buckets[length] = LIST_END;
    for (size_t net = 0; net < nets; net++)
        slack.queued[net] = KL_NONE;
    return slack;
}

/* The longest path into `net`, without its own delay. */
static uint32_t arrival(const kl_slack *slack, kl_net net, kl_net decoy)
{
    const uint32_t own = slack->forward.lengths[net] - slack->delays[net];
    return decoy == KL_NONE ? own : KL_MAX(own, slack->forward.lengths[decoy]);
}

bool kl_slack_allows(const kl_slack *slack, kl_net net, uint32_t gates, kl_net decoy)
{
    return slack->limit == KL_NONE ||
           arrival(slack, net, decoy) + gates + slack->backward.lengths[net] <= slack->limit;
}

/* Returns how many nets it newly queued. */
static size_t raise_length(kl_slack *slack, const kl_slack_side *side, kl_net net, uint32_t length)
{
    const uint32_t old = side->lengths[net];
    if (length <= old || length > slack->limit)
        return 0;
    side->lengths[net] = length;
    if (slack->queued[net] != KL_NONE)
        return 0;
    slack->queued[net] = slack->buckets[old];
    slack->buckets[old] = net;
    return 1;
}

/* The old lengths order the nets along the paths, so each net is visited once. */
static void spread(kl_slack *slack, const kl_slack_side *side, kl_net start, uint32_t length)
{
    uint32_t bucket = side->lengths[start];
    for (size_t waiting = raise_length(slack, side, start, length); waiting; waiting--) {
        while (slack->buckets[bucket] == LIST_END)
            bucket++;
        const kl_net net = slack->buckets[bucket];
        slack->buckets[bucket] = slack->queued[net];
        slack->queued[net] = KL_NONE;
        for (uint32_t link = side->heads[net]; link; link = slack->links.at[link - 1].next) {
            const kl_net next = slack->links.at[link - 1].net;
            waiting += raise_length(slack, side, next, side->lengths[net] + slack->delays[next]);
        }
    }
}

bool kl_slack_take(kl_slack *slack, kl_net net, uint32_t gates, kl_net decoy)
{
    if (slack->limit == KL_NONE)
        return true;
    if (!kl_slack_allows(slack, net, gates, decoy))
        return false;
    const uint32_t start = arrival(slack, net, decoy), rest = slack->backward.lengths[net] + gates;
    slack->delays[net] += gates;
    spread(slack, &slack->forward, net, start + slack->delays[net]);
    spread(slack, &slack->backward, net, rest);
    if (decoy != KL_NONE) {
        spread(slack, &slack->backward, decoy, rest + slack->delays[decoy]);
        link_nets(slack, decoy, net);
    }
    return true;
}
