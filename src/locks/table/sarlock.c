/* Yasin et al., HOST 2016. Each wrong key errs on one pattern: itself. */
#include "locks/point.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_point_function point;
    KL_TRY(kl_point_start(locking, 1, false, &point, err));
    const uint8_t *secret = kl_point_draw_pattern(&point);
    const kl_net *keys = kl_point_add_keys(&point, secret);
    const kl_net equal = kl_point_all(&point, kl_point_compare(&point, keys, NULL));
    const kl_net wrong = kl_point_key_is_wrong(&point, keys, secret);
    kl_point_flip(&point, KL_ADD_GATE(locking->netlist, KL_AND, equal, wrong));
    return KL_OK;
}

const kl_lock kl_lock_sarlock = {
    .name = "sarlock",
    .summary = "flip an output where the inputs equal a wrong key",
    .apply = apply,
};
