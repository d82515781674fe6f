#ifndef KL_SAT_EQUIVALENCE_H
#define KL_SAT_EQUIVALENCE_H

#include "logic/logic.h"
#include "sat/solver.h"

/* Whether two circuits agree on all outputs, for every input, every key and whatever their loops
 * hold. Ports pair by position; so do key bits, of which either may have more. After KL_NO,
 * `witness` holds data inputs on which they differ; it may be NULL. */
kl_status kl_equivalent(const kl_logic *first, const kl_logic *second, const kl_budget *budget,
                        kl_answer *equivalent, uint8_t *witness, kl_error *err);

#endif
