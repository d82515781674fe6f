#include "refine/repair.h"

#include <math.h>
#include <string.h>

#include "sat/solver.h"

enum {
    FIRST_WINDOW = 12,
    NEIGHBOUR_CELLS = 96,
    NEIGHBOUR_POINTS = 6,
    CONFLICT_LIMIT = 2000,
    /* A window that needs more observations than this is given up. */
    BITS_PER_POINT = 3,
    SPARE_BITS = 40,
};
enum { REACHED = 1, NEEDED = 2 };

typedef struct {
    uint32_t point;
    kl_lit first_pick; /* the sources from here on say which option it takes */
    bool freed;        /* no longer assumed to stay as it is */
    bool tried;        /* a proposal has moved it */
} slot;

typedef struct {
    kl_repair *repair;
    kl_board *board;
    const kl_survey *survey;
    const kl_budget *budget;
    kl_random *random;
    kl_pool pool;
    KL_VECTOR(slot) window;   /* by falling suspicion */
    KL_VECTOR(kl_fault) bits; /* output bits that must come out right; the fault is the first */
    kl_ids cone;              /* cells that the window reaches, in order */
    kl_ids side;              /* other cells that those read */
    kl_fault latest;          /* the last bit that a proposal left wrong */
    size_t proposal_count;
    double best_loss;
    kl_aig aig;
    kl_solver solver;
} attempt;

/* What simulation says of a proposal. A page of NULL means that there is no such bit. */
typedef struct {
    kl_fault spoiled; /* right before, and wrong now */
    kl_fault left;    /* of the output in hand, and still wrong */
} verdict;

static void attempt_free(attempt *a)
{
    for (size_t i = 0; i < a->window.count; i++)
        a->repair->slot_of_point[a->window.at[i].point] = 0;
    kl_solver_free(&a->solver);
    kl_aig_free(&a->aig);
    kl_pool_free(&a->pool);
}

void kl_repair_start(kl_repair *repair, const kl_choices *choices, kl_pool *pool)
{
    const size_t points = choices->points.count;
    *repair = (kl_repair){.moves = KL_NEW(pool, kl_move, points),
                          .proposal = KL_NEW(pool, kl_move, points),
                          .reversal = KL_NEW(pool, kl_move, points),
                          .slot_of_point = KL_NEW(pool, uint32_t, points),
                          .errors = KL_NEW(pool, uint32_t, choices->outputs.count),
                          .map = KL_NEW(pool, kl_lit, choices->cells.count),
                          .reach = KL_NEW(pool, uint8_t, choices->cells.count)};
    kl_suspects_start(&repair->suspects, choices, pool);
}

static void admit(attempt *a, uint32_t point)
{
    if (point != KL_NONE && !a->repair->slot_of_point[point] &&
        KL_PUSH(&a->pool, a->window, (slot){.point = point}))
        a->repair->slot_of_point[point] = (uint32_t)a->window.count;
}

/* Wrong points hide each other mostly when they are close, so a point that the solver wanted to
 * move brings in those around it. */
static void admit_neighbours(attempt *a, uint32_t point)
{
    const kl_choices *choices = a->board->choices;
    const uint32_t *cells;
    const size_t count =
        kl_board_surroundings(a->board, choices->points.at[point].cell, NEIGHBOUR_CELLS, &cells);
    const size_t limit = a->window.count + NEIGHBOUR_POINTS;
    for (size_t i = 0; i < count && a->window.count < limit; i++)
        admit(a, choices->point_of_cell[cells[i]]);
}

/* Returns whether the window grew. */
static bool widen(attempt *a, size_t size)
{
    kl_suspects *suspects = &a->repair->suspects;
    kl_suspects_rank(suspects, a->board, a->survey, a->latest, a->random);
    const size_t before = a->window.count, halfway = (before + size) / 2;
    for (size_t i = 0; i < before && a->window.count < halfway; i++)
        if (a->window.at[i].tried)
            admit_neighbours(a, a->window.at[i].point);
    for (size_t i = 0; a->window.count < size && i < suspects->count; i++)
        admit(a, suspects->ranked[i].point);
    return a->window.count > before;
}

static void note_side_inputs(attempt *a, kl_board_cell form)
{
    const kl_lit inputs[] = {form.select, form.low, form.high};
    for (int i = 0; i < 3; i++)
        if (!a->repair->reach[kl_node_of(inputs[i])]) {
            a->repair->reach[kl_node_of(inputs[i])] = NEEDED;
            KL_PUSH(&a->pool, a->side, kl_node_of(inputs[i]));
        }
}

