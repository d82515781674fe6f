/* The keys that agree with what the oracle has said, as a formula over key bits alone. */
#ifndef KL_DIP_KEYSPACE_H
#define KL_DIP_KEYSPACE_H

#include "logic/logic.h"
#include "sat/solver.h"

typedef struct {
    kl_pool pool;
    const kl_logic *logic;
    const kl_budget *budget;
    kl_aig aig; /* has the sources of `logic` */
    kl_solver solver;
    kl_ids facts;          /* literals that every fitting key makes true */
    kl_lit *key_lits;      /* each key bit's source, or its value once that is settled */
    size_t open_bits;      /* not yet settled */
    size_t compacted_bits; /* open at the last compaction */
    kl_lit *map;           /* scratch, by node of `logic` */
    bool *needed;
} kl_keyspace;

kl_status kl_keyspace_start(kl_keyspace *space, const kl_logic *logic, const kl_budget *budget,
                            kl_error *err);
void kl_keyspace_free(kl_keyspace *space);
kl_status kl_keyspace_status(const kl_keyspace *space, kl_error *err);

/* Keeps the keys under which `pattern`, which gives the data inputs and loop states, yields
 * `answer` on the `chosen` outputs. */
void kl_keyspace_observe(kl_keyspace *space, const uint8_t *pattern, const uint8_t *answer,
                         const bool *chosen);

void kl_keyspace_require(kl_keyspace *space, kl_lit fact);

/* Settles an open key bit. */
void kl_keyspace_fix(kl_keyspace *space, size_t bit, bool value);

/* After the solver said KL_YES: overwrites the bits of `key` that are settled or constrained. */
void kl_keyspace_read_key(const kl_keyspace *space, uint8_t *key);

/* Turns the key bits that the solver has settled into constants for later observations. */
void kl_keyspace_settle(kl_keyspace *space);

/* Builds the circuit under `key` in a graph whose first sources are the inputs and loop states.
 * Returns its outputs, in `pool`. */
kl_lit *kl_keyspace_circuit(kl_keyspace *space, kl_aig *aig, const kl_lit *key, kl_pool *pool);

/* Builds, in another graph, whether the key whose bits are `key` fits. */
kl_lit kl_keyspace_membership(kl_keyspace *space, kl_aig *aig, const kl_lit *key);

/* Starts a new graph and solver from the facts, simplified by all that is settled. */
void kl_keyspace_compact(kl_keyspace *space);

#endif
