/* Ranks the points that could be to blame for one wrong output of one pattern. */
#ifndef KL_REFINE_SUSPECTS_H
#define KL_REFINE_SUSPECTS_H

#include "refine/survey.h"

typedef struct {
    kl_board_page *page;
    uint32_t lane, output;
} kl_fault;

typedef struct {
    float price;
    uint32_t point;
} kl_suspect;

typedef struct {
    kl_suspect *ranked; /* cheapest first */
    size_t count;
    float (*to_set)[2]; /* by cell: the price of making it 0, and 1 */
    float *to_show;     /* by cell: the price of letting a change there reach the output */
    float *prices;      /* by option */
    bool *in_cone;
} kl_suspects;

void kl_suspects_start(kl_suspects *suspects, const kl_choices *choices, kl_pool *pool);

/* An option is cheap where the prior likes it and few patterns speak against it. A point's price
 * is that of the cheapest set of changes, its own among them, that mends the fault, reckoned as if
 * the circuit were a tree. */
void kl_suspects_rank(kl_suspects *suspects, const kl_board *board, const kl_survey *survey,
                      kl_fault fault, kl_random *random);

#endif
