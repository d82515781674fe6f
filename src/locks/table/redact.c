/* Redaction, the second countermeasure in Titan's discussion. A tile replaces a few cones of gates
 * with look-up tables and switches, and lets their outputs out only through a keyed mixer. Tables
 * alone can be tuned one at a time against an oracle; behind the mixer, none shows whether it is
 * right until nearly all of the mixer is. */
#include "locks/fabric.h"
#include "locks/mixer.h"
#include "locks/place.h"
#include "netlist/graph.h"

/* A longer key is spread over several tiles. */
enum { TILE_BITS = 400 };

typedef struct {
    kl_locking *locking;
    kl_pool *pool;
    kl_fabric fabric;
    kl_fanouts fanouts;
    kl_slack slack;
    bool *before, *after; /* by net: it feeds a root, or a root feeds it */
    kl_net *stack;
    kl_net roots[KL_MIXER_LANES];
    size_t root_count;
    size_t mixer_bits, table_bits;
    uint32_t arrival, rest; /* the longest paths to and from the roots, under a depth limit */
} tile;

static void mark_related(tile *t, kl_net root, bool forwards)
{
    const kl_netlist *netlist = t->locking->netlist;
    bool *marks = forwards ? t->after : t->before;
    size_t depth = 0;
    marks[t->stack[depth++] = root] = true;
    while (depth) {
        const kl_net net = t->stack[--depth];
        const uint32_t first = t->fanouts.first[net];
        const kl_net *next = forwards ? t->fanouts.sinks + first : kl_fanins(netlist, net);
        const uint32_t count =
            forwards ? t->fanouts.first[net + 1] - first : netlist->gates.at[net].width;
        for (uint32_t i = 0; i < count; i++)
            if (!marks[next[i]])
                marks[t->stack[depth++] = next[i]] = true;
    }
}

/* The tables that fit in series between those paths. The mixer joins every root's to every other's.
 */
static uint32_t generations_between(const tile *t, uint32_t arrival, uint32_t rest)
{
    const uint32_t used = arrival + kl_mixer_depth(t->mixer_bits) + rest;
    return (t->slack.limit - KL_MIN(used, t->slack.limit)) / KL_TABLE_DEPTH;
}

static void try_root(tile *t, kl_net net)
{
    if (t->before[net] || t->after[net] || !t->fabric.readers[net])
        return;
    const bool limited = t->slack.limit != KL_NONE;
    const uint32_t arrival = limited ? KL_MAX(t->arrival, t->slack.forward.lengths[net]) : 0,
                   rest = limited ? KL_MAX(t->rest, t->slack.backward.lengths[net] - 1) : 0;
    if (!generations_between(t, arrival, rest))
        return;
    if (t->table_bits ? !kl_fabric_add_root(&t->fabric, net, t->table_bits) : !t->fabric.open[net])
        return;
    t->roots[t->root_count++] = net;
    t->arrival = arrival;
    t->rest = rest;
    mark_related(t, net, true);
    mark_related(t, net, false);
}

/* Fills the lanes after the roots' with inputs of the circuit, and returns the number of lanes. */
static size_t draw_salt(const tile *t, kl_net *lanes, size_t width)
{
    const kl_ids inputs = t->locking->netlist->inputs;
    size_t count = t->root_count;
    for (size_t i = 0; i < inputs.count; i++)
        t->stack[i] = inputs.at[i];
    for (size_t left = inputs.count; left && count < width; left--) {
        const uint32_t pick = kl_random_below(t->locking->random, left);
        if (t->fabric.usable[t->stack[pick]])
            lanes[count++] = t->stack[pick];
        t->stack[pick] = t->stack[left - 1];
    }
    return count;
}

/* The mixer takes the bits that the tables left, unless a further tile can. */
static void build_tile(tile *t, size_t bits)
{
    kl_locking *locking = t->locking;
    const size_t end = locking->key.count + bits;
    kl_net lanes[KL_MIXER_LANES] = {0};
    const size_t width = draw_salt(t, lanes, kl_mixer_width(t->mixer_bits));
    if (width == t->root_count)
        return;
    if (t->table_bits)
        kl_fabric_build(&t->fabric, lanes + t->root_count, width - t->root_count, lanes);
    else
        lanes[0] = kl_netlist_detach(locking->netlist, t->roots[0]);
    t->fabric.open[t->roots[0]] = false;
    const size_t left = end - locking->key.count;
    kl_mixer_build(locking, lanes, width, t->roots, t->root_count,
                   left > t->mixer_bits + 2 * KL_TABLE_BITS ? t->mixer_bits : left);
}

