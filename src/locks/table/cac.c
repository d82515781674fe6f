/* Shamsi et al., TIFS 2019. Hard-wired trees corrupt an output at a few patterns, and a table with
 * a row of key bits for each, in any order, corrects it. */
#include <string.h>

#include "locks/point.h"

static bool drawn_before(const uint8_t *const *secrets, size_t row, size_t width)
{
    for (size_t i = 0; i < row; i++)
        if (memcmp(secrets[i], secrets[row], width) == 0)
            return true;
    return false;
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    const size_t rows = KL_MAX(locking->params->patterns, 1);
    kl_point point;
    KL_TRY(kl_point_start(locking, rows, false, &point, err));
    if (point.width < 32 && rows > (size_t)1 << (point.width - 1))
        return kl_fail(err, KL_BAD_INPUT, "rows of %zu key bits protect at most %zu patterns",
                       point.width, (size_t)1 << (point.width - 1));
    const uint8_t **secrets = KL_NEW(locking->pool, const uint8_t *, rows);
    kl_net *corrupt = KL_NEW(locking->pool, kl_net, rows);
    kl_net *correct = KL_NEW(locking->pool, kl_net, rows);
    for (size_t row = 0; row < rows && !locking->pool->failed; row++) {
        do
            secrets[row] = kl_point_draw_pattern(&point);
        while (secrets[row] && drawn_before(secrets, row, point.width));
        const kl_net *keys = kl_point_add_keys(&point, secrets[row]);
        corrupt[row] = kl_point_all(&point, kl_point_match(&point, point.inputs, secrets[row]));
        correct[row] = kl_point_all(&point, kl_point_compare(&point, keys, NULL));
    }
    kl_point_flip(&point, kl_point_tree(&point, KL_OR, corrupt, rows));
    kl_point_flip(&point, kl_point_tree(&point, KL_OR, correct, rows));
    return KL_OK;
}

const kl_lock kl_lock_cac = {
    .name = "cac",
    .summary = "corrupt an output at a few patterns, and correct it from a table of key rows",
    .apply = apply,
};
