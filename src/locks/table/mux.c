/* Rajendran et al., IEEE TC 2015: a multiplexer after each chosen gate picks it or a decoy. */
#include "locks/key_gates.h"
#include "locks/wiring.h"
#include "sim/probe.h"

/* The best decoy of all would serve many multiplexers, which marks it; so only a few compete. */
enum { CONTENDERS = 4 };

static kl_net most_unlike(const kl_probe *probe, kl_net net, const kl_net *decoys, size_t count)
{
    kl_net best = decoys[0];
    unsigned most = 0;
    for (size_t i = 0; i < count; i++) {
        const kl_block differs = kl_probe_value(probe, net) ^ kl_probe_value(probe, decoys[i]);
        if (kl_block_count(&differs) > most) {
            most = kl_block_count(&differs);
            best = decoys[i];
        }
    }
    return best;
}

/* Each twin is the other's decoy, so neither gate has only its own multiplexer to feed. */
static void lock_twins(kl_wiring *wiring, kl_net first, kl_net second)
{
    kl_locking *locking = wiring->locking;
    const kl_net nets[] = {first, second};
    kl_net gates[2];
    for (int side = 0; side < 2; side++) {
        const kl_twin *twin = &wiring->twins[nets[side]];
        for (uint32_t pin = 0; pin < twin->width; pin++)
            if (!kl_slack_take(&wiring->places.slack, nets[side], pin == 0, twin->lent[pin]))
                return;
    }
    for (int side = 0; side < 2; side++)
        gates[side] = kl_netlist_detach(locking->netlist, nets[side]);
    for (int side = 0; side < 2; side++) {
        const bool value = kl_random_bit(locking->random);
        kl_define_choice(locking->netlist, nets[side], kl_locking_add_key(locking, value), value,
                         gates[side], gates[!side]);
    }
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_wiring wiring;
    KL_TRY(kl_wiring_start(locking, 1, &wiring, err));
    KL_PROBE(probe);
    KL_TRY(kl_probe_build(locking->netlist, &probe, err));
    KL_TRY(kl_probe_simulate(&probe, locking->random, err));
    for (size_t i = 0; i < wiring.places.gates.count && kl_wiring_bits_left(&wiring); i++) {
        const kl_net net = wiring.places.gates.at[i];
        if (wiring.twins && wiring.twins[net].paired && kl_wiring_bits_left(&wiring) > 1) {
            lock_twins(&wiring, net, wiring.places.gates.at[++i]);
            continue;
        }
        kl_net decoys[CONTENDERS];
        const size_t count = kl_wiring_decoys(&wiring, net, 1, decoys, CONTENDERS);
        if (!count)
            continue;
        const kl_net decoy = most_unlike(&probe, net, decoys, count);
        kl_slack_take(&wiring.places.slack, net, 1, decoy);
        kl_insert_choice(locking, net, decoy);
    }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_mux = {
    .name = "mux",
    .summary = "choose between each chosen net and a decoy with a key multiplexer",
    .apply = apply,
};
