#include "refine/worker.h"

/* Of the oracle's time in each round, until a page is full and then after. */
#define FILL_SECONDS 0.2
#define RENEW_SECONDS 0.002

enum {
    RANDOM_PAGES = 2, /* renewed as the search goes, so that it cannot overfit them */
    POINTS_PER_SHARE = 32,
};

kl_status kl_worker_start(kl_worker *w, kl_ledger *ledger, unsigned number, unsigned team_size,
                          uint64_t seed, kl_error *err)
{
    const kl_choices *choices = ledger->choices;
    kl_pool *pool = &w->pool;
    w->ledger = ledger;
    w->random = kl_random_seeded(kl_mix(seed) + number);
    uint32_t *picks = KL_NEW(pool, uint32_t, choices->points.count);
    if (!picks)
        return kl_no_memory(err);
    w->mark = (kl_bookmark){.first_page = RANDOM_PAGES + 1,
                            .batch = KL_NEW(pool, kl_move, choices->points.count)};
    kl_ledger_read(ledger, &w->mark, picks);
    KL_TRY(kl_board_start(&w->board, choices, picks, err));
    kl_survey_start(&w->survey, choices, pool);
    kl_gibbs_start(&w->gibbs, choices, pool);
    kl_repair_start(&w->repair, choices, pool);
    kl_separator_start(&w->separator, choices, pool);
    w->depths = KL_NEW(pool, float, choices->cells.count);
    w->failed_repairs = KL_NEW(pool, uint16_t, choices->outputs.count);
    w->faults_wanted = KL_NEW(pool, uint32_t, choices->outputs.count);
    w->pattern = KL_NEW(pool, uint8_t, choices->inputs);
    w->standings = KL_NEW(pool, uint8_t, choices->options.count);
    w->trial = kl_board_new_page(&w->board);
    w->outbox = kl_board_new_page(&w->board);
    for (int i = 0; i < RANDOM_PAGES; i++)
        KL_PUSH(&w->board.pool, w->board.pages, kl_board_new_page(&w->board));
    w->focus = kl_board_new_page(&w->board);
    KL_PUSH(&w->board.pool, w->board.pages, w->focus);
    for (size_t cell = 0, count = 0; cell < choices->cells.count; cell++)
        if (choices->point_of_cell[cell] != KL_NONE &&
            count++ / POINTS_PER_SHARE % team_size == number)
            KL_PUSH(pool, w->points, choices->point_of_cell[cell]);
    return pool->failed || w->board.pool.failed ? kl_no_memory(err) : KL_OK;
}

void kl_worker_free(kl_worker *w)
{
    kl_separator_free(&w->separator);
    kl_board_free(&w->board);
    kl_pool_free(&w->pool);
}

/* A slow oracle renews the page a few lanes at a time. */
static kl_status renew_page(kl_worker *w, kl_board_page *page, kl_error *err)
{
    const kl_choices *choices = w->board.choices;
    const size_t used = kl_block_count(&page->lanes);
    kl_board_page *fresh = w->trial;
    kl_blocks_random(&w->random, fresh->values + 1, choices->inputs);
    KL_TRY(kl_ledger_ask(w->ledger, fresh,
                         kl_ledger_affordable(w->ledger,
                                              used < KL_LANES ? FILL_SECONDS : RENEW_SECONDS,
                                              used < KL_LANES),
                         err));
    const size_t asked = kl_block_count(&fresh->lanes);
    if (!asked)
        return KL_OK;
    const size_t start = used < KL_LANES ? used : kl_random_below(&w->random, KL_LANES),
                 first = KL_MIN(start, KL_LANES - asked);
    kl_blocks_copy_lanes(fresh->values + 1, 0, page->values + 1, first, asked, choices->inputs);
    kl_blocks_copy_lanes(fresh->answers, 0, page->answers, first, asked, choices->outputs.count);
    page->lanes |= kl_block_first(first + asked);
    kl_board_simulate(&w->board, page);
    kl_board_score(&w->board, page, true);
    return KL_OK;
}

kl_status kl_worker_catch_up(kl_worker *w, kl_error *err)
{
    kl_ledger_play(w->ledger, &w->mark, &w->board, NULL, 0);
    KL_TRY(renew_page(w, w->board.pages.at[w->rounds++ % RANDOM_PAGES], err));
    KL_TRY(kl_ledger_fetch(w->ledger, &w->mark, &w->board, err));
    kl_survey_take(&w->survey, &w->board);
    return KL_OK;
}
