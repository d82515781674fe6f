#include "refine/crossover.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOSS_WEIGHT 20 /* against the prior */

typedef struct {
    kl_board *board;
    uint32_t *other;
    kl_move *moves;
    uint32_t *parent, *next; /* by point: union-find, and the members of each group */
    uint32_t *label;         /* by cell: a differing point upstream */
    uint8_t *range;          /* by cell: how many more cells its label reaches */
    double loss;
} mixer;

static double output_loss(const kl_board *board)
{
    return LOSS_WEIGHT * kl_errors_loss(board->errors, board->choices->outputs.count);
}

/* Swaps the two states at these points, and returns what that adds to the prior's cost. */
static double exchange(mixer *m, size_t count)
{
    const float *cost = m->board->choices->cost;
    double added = 0;
    for (kl_move *move = m->moves; move < m->moves + count; move++) {
        move->option = m->other[move->point];
        m->other[move->point] = m->board->picks[move->point];
        added += cost[move->option] - cost[m->other[move->point]];
    }
    kl_board_play(m->board, m->moves, count);
    return added;
}

static void exchange_if_better(mixer *m, size_t count)
{
    const double added = exchange(m, count), loss = output_loss(m->board);
    if (loss + added < m->loss)
        m->loss = loss;
    else
        exchange(m, count);
}

static uint32_t root_of(uint32_t *parent, uint32_t point)
{
    while (parent[point] != point)
        point = parent[point] = parent[parent[point]];
    return point;
}

static void inherit(mixer *m, uint32_t cell, kl_board_cell form)
{
    const uint32_t inputs[] = {kl_node_of(form.select), kl_node_of(form.low),
                               kl_node_of(form.high)};
    for (int i = 0; i < 3; i++) {
        if (m->range[inputs[i]] < 2)
            continue;
        if (m->range[cell])
            m->parent[root_of(m->parent, m->label[inputs[i]])] = root_of(m->parent, m->label[cell]);
        else
            m->label[cell] = m->label[inputs[i]];
        m->range[cell] = (uint8_t)KL_MAX(m->range[cell], m->range[inputs[i]] - 1);
    }
}

/* Differences belong together where their effects meet within `radius` cells. */
static void form_groups(mixer *m, uint8_t radius)
{
    const kl_choices *choices = m->board->choices;
    for (uint32_t point = 0; point < choices->points.count; point++) {
        m->parent[point] = point;
        m->next[point] = KL_NONE;
    }
    for (uint32_t cell = kl_choices_first_gate(choices); cell < choices->cells.count; cell++) {
        const uint32_t point = m->label[cell] = choices->point_of_cell[cell];
        const bool differs = point != KL_NONE && m->other[point] != m->board->picks[point];
        m->range[cell] = differs ? (uint8_t)(radius + 1) : 0;
        inherit(m, cell, m->board->cells[cell]);
        if (differs)
            inherit(m, cell, choices->options.at[m->other[point]]);
    }
    for (uint32_t point = 0; point < choices->points.count; point++) {
        const uint32_t root = root_of(m->parent, point);
        if (root != point) {
            m->next[point] = m->next[root];
            m->next[root] = point;
        }
    }
}

kl_status kl_crossover(kl_board *board, uint32_t *other, const kl_budget *budget, kl_error *err)
{
    static const uint8_t radii[] = {12, 5, 2, 1};
    KL_SCRATCH(scratch);
    const size_t points = board->choices->points.count, cells = board->choices->cells.count;
    mixer m = {board,
               other,
               KL_NEW(&scratch, kl_move, points),
               KL_NEW(&scratch, uint32_t, points),
               KL_NEW(&scratch, uint32_t, points),
               KL_NEW(&scratch, uint32_t, cells),
               KL_NEW(&scratch, uint8_t, cells),
               output_loss(board)};
    if (scratch.failed)
        return kl_no_memory(err);
    size_t count = kl_board_moves_to(board, other, m.moves);
    exchange_if_better(&m, count);
    for (size_t pass = 0; pass < KL_COUNT(radii); pass++) {
        form_groups(&m, radii[pass]);
        for (uint32_t root = 0; root < points; root++) {
            if (m.parent[root] != root || other[root] == board->picks[root] ||
                kl_budget_spent(budget))
                continue;
            count = 0;
            for (uint32_t point = root; point != KL_NONE; point = m.next[point])
                m.moves[count++].point = point;
            exchange_if_better(&m, count);
        }
    }
    return KL_OK;
}
