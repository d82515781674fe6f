/* Rezaei et al., DATE 2018. Real loops, which the right key keeps closed, stand beside false ones,
 * so an attack may not assume that the circuit has no loop. */
#include "locks/key_gates.h"
#include "locks/wiring.h"

enum { REAL_LOOP_BITS = 2, REAL_LOOP_DELAY = 3, FALSE_LOOP_LENGTH = 4 };

/* Under the right key `net = gate ^ net ^ net`, which is `gate` whatever the loop holds. */
static void add_real_loop(kl_wiring *wiring, kl_net net)
{
    kl_locking *locking = wiring->locking;
    kl_net decoys[2];
    if (kl_wiring_decoys(wiring, net, REAL_LOOP_DELAY, decoys, 2) < 2)
        return;
    kl_slack_take(&wiring->places.slack, net, REAL_LOOP_DELAY, decoys[0]);
    kl_slack_take(&wiring->places.slack, net, 0, decoys[1]);
    const kl_net gate = kl_netlist_detach(locking->netlist, net);
    const kl_net first = kl_add_choice(locking, net, decoys[0]);
    const kl_net second = kl_add_choice(locking, net, decoys[1]);
    const kl_net inner = KL_ADD_GATE(locking->netlist, KL_XOR, gate, first);
    KL_DEFINE_GATE(locking->netlist, net, KL_XOR, inner, second);
}

static void add_false_loop(kl_wiring *wiring, kl_net end)
{
    kl_wire path[FALSE_LOOP_LENGTH];
    const size_t length = kl_wiring_path(wiring, end, path, FALSE_LOOP_LENGTH);
    if (length)
        kl_wiring_lock(wiring, path[length - 1], end, true);
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    if (locking->params->bits == 1)
        return kl_fail(err, KL_BAD_INPUT, "rd-cycle takes %d key bits or more", REAL_LOOP_BITS);
    kl_wiring wiring;
    KL_TRY(kl_wiring_start(locking, 1, &wiring, err));
    const kl_ids gates = wiring.places.gates;
    const size_t real_bits = KL_MAX(wiring.places.bits / 2, REAL_LOOP_BITS);
    size_t next = 0;
    while (next < gates.count && locking->key.count + REAL_LOOP_BITS <= real_bits)
        add_real_loop(&wiring, gates.at[next++]);
    while (next < gates.count && kl_wiring_bits_left(&wiring))
        add_false_loop(&wiring, gates.at[next++]);
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_rd_cycle = {
    .name = "rd-cycle",
    .summary = "add loops that the right key keeps, and false ones that it opens",
    .apply = apply,
};
