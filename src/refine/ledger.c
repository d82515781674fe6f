#include "refine/ledger.h"

#include <string.h>

kl_status kl_ledger_start(kl_ledger *ledger, const kl_choices *choices, const uint32_t *picks,
                          kl_allowance allowance, size_t max_batches, kl_error *err)
{
    const size_t points = choices->points.count;
    *ledger = (kl_ledger){.choices = choices,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .allowance = allowance,
                          .max_batches = max_batches};
    ledger->picks = kl_pool_copy(&ledger->pool, picks, points, sizeof *picks);
    ledger->moved = KL_NEW(&ledger->pool, uint32_t, points);
    return ledger->pool.failed ? kl_no_memory(err) : KL_OK;
}

void kl_ledger_free(kl_ledger *ledger)
{
    kl_pool_free(&ledger->pool);
}

void kl_ledger_play(kl_ledger *ledger, kl_bookmark *mark, kl_board *board, const kl_move *moves,
                    size_t count)
{
    if (!count && mark->moves == ledger->move_count)
        return;
    const size_t points = ledger->choices->points.count;
    pthread_mutex_lock(&ledger->lock);
    for (size_t i = 0; i < count; i++) {
        ledger->picks[moves[i].point] = moves[i].option;
        ledger->moved[ledger->move_count++ % points] = moves[i].point;
    }
    /* A board that the ring has lapped compares every point. */
    const uint64_t missed = ledger->move_count - mark->moves;
    size_t due = 0;
    for (uint64_t i = 0; i < KL_MIN(missed, points); i++) {
        const uint32_t point =
            missed < points ? ledger->moved[(mark->moves + i) % points] : (uint32_t)i;
        if (board->picks[point] != ledger->picks[point])
            mark->batch[due++] = (kl_move){point, ledger->picks[point]};
    }
    mark->moves += missed;
    pthread_mutex_unlock(&ledger->lock);
    kl_board_play(board, mark->batch, due);
}

void kl_ledger_read(kl_ledger *ledger, kl_bookmark *mark, uint32_t *picks)
{
    pthread_mutex_lock(&ledger->lock);
    memcpy(picks, ledger->picks, ledger->choices->points.count * sizeof *picks);
    mark->moves = ledger->move_count;
    pthread_mutex_unlock(&ledger->lock);
}

size_t kl_ledger_affordable(kl_ledger *ledger, double seconds, bool needed)
{
    pthread_mutex_lock(&ledger->lock);
    const kl_allowance allowance = ledger->allowance;
    pthread_mutex_unlock(&ledger->lock);
    return needed || kl_oracle_has_time(allowance.oracle)
               ? kl_allowance_suggest(&allowance, seconds)
               : 0;
}

kl_status kl_ledger_ask(kl_ledger *ledger, kl_board_page *page, size_t patterns, kl_error *err)
{
    /* The queries are booked first, so that no worker waits for another's answers. */
    pthread_mutex_lock(&ledger->lock);
    patterns = KL_MIN(patterns, kl_allowance_left(&ledger->allowance));
    ledger->allowance.used += patterns;
    pthread_mutex_unlock(&ledger->lock);
    page->lanes = kl_block_first(patterns);
    return kl_oracle_query(ledger->allowance.oracle, page->values + 1, page->answers, patterns,
                           err);
}

kl_status kl_ledger_keep(kl_ledger *ledger, const kl_board_page *page, const kl_block *lanes,
                         kl_error *err)
{
    const size_t inputs = ledger->choices->inputs, outputs = ledger->choices->outputs.count;
    pthread_mutex_lock(&ledger->lock);
    for (size_t lane = kl_block_next(lanes, 0); lane < KL_LANES;
         lane = kl_block_next(lanes, lane + 1)) {
        const size_t index = ledger->kept_count / KL_LANES % ledger->max_batches,
                     place = ledger->kept_count % KL_LANES;
        if (index == ledger->kept.count)
            KL_PUSH(&ledger->pool, ledger->kept, KL_NEW(&ledger->pool, kl_block, inputs + outputs));
        if (ledger->pool.failed)
            break;
        kl_block *batch = ledger->kept.at[index];
        kl_blocks_copy_lanes(page->values + 1, lane, batch, place, 1, inputs);
        kl_blocks_copy_lanes(page->answers, lane, batch + inputs, place, 1, outputs);
        ledger->kept_count++;
    }
    const bool failed = ledger->pool.failed;
    pthread_mutex_unlock(&ledger->lock);
    return failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_ledger_fetch(kl_ledger *ledger, kl_bookmark *mark, kl_board *board, kl_error *err)
{
    const size_t inputs = ledger->choices->inputs, outputs = ledger->choices->outputs.count;
    for (const uint64_t end = ledger->kept_count; mark->kept < end;) {
        const uint64_t serial = mark->kept / KL_LANES;
        const size_t index = serial % ledger->max_batches;
        if (mark->first_page + index == board->pages.count)
            KL_PUSH(&board->pool, board->pages, kl_board_new_page(board));
        if (board->pool.failed)
            return kl_no_memory(err);
        kl_board_page *page = board->pages.at[mark->first_page + index];
        pthread_mutex_lock(&ledger->lock);
        memcpy(page->values + 1, ledger->kept.at[index], inputs * sizeof(kl_block));
        memcpy(page->answers, ledger->kept.at[index] + inputs, outputs * sizeof(kl_block));
        pthread_mutex_unlock(&ledger->lock);
        mark->kept = KL_MIN(end, (serial + 1) * KL_LANES);
        page->lanes |= kl_block_first(mark->kept - serial * KL_LANES);
        kl_board_simulate(board, page);
        kl_board_score(board, page, true);
    }
    return KL_OK;
}
