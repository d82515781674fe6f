#ifndef KL_ORACLE_PORTS_H
#define KL_ORACLE_PORTS_H

#include "logic/logic.h"

typedef enum { KL_MATCH_NAME, KL_MATCH_POSITION } kl_port_match;

/* NULL past the last. */
const char *kl_port_match_name(size_t index);

/* By name where `name` is NULL. */
kl_port_match kl_port_match_named(const char *name);

/* Builds what `original` computes, with its ports in the order of `locked`'s.
 *
 * By name, a locked output may have gained `$enc`. Either file may have extra inputs that no
 * shared output depends on, such as a clock, and the original may have extra outputs that only
 * repeat an input. */
kl_status kl_ports_align(const kl_netlist *locked, const kl_netlist *original, kl_port_match match,
                         kl_logic *aligned, kl_error *err);

#endif
