#include "oracle/allowance.h"

#include <assert.h>
#include <math.h>

enum { BATCHES_PER_LIMIT = 64 };

uint64_t kl_allowance_left(const kl_allowance *allowance)
{
    return allowance->limit ? allowance->limit - allowance->used : UINT64_MAX;
}

size_t kl_allowance_suggest(const kl_allowance *allowance, double seconds)
{
    const double affordable =
        fmin(seconds / kl_oracle_seconds_per_pattern(allowance->oracle), KL_LANES);
    const uint64_t left = kl_allowance_left(allowance);
    const uint64_t patterns = KL_MIN((uint64_t)affordable, left / BATCHES_PER_LIMIT);
    return patterns ? patterns : left > 0;
}

kl_status kl_allowance_query(kl_allowance *allowance, const kl_block *inputs, kl_block *outputs,
                             size_t patterns, kl_error *err)
{
    assert(patterns <= kl_allowance_left(allowance));
    allowance->used += patterns;
    return kl_oracle_query(allowance->oracle, inputs, outputs, patterns, err);
}