static void find_cone(attempt *a)
{
    const kl_choices *choices = a->board->choices;
    uint8_t *reach = a->repair->reach;
    memset(reach, 0, choices->cells.count);
    a->cone.count = a->side.count = 0;
    for (size_t i = 0; i < a->window.count; i++)
        reach[choices->points.at[a->window.at[i].point].cell] = REACHED;
    for (uint32_t cell = kl_choices_first_gate(choices); cell < choices->cells.count; cell++) {
        const kl_board_cell form = a->board->cells[cell];
        if (reach[cell] == REACHED) {
            const kl_point point = choices->points.at[choices->point_of_cell[cell]];
            for (uint32_t i = 0; i < point.count; i++)
                note_side_inputs(a, choices->options.at[point.first + i]);
        } else if ((reach[kl_node_of(form.select)] | reach[kl_node_of(form.low)] |
                    reach[kl_node_of(form.high)]) &
                   REACHED) {
            note_side_inputs(a, form);
            reach[cell] = REACHED;
        } else {
            continue;
        }
        KL_PUSH(&a->pool, a->cone, cell);
    }
}

/* Of a point's picks exactly one is true, so options of one value share a term. */
static kl_lit fold_point(attempt *a, const slot *s)
{
    const kl_choices *choices = a->board->choices;
    const kl_point point = choices->points.at[s->point];
    kl_lit values[KL_MAX_OPTIONS],
        result = values[0] =
            kl_cell_build(&a->aig, choices->options.at[point.first], a->repair->map);
    for (uint32_t i = 1; i < point.count; i++)
        values[i] = kl_cell_build(&a->aig, choices->options.at[point.first + i], a->repair->map);
    for (uint32_t i = 1; i < point.count; i++) {
        const kl_lit value = values[i];
        kl_lit picked = KL_FALSE;
        for (uint32_t j = i; j < point.count && value != values[0]; j++)
            if (values[j] == value) {
                picked = kl_aig_or(&a->aig, picked, s->first_pick + 2 * j);
                values[j] = values[0];
            }
        result = kl_aig_mux(&a->aig, picked, result, value);
    }
    return result;
}

static void require_bit(attempt *a, kl_fault bit)
{
    const kl_choices *choices = a->board->choices;
    const kl_lit output = choices->outputs.at[bit.output];
    kl_lit *map = a->repair->map;
    map[kl_node_of(output)] = kl_lane(&bit.page->values[kl_node_of(output)], bit.lane);
    for (size_t i = 0; i < a->side.count; i++)
        map[a->side.at[i]] = kl_lane(&bit.page->values[a->side.at[i]], bit.lane);
    for (size_t i = 0; i < a->cone.count && a->cone.at[i] <= kl_node_of(output); i++) {
        const uint32_t cell = a->cone.at[i], point = choices->point_of_cell[cell];
        const uint32_t place = point == KL_NONE ? 0 : a->repair->slot_of_point[point];
        const kl_board_cell form = a->board->cells[cell];
        const kl_lit select = kl_lit_mapped(map, form.select);
        if (place)
            map[cell] = kl_solver_settled(&a->solver, fold_point(a, &a->window.at[place - 1]));
        else if (select <= KL_TRUE)
            map[cell] = kl_lit_mapped(map, select ? form.high : form.low);
        else
            map[cell] = kl_cell_build(&a->aig, form, map);
    }
    kl_solver_require(&a->solver, kl_lit_mapped(map, output) ^
                                      !kl_lane(&bit.page->answers[bit.output], bit.lane));
}

static void start_formula(attempt *a)
{
    kl_aig_free(&a->aig);
    kl_aig_start(&a->aig, 0);
    kl_solver_start(&a->solver, &a->aig, a->budget);
    for (slot *s = a->window.at; s < a->window.at + a->window.count; s++) {
        kl_lit picks[KL_MAX_OPTIONS] = {0};
        const uint32_t count = a->board->choices->points.at[s->point].count;
        for (uint32_t i = 0; i < count; i++) {
            picks[i] = kl_aig_source(&a->aig);
            for (uint32_t j = 0; j < i; j++)
                kl_solver_clause(&a->solver, (kl_lit[]){picks[i] ^ 1, picks[j] ^ 1}, 2);
        }
        kl_solver_clause(&a->solver, picks, count);
        s->first_pick = picks[0];
        s->freed = false;
    }
    find_cone(a);
    for (size_t i = 0; i < a->bits.count && !a->pool.failed; i++)
        require_bit(a, a->bits.at[i]);
}

static kl_lit stays(const attempt *a, const slot *s)
{
    return s->first_pick +
           2 * (a->board->picks[s->point] - a->board->choices->points.at[s->point].first);
}

/* Solves with few points moved: all are assumed to stay, and each refutation frees the most
 * suspect point that it blames. */
