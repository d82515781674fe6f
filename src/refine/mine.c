/* Finds patterns worth keeping. Whether a pattern tells an option apart is known without the
 * oracle, so a slow oracle is asked mostly about those. */
#include <string.h>

#include "refine/worker.h"

#define ORACLE_SECONDS 0.002 /* for one page of trial patterns */

enum {
    FAULTS_PER_PAGE = 2, /* kept for one output */
    FAULTS_PER_STEP = 6,
    ENOUGH_FAULTS = 24, /* on the board, for one output */
    MAX_IDLE_PAGES = 24,
    FOCUS_PAGES = 32, /* of random patterns, and then of mutated ones */
};

static size_t input_count(const kl_worker *w)
{
    return w->board.choices->inputs;
}

kl_status kl_worker_flush(kl_worker *w, kl_error *err)
{
    if (!w->outbox_count)
        return KL_OK;
    KL_TRY(kl_ledger_ask(w->ledger, w->outbox, w->outbox_count, err));
    w->outbox_count = 0;
    return kl_ledger_keep(w->ledger, w->outbox, &w->outbox->lanes, err);
}

static kl_status post(kl_worker *w, const kl_block *lanes, kl_error *err)
{
    for (size_t lane = kl_block_next(lanes, 0); lane < KL_LANES;
         lane = kl_block_next(lanes, lane + 1)) {
        kl_blocks_copy_lanes(w->trial->values + 1, lane, w->outbox->values + 1, w->outbox_count++,
                             1, input_count(w));
        if (w->outbox_count == KL_LANES)
            KL_TRY(kl_worker_flush(w, err));
    }
    return KL_OK;
}

static void list_unseen(kl_worker *w)
{
    w->unseen.count = 0;
    for (size_t i = 0; i < w->points.count; i++) {
        const uint32_t index = w->points.at[i];
        const kl_point point = w->board.choices->points.at[index];
        for (uint32_t option = point.first; option < point.first + point.count; option++)
            if (option != w->board.picks[index] && !w->survey.breaks[option] &&
                !w->survey.fixes[option] && w->standings[option] != KL_OPTION_SAME)
                KL_PUSH(&w->pool, w->unseen, (kl_move){index, option});
    }
}

/* Adds to `chosen` a few lanes that between them show every unseen option that the page shows. */
KL_SIMD static void choose_revealing_lanes(kl_worker *w, kl_block *chosen)
{
    const kl_choices *choices = w->board.choices;
    const kl_block *values = w->trial->values;
    for (size_t i = 0; i < w->unseen.count;) {
        const kl_move move = w->unseen.at[i];
        const uint32_t cell = choices->points.at[move.point].cell;
        const kl_block shows =
            w->survey.seen[cell] &
            (kl_cell_value(values, choices->options.at[move.option]) ^ values[cell]);
        if (!kl_block_any(&shows)) {
            i++;
            continue;
        }
        const kl_block already = shows & *chosen;
        if (!kl_block_any(&already))
            kl_lane_flip(chosen, kl_block_next(&shows, 0));
        w->survey.breaks[move.option]++;
        w->unseen.at[i] = w->unseen.at[--w->unseen.count];
    }
}

static void set_fault_quotas(kl_worker *w)
{
    for (size_t output = 0; output < w->board.choices->outputs.count; output++)
        w->faults_wanted[output] = w->board.errors[output] < ENOUGH_FAULTS ? FAULTS_PER_STEP : 0;
}

static kl_block choose_failing_lanes(kl_worker *w)
{
    kl_block chosen = {0};
    for (size_t output = 0; w->trial->errors && output < w->board.choices->outputs.count;
         output++) {
        const kl_block *wrong = &w->trial->wrong[output];
        size_t lane = kl_block_next(wrong, 0);
        for (int taken = 0; taken < FAULTS_PER_PAGE && lane < KL_LANES && w->faults_wanted[output];
             taken++) {
            kl_lane_set(&chosen, lane, true);
            w->faults_wanted[output]--;
            lane = kl_block_next(wrong, lane + 1);
        }
    }
    return chosen;
}

static kl_status try_patterns(kl_worker *w, kl_error *err)
{
    kl_board_simulate(&w->board, w->trial);
    KL_TRY(kl_ledger_ask(w->ledger, w->trial,
                         kl_ledger_affordable(w->ledger, ORACLE_SECONDS, false), err));
    kl_board_score(&w->board, w->trial, false);
    return KL_OK;
}

