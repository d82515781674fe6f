/* Baumgarten, Tyagi and Zambreno, IEEE D&T 2010: a gate becomes a tree of multiplexers that its
 * inputs select, with a key bit for each row of its truth table. */
#include "locks/place.h"
#include "logic/logic.h"

enum { MAX_WIDTH = 4, MAX_ROWS = 1 << MAX_WIDTH };

/* `lits` is scratch room with an entry for each net. */
static bool row_value(kl_aig *aig, const kl_netlist *netlist, kl_net net, uint32_t row,
                      kl_lit *lits)
{
    for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
        lits[kl_fanins(netlist, net)[pin]] = row >> pin & 1;
    return kl_logic_gate(aig, netlist, net, lits) == KL_TRUE;
}

/* Where fewer key bits are left than the table has rows, the other rows are constants. */
static void define_table(kl_locking *locking, kl_net net, const bool *values, size_t bits_left)
{
    kl_netlist *netlist = locking->netlist;
    const uint32_t width = netlist->gates.at[net].width, rows = 1U << width;
    uint32_t order[MAX_ROWS];
    kl_net leaves[MAX_ROWS] = {0};
    for (uint32_t row = 0; row < rows; row++)
        order[row] = row;
    kl_random_shuffle(locking->random, order, rows);
    for (uint32_t i = 0; i < rows; i++)
        leaves[order[i]] = i < bits_left
                               ? kl_locking_add_key(locking, values[order[i]])
                               : kl_netlist_add(netlist, KL_CONST0 + values[order[i]], NULL, 0);
    for (uint32_t pin = 0; pin + 1 < width; pin++)
        for (size_t i = 0; i < rows >> (pin + 1); i++)
            leaves[i] = KL_ADD_GATE(netlist, KL_MUX, kl_fanins(netlist, net)[pin], leaves[2 * i],
                                    leaves[2 * i + 1]);
    KL_DEFINE_GATE(netlist, net, KL_MUX, kl_fanins(netlist, net)[width - 1], leaves[0], leaves[1]);
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    const kl_netlist *netlist = locking->netlist;
    kl_places places;
    KL_TRY(kl_places_find(locking, NULL, &places, err));
    KL_AIG(aig);
    kl_aig_start(&aig, 0);
    kl_lit *lits = KL_NEW(locking->pool, kl_lit, netlist->gates.count);
    if (!lits || aig.pool.failed)
        return kl_no_memory(err);

    const size_t bits = locking->params->bits ? locking->params->bits : SIZE_MAX;
    size_t tables_left = places.bits;
    for (size_t i = 0; i < places.gates.count && tables_left && locking->key.count < bits; i++) {
        const kl_net net = places.gates.at[i];
        const uint32_t width = netlist->gates.at[net].width;
        if (width < 2 || width > MAX_WIDTH ||
            !kl_slack_take(&places.slack, net, width - 1, KL_NONE))
            continue;
        bool values[MAX_ROWS] = {0};
        for (uint32_t row = 0; row < 1U << width; row++)
            values[row] = row_value(&aig, netlist, net, row, lits);
        define_table(locking, net, values, bits - locking->key.count);
        tables_left--;
    }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_lut = {
    .name = "lut",
    .summary = "replace each chosen gate with a look-up table that the key fills",
    .apply = apply,
};
