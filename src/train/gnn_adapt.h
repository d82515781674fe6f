/* Trains a model further on the very netlist that it is to attack. Designs repeat themselves, bit
 * slice by bit slice, so the visible part shows how the hidden part is built. */
#ifndef KL_TRAIN_GNN_ADAPT_H
#define KL_TRAIN_GNN_ADAPT_H

#include "learn/gnn.h"

/* Fills the hidden part in by the `beliefs` of an earlier pass, hides other parts, and learns to
 * recover those that were visible or believed firmly. Ends with the budget, or sooner where more
 * steps would only learn a small netlist by heart. Counts its steps in `*steps`. */
kl_status kl_gnn_adapt(kl_gnn_pass *pass, const kl_gnn_graph *graph, const float *beliefs,
                       uint64_t seed, const kl_budget *budget, uint64_t *steps, kl_error *err);

#endif
