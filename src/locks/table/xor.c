/* Roy, Koushanfar and Markov, DATE 2008. The gate's kind and its key bit are drawn apart. */
#include "locks/key_gates.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_places places;
    KL_TRY(kl_places_find(locking, NULL, &places, err));
    kl_insert_xors(locking, &places, 0, places.bits);
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_xor = {
    .name = "xor",
    .summary = "put an XOR or XNOR key gate on each chosen net",
    .apply = apply,
};
