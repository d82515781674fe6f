/* Kosaraju's algorithm, whose first search is the one that made the netlist's `order`. */
#include "netlist/schedule.h"

#include "netlist/graph.h"

enum { MAX_REPEATED_GATES = 8 * 1000 * 1000 };

/* Numbers the strongly connected parts from 1, the outputs' end first. Returns how many. */
static uint32_t number_parts(const kl_netlist *netlist, uint32_t *part_of, kl_pool *scratch)
{
    const kl_fanouts fanouts = kl_netlist_fanouts(netlist, scratch);
    kl_net *stack = KL_NEW(scratch, kl_net, netlist->order.count);
    uint32_t parts = 0;
    for (size_t i = netlist->order.count; !scratch->failed && i--;) {
        if (part_of[netlist->order.at[i]])
            continue;
        size_t depth = 0;
        part_of[stack[depth++] = netlist->order.at[i]] = ++parts;
        while (depth) {
            const kl_net net = stack[--depth];
            for (uint32_t k = fanouts.first[net]; k < fanouts.first[net + 1]; k++)
                if (!part_of[fanouts.sinks[k]])
                    part_of[stack[depth++] = fanouts.sinks[k]] = parts;
        }
    }
    return parts;
}

typedef struct {
    uint32_t size, feedback, next_place;
} part;

/* A pass carries values across one more feedback net, and a simple path crosses each only once. */
static void add_stretch(kl_schedule *schedule, const kl_net *nets, const part *p, kl_pool *pool)
{
    kl_stretch *last =
        schedule->stretches.count ? &schedule->stretches.at[schedule->stretches.count - 1] : NULL;
    if (last && last->passes == 1 && !p->feedback)
        last->count += p->size;
    else
        KL_PUSH(pool, schedule->stretches, (kl_stretch){nets, p->size, 1 + p->feedback});
}

static void limit_passes(kl_schedule *schedule)
{
    kl_stretch *end = schedule->stretches.at + schedule->stretches.count;
    size_t looped = 0, repeated = 0;
    for (const kl_stretch *s = schedule->stretches.at; s < end; s++) {
        looped += s->passes > 1 ? s->count : 0;
        repeated += (s->passes - 1) * s->count;
    }
    schedule->cut_short = repeated > MAX_REPEATED_GATES;
    for (kl_stretch *s = schedule->stretches.at; schedule->cut_short && s < end; s++)
        s->passes = KL_MIN(s->passes, 1 + MAX_REPEATED_GATES / KL_MAX(looped, 1));
}

kl_schedule kl_netlist_schedule(const kl_netlist *netlist, kl_pool *pool)
{
    kl_schedule schedule = {0};
    const kl_ids *order = &netlist->order;
    if (!netlist->feedback.count) {
        KL_PUSH(pool, schedule.stretches, (kl_stretch){order->at, order->count, 1});
        return schedule;
    }
    KL_SCRATCH(scratch);
    uint32_t *part_of = KL_NEW(&scratch, uint32_t, netlist->gates.count);
    const uint32_t count = number_parts(netlist, part_of, &scratch);
    part *parts = KL_NEW(&scratch, part, count + 1);
    kl_net *nets = KL_NEW(pool, kl_net, order->count);
    pool->failed |= scratch.failed;
    if (pool->failed)
        return schedule;
    for (size_t i = 0; i < order->count; i++)
        parts[part_of[order->at[i]]].size++;
    for (size_t i = 0; i < netlist->feedback.count; i++)
        parts[part_of[netlist->feedback.at[i]]].feedback++;
    for (uint32_t i = count, place = 0; i; place += parts[i--].size) {
        parts[i].next_place = place;
        add_stretch(&schedule, nets + place, &parts[i], pool);
    }
    for (size_t i = 0; i < order->count; i++)
        nets[parts[part_of[order->at[i]]].next_place++] = order->at[i];
    limit_passes(&schedule);
    return schedule;
}
