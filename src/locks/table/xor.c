/* Roy, Koushanfar and Markov, DATE 2008. The gate's kind and its key bit are drawn apart. */
#include "locks/key_gates.h"
#include "locks/place.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_places places;
    KL_TRY(kl_places_find(locking, NULL, &places, err));
    for (size_t i = 0; i < places.gates.count && locking->key.count < places.bits; i++) {
        const kl_net net = places.gates.at[i];
        if (!kl_slack_take(&places.slack, net, kl_xor_delay(locking->netlist, net), KL_NONE))
            continue;
        const kl_kind kind = kl_random_bit(locking->random) ? KL_XNOR : KL_XOR;
        kl_insert_xor(locking, net, kind, kl_random_bit(locking->random));
    }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_xor = {
    .name = "xor",
    .summary = "put an XOR or XNOR key gate on each chosen net",
    .takes = KL_TAKES_SCORER,
    .apply = apply,
};
