#include "refine/board.h"

#include <math.h>
#include <string.h>

double kl_errors_loss(const uint32_t *errors, size_t outputs)
{
    double loss = 0;
    for (size_t i = 0; i < outputs; i++)
        if (errors[i])
            loss += log1p(errors[i] / (double)KL_ERROR_FLOOR);
    return loss;
}

kl_status kl_board_start(kl_board *board, const kl_choices *choices, const uint32_t *picks,
                         kl_error *err)
{
    const size_t cells = choices->cells.count, outputs = choices->outputs.count;
    kl_pool *pool = &board->pool;
    board->choices = choices;
    board->cells = kl_pool_copy(pool, choices->cells.at, cells, sizeof(kl_board_cell));
    board->picks = KL_NEW(pool, uint32_t, choices->points.count);
    board->errors = KL_NEW(pool, uint32_t, outputs);
    board->pending = KL_NEW(pool, uint64_t, cells / 64 + 1);
    board->live = KL_NEW(pool, uint64_t, cells / 64 + 1);
    board->ignored = KL_NEW(pool, bool, outputs);
    board->trail = KL_NEW(pool, uint32_t, cells);
    board->trail_values = KL_NEW(pool, kl_block, cells);
    board->touched = KL_NEW(pool, uint32_t, outputs);
    board->touched_lanes = KL_NEW(pool, kl_block, outputs);
    if (pool->failed)
        return kl_no_memory(err);
    for (uint32_t point = 0; point < choices->points.count; point++)
        kl_board_set(board, (kl_move){point, picks[point]});
    kl_board_widen(board);
    return KL_OK;
}

void kl_board_free(kl_board *board)
{
    kl_pool_free(&board->pool);
}

kl_board_page *kl_board_new_page(kl_board *board)
{
    const size_t cells = board->choices->cells.count, outputs = board->choices->outputs.count;
    kl_board_page *page = KL_NEW(&board->pool, kl_board_page, 1);
    kl_block *blocks = KL_NEW(&board->pool, kl_block, cells + 2 * outputs);
    if (board->pool.failed)
        return NULL;
    *page = (kl_board_page){
        .values = blocks, .answers = blocks + cells, .wrong = blocks + cells + outputs};
    return page;
}

KL_SIMD static void simulate(const kl_board *board, kl_block *values)
{
    const kl_board_cell *cells = board->cells;
    for (size_t cell = kl_choices_first_gate(board->choices), end = board->choices->cells.count;
         cell < end; cell++)
        values[cell] = kl_cell_value(values, cells[cell]);
}

void kl_board_simulate(const kl_board *board, kl_board_page *page)
{
    simulate(board, page->values);
}

KL_INLINE void score_output(kl_board *board, kl_board_page *page, size_t output, bool listed)
{
    const kl_block wrong =
        (kl_lit_value(page->values, board->choices->outputs.at[output]) ^ page->answers[output]) &
        page->lanes;
    const int64_t change = (int64_t)kl_block_count(&wrong) - kl_block_count(&page->wrong[output]);
    page->wrong[output] = wrong;
    page->errors += change;
    if (listed) {
        board->errors[output] += (uint32_t)change;
        board->total_errors += change;
    }
}

KL_SIMD static void score(kl_board *board, kl_board_page *page, bool listed)
{
    for (size_t output = 0; output < board->choices->outputs.count; output++)
        score_output(board, page, output, listed);
}

void kl_board_score(kl_board *board, kl_board_page *page, bool listed)
{
    score(board, page, listed);
}

KL_INLINE void set_bit(uint64_t *bits, size_t index)
{
    bits[index / 64] |= (uint64_t)1 << index % 64;
}

void kl_board_narrow(kl_board *board)
{
    const kl_choices *choices = board->choices;
    memset(board->live, 0, (choices->cells.count / 64 + 1) * sizeof *board->live);
    for (size_t output = 0; output < choices->outputs.count; output++)
        if (!board->ignored[output])
            set_bit(board->live, kl_node_of(choices->outputs.at[output]));
    for (size_t cell = choices->cells.count; cell-- > 0;)
        for (uint32_t i = choices->first_reader[cell]; i < choices->first_reader[cell + 1]; i++)
            if (kl_board_is_live(board, choices->readers[i]))
                set_bit(board->live, cell);
}

void kl_board_widen(kl_board *board)
{
    memset(board->ignored, false, board->choices->outputs.count);
    memset(board->live, 0xff, (board->choices->cells.count / 64 + 1) * sizeof *board->live);
    for (size_t i = 0; i < board->pages.count; i++) {
        kl_board_simulate(board, board->pages.at[i]);
        kl_board_score(board, board->pages.at[i], true);
    }
}

void kl_board_set(kl_board *board, kl_move move)
{
    board->picks[move.point] = move.option;
    board->cells[board->choices->points.at[move.point].cell] =
        board->choices->options.at[move.option];
}

/* The words of `pending` that may have a bit set. */
typedef struct {
    size_t first, last;
} span;

