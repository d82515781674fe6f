/* Rewrites gates as simpler ones, in place and keeping each net's function, for formats and
 * libraries that lack them. New gates are appended, so a loop over rising nets meets them too. */
#ifndef KL_NETLIST_LOWER_H
#define KL_NETLIST_LOWER_H

#include "netlist/table.h"

/* Shares inverters among the rewritten gates. Starts as {netlist}; its memory is the netlist's. */
typedef struct {
    kl_netlist *netlist;
    kl_ids inverse; /* by net; KL_NONE until asked for */
    kl_ids terms, factors;
    kl_cover covers[2];
} kl_lowering;

/* An inverter on `net`, added on first use. */
kl_net kl_lower_inverse(kl_lowering *lowering, kl_net net);

/* A MUX or LUT becomes two levels of AND and OR gates, after any XOR that can be split off. */
void kl_lower_table(kl_lowering *lowering, kl_net net);

/* Fills the empty `plain` with a finished copy whose LUTs are lowered. All net numbers stay. */
kl_status kl_netlist_without_tables(const kl_netlist *netlist, kl_netlist *plain, kl_error *err);

/* An AND to XNOR gate becomes a balanced tree of gates with at most `widest` inputs. */
void kl_lower_wide(kl_lowering *lowering, kl_net net, size_t widest);

#endif
