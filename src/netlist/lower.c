#include "netlist/lower.h"

#include <string.h>

kl_net kl_lower_inverse(kl_lowering *lowering, kl_net net)
{
    kl_netlist *netlist = lowering->netlist;
    while (!netlist->pool.failed && lowering->inverse.count <= net)
        KL_PUSH(&netlist->pool, lowering->inverse, KL_NONE);
    if (netlist->pool.failed)
        return KL_NONE;
    if (lowering->inverse.at[net] == KL_NONE)
        lowering->inverse.at[net] = KL_ADD_GATE(netlist, KL_NOT, net);
    return lowering->inverse.at[net];
}

/* A sum of products for the rows of one value, or by De Morgan's law a product of sums. */
typedef struct {
    bool value, dual;
} form;

static size_t cost_of(const kl_cover *cover, bool dual)
{
    size_t literals = 0;
    unsigned inverted = 0;
    for (size_t i = 0; i < cover->count; i++) {
        literals += __builtin_popcount(cover->at[i].plain | cover->at[i].inverted);
        inverted |= dual ? cover->at[i].plain : cover->at[i].inverted;
    }
    return literals + __builtin_popcount(inverted);
}

static form cheapest_form(const kl_cover covers[2])
{
    static const form forms[] = {{true, false}, {false, false}, {true, true}, {false, true}};
    form best = forms[0];
    for (size_t i = 1; i < KL_COUNT(forms); i++)
        if (cost_of(&covers[forms[i].value], forms[i].dual) <
            cost_of(&covers[best.value], best.dual))
            best = forms[i];
    return best;
}

static void gather_factors(kl_lowering *l, kl_cube cube, bool dual, const kl_net *fanins)
{
    l->factors.count = 0;
    for (unsigned rest = cube.plain | cube.inverted; rest; rest &= rest - 1) {
        const int pin = __builtin_ctz(rest);
        const bool plain = (cube.plain >> pin & 1) != dual;
        const kl_net factor = plain ? fanins[pin] : kl_lower_inverse(l, fanins[pin]);
        KL_PUSH(&l->netlist->pool, l->factors, factor);
    }
}

static void define_two_levels(kl_lowering *l, kl_net net, const uint64_t *table,
                              const kl_net *fanins, size_t width)
{
    kl_netlist *netlist = l->netlist;
    for (int value = 0; value < 2; value++)
        kl_table_cover(table, width, value, &netlist->pool, &l->covers[value]);
    const form best = cheapest_form(l->covers);
    const kl_cover *cover = &l->covers[best.value];
    const kl_kind inner = best.dual ? KL_OR : KL_AND, outer = best.dual ? KL_AND : KL_OR;
    const bool inverted = best.value == best.dual;
    l->terms.count = 0;
    for (size_t i = 0; i < cover->count; i++) {
        gather_factors(l, cover->at[i], best.dual, fanins);
        if (cover->count == 1) {
            kl_netlist_define(netlist, net, inner + inverted, l->factors.at, l->factors.count);
            return;
        }
        const kl_net term = l->factors.count == 1
                                ? l->factors.at[0]
                                : kl_netlist_add(netlist, inner, l->factors.at, l->factors.count);
        KL_PUSH(&netlist->pool, l->terms, term);
    }
    kl_netlist_define(netlist, net, outer + inverted, l->terms.at, l->terms.count);
}

/* Whether flipping the pin always flips the output. */
static bool is_xor_pin(const uint64_t *table, size_t width, size_t pin)
{
    for (size_t row = 0; row < (size_t)1 << width; row++)
        if (kl_table_bit(table, row) == kl_table_bit(table, row ^ (size_t)1 << pin))
            return false;
    return true;
}

static bool split_xor(kl_netlist *netlist, kl_net net, uint64_t *table, kl_net *fanins,
                      size_t width)
{
    for (size_t pin = 0; pin < width; pin++) {
        if (!is_xor_pin(table, width, pin))
            continue;
        const kl_net rest = kl_netlist_add(netlist, KL_UNDRIVEN, NULL, 0);
        KL_DEFINE_GATE(netlist, net, KL_XOR, fanins[pin], rest);
        kl_table_fix(table, width--, pin, false);
        memmove(fanins + pin, fanins + pin + 1, (width - pin) * sizeof *fanins);
        kl_netlist_define_table(netlist, rest, table, fanins, width);
        return true;
    }
    return false;
}

void kl_lower_table(kl_lowering *lowering, kl_net net)
{
    kl_netlist *netlist = lowering->netlist;
    uint64_t table[KL_MAX_TABLE_WORDS];
    kl_net fanins[KL_MAX_LUT_WIDTH];
    size_t width = netlist->gates.at[net].width;
    memcpy(fanins, kl_fanins(netlist, net), width * sizeof *fanins);
    kl_kind kind = netlist->gates.at[net].kind;
    if (kind == KL_LUT) {
        memcpy(table, kl_table(netlist, net), kl_table_words(width) * sizeof *table);
        kind = kl_table_reduce(table, fanins, &width);
    }
    if (kind == KL_MUX)
        define_two_levels(lowering, net, &(uint64_t){KL_MUX_TABLE}, fanins, width);
    else if (kind != KL_LUT)
        kl_netlist_define(netlist, net, kind, fanins, width);
    else if (!split_xor(netlist, net, table, fanins, width))
        define_two_levels(lowering, net, table, fanins, width);
}

kl_status kl_netlist_without_tables(const kl_netlist *netlist, kl_netlist *plain, kl_error *err)
{
    KL_TRY(kl_netlist_copy(netlist, plain, err));
    kl_lowering lowering = {.netlist = plain};
    for (kl_net net = 0; net < plain->gates.count; net++)
        if (plain->gates.at[net].kind == KL_LUT)
            kl_lower_table(&lowering, net);
    return kl_netlist_finish(plain, err);
}

void kl_lower_wide(kl_lowering *lowering, kl_net net, size_t widest)
{
    kl_netlist *netlist = lowering->netlist;
    const kl_gate gate = netlist->gates.at[net];
    kl_ids *queue = &lowering->terms;
    if (gate.width <= widest || !KL_RESERVE(&netlist->pool, *queue, 2 * (size_t)gate.width))
        return;
    memcpy(queue->at, kl_fanins(netlist, net), gate.width * sizeof *queue->at);
    const kl_kind plain = gate.kind - kl_is_inverting(gate.kind);
    size_t head = 0, tail = gate.width;
    while (tail - head > widest) {
        const size_t taken = KL_MIN(widest, tail - head - widest + 1);
        queue->at[tail++] = kl_netlist_add(netlist, plain, queue->at + head, taken);
        head += taken;
    }
    kl_netlist_define(netlist, net, gate.kind, queue->at + head, tail - head);
}
