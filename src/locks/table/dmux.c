/* Sisejkovic et al., TCAD 2022. Two wires lend each other their drivers as decoys, in whichever of
 * four ways leaves no gate unread under any key. */
#include "locks/key_gates.h"
#include "locks/wiring.h"

enum { DRAWS_A_WINDOW = 8, PASSES = 4 };

/* Looks among gates of ever closer rank, where the two wires are likelier to be able to cross. */
static bool find_partner(kl_wiring *wiring, kl_wire wire, kl_wire *partner)
{
    const size_t rank = wiring->decoys.rank[wire.sink];
    for (size_t reach = wiring->ranked; reach; reach /= 2) {
        const size_t low = rank - KL_MIN(rank, reach),
                     high = KL_MIN(rank + reach + 1, wiring->ranked);
        for (int draw = 0; draw < DRAWS_A_WINDOW; draw++) {
            const size_t other = low + kl_random_below(wiring->locking->random, high - low);
            if (other != rank && kl_wiring_draw(wiring, wiring->decoys.by_rank[other], partner) &&
                kl_wiring_may_feed(wiring, partner->source, wire) &&
                kl_wiring_may_feed(wiring, wire.source, *partner))
                return true;
        }
    }
    return false;
}

/* One key bit steers both multiplexers, so a wrong one swaps the wires. */
static void lock_crossing(kl_wiring *wiring, const kl_wire pair[2])
{
    kl_locking *locking = wiring->locking;
    for (int side = 0; side < 2; side++)
        if (!kl_slack_take(&wiring->places.slack, pair[side].sink, 1, pair[!side].source))
            return;
    const bool value = kl_random_bit(locking->random);
    const kl_net key = kl_locking_add_key(locking, value);
    for (int side = 0; side < 2; side++) {
        const kl_net choice = kl_netlist_add(locking->netlist, KL_UNDRIVEN, NULL, 0);
        kl_define_choice(locking->netlist, choice, key, value, pair[side].source,
                         pair[!side].source);
        kl_wiring_reroute(wiring, pair[side], choice);
    }
}

static void lock_pair(kl_wiring *wiring, const kl_wire pair[2])
{
    const bool shared[2] = {wiring->readers[pair[0].source] > 1,
                            wiring->readers[pair[1].source] > 1};
    if (!shared[0] && !shared[1]) {
        lock_crossing(wiring, pair); /* S4 */
        return;
    }
    const int side = !shared[0];
    kl_wiring_lock(wiring, pair[side], pair[!side].source, false); /* S2 or S3 */
    if (shared[0] && shared[1] && kl_wiring_bits_left(wiring) &&
        kl_random_bit(wiring->locking->random))
        kl_wiring_lock(wiring, pair[1], pair[0].source, false); /* S1 */
}

static kl_wire wire_from(const kl_netlist *netlist, kl_net source, kl_net sink)
{
    uint32_t pin = 0;
    while (kl_fanins(netlist, sink)[pin] != source)
        pin++;
    return (kl_wire){source, sink, pin};
}

/* Locks all the twins' wires, since one left in place would show which driver belongs beside it.
 * Only S1 and S4 treat the two sides alike. */
static void lock_twins(kl_wiring *wiring, kl_net first, kl_net second)
{
    const kl_netlist *netlist = wiring->locking->netlist;
    const kl_twin *twin = &wiring->twins[first];
    for (uint32_t pin = 0; pin < twin->width && kl_wiring_bits_left(wiring); pin++) {
        const kl_wire pair[] = {wire_from(netlist, twin->own[pin], first),
                                wire_from(netlist, twin->lent[pin], second)};
        const bool apart = wiring->readers[pair[0].source] > 1 &&
                           wiring->readers[pair[1].source] > 1 && kl_wiring_bits_left(wiring) > 1;
        if (!apart)
            lock_crossing(wiring, pair);
        for (int side = 0; apart && side < 2; side++)
            kl_wiring_lock(wiring, pair[side], pair[!side].source, false);
    }
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_wiring wiring;
    KL_TRY(kl_wiring_start(locking, 0.5, &wiring, err));
    const kl_ids gates = wiring.places.gates;
    for (size_t i = 0; wiring.twins && i < gates.count && wiring.twins[gates.at[i]].paired; i += 2)
        lock_twins(&wiring, gates.at[i], gates.at[i + 1]);
    for (size_t i = 0; i < PASSES * gates.count && kl_wiring_bits_left(&wiring); i++) {
        kl_wire pair[2];
        if (kl_slack_allows(&wiring.places.slack, gates.at[i % gates.count], 1, KL_NONE) &&
            kl_wiring_draw(&wiring, gates.at[i % gates.count], &pair[0]) &&
            find_partner(&wiring, pair[0], &pair[1]))
            lock_pair(&wiring, pair);
    }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_dmux = {
    .name = "dmux",
    .summary = "cross pairs of wires with key multiplexers that leave no logic unread",
    .apply = apply,
};
