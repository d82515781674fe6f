/* Two anneals get stuck in different places. Their differences fall into local groups, and each
 * group can be taken from whichever state does better with it. */
#ifndef KL_REFINE_CROSSOVER_H
#define KL_REFINE_CROSSOVER_H

#include "base/budget.h"
#include "refine/board.h"

/* Leaves on the board a mix of its state and `other` that is no worse than either. `other` is
 * overwritten. */
kl_status kl_crossover(kl_board *board, uint32_t *other, const kl_budget *budget, kl_error *err);

#endif
