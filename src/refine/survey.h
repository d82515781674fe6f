/* Estimates, in one backward pass a page, what every option would do. Paths are traced one at a
 * time, so a change that reconverges may be misjudged: the counts only pick what to simulate. */
#ifndef KL_REFINE_SURVEY_H
#define KL_REFINE_SURVEY_H

#include "refine/board.h"

typedef struct {
    /* By option: patterns where taking it would reach a wrong output, and right ones alone. */
    uint32_t *fixes, *breaks;
    const kl_ids *only; /* the points to count for; NULL for all */
    bool *suspect;      /* by cell: feeds an output that has errors */
    /* By cell, for the page last traced: lanes where inverting it reaches any output, and a wrong
     * one. */
    kl_block *seen, *blamed;
} kl_survey;

void kl_survey_start(kl_survey *survey, const kl_choices *choices, kl_pool *pool);

/* Counts over all pages of the board. */
void kl_survey_take(kl_survey *survey, const kl_board *board);

/* Sets `seen` for one simulated page, in all its lanes. */
void kl_survey_trace(kl_survey *survey, const kl_board *board, const kl_board_page *page);

#endif
