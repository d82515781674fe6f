/* Yasin et al., CCS 2017. All patterns at one Hamming distance from the key are stripped from the
 * circuit, and the key restores them. */
#include "locks/point.h"

enum { BITS_A_DEFAULT_DISTANCE = 16 };

/* Adds up `count` bits of one weight with full and half adders, and returns the sum's bit of that
 * weight. The carries go to `carries`, count / 2 of them. `bits` has room for 2 * count. */
static kl_net add_column(kl_netlist *netlist, kl_net *bits, size_t count, kl_net *carries)
{
    size_t next = 0;
    while (count - next > 1) {
        const kl_net a = bits[next++], b = bits[next++];
        kl_net sum = KL_ADD_GATE(netlist, KL_XOR, a, b), carry = KL_ADD_GATE(netlist, KL_AND, a, b);
        if (next < count) {
            const kl_net c = bits[next++], passed = KL_ADD_GATE(netlist, KL_AND, sum, c);
            carry = KL_ADD_GATE(netlist, KL_OR, carry, passed);
            sum = KL_ADD_GATE(netlist, KL_XOR, sum, c);
        }
        *carries++ = carry;
        bits[count++] = sum;
    }
    return bits[next];
}

/* 1 where exactly `wanted` of the row's nets are. Overwrites the row. */
static kl_net count_is(const kl_point_function *point, kl_net *row, size_t wanted)
{
    kl_netlist *netlist = point->locking->netlist;
    kl_net *column = KL_NEW(point->locking->pool, kl_net, 2 * point->width), digits[64];
    if (!row || !column)
        return point->inputs[0];
    size_t weight = 0;
    for (size_t count = point->width; count; count /= 2, weight++) {
        for (size_t i = 0; i < count; i++)
            column[i] = row[i];
        const kl_net digit = add_column(netlist, column, count, row);
        digits[weight] = wanted >> weight & 1 ? digit : KL_ADD_GATE(netlist, KL_NOT, digit);
    }
    return kl_point_tree(point, KL_AND, digits, weight);
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_point_function point;
    KL_TRY(kl_point_start(locking, 1, false, &point, err));
    const size_t distance = locking->params->distance
                                ? locking->params->distance
                                : KL_MAX(point.width / BITS_A_DEFAULT_DISTANCE, 1);
    if (distance > (point.width + 1) / 2)
        return kl_fail(err, KL_BAD_INPUT, "%zu key bits allow a distance of at most %zu, not %zu",
                       point.width, (point.width + 1) / 2, distance);
    const uint8_t *secret = kl_point_draw_pattern(&point);
    const kl_net *keys = kl_point_add_keys(&point, secret);
    const size_t equal = point.width - distance;
    kl_point_flip(&point, count_is(&point, kl_point_match(&point, point.inputs, secret), equal));
    kl_point_flip(&point, count_is(&point, kl_point_compare(&point, keys, NULL), equal));
    return KL_OK;
}

const kl_lock kl_lock_sfll_hd = {
    .name = "sfll-hd",
    .summary = "strip all patterns at one Hamming distance from the key, and restore them",
    .apply = apply,
};
