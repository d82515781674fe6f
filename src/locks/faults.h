/* Flips one gate's output at a time under 512 patterns, to see which circuit outputs follow. */
#ifndef KL_LOCKS_FAULTS_H
#define KL_LOCKS_FAULTS_H

#include "locks/lock.h"
#include "logic/flow.h"
#include "sim/probe.h"

typedef struct {
    kl_pool pool;
    kl_probe probe;
    uint32_t *output_of; /* by node: the first output that lies there, or KL_NONE */

    /* What the last flip did: the outputs that followed, and the lanes in which each did. */
    size_t count;
    uint32_t *outputs;
    kl_block *lanes;

    kl_block *faulty;
    kl_readers readers;
    uint64_t *pending; /* a bit for each node to evaluate */
    uint32_t *changed;
    double evaluations;
    const kl_budget *budget;
} kl_faults;

#define KL_FAULTS(name) KL_AUTO(kl_faults_free) kl_faults name = {0}

kl_status kl_faults_start(const kl_locking *locking, kl_faults *faults, kl_error *err);
void kl_faults_free(kl_faults *faults);

/* After a few seconds' work, or the lock's budget, it finds no more effects. So flip the gates in a
 * random order. */
void kl_faults_flip(kl_faults *faults, kl_net net);

#endif
