#include "sites/form.h"

#include "base/random.h"
#include "netlist/table.h"

static bool collect_gates(const kl_netlist *netlist, const bool *lone, kl_form *form)
{
    for (uint32_t i = 0; i < form->gate_count; i++)
        for (uint32_t pin = 0; pin < netlist->gates.at[form->gates[i]].width; pin++) {
            const kl_net source = kl_fanins(netlist, form->gates[i])[pin];
            if (lone[source] && form->gate_count == KL_MAX_FORM_GATES)
                return false;
            if (lone[source])
                form->gates[form->gate_count++] = source;
        }
    return true;
}

static bool collect_leaves(const kl_netlist *netlist, const bool *lone, kl_form *form)
{
    for (uint32_t i = 0; i < form->gate_count; i++)
        for (uint32_t pin = 0; pin < netlist->gates.at[form->gates[i]].width; pin++) {
            const kl_net source = kl_fanins(netlist, form->gates[i])[pin];
            uint32_t at = 0;
            while (at < form->width && form->leaves[at] != source)
                at++;
            if (lone[source] || at < form->width)
                continue;
            if (form->width == KL_MAX_TREE_PINS)
                return false;
            form->leaves[form->width++] = source;
        }
    return true;
}

static kl_kind kind_of_tree(const kl_netlist *netlist, const kl_form *form, kl_residue *values)
{
    kl_residue saved[KL_MAX_TREE_PINS];
    uint64_t table[(1 << KL_MAX_TREE_PINS) / 64] = {0};
    for (uint32_t i = 0; i < form->width; i++)
        saved[i] = values[form->leaves[i]];
    for (uint32_t row = 0; row < 1U << form->width; row++) {
        for (uint32_t i = 0; i < form->width; i++)
            values[form->leaves[i]] = row >> i & 1;
        for (uint32_t i = form->gate_count; i-- > 0;)
            values[form->gates[i]] = kl_gate_residue(netlist, form->gates[i], values);
        table[row / 64] |= (uint64_t)(values[form->gates[0]] & 1) << row % 64;
    }
    for (uint32_t i = 0; i < form->width; i++)
        values[form->leaves[i]] = saved[i];
    for (uint32_t i = 0; i < form->gate_count; i++)
        values[form->gates[i]] = kl_residue_of_net(form->gates[i]);
    return kl_table_kind(table, form->width);
}

bool kl_form_read(const kl_netlist *netlist, kl_net net, const bool *lone, kl_residue *values,
                  kl_form *form)
{
    *form = (kl_form){.gates = {net}, .gate_count = 1};
    if (!collect_gates(netlist, lone, form))
        return false;
    if (form->gate_count == 1) {
        form->kind = kl_plain_kind(netlist, net);
        form->width = netlist->gates.at[net].width;
    } else if (collect_leaves(netlist, lone, form)) {
        form->kind = kind_of_tree(netlist, form, values);
    }
    return form->kind >= KL_BUF && form->kind <= KL_XNOR;
}

/* Compares sums of a 64-bit hash, which is linear also for very wide gates. */
bool kl_forms_share_pins(const kl_netlist *netlist, const kl_form *a, const kl_form *b)
{
    if (a->width != b->width)
        return false;
    uint64_t difference = 0;
    for (uint32_t pin = 0; pin < a->width; pin++)
        difference += kl_mix(kl_form_pins(netlist, a)[pin]) - kl_mix(kl_form_pins(netlist, b)[pin]);
    return difference == 0;
}
