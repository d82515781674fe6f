#ifndef KL_NETLIST_AREA_H
#define KL_NETLIST_AREA_H

#include "netlist/netlist.h"

/* The area of all gates as written. With a library that states areas, it is that of the cells,
 * flip-flops included. Otherwise NOT counts 2, BUF, NAND and NOR 3, AND and OR 4, XOR, XNOR and
 * MUX 6, an n-input gate n-1 two-input ones, and a table the gates that it is written as.
 * NAN where memory ran out. */
double kl_netlist_area(const kl_netlist *netlist);

#endif
