#ifndef KL_NETLIST_RENUMBER_H
#define KL_NETLIST_RENUMBER_H

#include "netlist/netlist.h"

/* The gates that an output or any pin of a flip-flop depends on, by rising number. The netlist
 * need not be finished. */
kl_ids kl_netlist_live_gates(const kl_netlist *netlist, kl_pool *pool);

/* Whether a gate, an output or a flip-flop reads each net. */
bool *kl_netlist_read_nets(const kl_netlist *netlist, kl_pool *pool);

/* Leaves undriven the gates inside flip-flops' cells that nothing reads and `kept` does not hold.
 */
void kl_netlist_drop_unread_parts(kl_netlist *netlist, kl_ids kept);

/* Defines `moved[net]` in `to` as `net` is in `from`, with each fan-in f replaced by `moved[f]`. */
void kl_netlist_copy_gate(kl_netlist *to, const kl_netlist *from, kl_net net, const kl_net *moved);
kl_flop kl_flop_renumbered(kl_flop flop, const kl_net *moved);

/* Fills the empty `result` with the input ports, the flip-flops and then `gates`, numbered in
 * that order, and finishes it. Those must hold every net that is read. Without `inner_names`,
 * only ports and flip-flops keep their names, and nothing keeps its line. */
kl_status kl_netlist_renumber(const kl_netlist *netlist, kl_ids gates, bool inner_names,
                              kl_netlist *result, kl_error *err);

#endif
