/* A netlist's logic with a literal for each net, for those who look inside a circuit. */
#ifndef KL_SIM_PROBE_H
#define KL_SIM_PROBE_H

#include "sim/sim.h"

/* Loops are cut at the feedback nets, not unrolled, and `logic` keeps gates that hashing left
 * unread. */
typedef struct {
    kl_logic logic;
    kl_lit *lits;     /* by net; KL_FALSE for dead ones */
    kl_block *values; /* by node, once simulated */
} kl_probe;

#define KL_PROBE(name) KL_AUTO(kl_probe_free) kl_probe name = {0}

kl_status kl_probe_build(const kl_netlist *netlist, kl_probe *probe, kl_error *err);
void kl_probe_free(kl_probe *probe);

/* Fills `values` for one batch of random inputs, each under its own random key. */
kl_status kl_probe_simulate(kl_probe *probe, kl_random *random, kl_error *err);

KL_INLINE kl_block kl_probe_value(const kl_probe *probe, kl_net net)
{
    return kl_lit_value(probe->values, probe->lits[net]);
}

#endif
