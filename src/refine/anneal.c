/* Annealing raises the weight of the errors against the prior and the noise. */
#include <math.h>
#include <string.h>

#include "refine/crossover.h"
#include "refine/worker.h"

#define FIRST_WEIGHT 3.0F
#define LAST_WEIGHT 16.0F
/* A reheat starts somewhere between these. */
#define HOTTEST_WEIGHT 0.5F
#define MILDEST_WEIGHT 8.0F
/* The part of a reheat that has the failing patterns over-represented. */
#define FOCUSED_SHARE 0.7
/* How often a reheat takes in whole cones. */
#define WHOLE_CONE_CHANCE 0.25
#define WHOLE_FRONTIER_CHANCE 0.7

enum {
    SHORTEST_REHEAT = 20,
    QUIET_SWEEPS = 2,
    SMALLEST_REGION = 60,
    LARGEST_REGION = 2000,
    LARGEST_FRONTIER = 12,
    POINTS_PER_CLOCK_CHECK = 16,
};

static float between(float first, float last, double progress)
{
    return first * powf(last / first, (float)progress);
}

static bool out_of_time(const kl_budget *budget, size_t points_done)
{
    return points_done % POINTS_PER_CLOCK_CHECK == 0 && kl_budget_spent(budget);
}

static bool resample(kl_worker *w, uint32_t point, float weight, kl_move *move)
{
    *move = (kl_move){point,
                      kl_gibbs_sample(&w->gibbs, &w->board, &w->survey, point, weight, &w->random)};
    return move->option != w->board.picks[point];
}

void kl_worker_sweep(kl_worker *w, double progress, const kl_budget *budget)
{
    const float weight = between(FIRST_WEIGHT, LAST_WEIGHT, progress);
    for (size_t i = 0; i < w->points.count && !out_of_time(budget, i); i++) {
        kl_move move;
        const bool moves = resample(w, w->points.at[i], weight, &move);
        kl_ledger_play(w->ledger, &w->mark, &w->board, &move, moves);
    }
}

/* Crosses the board, which may have strayed, with `other`, and shares where the result differs from
 * `shared`. */
static kl_status share_mix(kl_worker *w, const uint32_t *shared, uint32_t *other,
                           const kl_budget *budget, kl_error *err)
{
    KL_TRY(kl_crossover(&w->board, other, budget, err));
    kl_move *moves = w->repair.moves;
    const size_t count = kl_board_moves_to(&w->board, shared, moves);
    for (size_t i = 0; i < count; i++)
        moves[i].option = w->board.picks[moves[i].point];
    kl_ledger_play(w->ledger, &w->mark, &w->board, moves, count);
    return KL_OK;
}

kl_status kl_worker_mix(kl_worker *w, uint32_t *picks, const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_ledger_play(w->ledger, &w->mark, &w->board, NULL, 0);
    const uint32_t *shared =
        kl_pool_copy(&scratch, w->board.picks, w->board.choices->points.count, sizeof *shared);
    return shared ? share_mix(w, shared, picks, budget, err) : kl_no_memory(err);
}

/* The last sweeps have no noise, so that what no pattern decides returns to the prior. */
static void anneal_region(kl_worker *w, const bool *region, size_t sweeps, size_t quiet_sweeps,
                          const kl_budget *budget)
{
    const kl_choices *choices = w->board.choices;
    const float first = between(HOTTEST_WEIGHT, MILDEST_WEIGHT, kl_random_unit(&w->random));
    for (size_t sweep = 0; sweep < sweeps && !kl_budget_spent(budget); sweep++) {
        const float weight = between(first, LAST_WEIGHT, (double)sweep / (double)sweeps);
        if (sweep == (size_t)(FOCUSED_SHARE * (double)sweeps))
            kl_worker_unfocus(w);
        if (sweep && sweep % 2 == 0)
            kl_survey_take(&w->survey, &w->board);
        for (size_t cell = 0; cell < choices->cells.count; cell++)
            w->survey.suspect[cell] = region[cell] && sweep + quiet_sweeps < sweeps;
        for (uint32_t point = 0; point < choices->points.count && !out_of_time(budget, point);
             point++) {
            kl_move move;
            if (region[choices->points.at[point].cell] && resample(w, point, weight, &move))
                kl_board_play(&w->board, &move, 1);
        }
    }
}

