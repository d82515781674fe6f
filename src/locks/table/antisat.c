/* Xie and Srivastava, CHES 2016. Two AND trees, one inverted, cancel out wherever both halves of
 * the key point at the same pattern. */
#include "locks/point.h"

/* A tree that is 1 at `centre` under the right key, with key gates of random polarity. */
static kl_net add_tree(const kl_point_function *point, const uint8_t *centre)
{
    const uint8_t *secret = kl_point_draw_pattern(point);
    uint8_t *inverted = KL_NEW(point->locking->pool, uint8_t, point->width);
    for (size_t i = 0; !point->locking->pool->failed && i < point->width; i++)
        inverted[i] = secret[i] ^ centre[i];
    return kl_point_all(point, kl_point_compare(point, kl_point_add_keys(point, secret), inverted));
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_point_function point;
    KL_TRY(kl_point_start(locking, 2, false, &point, err));
    const uint8_t *centre = kl_point_draw_pattern(&point);
    const kl_net plain = add_tree(&point, centre), other = add_tree(&point, centre);
    const kl_net inverted = KL_ADD_GATE(locking->netlist, KL_NOT, other);
    kl_point_flip(&point, KL_ADD_GATE(locking->netlist, KL_AND, plain, inverted));
    return KL_OK;
}

const kl_lock kl_lock_antisat = {
    .name = "antisat",
    .summary = "flip an output where two keyed comparators disagree",
    .apply = apply,
};
