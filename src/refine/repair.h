/* Mends a fault that no single change mends. A window of suspect points is left to the solver,
 * and all other points are held. Each proposal is simulated, and a pattern that it spoils joins
 * the formula. Where no proposal is left, the window widens. */
#ifndef KL_REFINE_REPAIR_H
#define KL_REFINE_REPAIR_H

#include "base/budget.h"
#include "refine/suspects.h"

typedef struct {
    kl_suspects suspects;
    kl_move *moves; /* the result */
    size_t move_count;

    kl_move *proposal, *reversal;
    uint32_t *slot_of_point; /* its place in the window, plus 1 */
    uint32_t *errors;        /* by output, under the proposal */
    kl_lit *map;
    uint8_t *reach;
} kl_repair;

void kl_repair_start(kl_repair *repair, const kl_choices *choices, kl_pool *pool);

/* Looks for moves that mend the fault, spoil no right output and lower the loss, in windows of up
 * to `max_window` points. Leaves the board as it was, and `move_count` 0 where it finds none. */
kl_status kl_repair_fault(kl_repair *repair, kl_board *board, const kl_survey *survey,
                          kl_fault fault, size_t max_window, kl_random *random,
                          const kl_budget *budget, kl_error *err);

#endif
