/* One attack's use of the oracle: counts its queries, and holds them to a limit. */
#ifndef KL_ORACLE_ALLOWANCE_H
#define KL_ORACLE_ALLOWANCE_H

#include "oracle/oracle.h"

typedef struct {
    kl_oracle *oracle;
    uint64_t limit; /* 0 for none */
    uint64_t used;
} kl_allowance;

/* How many patterns of a batch to ask about, for the oracle to take about `seconds` and for a
 * limit to last. 0 only where no query is left. */
size_t kl_allowance_suggest(const kl_allowance *allowance, double seconds);

uint64_t kl_allowance_left(const kl_allowance *allowance);

/* `patterns` must not exceed what is left. */
kl_status kl_allowance_query(kl_allowance *allowance, const kl_block *inputs, kl_block *outputs,
                             size_t patterns, kl_error *err);

#endif
