/* What is left of a gate once some of its fan-ins are constants. */
#ifndef KL_SITES_RESIDUE_H
#define KL_SITES_RESIDUE_H

#include "netlist/netlist.h"

/* A constant, a net with a polarity in the lowest bit, or anything more complex than those. */
typedef uint32_t kl_residue;

enum { KL_RESIDUE_FALSE, KL_RESIDUE_TRUE, KL_RESIDUE_COMPLEX, KL_RESIDUE_FIRST_NET = 4 };

static inline kl_residue kl_residue_of_net(kl_net net)
{
    return KL_RESIDUE_FIRST_NET + 2 * net;
}

static inline kl_net kl_residue_net(kl_residue residue)
{
    return (residue - KL_RESIDUE_FIRST_NET) / 2;
}

/* The gate's value, given `values` indexed by net. */
kl_residue kl_gate_residue(const kl_netlist *netlist, kl_net net, const kl_residue *values);

/* KL_LUT also where the plain gate would need fewer pins, or another order of them. */
kl_kind kl_table_kind(const uint64_t *table, uint32_t width);

/* The gate's kind, but for a LUT that spells a plain gate, and a one-input AND to XNOR, the kind
 * of that plain gate. */
kl_kind kl_plain_kind(const kl_netlist *netlist, kl_net net);

#endif