KL_INLINE void schedule(uint64_t *pending, span *words, uint32_t cell)
{
    set_bit(pending, cell);
    words->last = KL_MAX(words->last, cell / 64);
}

KL_INLINE void change_cell(kl_board *board, kl_block *values, span *words, uint32_t cell,
                           const kl_block *lanes)
{
    const kl_choices *choices = board->choices;
    board->trail[board->trail_count] = cell;
    board->trail_values[board->trail_count++] = values[cell];
    values[cell] ^= *lanes;
    for (uint32_t i = choices->first_reader[cell], end = choices->first_reader[cell + 1]; i < end;
         i++)
        schedule(board->pending, words, choices->readers[i]);
    for (uint32_t output = choices->first_output[cell]; output != KL_NONE;
         output = choices->next_output[output]) {
        board->touched[board->touched_count] = output;
        board->touched_lanes[board->touched_count] = *lanes;
        board->touched_count += !board->ignored[output];
    }
}

/* Cells are in topological order, so one sweep over the pending bits visits each once. */
KL_INLINE void propagate(kl_board *board, kl_block *values, span words)
{
    uint64_t *pending = board->pending;
    for (size_t word = words.first; word <= words.last; word++)
        while ((pending[word] &= board->live[word]) != 0) {
            const uint32_t cell = (uint32_t)(word * 64 + __builtin_ctzll(pending[word]));
            pending[word] &= pending[word] - 1;
            const kl_block lanes = kl_cell_value(values, board->cells[cell]) ^ values[cell];
            if (kl_block_any(&lanes))
                change_cell(board, values, &words, cell, &lanes);
        }
}

KL_SIMD static void try_flip(kl_board *board, kl_block *values, uint32_t cell,
                             const kl_block *lanes)
{
    span words = {cell / 64, cell / 64};
    board->trail_count = board->touched_count = 0;
    change_cell(board, values, &words, cell, lanes);
    propagate(board, values, words);
}

void kl_board_try_flip(kl_board *board, kl_board_page *page, uint32_t cell, const kl_block *lanes)
{
    try_flip(board, page->values, cell, lanes);
}

KL_SIMD static void try_moves(kl_board *board, kl_block *values, const kl_move *moves, size_t count)
{
    span words = {SIZE_MAX, 0};
    board->trail_count = board->touched_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t cell = board->choices->points.at[moves[i].point].cell;
        schedule(board->pending, &words, cell);
        words.first = KL_MIN(words.first, cell / 64);
    }
    propagate(board, values, words);
}

void kl_board_try_moves(kl_board *board, kl_board_page *page, const kl_move *moves, size_t count)
{
    try_moves(board, page->values, moves, count);
}

KL_SIMD static void undo(const kl_board *board, kl_block *values)
{
    for (size_t i = 0, end = board->trail_count; i < end; i++)
        values[board->trail[i]] = board->trail_values[i];
}

void kl_board_undo(kl_board *board, kl_board_page *page)
{
    undo(board, page->values);
}

KL_SIMD static void score_touched(kl_board *board, kl_board_page *page)
{
    for (size_t i = 0; i < board->touched_count; i++)
        score_output(board, page, board->touched[i], true);
}

size_t kl_board_moves_to(const kl_board *board, const uint32_t *picks, kl_move *moves)
{
    size_t count = 0;
    for (uint32_t point = 0; point < board->choices->points.count; point++)
        if (board->picks[point] != picks[point])
            moves[count++] = (kl_move){point, picks[point]};
    return count;
}

void kl_board_play(kl_board *board, const kl_move *moves, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kl_board_set(board, moves[i]);
    for (size_t i = 0; i < board->pages.count; i++) {
        if (!kl_block_any(&board->pages.at[i]->lanes))
            continue;
        try_moves(board, board->pages.at[i]->values, moves, count);
        score_touched(board, board->pages.at[i]);
    }
}

size_t kl_board_surroundings(kl_board *board, uint32_t cell, size_t limit, const uint32_t **cells)
{
    enum { MAX_READERS = 16 }; /* a net with more is no neighbour of them all */
    const kl_choices *choices = board->choices;
    uint32_t *queue = board->trail;
    uint64_t *listed = board->pending;
    size_t count = 1;
    queue[0] = cell;
    set_bit(listed, cell);
    for (size_t head = 0; head < count; head++) {
        const kl_board_cell form = board->cells[queue[head]];
        const kl_lit inputs[] = {form.select, form.low, form.high};
        const uint32_t first = choices->first_reader[queue[head]],
                       readers = choices->first_reader[queue[head] + 1] - first;
        for (uint32_t i = 0; i < 3 + KL_MIN(readers, MAX_READERS) && count < limit; i++) {
            const uint32_t next = i < 3 ? kl_node_of(inputs[i]) : choices->readers[first + i - 3];
            if (next < kl_choices_first_gate(choices) || listed[next / 64] >> next % 64 & 1)
                continue;
            set_bit(listed, next);
            queue[count++] = next;
        }
    }
    for (size_t i = 0; i < count; i++)
        listed[queue[i] / 64] = 0;
    *cells = queue;
    return count;
}
