/* Alrahis et al., TIFS 2021. Half of the key gates are an XOR lock. Each of the others is a twin:
 * it looks like one of those, and has the opposite key bit, which misleads a learner. */
#include <math.h>

#include "locks/key_gates.h"
#include "netlist/graph.h"

/* A look is the kind of the gate before a key gate, then that gate's width and the first reader's
 * kind. Twins settle for the first part alone where the whole is not to be had. */
enum { WIDTHS = 4, DETAILS = WIDTHS * KL_KIND_COUNT, LOOKS = KL_KIND_COUNT * DETAILS };

typedef struct {
    kl_locking *locking;
    kl_places *places;
    kl_fanouts fanouts;
    kl_ids *gates_of_look; /* unlocked gates, as they stand, the best last */
} twinning;

static kl_net first_reader(const twinning *t, kl_net net)
{
    const uint32_t first = t->fanouts.first[net];
    return first < t->fanouts.first[net + 1] ? t->fanouts.sinks[first] : KL_NONE;
}

static uint32_t detail_of(const twinning *t, kl_net driver, kl_net driven)
{
    const kl_gate *gates = t->locking->netlist->gates.at;
    const kl_net reader = first_reader(t, driven);
    return KL_MIN(gates[driver].width, WIDTHS - 1) * KL_KIND_COUNT +
           (reader == KL_NONE ? KL_UNDRIVEN : gates[reader].kind);
}

static bool take_gate(twinning *t, size_t look, kl_kind kind, bool value)
{
    for (kl_ids *gates = &t->gates_of_look[look]; gates->count;)
        if (kl_insert_xor(t->locking, &t->places->slack, gates->at[--gates->count], kind, value))
            return true;
    return false;
}

/* Synthesis may have dissolved the key gate, which then gets no twin. */
static void add_twin(twinning *t, kl_net key, bool value)
{
    const kl_netlist *netlist = t->locking->netlist;
    const kl_net net = first_reader(t, key);
    const kl_gate gate = net == KL_NONE ? (kl_gate){0} : netlist->gates.at[net];
    if ((gate.kind != KL_XOR && gate.kind != KL_XNOR) || gate.width != 2)
        return;
    const kl_net driver = kl_fanins(netlist, net)[kl_fanins(netlist, net)[0] == key];
    const kl_kind seen = netlist->gates.at[driver].kind;
    if (seen < KL_AND || seen > KL_XNOR)
        return;
    const bool inverts = !value != (gate.kind == KL_XNOR);
    const size_t first = (inverts ? kl_opposite_kind(seen) : seen) * (size_t)DETAILS;
    bool done = take_gate(t, first + detail_of(t, driver, net), gate.kind, !value);
    for (size_t detail = 0; !done && detail < DETAILS; detail++)
        done = take_gate(t, first + detail, gate.kind, !value);
}

static kl_status add_twins(kl_locking *locking, kl_places *places, size_t next, kl_error *err)
{
    const kl_netlist *netlist = locking->netlist;
    twinning t = {locking, places, kl_netlist_fanouts(netlist, locking->pool),
                  KL_NEW(locking->pool, kl_ids, LOOKS)};
    for (size_t i = places->gates.count; !locking->pool->failed && i-- > next;) {
        const kl_net net = places->gates.at[i];
        const size_t look = netlist->gates.at[net].kind * (size_t)DETAILS + detail_of(&t, net, net);
        KL_PUSH(locking->pool, t.gates_of_look[look], net);
    }
    if (locking->pool->failed)
        return kl_no_memory(err);
    const size_t half = locking->key.count, first_key = netlist->keys.count - half;
    for (size_t i = 0; i < half && locking->key.count < places->bits; i++)
        add_twin(&t, netlist->keys.at[first_key + i], locking->key.at[i]);

    places->gates.count = 0;
    for (size_t look = 0; look < LOOKS; look++)
        for (size_t i = 0; i < t.gates_of_look[look].count; i++)
            places->gates.at[places->gates.count++] = t.gates_of_look[look].at[i];
    kl_random_shuffle(locking->random, places->gates.at, places->gates.count);
    kl_insert_xors(locking, places, 0, places->bits);
    return KL_OK;
}

/* Keeps the size and the depth limit that the original netlist set. */
static kl_status find_places_again(const kl_locking *locking, kl_places *places, kl_error *err)
{
    kl_lock_params params = *locking->params;
    const uint32_t depth = KL_MAX(kl_netlist_depth(locking->netlist, locking->pool), 1);
    params.bits = places->bits;
    params.max_depth_overhead = fmax((double)places->slack.limit / depth - 1, 0);
    kl_locking again = *locking;
    again.params = &params;
    return kl_places_find(&again, NULL, places, err);
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_places places;
    KL_TRY(kl_places_find(locking, NULL, &places, err));
    size_t next = kl_insert_xors(locking, &places, 0, (places.bits + 1) / 2);
    KL_TRY(kl_locking_settle(locking, err));
    if (locking->resynthesized) {
        KL_TRY(find_places_again(locking, &places, err));
        next = 0;
    }
    KL_TRY(add_twins(locking, &places, next, err));
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_unsail = {
    .name = "unsail",
    .summary = "pair each XOR key gate with a twin that looks alike and has the opposite key bit",
    .apply = apply,
};
