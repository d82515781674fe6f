#include "attacks/exits.h"

#include <stdlib.h>
#include <string.h>

#include "netlist/graph.h"
#include "sites/sites.h"

/* Inputs to try, and how far from half the lanes a coin may land: five standard deviations. */
enum { TOSSES = 32, TOLERANCE = 56 };

enum { LONGEST_WALK = 2000 };

/* In key bits. The larger is tried first, as it leaves more tables whole for `refine`. */
enum { LARGE_BLOCK = 32, SMALL_BLOCK = 16 };

/* A table that reads a coin follows it on about half of the inputs; a mixer on nearly all. */
enum { LEAST_ROUTED_TOSSES = 22 };

/* By net, the inputs on which it is a coin. With `sites`, only their bits differ between lanes. */
static uint8_t *count_tosses(const kl_netlist *locked, const kl_sites *sites, kl_probe *probe,
                             kl_random *random, kl_pool *pool)
{
    const kl_logic *logic = &probe->logic;
    uint8_t *fair = KL_NEW(pool, uint8_t, locked->gates.count);
    for (int toss = 0; fair && toss < TOSSES; toss++) {
        for (size_t i = 0; i < logic->inputs; i++)
            probe->values[1 + i] = kl_block_of(kl_random_bit(random));
        for (size_t bit = 0; sites && bit < logic->keys; bit++)
            if (sites->site_of_bit[bit] == KL_NONE)
                probe->values[kl_logic_key_node(logic, bit)] = kl_block_of(kl_random_bit(random));
        kl_sim_nodes(&logic->aig, probe->values);
        for (size_t i = 0; i < locked->order.count; i++) {
            const kl_net net = locked->order.at[i];
            const kl_block *value = &probe->values[kl_node_of(probe->lits[net])];
            if (abs((int)kl_blocks_count(value, 1) - KL_LANES / 2) <= TOLERANCE)
                fair[net]++;
        }
    }
    return fair;
}

/* An inverter or an XOR of the design hands a coin on, and is better kept than learned. */
static bool hands_on(const kl_netlist *locked, const bool *coins, kl_net net)
{
    const kl_gate *gate = &locked->gates.at[net];
    uint32_t tossed = 0;
    for (uint32_t pin = 0; pin < gate->width; pin++)
        tossed += coins[kl_fanins(locked, net)[pin]];
    return tossed == 1 && gate->kind != KL_MUX;
}

/* Marks what a block may be made of: coins, gates on a key input, and gates on such parts alone,
 * which takes in any spelling of an XOR or a multiplexer. */
static void mark_parts(const kl_netlist *locked, const bool *coins, bool *parts)
{
    for (size_t bit = 0; bit < locked->keys.count; bit++)
        parts[locked->keys.at[bit]] = true;
    for (size_t i = 0; i < locked->order.count; i++) {
        const kl_net net = locked->order.at[i], *pins = kl_fanins(locked, net);
        const uint32_t width = locked->gates.at[net].width;
        bool all_parts = true, keyed = false;
        for (uint32_t pin = 0; pin < width; pin++) {
            const bool inverted = locked->gates.at[pins[pin]].width == 1;
            const kl_net source = inverted ? kl_fanins(locked, pins[pin])[0] : pins[pin];
            all_parts &= parts[pins[pin]];
            keyed |= locked->gates.at[source].kind == KL_KEY;
        }
        parts[net] = coins[net] || keyed || (width && all_parts);
    }
}

/* Whether many key inputs reach the net through nothing but such parts. */
static bool ends_block(kl_exits *exits, const kl_netlist *locked, const bool *parts, kl_net start)
{
    size_t end = 0, bits = 0;
    exits->seen[exits->stack[end++] = start] = ++exits->walks;
    for (size_t next = 0; next < end && next < LONGEST_WALK && bits < exits->least_bits; next++) {
        const kl_net net = exits->stack[next];
        bits += locked->gates.at[net].kind == KL_KEY;
        for (uint32_t pin = 0; pin < locked->gates.at[net].width; pin++) {
            const kl_net source = kl_fanins(locked, net)[pin];
            if (exits->seen[source] != exits->walks && parts[source])
                exits->seen[exits->stack[end++] = source] = exits->walks;
        }
    }
    return bits >= exits->least_bits;
}

/* An exit has `least_bits` key bits or more behind it:
 * a key gate or a lone table is a coin too, but `refine` does better on those. With `sites`, their
 * bits alone must toss it, which spares the tables around a fabric. */