/* A point where a change would mend much for what it spoils, drawn at random. */
static uint32_t pick_centre(kl_worker *w)
{
    const kl_choices *choices = w->board.choices;
    uint32_t centre = 0;
    double total = 0;
    for (uint32_t index = 0; index < choices->points.count; index++) {
        const kl_point point = choices->points.at[index];
        double promise = 0;
        for (uint32_t option = point.first; option < point.first + point.count; option++) {
            const double fixes = w->survey.fixes[option];
            promise = fmax(promise, fixes / (1 + fixes + w->survey.breaks[option]));
        }
        total += promise;
        if (promise > 0 && kl_random_unit(&w->random) * total < promise)
            centre = index;
    }
    return choices->points.at[centre].cell;
}

static size_t draw_surroundings(kl_worker *w, uint32_t cell, const uint32_t **cells)
{
    const float limit = between(SMALLEST_REGION, LARGEST_REGION, kl_random_unit(&w->random));
    return kl_board_surroundings(&w->board, cell, (size_t)limit, cells);
}

/* The cones of all wrong outputs, or a part of them, which takes less time for a try. */
static void pick_region(kl_worker *w, bool frontier, bool *region)
{
    const size_t all = w->board.choices->cells.count;
    if (kl_random_unit(&w->random) < (frontier ? WHOLE_FRONTIER_CHANCE : WHOLE_CONE_CHANCE)) {
        memcpy(region, w->survey.suspect, all);
        return;
    }
    const uint32_t *cells;
    const size_t count = draw_surroundings(w, pick_centre(w), &cells);
    for (size_t i = 0; i < count; i++)
        region[cells[i]] = w->survey.suspect[cells[i]];
}

kl_status kl_worker_reheat(kl_worker *w, bool frontier, const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_choices *choices = w->board.choices;
    uint32_t *shared = KL_NEW(&scratch, uint32_t, choices->points.count),
             *other = KL_NEW(&scratch, uint32_t, choices->points.count);
    bool *region = KL_NEW(&scratch, bool, choices->cells.count);
    if (scratch.failed)
        return kl_no_memory(err);
    KL_TRY(kl_worker_focus(w, budget, err));
    if (frontier)
        kl_worker_pick_frontier(w,
                                (size_t)between(1, LARGEST_FRONTIER, kl_random_unit(&w->random)));
    kl_survey_take(&w->survey, &w->board);
    pick_region(w, frontier, region);
    /* Every fourth reheat is twice as long, every sixteenth four times, and so on. */
    anneal_region(w, region, (size_t)SHORTEST_REHEAT << __builtin_ctzll(++w->reheats) / 2,
                  QUIET_SWEEPS, budget);
    kl_worker_unfocus(w);
    if (frontier)
        kl_board_widen(&w->board);
    kl_ledger_read(w->ledger, &w->mark, shared);
    memcpy(other, shared, choices->points.count * sizeof *other);
    return share_mix(w, shared, other, budget, err);
}

kl_status kl_worker_stray(kl_worker *w, uint32_t cell, const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(scratch);
    bool *region = KL_NEW(&scratch, bool, w->board.choices->cells.count);
    if (!region)
        return kl_no_memory(err);
    const uint32_t *cells;
    for (size_t i = draw_surroundings(w, cell, &cells); i-- > 0;)
        region[cells[i]] = true;
    anneal_region(w, region, SHORTEST_REHEAT / 2, 0, budget);
    return KL_OK;
}