static bool propose(attempt *a)
{
    slot *const end = a->window.at + a->window.count;
    for (;;) {
        for (slot *s = end; s-- > a->window.at;)
            if (!s->freed)
                kl_solver_assume(&a->solver, stays(a, s));
        const kl_answer answer = kl_solver_solve(&a->solver, CONFLICT_LIMIT);
        if (answer == KL_YES)
            break;
        slot *s = a->window.at;
        while (answer == KL_NO && s < end &&
               (s->freed || !kl_solver_blames(&a->solver, stays(a, s))))
            s++;
        if (answer == KL_UNDECIDED || s == end)
            return false;
        s->freed = true;
    }
    a->proposal_count = 0;
    for (slot *s = a->window.at; s < end; s++) {
        if (!s->freed || kl_solver_value(&a->solver, stays(a, s)))
            continue;
        const kl_point point = a->board->choices->points.at[s->point];
        uint32_t option = 0;
        while (!kl_solver_value(&a->solver, s->first_pick + 2 * option))
            option++;
        s->tried = true;
        a->repair->reversal[a->proposal_count] = (kl_move){s->point, a->board->picks[s->point]};
        a->repair->proposal[a->proposal_count++] = (kl_move){s->point, point.first + option};
    }
    return true;
}

static uint32_t some_lane(attempt *a, const kl_block *lanes)
{
    return (uint32_t)kl_block_next_around(lanes, kl_random_below(a->random, KL_LANES));
}

/* Reads a trial on one page. Outputs that are wrong anyway may get worse: where one control signal
 * feeds many of them, none could be mended otherwise. */
static void inspect_page(attempt *a, kl_board_page *page, verdict *v)
{
    const kl_board *board = a->board;
    const uint32_t target = a->bits.at[0].output;
    kl_block still_wrong = page->wrong[target];
    for (size_t t = 0; t < board->touched_count && !v->spoiled.page; t++) {
        const uint32_t output = board->touched[t];
        const kl_block flipped = board->touched_lanes[t] & page->lanes,
                       spoiled = flipped & ~page->wrong[output];
        if ((output == target || !board->errors[output]) && kl_block_any(&spoiled))
            v->spoiled = (kl_fault){page, some_lane(a, &spoiled), output};
        if (output == target)
            still_wrong &= ~flipped;
        a->repair->errors[output] += 2 * kl_block_count(&spoiled) - kl_block_count(&flipped);
    }
    if (kl_block_any(&still_wrong) && (!v->left.page || kl_random_bit(a->random)))
        v->left = (kl_fault){page, some_lane(a, &still_wrong), target};
}

static verdict try_proposal(attempt *a)
{
    kl_board *board = a->board;
    verdict v = {0};
    memcpy(a->repair->errors, board->errors, board->choices->outputs.count * sizeof *board->errors);
    for (size_t i = 0; i < a->proposal_count; i++)
        kl_board_set(board, a->repair->proposal[i]);
    for (size_t i = 0; i < board->pages.count && !v.spoiled.page; i++) {
        kl_board_try_moves(board, board->pages.at[i], a->repair->proposal, a->proposal_count);
        kl_board_undo(board, board->pages.at[i]);
        inspect_page(a, board->pages.at[i], &v);
    }
    for (size_t i = 0; i < a->proposal_count; i++)
        kl_board_set(board, a->repair->reversal[i]);
    return v;
}

/* A repair that also mends the output's other faults is likelier to be the true one, so a success
 * is kept and the search goes on. Returns whether the output came out wholly right. */
static bool search_window(attempt *a)
{
    kl_repair *repair = a->repair;
    start_formula(a);
    while (!kl_budget_spent(a->budget) && !a->pool.failed &&
           a->bits.count < SPARE_BITS + BITS_PER_POINT * a->window.count && propose(a)) {
        const verdict v = try_proposal(a);
        const double loss = v.spoiled.page
                                ? INFINITY
                                : kl_errors_loss(repair->errors, a->board->choices->outputs.count);
        const kl_fault next = v.spoiled.page ? v.spoiled : v.left;
        if (loss < a->best_loss) {
            a->best_loss = loss;
            repair->move_count = a->proposal_count;
            memcpy(repair->moves, repair->proposal, a->proposal_count * sizeof(kl_move));
        }
        if (!next.page)
            return true;
        if (!v.spoiled.page)
            a->latest = next;
        KL_PUSH(&a->pool, a->bits, next);
        require_bit(a, next);
    }
    return false;
}

kl_status kl_repair_fault(kl_repair *repair, kl_board *board, const kl_survey *survey,
                          kl_fault fault, size_t max_window, kl_random *random,
                          const kl_budget *budget, kl_error *err)
{
    KL_AUTO(attempt_free)
    attempt a = {
        .repair = repair, .board = board, .survey = survey, .budget = budget, .random = random};
    repair->move_count = 0;
    if (!KL_PUSH(&a.pool, a.bits, fault))
        return kl_no_memory(err);
    a.latest = fault;
    a.best_loss = kl_errors_loss(board->errors, board->choices->outputs.count);
    bool mended = false;
    for (size_t size = FIRST_WINDOW;
         size <= max_window && !mended && !kl_budget_spent(budget) && widen(&a, size); size *= 3) {
        mended = search_window(&a);
        KL_TRY(kl_solver_status(&a.solver, err));
    }
    return a.pool.failed ? kl_no_memory(err) : KL_OK;
}
