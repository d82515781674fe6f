#ifndef KL_NETLIST_SCRUB_H
#define KL_NETLIST_SCRUB_H

#include "base/random.h"
#include "netlist/netlist.h"

/* Copies a netlist into the empty `scrubbed` without what would betray a lock's edits: inner
 * names, lines, dead gates, the order of the gates and that of interchangeable fan-ins. Ports,
 * keys and flip-flops keep their names and order. */
kl_status kl_netlist_scrub(const kl_netlist *netlist, kl_random *random, kl_netlist *scrubbed,
                           kl_error *err);

#endif
