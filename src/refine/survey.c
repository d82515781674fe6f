#include "refine/survey.h"

#include <string.h>

/* Past this many, more breaks change no decision, and counting them is most of the work. */
enum { ENOUGH_BREAKS = 256 };

void kl_survey_start(kl_survey *survey, const kl_choices *choices, kl_pool *pool)
{
    *survey = (kl_survey){.fixes = KL_NEW(pool, uint32_t, choices->options.count),
                          .breaks = KL_NEW(pool, uint32_t, choices->options.count),
                          .suspect = KL_NEW(pool, bool, choices->cells.count),
                          .seen = KL_NEW(pool, kl_block, choices->cells.count),
                          .blamed = KL_NEW(pool, kl_block, choices->cells.count)};
}

/* Carries the outputs' lanes, or with `wrong` those of their errors, back to every cell. */
KL_SIMD static void trace(const kl_board *board, const kl_board_page *page, const kl_block *wrong,
                          kl_block *lanes)
{
    const kl_choices *choices = board->choices;
    const kl_block *values = page->values;
    memset(lanes, 0, choices->cells.count * sizeof *lanes);
    for (size_t i = 0; i < choices->outputs.count; i++)
        if (!board->ignored[i])
            lanes[kl_node_of(choices->outputs.at[i])] |= wrong ? wrong[i] : kl_block_of(true);
    for (size_t index = choices->cells.count, first = kl_choices_first_gate(choices);
         index-- > first;) {
        if (!kl_board_is_live(board, index))
            continue;
        const kl_board_cell cell = board->cells[index];
        const kl_block here = lanes[index], select = kl_lit_value(values, cell.select);
        lanes[kl_node_of(cell.select)] |=
            here & (kl_lit_value(values, cell.low) ^ kl_lit_value(values, cell.high));
        lanes[kl_node_of(cell.low)] |= here & ~select;
        lanes[kl_node_of(cell.high)] |= here & select;
    }
}

void kl_survey_trace(kl_survey *survey, const kl_board *board, const kl_board_page *page)
{
    trace(board, page, NULL, survey->seen);
}

KL_SIMD static void count_page(kl_survey *survey, const kl_board *board, const kl_board_page *page)
{
    const kl_choices *choices = board->choices;
    for (size_t i = 0; i < (survey->only ? survey->only->count : choices->points.count); i++) {
        const size_t index = survey->only ? survey->only->at[i] : i;
        const kl_point point = choices->points.at[index];
        if (!kl_board_is_live(board, point.cell))
            continue;
        const kl_block seen = survey->seen[point.cell] & page->lanes;
        const kl_block blamed = page->errors ? survey->blamed[point.cell] : kl_block_of(false);
        const bool any_blamed = page->errors && kl_block_any(&blamed);
        for (uint32_t option = point.first; option < point.first + point.count; option++) {
            if (option == board->picks[index] ||
                (!any_blamed &&
                 survey->breaks[option] >= ENOUGH_BREAKS + 4 * survey->fixes[option]))
                continue;
            const kl_block changed =
                kl_cell_value(page->values, choices->options.at[option]) ^ page->values[point.cell];
            const kl_block fixes = changed & blamed, breaks = changed & seen & ~blamed;
            survey->breaks[option] += kl_block_count(&breaks);
            if (any_blamed)
                survey->fixes[option] += kl_block_count(&fixes);
        }
    }
}

static void mark_suspects(bool *suspect, const kl_board *board)
{
    const kl_choices *choices = board->choices;
    memset(suspect, 0, choices->cells.count);
    for (size_t i = 0; i < choices->outputs.count; i++)
        suspect[kl_node_of(choices->outputs.at[i])] |= board->errors[i] && !board->ignored[i];
    for (size_t index = choices->cells.count; index-- > 0;) {
        const kl_board_cell cell = board->cells[index];
        if (suspect[index])
            suspect[kl_node_of(cell.select)] = suspect[kl_node_of(cell.low)] =
                suspect[kl_node_of(cell.high)] = true;
    }
}

void kl_survey_take(kl_survey *survey, const kl_board *board)
{
    const size_t options = board->choices->options.count;
    memset(survey->fixes, 0, options * sizeof *survey->fixes);
    memset(survey->breaks, 0, options * sizeof *survey->breaks);
    for (size_t i = 0; i < board->pages.count; i++) {
        const kl_board_page *page = board->pages.at[i];
        if (!kl_block_any(&page->lanes))
            continue;
        trace(board, page, NULL, survey->seen);
        if (page->errors)
            trace(board, page, page->wrong, survey->blamed);
        count_page(survey, board, page);
    }
    mark_suspects(survey->suspect, board);
}
