/* The order in which to evaluate a netlist so that any signal that can settle does so. Each tangle
 * of loops is repeated on its own, so many small loops cost no more than their sum. */
#ifndef KL_NETLIST_SCHEDULE_H
#define KL_NETLIST_SCHEDULE_H

#include "netlist/netlist.h"

/* Gates that all feed each other, or a run of gates on no loop, which needs one pass. */
typedef struct {
    const kl_net *nets;
    size_t count, passes;
} kl_stretch;

typedef struct {
    KL_VECTOR(kl_stretch) stretches; /* each after those that feed it */
    bool cut_short; /* the passes were limited, so a signal that could settle may not have */
} kl_schedule;

/* Lives in `pool`, which is marked where memory ran out, and may refer to the netlist. */
kl_schedule kl_netlist_schedule(const kl_netlist *netlist, kl_pool *pool);

#endif
