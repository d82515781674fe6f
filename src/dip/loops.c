/* The condition that a key leaves no loop. Every feedback net starts as tainted, and taint passes
 * through each pin that the key does not block. It dies out exactly where no loop is left. */
#include "dip/dip.h"
#include "logic/gating.h"
#include "netlist/schedule.h"

static kl_lit gate_taint(const kl_gating *gating, const kl_lit *tainted, kl_net net)
{
    kl_lit any = KL_FALSE;
    for (uint32_t pin = 0; pin < gating->netlist->gates.at[net].width; pin++)
        any = kl_aig_or(gating->aig, any,
                        kl_aig_and(gating->aig, tainted[kl_fanins(gating->netlist, net)[pin]],
                                   kl_gating_passes(gating, net, pin)));
    return any;
}

kl_status kl_dip_forbid_loops(kl_dip *dip, const kl_netlist *locked, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_gating gating = kl_gating_of(locked, dip->space.key_lits, &dip->space.aig, &scratch);
    kl_lit *tainted = KL_NEW(&scratch, kl_lit, locked->gates.count);
    const kl_schedule schedule = kl_netlist_schedule(locked, &scratch);
    if (scratch.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < locked->feedback.count; i++)
        tainted[locked->feedback.at[i]] = KL_TRUE;
    for (size_t i = 0; i < schedule.stretches.count; i++) {
        const kl_stretch *s = &schedule.stretches.at[i];
        for (size_t pass = 0; pass < s->passes && !kl_budget_spent(dip->budget); pass++)
            for (size_t k = 0; k < s->count; k++)
                tainted[s->nets[k]] = gate_taint(&gating, tainted, s->nets[k]);
    }
    for (size_t i = 0; i < locked->outputs.count && !kl_budget_spent(dip->budget); i++)
        kl_keyspace_require(&dip->space, tainted[locked->outputs.at[i]] ^ 1);
    return kl_keyspace_status(&dip->space, err);
}