/* Adds at most `bits` key bits, and none where no cone is left. */
static kl_status add_tile(kl_locking *locking, const kl_places *places, bool *open,
                          const bool *usable, size_t bits, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_netlist *netlist = locking->netlist;
    kl_locking measured = *locking;
    measured.pool = &scratch;
    tile t = {.locking = locking,
              .fabric = kl_fabric_new(locking, open, usable, &scratch),
              .fanouts = kl_netlist_fanouts(netlist, &scratch),
              .slack = kl_slack_new(&measured),
              .before = KL_NEW(&scratch, bool, netlist->gates.count),
              .after = KL_NEW(&scratch, bool, netlist->gates.count),
              .stack = KL_NEW(&scratch, kl_net, netlist->gates.count)};
    if (scratch.failed)
        return kl_no_memory(err);
    if (places->slack.limit != KL_NONE)
        t.slack.limit = places->slack.limit; /* of the netlist as it was before the first tile */
    if (bits > KL_TABLE_BITS)
        t.table_bits = KL_MAX(bits - KL_MIN(bits / 2, KL_MIXER_FULL_BITS), KL_TABLE_BITS);
    t.mixer_bits = bits - t.table_bits;
    /* With less salt, a search can afford to clear one output after another by luck. */
    const size_t roots = t.table_bits ? kl_mixer_width(t.mixer_bits) / 2 : 1;
    for (size_t i = 0; i < places->gates.count && t.root_count < roots; i++)
        try_root(&t, places->gates.at[i]);
    kl_fabric_grow(&t.fabric, t.table_bits, generations_between(&t, t.arrival, t.rest));
    if (t.root_count && !scratch.failed)
        build_tile(&t, bits);
    return scratch.failed ? kl_no_memory(err) : kl_netlist_finish(locking->netlist, err);
}

/* Tiles on one path add up their depths. So even with no depth limit, a further tile goes where it
 * lengthens no longest path, as long as there is such a place. */
static kl_status add_tile_abreast(kl_locking *locking, const kl_places *places, bool *open,
                                  const bool *usable, size_t bits, kl_error *err)
{
    const kl_lock_params *given = locking->params;
    const size_t done = locking->key.count;
    if (done && !given->limit_depth) {
        kl_lock_params no_deeper = *given;
        no_deeper.limit_depth = true;
        no_deeper.max_depth_overhead = 0;
        locking->params = &no_deeper;
        const kl_status status = add_tile(locking, places, open, usable, bits, err);
        locking->params = given;
        if (status != KL_OK || locking->key.count != done)
            return status;
    }
    return add_tile(locking, places, open, usable, bits, err);
}

/* The marks cover the nets that `bits` of fabric may add, for which they are false. */
static void mark_design(const kl_locking *locking, const kl_places *places, bool **open,
                        bool **usable)
{
    const kl_netlist *netlist = locking->netlist;
    const size_t nets = netlist->gates.count + KL_MIXER_LANES * (places->bits + 1);
    *open = KL_NEW(locking->pool, bool, nets);
    *usable = KL_NEW(locking->pool, bool, nets);
    for (kl_net net = 0; !locking->pool->failed && net < netlist->gates.count; net++) {
        const uint32_t width = netlist->gates.at[net].width;
        (*usable)[net] = places->usable[net];
        (*open)[net] = places->usable[net] && width > 0 && width <= KL_WIDEST_TABLE;
    }
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    if (locking->netlist->feedback.count)
        return kl_fail_at(err, locking->netlist->path, 0, "cannot redact a netlist with loops");
    kl_places places;
    KL_TRY(kl_places_find(locking, kl_score_cone_impact, &places, err));
    if (locking->params->bits > places.gates.count)
        return kl_lock_refuse_size(locking, places.gates.count, err);
    places.bits = KL_MIN(places.bits, places.gates.count);
    bool *open, *usable;
    mark_design(locking, &places, &open, &usable);
    for (size_t done = SIZE_MAX; !locking->pool->failed && done != locking->key.count;) {
        done = locking->key.count;
        const size_t left = places.bits - done, tiles = (left + TILE_BITS / 2) / TILE_BITS;
        if (left)
            KL_TRY(add_tile_abreast(locking, &places, open, usable, left / KL_MAX(tiles, 1), err));
    }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_redact = {
    .name = "redact",
    .summary = "replace cones of gates with look-up tables and routing that the key programs",
    .apply = apply,
};
