/* Goes through a worker's options, and has the solver find a pattern for each that the kept
 * patterns cannot tell from the present state. */
#include "refine/worker.h"

enum {
    SURELY_SEEN = 64, /* breaks in the survey, past which no simulation need confirm them */
    SEPARATION_CONFLICTS = 1000,
};

/* The survey can be wrong both ways, so this simulates the move. */
static bool board_tells_apart(kl_worker *w, kl_move move)
{
    kl_board *board = &w->board;
    const kl_move back = {move.point, board->picks[move.point]};
    bool apart = false;
    kl_board_set(board, move);
    for (size_t i = w->mark.first_page; i < board->pages.count && !apart; i++) {
        kl_page *page = board->pages.at[i];
        kl_board_try_moves(board, page, &move, 1);
        kl_board_undo(board, page);
        for (size_t t = 0; t < board->touched_count && !apart; t++) {
            const kl_block lanes = board->touched_lanes[t] & page->lanes;
            apart = kl_block_any(&lanes);
        }
    }
    kl_board_set(board, back);
    return apart;
}

static kl_status separate_option(kl_worker *w, kl_move move, const kl_budget *budget, kl_error *err)
{
    kl_answer answer;
    KL_TRY(kl_separate(&w->separator, w->board.choices, move, SEPARATION_CONFLICTS, &w->random,
                       budget, w->pattern, &answer, err));
    w->standings[move.option] = answer == KL_NO ? KL_OPTION_SAME : KL_OPTION_ASKED;
    return answer == KL_YES ? kl_worker_keep_pattern(w, err) : KL_OK;
}

kl_status kl_worker_separate(kl_worker *w, const kl_budget *slice, kl_error *err)
{
    const kl_choices *choices = w->board.choices;
    kl_separator_load(&w->separator, &w->board);
    for (; w->next_to_separate < w->points.count && !kl_budget_spent(slice);
         w->next_to_separate++) {
        const uint32_t index = w->points.at[w->next_to_separate];
        const kl_point point = choices->points.at[index];
        for (kl_move move = {index, point.first}; move.option < point.first + point.count;
             move.option++)
            if (move.option != w->board.picks[index] &&
                w->standings[move.option] == KL_OPTION_OPEN &&
                kl_ledger_affordable(w->ledger, 0, true) &&
                w->survey.breaks[move.option] < SURELY_SEEN && !board_tells_apart(w, move))
                KL_TRY(separate_option(w, move, slice->parent, err));
    }
    return kl_worker_flush(w, err);
}
