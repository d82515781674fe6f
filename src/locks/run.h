/* Runs any lock from start to end. */
#ifndef KL_LOCKS_RUN_H
#define KL_LOCKS_RUN_H

#include "locks/lock.h"

typedef struct {
    kl_pool pool;
    kl_netlist netlist; /* with inner names and gate order scrubbed */
    uint8_t *key;       /* for all of `netlist.keys`, an earlier lock's first */
    size_t added_bits;
    double area_overhead, depth_overhead; /* fractions of the netlist that was given */
} kl_locked;

#define KL_LOCKED(name) KL_AUTO(kl_locked_free) kl_locked name = {0}

/* Locks a copy of `original` and proves that the key restores it; a budget that ends before the
 * proof does is an error. `earlier_key` is the key of an original that is locked already, and
 * otherwise NULL. Free `locked` also after a failure. */
kl_status kl_lock_run(const kl_lock *lock, const kl_netlist *original, const uint8_t *earlier_key,
                      const kl_lock_params *params, kl_random *random, const kl_budget *budget,
                      kl_locked *locked, kl_error *err);

/* The same without the proof and the overheads, for samples to train on. */
kl_status kl_lock_draft(const kl_lock *lock, const kl_netlist *original, const uint8_t *earlier_key,
                        const kl_lock_params *params, kl_random *random, const kl_budget *budget,
                        kl_locked *locked, kl_error *err);

void kl_locked_free(kl_locked *locked);

#endif
