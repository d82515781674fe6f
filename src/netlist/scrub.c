#include "netlist/scrub.h"

#include "netlist/library.h"
#include "netlist/renumber.h"

/* The gates of a cell with several outputs stay one instance only while their fan-ins agree. */
static bool may_shuffle(const kl_netlist *netlist, const kl_gate *gate)
{
    const kl_cell *cell = kl_library_marked(netlist->library, gate->cell);
    return gate->kind >= KL_AND && gate->kind <= KL_XNOR && gate->cell != KL_FLOP_PART &&
           !(cell && (cell->stores || kl_cell_count_pins(cell, KL_PIN_OUTPUT) > 1));
}

kl_status kl_netlist_scrub(const kl_netlist *netlist, kl_random *random, kl_netlist *scrubbed,
                           kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_ids gates = kl_netlist_live_gates(netlist, &scratch);
    if (scratch.failed)
        return kl_no_memory(err);
    /* The order is no secret, and a system call for each gate would be slow. */
    kl_random order = kl_random_seeded(kl_random_next(random));
    kl_random_shuffle(&order, gates.at, gates.count);
    KL_TRY(kl_netlist_renumber(netlist, gates, false, scrubbed, err));
    for (kl_net net = 0; net < scrubbed->gates.count; net++)
        if (may_shuffle(scrubbed, &scrubbed->gates.at[net]))
            kl_random_shuffle(&order, kl_fanins(scrubbed, net), scrubbed->gates.at[net].width);
    return kl_netlist_finish(scrubbed, err);
}
