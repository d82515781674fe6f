#include "locks/place.h"

#include <math.h>
#include <stdlib.h>

#include "netlist/graph.h"

bool *kl_lock_usable_nets(const kl_netlist *netlist, kl_pool *pool)
{
    KL_SCRATCH(scratch);
    kl_ids controls = {0};
    for (size_t i = 0; i < netlist->flops.count; i++) {
        KL_PUSH(&scratch, controls, netlist->flops.at[i].clock);
        KL_PUSH(&scratch, controls, netlist->flops.at[i].clear);
        KL_PUSH(&scratch, controls, netlist->flops.at[i].preset);
    }
    const bool *controlling = kl_netlist_cone(netlist, controls.at, controls.count, &scratch);
    bool *usable = kl_netlist_cone(netlist, netlist->outputs.at, netlist->outputs.count, pool);
    pool->failed |= scratch.failed;
    if (pool->failed)
        return NULL;
    for (kl_net net = 0; net < netlist->gates.count; net++) {
        const kl_gate *gate = &netlist->gates.at[net];
        usable[net] &= !controlling[net] && gate->cell != KL_FLOP_PART && gate->cell != KL_WIRING &&
                       (gate->width > 0 || gate->kind == KL_INPUT || gate->kind == KL_STATE);
    }
    return usable;
}

size_t kl_lock_size(const kl_locking *locking)
{
    const kl_lock_params *params = locking->params;
    const double scale = params->scale > 0 ? params->scale : KL_DEFAULT_SCALE;
    const size_t share = (size_t)lround(scale * (double)locking->netlist->order.count);
    return params->bits ? params->bits : KL_MAX(share, 1);
}

static bool reads_key(const kl_netlist *netlist, kl_net net)
{
    for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
        if (netlist->gates.at[kl_fanins(netlist, net)[pin]].kind == KL_KEY)
            return true;
    return false;
}

static kl_net only_reader(const kl_fanouts *fanouts, kl_net net)
{
    return fanouts->first[net + 1] - fanouts->first[net] == 1 ? fanouts->sinks[fanouts->first[net]]
                                                              : KL_NONE;
}

/* Two key gates in series fix only their parity, also with an inverter or buffer between them. */
static bool in_series(const kl_netlist *netlist, const kl_fanouts *fanouts, kl_net net)
{
    const kl_net reader = only_reader(fanouts, net), source = kl_fanins(netlist, net)[0];
    const kl_kind next = reader == KL_NONE ? KL_UNDRIVEN : netlist->gates.at[reader].kind;
    if ((next == KL_XOR || next == KL_XNOR) && reads_key(netlist, reader))
        return true;
    return netlist->gates.at[net].width == 1 && kl_is_gate(netlist->gates.at[source].kind) &&
           only_reader(fanouts, source) == net;
}

kl_status kl_score_alike(const kl_locking *locking, kl_ids gates, double *scores, kl_error *err)
{
    (void)locking, (void)gates, (void)scores, (void)err;
    return KL_OK;
}

static int compare_gates(const void *first, const void *second)
{
    const kl_sorted_gate *a = first, *b = second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->net > b->net) - (a->net < b->net);
}

void kl_sort_gates(kl_sorted_gate *gates, size_t count)
{
    qsort(gates, count, sizeof *gates, compare_gates);
}

kl_status kl_places_sort(const kl_locking *locking, kl_place_scorer *scorer, kl_ids gates,
                         kl_error *err)
{
    KL_SCRATCH(scratch);
    double *scores = KL_NEW(&scratch, double, gates.count);
    kl_sorted_gate *sorted = KL_NEW(&scratch, kl_sorted_gate, gates.count);
    const kl_net *before = kl_pool_copy(&scratch, gates.at, gates.count, sizeof *before);
    if (scratch.failed)
        return kl_no_memory(err);
    KL_TRY(scorer(locking, gates, scores, err));
    for (uint32_t i = 0; i < gates.count; i++)
        sorted[i] = (kl_sorted_gate){.score = scores[i], .net = i};
    kl_sort_gates(sorted, gates.count);
    for (size_t i = 0; i < gates.count; i++)
        gates.at[i] = before[sorted[i].net];
    return KL_OK;
}

kl_status kl_places_find(const kl_locking *locking, kl_place_scorer *fallback, kl_places *places,
                         kl_error *err)
{
    const kl_netlist *netlist = locking->netlist;
    const kl_lock_params *params = locking->params;
    kl_pool *pool = locking->pool;
    *places = (kl_places){.usable = kl_lock_usable_nets(netlist, pool),
                          .bits = kl_lock_size(locking),
                          .slack = kl_slack_new(locking)};
    const kl_fanouts fanouts = kl_netlist_fanouts(netlist, pool);
    for (size_t i = 0; !pool->failed && i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        if (places->usable[net] && !reads_key(netlist, net) && !in_series(netlist, &fanouts, net))
            KL_PUSH(pool, places->gates, net);
    }
    if (pool->failed)
        return kl_no_memory(err);
    kl_random_shuffle(locking->random, places->gates.at, places->gates.count);
    kl_place_scorer *scorer = params->scorer ? params->scorer : fallback;
    return scorer ? kl_places_sort(locking, scorer, places->gates, err) : KL_OK;
}

kl_status kl_lock_refuse_size(const kl_locking *locking, size_t room, kl_error *err)
{
    const char *within = locking->params->limit_depth ? " within that depth" : "";
    if (!room)
        return kl_fail_at(err, locking->netlist->path, 0,
                          "has room for 0 key bits of this kind%s; choose another scheme", within);
    return kl_fail_at(err, locking->netlist->path, 0,
                      "has room for %zu key bits of this kind%s, not %zu", room, within,
                      locking->params->bits);
}

kl_status kl_places_check(const kl_locking *locking, kl_error *err)
{
    if (locking->pool->failed || locking->netlist->pool.failed)
        return kl_no_memory(err);
    if (locking->key.count < KL_MAX(locking->params->bits, 1))
        return kl_lock_refuse_size(locking, locking->key.count, err);
    return KL_OK;
}
