#include "locks/camouflage.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    return kl_camouflage(locking, KL_HIDE_BOTH, err);
}

const kl_lock kl_lock_camo_unified = {
    .name = "camo-unified",
    .summary = "hide both gates and wires",
    .apply = apply,
};
