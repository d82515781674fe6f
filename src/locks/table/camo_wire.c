#include "locks/camouflage.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    return kl_camouflage(locking, KL_HIDE_WIRES, err);
}

const kl_lock kl_lock_camo_wire = {
    .name = "camo-wire",
    .summary = "hide each input of the chosen gates among ties and decoy wires",
    .apply = apply,
};
