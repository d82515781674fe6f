/* Each round pairs the gates that have no twin yet with gates whose surroundings hash alike, hides
 * all pairs on trial, and keeps those that the network is least sure of. */
#include "locks/trial.h"
#include "netlist/graph.h"

enum { ROUNDS = 6, LOOKS = 3, PARTNERS_TRIED = 8 };

typedef struct {
    const kl_netlist *netlist;
    kl_hiding_trial *trial;
    kl_ids gates; /* the first `paired` are twins, side by side */
    size_t paired;
    kl_twin *twins;
    const bool *usable;
    uint32_t *levels;
    uint64_t *looks[LOOKS]; /* by net: a hash of all within so many steps */
    float *doubts;
    kl_sorted_gate *sorted;
    kl_net *partners; /* by net */
} matcher;

static void hash_surroundings(matcher *m)
{
    const kl_netlist *netlist = m->netlist;
    for (kl_net net = 0; net < netlist->gates.count; net++)
        m->looks[0][net] = kl_mix(netlist->gates.at[net].kind +
                                  (uint64_t)KL_KIND_COUNT * netlist->gates.at[net].width);
    for (int look = 1; look < LOOKS; look++) {
        const uint64_t *near = m->looks[look - 1];
        for (kl_net net = 0; net < netlist->gates.count; net++)
            m->looks[look][net] = kl_mix(near[net]);
        for (size_t i = 0; i < netlist->order.count; i++) {
            const kl_net net = netlist->order.at[i];
            for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++) {
                const kl_net source = kl_fanins(netlist, net)[pin];
                m->looks[look][net] += kl_mix(near[source] + 1);
                m->looks[look][source] += kl_mix(near[net] + 2);
            }
        }
    }
}

/* Lists a gate's drivers, the deepest first where their order is free. False where it cannot be a
 * twin. */
static bool list_drivers(const matcher *m, kl_net net, kl_net *drivers)
{
    const kl_gate *gate = &m->netlist->gates.at[net];
    if (gate->width > KL_WIDEST_TWIN || gate->kind == KL_LUT)
        return false;
    kl_sorted_gate sorted[KL_WIDEST_TWIN];
    for (uint32_t pin = 0; pin < gate->width; pin++) {
        const kl_net source = kl_fanins(m->netlist, net)[pin];
        sorted[pin] = (kl_sorted_gate){gate->kind == KL_MUX ? pin : 0, m->levels[source], source};
        if (!m->usable[source])
            return false;
    }
    kl_sort_gates(sorted, gate->width);
    for (uint32_t pin = 0; pin < gate->width; pin++)
        drivers[pin] = sorted[pin].net;
    return true;
}

static bool try_pair(matcher *m, kl_net first, kl_net second)
{
    const uint32_t width = m->netlist->gates.at[first].width;
    kl_net drivers[2 * KL_WIDEST_TWIN] = {0};
    if (m->twins[second].paired || m->levels[first] != m->levels[second] ||
        m->looks[0][first] != m->looks[0][second] || !list_drivers(m, first, drivers) ||
        !list_drivers(m, second, drivers + width))
        return false;
    for (uint32_t i = 0; i < 2 * width; i++)
        for (uint32_t j = 0; j < i; j++)
            if (drivers[i] == drivers[j])
                return false;
    m->twins[first] = m->twins[second] = (kl_twin){.paired = true, .width = width};
    for (uint32_t pin = 0; pin < width; pin++) {
        m->twins[first].own[pin] = m->twins[second].lent[pin] = drivers[pin];
        m->twins[second].own[pin] = m->twins[first].lent[pin] = drivers[width + pin];
    }
    m->gates.at[m->paired++] = first;
    m->gates.at[m->paired++] = second;
    return true;
}

/* Pairs single gates that share a level and a look, until `limit` have a twin. */
static void pair_singles(matcher *m, int look, size_t limit)
{
    const size_t count = m->gates.count - m->paired;
    const uint64_t salt = kl_random_next(&m->trial->random);
    for (size_t i = 0; i < count; i++) {
        const kl_net net = m->gates.at[m->paired + i];
        m->sorted[i] = (kl_sorted_gate){kl_mix(m->looks[look][net] + m->levels[net] + salt),
                                        kl_random_unit(&m->trial->random), net};
    }
    kl_sort_gates(m->sorted, count);
    for (size_t i = 0; i < count && m->paired < limit; i++)
        for (size_t j = i + 1; j < KL_MIN(count, i + 1 + PARTNERS_TRIED); j++)
            if (!m->twins[m->sorted[i].net].paired && m->sorted[i].group == m->sorted[j].group)
                try_pair(m, m->sorted[i].net, m->sorted[j].net);
    for (size_t i = 0, end = m->paired; i < count; i++)
        if (!m->twins[m->sorted[i].net].paired)
            m->gates.at[end++] = m->sorted[i].net;
}

/* Sorts the pairs by the doubt about them, and parts all but the first `kept` gates. */
static void keep_best(matcher *m, size_t kept)
{
    const size_t pairs = m->paired / 2;
    for (size_t i = 0; i < pairs; i++) {
        const kl_net first = m->gates.at[2 * i],
                     second = m->partners[first] = m->gates.at[2 * i + 1];
        m->sorted[i] =
            (kl_sorted_gate){.score = m->doubts[first] + m->doubts[second], .net = first};
    }
    kl_sort_gates(m->sorted, pairs);
    for (size_t i = 0; i < pairs; i++) {
        m->gates.at[2 * i] = m->sorted[i].net;
        m->gates.at[2 * i + 1] = m->partners[m->sorted[i].net];
    }
    for (kept += kept % 2; m->paired > kept;)
        m->twins[m->gates.at[--m->paired]].paired = false;
}

kl_status kl_pair_twins(const kl_locking *locking, kl_ids gates, size_t wanted,
                        const kl_twin **twins, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_HIDING_TRIAL(trial);
    KL_TRY(kl_hiding_trial_start(locking, gates, &trial, err));
    const size_t nets = locking->netlist->gates.count;
    matcher m = {.netlist = locking->netlist,
                 .trial = &trial,
                 .gates = gates,
                 .twins = KL_NEW(locking->pool, kl_twin, nets),
                 .usable = kl_lock_usable_nets(locking->netlist, &scratch),
                 .levels = kl_netlist_levels(locking->netlist, &scratch),
                 .doubts = KL_NEW(&scratch, float, nets),
                 .sorted = KL_NEW(&scratch, kl_sorted_gate, gates.count),
                 .partners = KL_NEW(&scratch, kl_net, nets)};
    for (int look = 0; look < LOOKS; look++)
        m.looks[look] = KL_NEW(&scratch, uint64_t, nets);
    if (scratch.failed || !m.twins)
        return kl_no_memory(err);
    hash_surroundings(&m);
    for (int round = 0; round < ROUNDS; round++) {
        const size_t extra = KL_MAX(wanted, gates.count / 4) * (size_t)(ROUNDS - round) / ROUNDS;
        for (int look = LOOKS; look-- > 0;)
            pair_singles(&m, look, wanted + extra);
        if (m.paired && !kl_budget_spent(locking->budget))
            KL_TRY(kl_hiding_trial_run(&trial, (kl_ids){gates.at, m.paired, m.paired}, m.twins,
                                       m.doubts, err));
        keep_best(&m, wanted);
    }
    *twins = m.twins;
    return KL_OK;
}
