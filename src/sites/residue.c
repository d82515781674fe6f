#include "sites/residue.h"

#include <string.h>

#include "netlist/table.h"

static kl_residue inverted_if(kl_residue value, bool invert)
{
    return value == KL_RESIDUE_COMPLEX ? value : value ^ invert;
}

static kl_residue both(kl_residue a, kl_residue b)
{
    if (a == KL_RESIDUE_FALSE || b == KL_RESIDUE_FALSE)
        return KL_RESIDUE_FALSE;
    if (a == KL_RESIDUE_TRUE || a == b)
        return b;
    return b == KL_RESIDUE_TRUE ? a : KL_RESIDUE_COMPLEX;
}

static kl_residue differ(kl_residue a, kl_residue b)
{
    if (a <= KL_RESIDUE_TRUE)
        return inverted_if(b, a);
    return b <= KL_RESIDUE_TRUE ? inverted_if(a, b) : KL_RESIDUE_COMPLEX;
}

static kl_residue selected(kl_residue select, kl_residue low, kl_residue high)
{
    if (select <= KL_RESIDUE_TRUE)
        return select ? high : low;
    if (low == high)
        return low;
    return low <= KL_RESIDUE_TRUE && high <= KL_RESIDUE_TRUE ? inverted_if(select, low)
                                                             : KL_RESIDUE_COMPLEX;
}

/* Shannon expansion over the first `width` fan-ins, from table row `row`. */
static kl_residue looked_up(const uint64_t *table, size_t row, const kl_net *fanins, uint32_t width,
                            const kl_residue *values)
{
    if (width-- == 0)
        return kl_table_bit(table, row);
    const kl_residue select = values[fanins[width]];
    if (select <= KL_RESIDUE_TRUE)
        return looked_up(table, row | (size_t)select << width, fanins, width, values);
    const kl_residue low = looked_up(table, row, fanins, width, values);
    if (low == KL_RESIDUE_COMPLEX)
        return low;
    return selected(select, low, looked_up(table, row | (size_t)1 << width, fanins, width, values));
}

kl_residue kl_gate_residue(const kl_netlist *netlist, kl_net net, const kl_residue *values)
{
    const kl_gate *gate = &netlist->gates.at[net];
    const kl_net *fanins = kl_fanins(netlist, net);
    if (gate->kind == KL_MUX)
        return selected(values[fanins[0]], values[fanins[1]], values[fanins[2]]);
    if (gate->kind == KL_LUT)
        return looked_up(kl_table(netlist, net), 0, fanins, gate->width, values);

    const bool parity = gate->kind == KL_XOR || gate->kind == KL_XNOR;
    const bool dual = gate->kind == KL_OR || gate->kind == KL_NOR;
    kl_residue value = !parity;
    for (uint32_t pin = 0; pin < gate->width; pin++)
        value = parity ? differ(value, values[fanins[pin]])
                       : both(value, inverted_if(values[fanins[pin]], dual));
    return inverted_if(value, dual != kl_is_inverting(gate->kind));
}

kl_kind kl_table_kind(const uint64_t *table, uint32_t width)
{
    uint32_t pins[KL_MAX_LUT_WIDTH] = {0};
    uint64_t copy[KL_MAX_TABLE_WORDS];
    size_t used = width;
    memcpy(copy, table, kl_table_words(width) * sizeof *table);
    const kl_kind kind = kl_table_reduce(copy, pins, &used);
    return used == width && kind != KL_MUX ? kind : KL_LUT;
}

kl_kind kl_plain_kind(const kl_netlist *netlist, kl_net net)
{
    const kl_gate *gate = &netlist->gates.at[net];
    const kl_kind kind =
        gate->kind == KL_LUT ? kl_table_kind(kl_table(netlist, net), gate->width) : gate->kind;
    if (gate->width == 1 && kind != KL_LUT)
        return kl_is_inverting(kind) ? KL_NOT : KL_BUF;
    return kind;
}
