/* One choice for every point, kept simulated on pages of answered patterns. A change is simulated
 * event by event, through the cells that it alters alone. */
#ifndef KL_REFINE_BOARD_H
#define KL_REFINE_BOARD_H

#include "refine/choices.h"
#include "sim/sim.h"

typedef struct {
    kl_block *values;  /* by cell; the patterns are the values of the input cells */
    kl_block *answers; /* by output */
    kl_block *wrong;   /* by output, within `lanes` */
    kl_block lanes;    /* those that hold an answered pattern */
    uint64_t errors;
} kl_board_page;

typedef struct {
    uint32_t point, option;
} kl_move;

typedef struct {
    kl_pool pool;
    const kl_choices *choices;
    kl_board_cell *cells;
    uint32_t *picks;
    KL_VECTOR(kl_board_page *) pages;
    uint32_t *errors; /* by output, over all pages */
    uint64_t total_errors;

    bool *ignored;  /* by output */
    uint64_t *live; /* a bit for each cell that an output which is not ignored may depend on */

    /* The trial in progress: the cells that it changed, and the outputs among them. */
    uint64_t *pending;
    uint32_t *trail;
    kl_block *trail_values;
    size_t trail_count;
    uint32_t *touched;
    kl_block *touched_lanes;
    size_t touched_count;
} kl_board;

KL_INLINE kl_block kl_cell_value(const kl_block *values, kl_board_cell cell)
{
    const kl_block low = kl_lit_value(values, cell.low);
    return low ^ (kl_lit_value(values, cell.select) & (low ^ kl_lit_value(values, cell.high)));
}

/* An output with e errors has a loss of log(1 + e / KL_ERROR_FLOOR). Spoiling a right output is
 * then dear, while the logic behind a wrong one stays free to move. */
#define KL_ERROR_FLOOR 4.0F

double kl_errors_loss(const uint32_t *errors, size_t outputs);

kl_status kl_board_start(kl_board *board, const kl_choices *choices, const uint32_t *picks,
                         kl_error *err);
void kl_board_free(kl_board *board);

/* An empty page that the board owns but does not keep simulated; NULL where memory ran out. */
kl_board_page *kl_board_new_page(kl_board *board);

/* Simulates every cell of a page. */
void kl_board_simulate(const kl_board *board, kl_board_page *page);

/* Compares a simulated page with its answers. With `listed`, the page is one of `board->pages`,
 * and the board's counts follow. */
void kl_board_score(kl_board *board, kl_board_page *page, bool listed);

/* Leaves the outputs marked in `board->ignored` out of all trials, along with the cells that only
 * they need, whose values then go stale. */
void kl_board_narrow(kl_board *board);

/* Takes all outputs back in. */
void kl_board_widen(kl_board *board);

static inline bool kl_board_is_live(const kl_board *board, size_t cell)
{
    return board->live[cell / 64] >> cell % 64 & 1;
}

/* Sets a point's option and simulates nothing. */
void kl_board_set(kl_board *board, kl_move move);

/* Each starts a trial on one page, which kl_board_undo ends: the first inverts a cell in some
 * lanes, and the second follows up points that were just set. */
void kl_board_try_flip(kl_board *board, kl_board_page *page, uint32_t cell, const kl_block *lanes);
void kl_board_try_moves(kl_board *board, kl_board_page *page, const kl_move *moves, size_t count);
void kl_board_undo(kl_board *board, kl_board_page *page);

/* Lists up to `limit` gate cells, nearest to `cell` first, and returns their count. The list lasts
 * until the next trial. */
size_t kl_board_surroundings(kl_board *board, uint32_t cell, size_t limit, const uint32_t **cells);

/* Lists the moves that lead to `picks`, and returns their count. */
size_t kl_board_moves_to(const kl_board *board, const uint32_t *picks, kl_move *moves);

/* Makes the moves on all pages. */
void kl_board_play(kl_board *board, const kl_move *moves, size_t count);

#endif
