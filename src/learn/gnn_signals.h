/* Simulates a locked netlist on random patterns, under keys drawn from the network's beliefs. No
 * oracle is involved: the point is to see which signals are rare, alike or exclusive. */
#ifndef KL_LEARN_GNN_SIGNALS_H
#define KL_LEARN_GNN_SIGNALS_H

#include "learn/gnn_graph.h"
#include "sim/sim.h"

/* Starts as {0}. */
typedef struct {
    kl_aig aig;   /* its pool owns the arrays too */
    kl_lit *lits; /* of each net; a loop is read as 0 where it is cut */
    kl_block *values;
} kl_gnn_signals;

kl_status kl_gnn_signals_start(const kl_gnn_graph *graph, kl_random *random,
                               kl_gnn_signals *signals, kl_error *err);
void kl_gnn_signals_free(kl_gnn_signals *signals);

void kl_gnn_signals_run(kl_gnn_signals *signals, const kl_gnn_graph *graph, const float *beliefs,
                        kl_random *random);

KL_INLINE kl_block kl_gnn_signal(const kl_gnn_signals *signals, kl_net net)
{
    return kl_lit_value(signals->values, signals->lits[net]);
}

#endif
