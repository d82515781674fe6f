#include "refine/opening.h"

#include "logic/gating.h"

#define TRUST 0.98F

enum { MAX_ECHO_NETS = 8 };
enum { IN_USE, UNTRIED, REJECTED, CLAIMS };

typedef struct {
    kl_ids gates, pins;
} pin_list;

static kl_status list_gated_pins(kl_opening *o, const uint8_t *key, kl_pool *pool,
                                 pin_list by_claim[CLAIMS], kl_error *err)
{
    const kl_netlist *netlist = o->netlist;
    KL_AIG(aig);
    kl_aig_start(&aig, netlist->keys.count);
    kl_lit *unknown = KL_NEW(pool, kl_lit, netlist->keys.count);
    kl_lit *given = KL_NEW(pool, kl_lit, netlist->keys.count);
    if (pool->failed || aig.pool.failed)
        return kl_no_memory(err);
    for (size_t bit = 0; bit < netlist->keys.count; bit++) {
        unknown[bit] = kl_source_lit(bit);
        given[bit] = key[bit];
    }
    const kl_gating any_key = kl_gating_of(netlist, unknown, &aig, pool);
    const kl_gating this_key = kl_gating_of(netlist, given, &aig, pool);
    for (size_t i = 0; i < netlist->order.count && !pool->failed; i++) {
        const kl_net net = netlist->order.at[i];
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++) {
            if (kl_gating_passes(&any_key, net, pin) == KL_TRUE)
                continue;
            bool *tied = &o->tied[netlist->gates.at[net].first + pin];
            const bool used = kl_gating_passes(&this_key, net, pin) == KL_TRUE;
            pin_list *list = &by_claim[*tied ? UNTRIED : used ? IN_USE : REJECTED];
            KL_PUSH(pool, list->gates, net);
            KL_PUSH(pool, list->pins, pin);
            *tied = true;
        }
    }
    return pool->failed || aig.pool.failed ? kl_no_memory(err) : KL_OK;
}

typedef struct {
    uint32_t *seen, visit;
    kl_net *stack;
} search;

/* Whether `net` depends on `target` through pins that are not tied. */
static bool depends_on(const kl_opening *o, search *s, kl_net net, kl_net target)
{
    size_t depth = 0;
    s->stack[depth++] = net;
    s->seen[net] = ++s->visit;
    while (depth && s->seen[target] != s->visit) {
        const kl_gate *gate = &o->netlist->gates.at[s->stack[--depth]];
        for (uint32_t place = gate->first; place < gate->first + gate->width; place++) {
            const kl_net source = o->netlist->fanins.at[place];
            if (!o->tied[place] && s->seen[source] != s->visit) {
                s->seen[source] = s->visit;
                s->stack[depth++] = source;
            }
        }
    }
    return s->seen[target] == s->visit;
}

static bool closes_loop(const kl_opening *o, search *s, kl_net net, uint32_t pin)
{
    return depends_on(o, s, kl_fanins(o->netlist, net)[pin], net);
}

/* Where one input of a multiplexer closes a loop whatever the key, it needs the other. */
static void untie_forced(kl_opening *o, search *s)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < o->netlist->order.count; i++) {
            const kl_net net = o->netlist->order.at[i];
            bool *tied = &o->tied[o->netlist->gates.at[net].first];
            if (o->netlist->gates.at[net].kind != KL_MUX || !tied[1] || !tied[2])
                continue;
            const bool first = closes_loop(o, s, net, 1), second = closes_loop(o, s, net, 2);
            if (first != second)
                tied[first ? 2 : 1] = false;
            changed |= first != second;
        }
    }
}

/* Unties, in random order, each pin that closes no loop. */
static void untie(kl_opening *o, const pin_list *list, search *s, kl_pool *pool)
{
    uint32_t *order = KL_NEW(pool, uint32_t, list->gates.count);
    if (!order)
        return;
    for (uint32_t i = 0; i < list->gates.count; i++)
        order[i] = i;
    kl_random_shuffle(&o->random, order, list->gates.count);
    for (size_t i = 0; i < list->gates.count; i++) {
        const kl_net net = list->gates.at[order[i]];
        const uint32_t pin = list->pins.at[order[i]];
        bool *tied = &o->tied[o->netlist->gates.at[net].first + pin];
        *tied = *tied && closes_loop(o, s, net, pin);
    }
}

