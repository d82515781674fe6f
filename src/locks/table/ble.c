/* After the bilateral lock of Rezaei, Shen and Zhou, DATE 2020, without its routing stage. A wrong
 * key of n bits errs on 2^(n/2) patterns, and the SAT attack needs as many queries. */
#include "locks/point.h"

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_point_function point;
    KL_TRY(kl_point_start(locking, 1, true, &point, err));
    const uint8_t *secret = kl_point_draw_pattern(&point);
    const kl_net *keys = kl_point_add_keys(&point, secret);
    kl_net *row = kl_point_compare(&point, keys, NULL);
    for (size_t i = 0; row && i < point.width / 2; i++)
        row[i] = KL_ADD_GATE(locking->netlist, KL_XOR, row[2 * i], row[2 * i + 1]);
    const kl_net all_pairs = kl_point_tree(&point, KL_AND, row, point.width / 2);
    const kl_net wrong = kl_point_key_is_wrong(&point, keys, secret);
    kl_point_flip(&point, KL_ADD_GATE(locking->netlist, KL_AND, all_pairs, wrong));
    return KL_OK;
}

const kl_lock kl_lock_ble = {
    .name = "ble",
    .summary = "flip an output where each pair of inputs differs from a wrong key in one bit",
    .apply = apply,
};
