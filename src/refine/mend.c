/* Chooses which fault to repair next, and how hard to try. */
#include "refine/worker.h"

enum { SMALLEST_WINDOW = 36, LARGEST_WINDOW = 3000 };

static kl_fault pick_fault(kl_worker *w, uint32_t output)
{
    uint32_t skip = kl_random_below(&w->random, w->board.errors[output]);
    for (kl_board_page **page = w->board.pages.at;; page++) {
        const kl_block *wrong = &(*page)->wrong[output];
        const unsigned count = kl_block_count(wrong);
        if (skip < count)
            return (kl_fault){
                *page, (uint32_t)kl_block_next_around(wrong, kl_random_below(&w->random, KL_LANES)),
                output};
        skip -= count;
    }
}

/* Shallow outputs go first, since their faults spoil the deeper ones too, until they have resisted
 * for long. KL_NONE where all are right. */
static uint32_t pick_output(kl_worker *w, bool ignored)
{
    uint32_t best = KL_NONE;
    float lowest = 0;
    for (uint32_t output = 0; output < w->board.choices->outputs.count; output++) {
        if (!w->board.errors[output] || w->board.ignored[output] != ignored)
            continue;
        const float rank = (1 + 0.25F * w->failed_repairs[output]) *
                           w->depths[kl_node_of(w->board.choices->outputs.at[output])] *
                           (1 + 0.2F * (float)kl_random_unit(&w->random));
        if (best == KL_NONE || rank < lowest) {
            best = output;
            lowest = rank;
        }
    }
    return best;
}

/* Each window size gets about the same share of the time. */
static size_t window_after(unsigned failures)
{
    size_t window = SMALLEST_WINDOW;
    for (unsigned n = failures + 1; n % 3 == 0 && window * 3 < LARGEST_WINDOW; n /= 3)
        window *= 3;
    return window;
}

/* The most points on a path to each cell. */
static void measure_depths(kl_worker *w)
{
    const kl_choices *choices = w->board.choices;
    for (size_t index = 0; index < choices->cells.count; index++) {
        const kl_board_cell cell = w->board.cells[index];
        const float data =
            KL_MAX(w->depths[kl_node_of(cell.low)], w->depths[kl_node_of(cell.high)]);
        w->depths[index] = index ? KL_MAX(data, w->depths[kl_node_of(cell.select)]) +
                                       (float)(choices->point_of_cell[index] != KL_NONE)
                                 : 1;
    }
}

void kl_worker_pick_frontier(kl_worker *w, size_t count)
{
    measure_depths(w);
    for (size_t output = 0; output < w->board.choices->outputs.count; output++)
        w->board.ignored[output] = w->board.errors[output] > 0;
    for (uint32_t output; count && (output = pick_output(w, true)) != KL_NONE; count--)
        w->board.ignored[output] = false;
    kl_board_narrow(&w->board);
}

kl_status kl_worker_mend(kl_worker *w, const kl_budget *slice, kl_error *err)
{
    measure_depths(w);
    do {
        const uint32_t output = pick_output(w, false);
        if (output == KL_NONE)
            break;
        uint16_t *failures = &w->failed_repairs[output];
        KL_TRY(kl_repair_fault(&w->repair, &w->board, &w->survey, pick_fault(w, output),
                               window_after(*failures), &w->random, slice->parent, err));
        kl_ledger_play(w->ledger, &w->mark, &w->board, w->repair.moves, w->repair.move_count);
        *failures = (uint16_t)(w->board.errors[output] ? *failures + 1 : *failures / 2);
    } while (!kl_budget_spent(slice));
    return KL_OK;
}
