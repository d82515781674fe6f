#include "refine/separate.h"

#include <string.h>

/* Most neighbours that are the same circuit show it within a few cells of the move. */
enum { NEAR_CELLS = 24 };

/* Each answer assigns every variable, so the solver must not gather many cones. */
enum { CALLS_PER_SOLVER = 20 };

void kl_separator_start(kl_separator *separator, const kl_choices *choices, kl_pool *pool)
{
    const size_t cells = choices->cells.count;
    *separator = (kl_separator){.cells = KL_NEW(pool, kl_board_cell, cells),
                                .base = KL_NEW(pool, kl_lit, cells),
                                .copy = KL_NEW(pool, kl_lit, cells),
                                .changed = KL_NEW(pool, uint32_t, cells),
                                .onward = KL_NEW(pool, kl_lit, cells),
                                .pending = KL_NEW(pool, uint64_t, cells / 64 + 1)};
}

void kl_separator_free(kl_separator *separator)
{
    kl_solver_free(&separator->solver);
    kl_aig_free(&separator->aig);
}

void kl_separator_load(kl_separator *s, const kl_board *board)
{
    const kl_choices *choices = board->choices;
    kl_separator_free(s);
    memcpy(s->cells, board->cells, choices->cells.count * sizeof(kl_board_cell));
    kl_choices_instantiate(choices, s->cells, &s->aig, s->base);
    memcpy(s->copy, s->base, choices->cells.count * sizeof(kl_lit));
    s->calls = 0;
}

/* Builds the changed circuit for at most `limit` cells. Returns their count, and in `*end` the cell
 * before which all are built. */
static size_t build_copy(kl_separator *s, const kl_choices *choices, kl_move move, size_t limit,
                         uint32_t *end)
{
    const uint32_t root = choices->points.at[move.point].cell;
    size_t count = 0;
    *end = KL_NONE;
    s->pending[root / 64] |= (uint64_t)1 << root % 64;
    for (size_t word = root / 64; word <= choices->cells.count / 64; word++)
        for (; s->pending[word]; s->pending[word] &= s->pending[word] - 1) {
            const uint32_t cell = (uint32_t)(word * 64 + __builtin_ctzll(s->pending[word]));
            if (count == limit) {
                *end = KL_MIN(*end, cell);
                continue;
            }
            s->copy[cell] = kl_cell_build(
                &s->aig, cell == root ? choices->options.at[move.option] : s->cells[cell], s->copy);
            if (s->copy[cell] == s->base[cell])
                continue;
            s->changed[count++] = cell;
            for (uint32_t i = choices->first_reader[cell]; i < choices->first_reader[cell + 1]; i++)
                s->pending[choices->readers[i] / 64] |= (uint64_t)1 << choices->readers[i] % 64;
        }
    return count;
}

static bool reads(kl_board_cell form, uint32_t cell)
{
    return kl_node_of(form.select) == cell || kl_node_of(form.low) == cell ||
           kl_node_of(form.high) == cell;
}

/* A difference must run along a chain of differing cells to an output, or out of the part that was
 * built. Saying so lets the solver refute a blocked change where it is blocked. Returns the literal
 * that starts a chain at the move. */
static kl_lit require_chains(kl_separator *s, const kl_choices *choices, size_t count, uint32_t end)
{
    kl_lit *onward = s->onward, starts = KL_FALSE;
    for (size_t i = count; i-- > 0;) {
        const uint32_t cell = s->changed[i];
        kl_lit continues = choices->first_output[cell] != KL_NONE;
        for (uint32_t r = choices->first_reader[cell]; r < choices->first_reader[cell + 1]; r++) {
            const uint32_t reader = choices->readers[r];
            if (reads(s->cells[reader], cell))
                continues = kl_aig_or(&s->aig, continues,
                                      reader >= end                        ? KL_TRUE
                                      : s->copy[reader] != s->base[reader] ? onward[reader]
                                                                           : KL_FALSE);
        }
        starts = onward[cell] =
            kl_aig_and(&s->aig, continues, kl_aig_xor(&s->aig, s->base[cell], s->copy[cell]));
    }
    return starts;
}

kl_status kl_separate(kl_separator *s, const kl_choices *choices, kl_move move, int conflicts,
                      kl_random *random, const kl_budget *budget, uint8_t *pattern,
                      kl_answer *answer, kl_error *err)
{
    if (s->calls++ % CALLS_PER_SOLVER == 0)
        kl_solver_start(&s->solver, &s->aig, budget);
    uint32_t end = 0;
    *answer = KL_YES;
    for (size_t limit = NEAR_CELLS; *answer == KL_YES && end != KL_NONE; limit = SIZE_MAX) {
        const size_t count = build_copy(s, choices, move, limit, &end);
        const kl_lit differs = require_chains(s, choices, count, end);
        for (size_t i = 0; i < count; i++)
            s->copy[s->changed[i]] = s->base[s->changed[i]];
        *answer = differs == KL_FALSE ? KL_NO : kl_solver_possible(&s->solver, differs, conflicts);
    }
    if (*answer == KL_YES)
        kl_solver_read_sources(&s->solver, random, pattern, choices->inputs);
    return kl_solver_status(&s->solver, err);
}
