/* Hides gates in a copy of the netlist, and asks the shipped gnn how unsure it is of each. */
#ifndef KL_LOCKS_TRIAL_H
#define KL_LOCKS_TRIAL_H

#include "learn/gnn.h"
#include "locks/look_alike.h"
#include "locks/place.h"

/* Must not move once started. */
typedef struct {
    const kl_locking *locking;
    kl_random random; /* what a trial draws is no secret */
    kl_pool pool;
    float *masking; /* by net */
    kl_gnn model;
    kl_gnn_pass pass;
} kl_hiding_trial;

#define KL_HIDING_TRIAL(name) KL_AUTO(kl_hiding_trial_free) kl_hiding_trial name = {0}

/* `gates` are all that may be hidden. */
kl_status kl_hiding_trial_start(const kl_locking *locking, kl_ids gates, kl_hiding_trial *trial,
                                kl_error *err);
void kl_hiding_trial_free(kl_hiding_trial *trial);

/* Hides the gates' kinds or, with `twins`, their wires. Sets each one's entry in `doubts`, by net,
 * to the entropy of the network's beliefs, averaged over the gate's sites, and raised where other
 * gates would mask its errors. */
kl_status kl_hiding_trial_run(kl_hiding_trial *trial, kl_ids gates, const kl_twin *twins,
                              float *doubts, kl_error *err);

#endif
