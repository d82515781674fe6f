/* A connected piece of a circuit, as a circuit of its own, so that a training step costs the same
 * whatever the size of the design. */
#ifndef KL_TRAIN_WINDOW_H
#define KL_TRAIN_WINDOW_H

#include "base/random.h"
#include "netlist/graph.h"

/* Starts as {0}. */
typedef struct {
    kl_netlist netlist; /* combinational, with no keys and no names */
    kl_ids origins;     /* each net's number in the whole circuit; in the netlist's pool */
} kl_window;

#define KL_WINDOW(name) KL_AUTO(kl_window_free) kl_window name = {0}

/* Takes `size` gates around a random one, or all if there are no more. Cut wires become ports. */
kl_status kl_window_cut(const kl_netlist *circuit, kl_fanouts fanouts, size_t size,
                        kl_random *random, kl_window *window, kl_error *err);
void kl_window_free(kl_window *window);

#endif
