/* The locks among which `recommend` chooses: every scheme at a few sizes. */
#ifndef KL_ADVISE_CANDIDATES_H
#define KL_ADVISE_CANDIDATES_H

#include "locks/lock.h"

#define KL_DEFAULT_ALPHA 0.5

/* Percent of the gates, as `lock --scale` takes it. A study names them "5%" and so on. */
#define KL_CANDIDATE_SCALES \
    {                       \
        5, 10, 25           \
    }

#endif
