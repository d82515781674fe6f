#include "oracle/allowance.h"

#include <assert.h>

enum { BATCHES_PER_LIMIT = 64 };

uint64_t kl_allowance_left(const kl_allowance *allowance)
{
    return allowance->limit ? allowance->limit - allowance->used : UINT64_MAX;
}

size_t kl_allowance_suggest(const kl_allowance *allowance, double seconds)
{
    const uint64_t left = kl_allowance_left(allowance);
    const uint64_t affordable = kl_oracle_batch_size(allowance->oracle, seconds);
    const uint64_t patterns = KL_MIN(affordable, left / BATCHES_PER_LIMIT);
    return patterns ? patterns : left > 0;
}

kl_status kl_allowance_query(kl_allowance *allowance, const kl_block *inputs, kl_block *outputs,
                             size_t patterns, kl_error *err)
{
    assert(patterns <= kl_allowance_left(allowance));
    allowance->used += patterns;
    return kl_oracle_query(allowance->oracle, inputs, outputs, patterns, err);
}
