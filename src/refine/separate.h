/* Asks the solver for a pattern that tells the board's circuit from one that differs in a single
 * point. Once every such neighbour is told apart or proved the same, few wrong circuits can still
 * agree with all answers. */
#ifndef KL_REFINE_SEPARATE_H
#define KL_REFINE_SEPARATE_H

#include "refine/board.h"
#include "sat/solver.h"

typedef struct {
    kl_aig aig;
    kl_solver solver;
    unsigned calls;
    kl_board_cell *cells; /* the circuit in `aig` */
    kl_lit *base, *copy;  /* each cell's literal, as it is and under the move */
    kl_lit *onward;       /* by cell: it differs, and so does a chain of readers */
    uint32_t *changed;
    uint64_t *pending;
} kl_separator;

void kl_separator_start(kl_separator *separator, const kl_choices *choices, kl_pool *pool);
void kl_separator_free(kl_separator *separator);

/* Takes in the board's present circuit. */
void kl_separator_load(kl_separator *separator, const kl_board *board);

/* After KL_YES, `pattern` holds the inputs. */
kl_status kl_separate(kl_separator *separator, const kl_choices *choices, kl_move move,
                      int conflicts, kl_random *random, const kl_budget *budget, uint8_t *pattern,
                      kl_answer *answer, kl_error *err);

#endif
