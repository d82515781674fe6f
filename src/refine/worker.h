/* One thread of the search, and the steps that it takes by turns. */
#ifndef KL_REFINE_WORKER_H
#define KL_REFINE_WORKER_H

#include "refine/gibbs.h"
#include "refine/ledger.h"
#include "refine/repair.h"
#include "refine/separate.h"

/* What the solver has said of an option that is not the present one. */
typedef enum { KL_OPTION_OPEN, KL_OPTION_ASKED, KL_OPTION_SAME } kl_standing;

typedef struct {
    kl_pool pool;
    kl_ledger *ledger;
    kl_random random;
    kl_board board;
    kl_bookmark mark;
    kl_survey survey;
    kl_gibbs gibbs;
    kl_repair repair;
    kl_separator separator;
    kl_ids points; /* its share, in circuit order */
    size_t rounds, reheats;
    uint16_t *failed_repairs; /* by output */
    float *depths;            /* by cell */

    kl_board_page *trial, *outbox; /* patterns being tried, and those waiting for the oracle */
    kl_board_page *focus;          /* one of the board's, empty outside a reheat */
    size_t outbox_count;
    uint8_t *pattern;
    uint32_t *faults_wanted;   /* by output: how many more failing patterns to keep */
    KL_VECTOR(kl_move) unseen; /* its options that no kept pattern tells from the present state */
    uint8_t *standings;        /* by option */
    size_t next_to_separate;   /* in `points` */
} kl_worker;

/* Starts worker `number` of `team_size`, from the shared state. */
kl_status kl_worker_start(kl_worker *worker, kl_ledger *ledger, unsigned number, unsigned team_size,
                          uint64_t seed, kl_error *err);
void kl_worker_free(kl_worker *worker);

/* Takes in the others' moves and patterns and some fresh random ones, and surveys the board. */
kl_status kl_worker_catch_up(kl_worker *worker, kl_error *err);

/* Each step below expects a fresh survey. One that takes a `slice` starts no new piece of work once
 * that is spent, and breaks off only for the slice's parent. */

/* One sweep over its share of the points, at the place `progress`, from 0 to 1, of an anneal that
 * all workers make together. */
void kl_worker_sweep(kl_worker *worker, double progress, const kl_budget *budget);

/* Anneals the cones of the wrong outputs on its own, and shares what came out better. With
 * `frontier` it looks at the shallowest few of them alone: in deep arithmetic the rest are noise
 * until those are right. */
kl_status kl_worker_reheat(kl_worker *worker, bool frontier, const kl_budget *budget,
                           kl_error *err);

/* Moves the board, and not the shared state, to another that fits the patterns if it can. The
 * changes lie around `cell`. */
kl_status kl_worker_stray(kl_worker *worker, uint32_t cell, const kl_budget *budget, kl_error *err);

/* Mixes the shared state with `picks`, which is overwritten. */
kl_status kl_worker_mix(kl_worker *worker, uint32_t *picks, const kl_budget *budget, kl_error *err);

/* Stops ignoring the next `count` wrong outputs that deserve a try, and ignores the other wrong
 * ones. */
void kl_worker_pick_frontier(kl_worker *worker, size_t count);

/* Has the solver repair wrong outputs. */
kl_status kl_worker_mend(kl_worker *worker, const kl_budget *slice, kl_error *err);

/* Fills the focus page with patterns on which the present state errs, or empties it. */
kl_status kl_worker_focus(kl_worker *worker, const kl_budget *budget, kl_error *err);
void kl_worker_unfocus(kl_worker *worker);

/* Tries mutated and biased patterns, and keeps those that fail or that tell an option apart. */
kl_status kl_worker_mine(kl_worker *worker, const kl_budget *slice, kl_error *err);

/* Keeps `worker->pattern`, and its useful neighbours. */
kl_status kl_worker_keep_pattern(kl_worker *worker, kl_error *err);

/* Asks the oracle about the patterns that wait, and keeps them. */
kl_status kl_worker_flush(kl_worker *worker, kl_error *err);

/* Has the solver find patterns for the options that are left, from `next_to_separate` on. */
kl_status kl_worker_separate(kl_worker *worker, const kl_budget *slice, kl_error *err);

/* Several wrong points can hide each other from every single change, as in a comparator that never
 * fires. This draws another likely state that fits, and keeps a pattern that tells the two apart.
 * `*possible` is false where every option is told apart already. */
kl_status kl_worker_contest(kl_worker *worker, const kl_budget *budget, bool *possible,
                            kl_error *err);

#endif
