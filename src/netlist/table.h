/* Truth tables of up to KL_MAX_LUT_WIDTH inputs, and the gates that compute them. */
#ifndef KL_NETLIST_TABLE_H
#define KL_NETLIST_TABLE_H

#include "netlist/netlist.h"

enum { KL_MAX_TABLE_WORDS = 1 << (KL_MAX_LUT_WIDTH - 6), KL_MUX_TABLE = 0xe4 };

/* The rows that a table of `width` inputs uses in each of its words. */
static inline uint64_t kl_table_mask(size_t width)
{
    return width < 6 ? ((uint64_t)1 << (1U << width)) - 1 : UINT64_MAX;
}

/* One word of the table of input `pin` itself. */
uint64_t kl_table_of_pin(size_t pin, size_t word);

/* One word of the table of a gate from BUF to XNOR. */
uint64_t kl_table_of_kind(kl_kind kind, size_t width, size_t word);

/* Holds a pin at `value` and removes it, so that the pins above move down. */
void kl_table_fix(uint64_t *table, size_t width, size_t pin, bool value);

/* Removes the pins that do not matter, from `pins` too, and names the gate that the rest make:
 * a plain kind where there is one, for which the pins may be reordered, or else KL_LUT. */
kl_kind kl_table_reduce(uint64_t *table, uint32_t *pins, size_t *width);

/* Defines `net` as the simplest gate with that table. Overwrites `table` and `fanins`. */
void kl_netlist_define_table(kl_netlist *netlist, kl_net net, uint64_t *table, kl_net *fanins,
                             size_t width);

/* A product of inputs: a bit for each pin that it takes as it is, or inverted. */
typedef struct {
    uint16_t plain, inverted;
} kl_cube;

typedef KL_VECTOR(kl_cube) kl_cover;

/* Replaces `cover` with an irredundant sum of products for the rows whose value is `value`. */
void kl_table_cover(const uint64_t *table, size_t width, bool value, kl_pool *pool,
                    kl_cover *cover);

#endif
