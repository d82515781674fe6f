#include "locks/camouflage.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    return kl_camouflage(locking, KL_HIDE_GATES, err);
}

const kl_lock kl_lock_camo_gate = {
    .name = "camo-gate",
    .summary = "hide each chosen gate among the gate kinds with as many inputs",
    .apply = apply,
};
