/* Yasin et al., GLSVLSI 2017. One pattern is stripped from the circuit, and the key restores it. */
#include "locks/point.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_point_function point;
    KL_TRY(kl_point_start(locking, 1, false, &point, err));
    const uint8_t *secret = kl_point_draw_pattern(&point);
    const kl_net *keys = kl_point_add_keys(&point, secret);
    kl_point_flip(&point, kl_point_all(&point, kl_point_match(&point, point.inputs, secret)));
    kl_point_flip(&point, kl_point_all(&point, kl_point_compare(&point, keys, NULL)));
    return KL_OK;
}

const kl_lock kl_lock_ttlock = {
    .name = "ttlock",
    .summary = "strip one input pattern from an output, and restore it with the key",
    .apply = apply,
};
