/* Shamsi et al., TIFS 2019. Hard-wired trees corrupt an output at a few patterns, and a table with
 * a row of key bits for each, in any order, corrects it. */
#include <string.h>

#include "locks/point.h"

/* Draws row `row` of `secrets` until it differs from the rows before it. */
static void draw_new_pattern(const kl_point_function *point, uint8_t *secrets, size_t row)
{
    uint8_t *pattern = secrets + row * point->width;
    for (bool repeats = true; repeats;) {
        for (size_t i = 0; i < point->width; i++)
            pattern[i] = kl_random_bit(point->locking->random);
        repeats = false;
        for (size_t other = 0; other < row; other++)
            repeats |= memcmp(secrets + other * point->width, pattern, point->width) == 0;
    }
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    const size_t rows = KL_MAX(locking->params->patterns, 1);
    kl_point_function point;
    KL_TRY(kl_point_start(locking, rows, false, &point, err));
    if (point.width < 32 && rows > (size_t)1 << (point.width - 1))
        return kl_fail(err, KL_BAD_INPUT, "rows of %zu key bits protect at most %zu patterns",
                       point.width, (size_t)1 << (point.width - 1));
    uint8_t *secrets = KL_NEW(locking->pool, uint8_t, rows * point.width);
    kl_net *corrupt = KL_NEW(locking->pool, kl_net, rows);
    kl_net *correct = KL_NEW(locking->pool, kl_net, rows);
    for (size_t row = 0; row < rows && !locking->pool->failed; row++) {
        draw_new_pattern(&point, secrets, row);
        const uint8_t *secret = secrets + row * point.width;
        const kl_net *keys = kl_point_add_keys(&point, secret);
        corrupt[row] = kl_point_all(&point, kl_point_match(&point, point.inputs, secret));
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