/* Simulates the trial page, and keeps its useful lanes along with `wanted`. */
static kl_status sift(kl_worker *w, kl_block wanted, bool *useful, kl_error *err)
{
    KL_TRY(try_patterns(w, err));
    kl_block chosen = wanted | choose_failing_lanes(w);
    if (w->unseen.count) {
        kl_survey_trace(&w->survey, &w->board, w->trial);
        choose_revealing_lanes(w, &chosen);
    }
    *useful = kl_block_any(&chosen);
    const kl_block answered = chosen & w->trial->lanes, unanswered = chosen & ~w->trial->lanes;
    KL_TRY(kl_ledger_keep(w->ledger, w->trial, &answered, err));
    return post(w, &unanswered, err);
}

/* Rare behaviour lies next to rare behaviour, so most trials are mutations of kept patterns. */
static void draw_patterns(kl_worker *w)
{
    kl_random *random = &w->random;
    kl_block *inputs = w->trial->values + 1;
    const size_t count = input_count(w), kept = w->board.pages.count - w->mark.first_page;
    const uint32_t way = kl_random_below(random, 8);
    if (way == 0 || !kept) {
        kl_blocks_random(random, inputs, count);
    } else if (way == 1) {
        kl_blocks_spread_random(random, inputs, count);
        kl_blocks_perturb(random, inputs, count, 2 + kl_random_below(random, 3));
    } else {
        const size_t newest = (w->mark.kept - 1) / KL_LANES % w->ledger->max_batches;
        const kl_board_page *parents =
            w->board.pages
                .at[w->mark.first_page + (way < 5 ? newest : kl_random_below(random, kept))];
        memcpy(inputs, parents->values + 1, count * sizeof *inputs);
        kl_blocks_perturb(random, inputs, count, 3 + kl_random_below(random, 4));
    }
}

kl_status kl_worker_mine(kl_worker *w, const kl_budget *slice, kl_error *err)
{
    set_fault_quotas(w);
    list_unseen(w);
    if (w->pool.failed)
        return kl_no_memory(err);
    for (int idle = 0; idle < MAX_IDLE_PAGES && !kl_budget_spent(slice);) {
        bool useful;
        draw_patterns(w);
        KL_TRY(sift(w, kl_block_of(false), &useful, err));
        idle = useful ? 0 : idle + 1;
    }
    return kl_worker_flush(w, err);
}

/* Opening a block of logic that is shut off mends half of its failing patterns and spoils as many
 * others. Counting the failing ones extra makes that a gain, so the block gets a chance to settle.
 */
kl_status kl_worker_focus(kl_worker *w, const kl_budget *budget, kl_error *err)
{
    const size_t outputs = w->board.choices->outputs.count;
    size_t count = 0;
    for (int page = 0; page < 2 * FOCUS_PAGES && count < KL_LANES && !kl_budget_spent(budget) &&
                       kl_oracle_has_time(w->ledger->allowance.oracle);
         page++) {
        if (page < FOCUS_PAGES)
            kl_blocks_random(&w->random, w->trial->values + 1, input_count(w));
        else
            draw_patterns(w);
        KL_TRY(try_patterns(w, err));
        kl_block failing = {0};
        for (size_t output = 0; output < outputs; output++)
            failing |= w->trial->wrong[output];
        for (size_t lane = kl_block_next(&failing, 0); lane < KL_LANES && count < KL_LANES;
             lane = kl_block_next(&failing, lane + 1)) {
            kl_blocks_copy_lanes(w->trial->values + 1, lane, w->focus->values + 1, count, 1,
                                 input_count(w));
            kl_blocks_copy_lanes(w->trial->answers, lane, w->focus->answers, count++, 1, outputs);
        }
    }
    w->focus->lanes = kl_block_first(count);
    kl_board_simulate(&w->board, w->focus);
    kl_board_score(&w->board, w->focus, true);
    return KL_OK;
}

void kl_worker_unfocus(kl_worker *w)
{
    w->focus->lanes = kl_block_of(false);
    kl_board_score(&w->board, w->focus, true);
}

kl_status kl_worker_keep_pattern(kl_worker *w, kl_error *err)
{
    bool useful;
    kl_blocks_neighbours(&w->random, w->pattern, w->trial->values + 1, input_count(w));
    KL_TRY(sift(w, kl_block_first(1), &useful, err));
    if (kl_oracle_has_time(w->ledger->allowance.oracle))
        KL_TRY(kl_worker_flush(w, err));
    return kl_ledger_fetch(w->ledger, &w->mark, &w->board, err);
}