static kl_status find_exits(const kl_netlist *locked, const kl_sites *sites, kl_probe *probe,
                            size_t least_bits, kl_random *random, kl_pool *pool, kl_exits *exits,
                            kl_error *err)
{
    const size_t nets = locked->gates.count;
    *exits = (kl_exits){.least_bits = least_bits,
                        .kept = KL_NEW(pool, bool, nets),
                        .keyed = kl_netlist_key_reach(locked, pool),
                        .seen = KL_NEW(pool, uint32_t, nets),
                        .stack = KL_NEW(pool, kl_net, nets)};
    bool *coins = KL_NEW(pool, bool, nets), *cut = KL_NEW(pool, bool, nets);
    bool *parts = KL_NEW(pool, bool, nets);
    if (pool->failed)
        return kl_no_memory(err);
    KL_TRY(kl_probe_simulate(probe, random, err));
    const uint8_t *fair = count_tosses(locked, NULL, probe, random, pool);
    const uint8_t *routed = sites ? count_tosses(locked, sites, probe, random, pool) : fair;
    if (pool->failed)
        return kl_no_memory(err);
    for (kl_net net = 0; net < nets; net++)
        coins[net] = fair[net] == TOSSES;
    mark_parts(locked, coins, parts);
    for (size_t i = 0; i < locked->outputs.count; i++)
        exits->kept[locked->outputs.at[i]] = true;
    for (size_t i = locked->order.count; i-- > 0;) {
        const kl_net net = locked->order.at[i];
        cut[net] = exits->kept[net] && coins[net] && routed[net] >= LEAST_ROUTED_TOSSES &&
                   !hands_on(locked, coins, net) && ends_block(exits, locked, parts, net);
        for (uint32_t pin = 0; exits->kept[net] && !cut[net] && pin < locked->gates.at[net].width;
             pin++)
            exits->kept[kl_fanins(locked, net)[pin]] = true;
    }
    for (size_t i = 0; i < locked->order.count; i++)
        if (cut[locked->order.at[i]])
            KL_PUSH(pool, exits->nets, locked->order.at[i]);
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

/* A fabric has both routing, which lifts to sites, and tables, which do not. Key gates or tables
 * that merely lie thickly are left to `refine`. */
static bool cuts_block(const kl_netlist *locked, const kl_exits *exits, const kl_sites *sites)
{
    size_t routing = 0, tables = 0;
    for (size_t bit = 0; bit < sites->key_count; bit++) {
        const bool cut = !exits->kept[locked->keys.at[bit]];
        routing += cut && sites->site_of_bit[bit] != KL_NONE;
        tables += cut && sites->site_of_bit[bit] == KL_NONE;
    }
    return exits->nets.count && KL_MIN(routing, tables) >= 2 * exits->nets.count;
}

static bool same_nets(kl_ids a, kl_ids b)
{
    return a.count == b.count && memcmp(a.at, b.at, a.count * sizeof *a.at) == 0;
}

/* Most locks have bits of only one of the two kinds, which spares the search for exits. */
kl_status kl_cuts_find(const kl_netlist *locked, uint64_t seed, kl_probe *probe, kl_pool *pool,
                       kl_cuts *found, kl_error *err)
{
    KL_SITES(sites);
    KL_TRY(kl_sites_lift(locked, &sites, err));
    if (sites.bits.count == 0 || sites.bits.count >= sites.key_count)
        return KL_OK;
    kl_random random = kl_random_seeded(seed);
    KL_TRY(kl_probe_build(locked, probe, err));
    for (int narrow = 0; narrow < 2; narrow++) {
        kl_exits *exits = &found->at[found->count];
        bool fits = false;
        for (size_t bits = LARGE_BLOCK; bits >= SMALL_BLOCK && !fits; bits /= 2) {
            KL_TRY(
                find_exits(locked, narrow ? &sites : NULL, probe, bits, &random, pool, exits, err));
            fits = cuts_block(locked, exits, &sites);
        }
        found->count += fits && !(found->count && same_nets(found->at[0].nets, exits->nets));
    }
    return KL_OK;
}

size_t kl_exits_entries(kl_exits *exits, const kl_netlist *locked, kl_net exit, kl_net *entries,
                        size_t limit)
{
    size_t count = 0, end = 0;
    exits->seen[exits->stack[end++] = exit] = ++exits->walks;
    for (size_t next = 0; next < end && count < limit; next++) {
        const kl_net net = exits->stack[next];
        if (next && (exits->kept[net] || !exits->keyed[net])) {
            entries[count++] = net;
            continue;
        }
        for (uint32_t pin = 0; pin < locked->gates.at[net].width; pin++) {
            const kl_net source = kl_fanins(locked, net)[pin];
            if (exits->seen[source] != exits->walks && locked->gates.at[source].kind != KL_KEY)
                exits->seen[exits->stack[end++] = source] = exits->walks;
        }
    }
    return count;
}
