/* Goes through a worker's options, and has the solver find a pattern for each that the kept
 * patterns cannot tell from the present state. */
#include "refine/worker.h"
#include "sat/equivalence.h"

#define CONTEST_SECONDS 1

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
        kl_board_page *page = board->pages.at[i];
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

/* A point with an option that changes nothing, drawn at random; KL_NONE where there is none. */
static uint32_t pick_loose_cell(kl_worker *w)
{
    uint32_t cell = KL_NONE, seen = 0;
    for (size_t i = 0; i < w->points.count; i++) {
        const kl_point point = w->board.choices->points.at[w->points.at[i]];
        for (uint32_t option = point.first; option < point.first + point.count; option++)
            if (w->standings[option] == KL_OPTION_SAME && kl_random_below(&w->random, ++seen) == 0)
                cell = point.cell;
    }
    return cell;
}

kl_status kl_worker_contest(kl_worker *w, const kl_budget *budget, bool *possible, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_LOGIC(present);
    KL_LOGIC(rival);
    kl_board *board = &w->board;
    const uint32_t cell = pick_loose_cell(w);
    *possible = cell != KL_NONE;
    if (!*possible)
        return KL_OK;
    const uint32_t *picks =
        kl_pool_copy(&scratch, board->picks, board->choices->points.count, sizeof *picks);
    if (!picks)
        return kl_no_memory(err);
    KL_TRY(kl_worker_stray(w, cell, budget, err));
    const bool fits = !board->total_errors;
    if (fits)
        KL_TRY(kl_choices_logic(board->choices, board->cells, &rival, err));
    kl_board_play(board, w->repair.moves, kl_board_moves_to(board, picks, w->repair.moves));
    if (!fits)
        return KL_OK;
    kl_answer same;
    const kl_budget part = kl_budget_part(budget, CONTEST_SECONDS);
    KL_TRY(kl_choices_logic(board->choices, board->cells, &present, err));
    KL_TRY(kl_equivalent(&present, &rival, &part, &same, w->pattern, err));
    if (same == KL_NO)
        KL_TRY(kl_worker_keep_pattern(w, err));
    return kl_worker_flush(w, err);
}
