#ifndef KL_NETLIST_SIMPLIFY_H
#define KL_NETLIST_SIMPLIFY_H

#include "netlist/netlist.h"

/* Fills the empty `unlocked` with the circuit under `key`, a byte for each key input: constants
 * are propagated, and the key inputs, buffers, dead logic and dead loops are gone. All other
 * ports and the flip-flops keep their names and order. A `key` of NULL keeps the key inputs. */
kl_status kl_netlist_apply_key(const kl_netlist *locked, const uint8_t *key, kl_netlist *unlocked,
                               kl_error *err);

#endif
