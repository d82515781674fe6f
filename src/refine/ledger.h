/* What the workers of one search share: their moves, the patterns worth keeping, and the oracle.
 * Each worker has a board of its own, and catches up when it likes. */
#ifndef KL_REFINE_LEDGER_H
#define KL_REFINE_LEDGER_H

#include <pthread.h>

#include "oracle/allowance.h"
#include "refine/board.h"

typedef struct {
    kl_pool pool;
    const kl_choices *choices;
    pthread_mutex_t lock;
    kl_allowance allowance;

    uint32_t *picks;
    _Atomic uint64_t move_count; /* ever made; the latest points are in the ring `moved` */
    uint32_t *moved;

    /* A ring of batches, each its inputs and then its answers. */
    KL_VECTOR(kl_block *) kept;
    _Atomic uint64_t kept_count; /* patterns ever kept */
    size_t max_batches;
} kl_ledger;

/* How far one board has caught up. Its pages from `first_page` on mirror the kept batches. */
typedef struct {
    uint64_t moves, kept;
    size_t first_page;
    kl_move *batch;
} kl_bookmark;

/* `picks` is copied. */
kl_status kl_ledger_start(kl_ledger *ledger, const kl_choices *choices, const uint32_t *picks,
                          kl_allowance allowance, size_t max_batches, kl_error *err);
void kl_ledger_free(kl_ledger *ledger);

/* Records moves, and makes them on the board along with any that it has missed. */
void kl_ledger_play(kl_ledger *ledger, kl_bookmark *mark, kl_board *board, const kl_move *moves,
                    size_t count);

/* For a board that has strayed: copies the shared state, and counts the board as caught up. */
void kl_ledger_read(kl_ledger *ledger, kl_bookmark *mark, uint32_t *picks);

/* Has the oracle answer the first lanes of the page, as many of `patterns` as are allowed. */
kl_status kl_ledger_ask(kl_ledger *ledger, kl_board_page *page, size_t patterns, kl_error *err);

/* How many lanes of a page to ask about, for about `seconds` of the oracle's time. Unless they are
 * `needed`, none while a slow oracle is busy. */
size_t kl_ledger_affordable(kl_ledger *ledger, double seconds, bool needed);

/* Keeps those answered lanes of a page. */
kl_status kl_ledger_keep(kl_ledger *ledger, const kl_board_page *page, const kl_block *lanes,
                         kl_error *err);

/* Brings the board's pages up to date with the kept patterns. */
kl_status kl_ledger_fetch(kl_ledger *ledger, kl_bookmark *mark, kl_board *board, kl_error *err);

#endif
