/* A freshly locked copy of a circuit with its key and its sites: what samples are drawn from. */
#ifndef KL_TRAIN_LOCKED_H
#define KL_TRAIN_LOCKED_H

#include "locks/lock.h"
#include "sites/view.h"

/* Starts as {0}. The original's nets keep their numbers. */
typedef struct {
    kl_pool pool;
    kl_netlist netlist;
    const uint8_t *key;
    kl_sites sites;
    kl_view view;
} kl_locked_copy;

#define KL_LOCKED_COPY(name) KL_AUTO(kl_locked_copy_free) kl_locked_copy name = {0}

/* `circuit` has no key inputs, and `scheme` names a lock. */
kl_status kl_locked_copy_make(const kl_netlist *circuit, const char *scheme,
                              const kl_lock_params *params, kl_random *random, kl_locked_copy *copy,
                              kl_error *err);
void kl_locked_copy_free(kl_locked_copy *copy);

#endif
