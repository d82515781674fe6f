/* One alternative of a hidden gate. It is a single gate or, where a format or a cell library lacks
 * that gate, a small tree of them. */
#ifndef KL_SITES_FORM_H
#define KL_SITES_FORM_H

#include "sites/residue.h"

enum { KL_MAX_FORM_GATES = 16, KL_MAX_TREE_PINS = 8 };

typedef struct {
    kl_kind kind;
    kl_net gates[KL_MAX_FORM_GATES]; /* each before its fan-ins */
    uint32_t gate_count, width;
    kl_net leaves[KL_MAX_TREE_PINS]; /* the pins of a tree */
} kl_form;

/* Reads the gate `net`, with the gates behind it that are `lone`: read once and by nothing else.
 * False where they make none of BUF to XNOR. `values` is scratch memory for each net, and is left
 * as it was. */
bool kl_form_read(const kl_netlist *netlist, kl_net net, const bool *lone, kl_residue *values,
                  kl_form *form);

static inline const kl_net *kl_form_pins(const kl_netlist *netlist, const kl_form *form)
{
    return form->gate_count > 1 ? form->leaves : kl_fanins(netlist, form->gates[0]);
}

/* Whether two forms read the same nets, in any order. */
bool kl_forms_share_pins(const kl_netlist *netlist, const kl_form *a, const kl_form *b);

#endif
