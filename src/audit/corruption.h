/* How often each output is wrong, before and after the attacks. */
#ifndef KL_AUDIT_CORRUPTION_H
#define KL_AUDIT_CORRUPTION_H

#include "audit/target.h"

/* Arrays are indexed as the netlist's outputs are. */
typedef struct {
    bool *locked; /* a key input reaches it */
    size_t locked_count;
    /* Against the oracle or, where that has answered nothing, against one more random key. */
    kl_output_errors random_keys;
    bool against_oracle;
    kl_output_errors best_circuit; /* of no patterns where none was judged */
} kl_corruption;

/* Puts no query to an oracle command. Takes fewer patterns on a large circuit, to end in seconds.
 * The arrays live in `pool`. */
kl_status kl_corruption_measure(kl_target *target, const kl_audit *audit, kl_pool *pool,
                                kl_corruption *corruption, kl_error *err);

#endif
