#ifndef KL_NETLIST_RENUMBER_H
#define KL_NETLIST_RENUMBER_H

#include "netlist/netlist.h"

/* The gates that an output or any pin of a flip-flop depends on, by rising number. The netlist
 * need not be finished. */
kl_ids kl_netlist_live_gates(const kl_netlist *netlist, kl_pool *pool);

/* Fills the empty `result` with the input ports, the flip-flops and then `gates`, numbered in
 * that order, and finishes it. Those must hold every net that is read. Without `inner_names`,
 * only ports and flip-flops keep their names, and nothing keeps its line. */
kl_status kl_netlist_renumber(const kl_netlist *netlist, kl_ids gates, bool inner_names,
                              kl_netlist *result, kl_error *err);

#endif