kl_status kl_opening_next(kl_opening *o, const uint8_t *key, kl_netlist *opened, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_netlist *netlist = o->netlist;
    o->tied = o->tied ? o->tied : KL_NEW(&o->pool, bool, netlist->fanins.count);
    search s = {KL_NEW(&scratch, uint32_t, netlist->gates.count), 0,
                KL_NEW(&scratch, kl_net, netlist->gates.count)};
    if (!o->tied || scratch.failed)
        return kl_no_memory(err);
    pin_list by_claim[CLAIMS] = {0};
    KL_TRY(list_gated_pins(o, key, &scratch, by_claim, err));
    untie_forced(o, &s);
    for (size_t claim = 0; claim < CLAIMS; claim++)
        untie(o, &by_claim[claim], &s, &scratch);
    if (scratch.failed)
        return kl_no_memory(err);

    KL_TRY(kl_netlist_copy(netlist, opened, err));
    const kl_net zero = kl_netlist_add(opened, KL_CONST0, NULL, 0);
    for (size_t place = 0; zero != KL_NONE && place < netlist->fanins.count; place++)
        if (o->tied[place])
            opened->fanins.at[place] = zero;
    return kl_netlist_finish(opened, err);
}

/* Whether `source` is `root` after a few XOR gates. */
static bool echoes(const kl_netlist *netlist, kl_net source, kl_net root)
{
    kl_net reached[MAX_ECHO_NETS] = {source};
    for (size_t next = 0, count = 1; next < count; next++) {
        const kl_gate *gate = &netlist->gates.at[reached[next]];
        if (reached[next] == root)
            return true;
        for (uint32_t pin = 0; (gate->kind == KL_XOR || gate->kind == KL_XNOR) && pin < gate->width;
             pin++)
            if (count < MAX_ECHO_NETS)
                reached[count++] = kl_fanins(netlist, reached[next])[pin];
    }
    return false;
}

static bool is_tie(const kl_netlist *opened, const kl_sites *sites, size_t site, uint32_t option)
{
    return opened->gates.at[kl_site_options(sites, site)[option].net].kind == KL_CONST0;
}

kl_status kl_opening_guess_loops(const kl_opening *o, const kl_sites *sites,
                                 const kl_netlist *opened, uint8_t *key, kl_error *err)
{
    KL_SITES(tied);
    KL_TRY(kl_sites_lift(opened, &tied, err));
    for (size_t site = 0; site < tied.sites.count; site++)
        for (uint32_t option = 0; option < tied.sites.at[site].option_count; option++)
            if (is_tie(opened, &tied, site, kl_site_choice(&tied, site, key)))
                kl_site_choose(&tied, site, option, key);
    for (size_t site = 0; site < sites->sites.count; site++)
        for (uint32_t option = 0; option < sites->sites.at[site].option_count; option++)
            if (echoes(o->netlist, kl_site_options(sites, site)[option].net,
                       sites->sites.at[site].root))
                kl_site_choose(sites, site, option, key);
    return KL_OK;
}

void kl_opening_trust_key(const kl_netlist *opened, const kl_sites *sites, const uint8_t *key,
                          float *prior)
{
    for (size_t site = 0; site < sites->sites.count; site++) {
        const uint32_t count = sites->sites.at[site].option_count,
                       chosen = kl_site_choice(sites, site, key);
        bool has_tie = false;
        for (uint32_t option = 0; option < count; option++)
            has_tie |= is_tie(opened, sites, site, option);
        for (uint32_t option = 0; has_tie && option < count; option++)
            prior[sites->sites.at[site].first_option + option] =
                option == chosen ? TRUST : (1 - TRUST) / (float)(count - 1);
    }
}
