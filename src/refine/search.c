#include "refine/search.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "refine/worker.h"

#define MEMORY_FOR_PAGES (1000.0 * 1024 * 1024)
#define CHECK_SECONDS 0.02 /* of the oracle's time, for each batch of checks */
#define ANNEAL_SHARE 0.3   /* of the budget, at most */
#define LEAST_SLICE_SECONDS 0.002
#define SLICE_PER_SURVEY 6

enum {
    CHECK_BATCHES = 16,
    MAX_KEPT_BATCHES = 64,
    MIN_KEPT_BATCHES = 4,
    MAX_WORKERS = 16,
    CONTESTS = 64,
    SWEEPS = 200,
    SWEEPS_PER_CHECK = 8,
};

/* The steps of the finish. The first three need errors to work on. */
typedef enum { REHEAT, FRONTIER, MEND, MINE, SEPARATE, STEP_COUNT } step;

typedef struct {
    kl_search *search;
    kl_pool pool;
    kl_ledger ledger;
    kl_budget budget;
    atomic_bool stop;
    uint32_t *start;  /* the first picks */
    kl_block *checks; /* fixed batches, inputs then answers, on which states are compared */
    kl_block check_lanes[CHECK_BATCHES];
    /* For each worker, 1 plus the count of moves at which it last had nothing left to do. */
    _Atomic uint64_t idle_at[MAX_WORKERS];
    pthread_mutex_t lock; /* guards the rest, and the search's key */
    uint64_t best_errors, best_at;
    kl_status status;
    kl_error error;
} team;

static void team_free(team *t)
{
    kl_ledger_free(&t->ledger);
    kl_pool_free(&t->pool);
}

static kl_status make_checks(team *t, kl_error *err)
{
    const kl_choices *choices = t->search->choices;
    const size_t stride = choices->inputs + choices->outputs.count;
    kl_random random = kl_random_seeded(t->search->seed);
    t->checks = KL_NEW(&t->pool, kl_block, CHECK_BATCHES * stride);
    if (!t->checks)
        return kl_no_memory(err);
    for (size_t i = 0; i < CHECK_BATCHES && !kl_budget_spent(&t->budget); i++) {
        kl_block *inputs = t->checks + i * stride;
        const size_t patterns = kl_allowance_suggest(&t->ledger.allowance, CHECK_SECONDS);
        kl_blocks_random(&random, inputs, choices->inputs);
        KL_TRY(kl_allowance_query(&t->ledger.allowance, inputs, inputs + choices->inputs, patterns,
                                  err));
        t->check_lanes[i] = kl_block_first(patterns);
    }
    return KL_OK;
}

/* Keeps and offers the worker's state unless an earlier one did better on the checks. */
static void keep_if_best(team *t, kl_worker *w)
{
    const kl_choices *choices = t->search->choices;
    uint64_t errors = 0;
    for (size_t i = 0; i < CHECK_BATCHES; i++) {
        const kl_block *inputs = t->checks + i * (choices->inputs + choices->outputs.count);
        memcpy(w->trial->values + 1, inputs, choices->inputs * sizeof(kl_block));
        memcpy(w->trial->answers, inputs + choices->inputs,
               choices->outputs.count * sizeof(kl_block));
        w->trial->lanes = t->check_lanes[i];
        kl_board_simulate(&w->board, w->trial);
        kl_board_score(&w->board, w->trial, false);
        errors += w->trial->errors;
    }
    pthread_mutex_lock(&t->lock);
    if (errors < t->best_errors || (errors == t->best_errors && w->mark.moves > t->best_at)) {
        t->best_errors = errors;
        t->best_at = w->mark.moves;
        kl_choices_to_key(choices, w->board.picks, t->search->key);
        if (t->search->offer)
            t->search->offer(t->search->context, t->search->key);
    }
    pthread_mutex_unlock(&t->lock);
}

static kl_status anneal(team *t, kl_worker *w, kl_error *err)
{
    const double start = kl_now(), seconds = kl_budget_left(&t->budget) * ANNEAL_SHARE;
    w->survey.only = &w->points;
    for (size_t sweep = 0; !kl_budget_spent(&t->budget); sweep++) {
        const double progress = fmax((double)sweep / SWEEPS, (kl_now() - start) / seconds);
        /* Every worker must trace the whole circuit, so a team does so less often. */
        if (sweep < 2 || sweep % KL_MIN(omp_get_num_threads(), 2) == 0)
            KL_TRY(kl_worker_catch_up(w, err));
        if (sweep % SWEEPS_PER_CHECK == 0)
            keep_if_best(t, w);
        if (progress >= 1 || !w->board.total_errors)
            break;
        kl_worker_sweep(w, progress, &t->budget);
    }
    w->survey.only = NULL;
    /* The start may have been better than the anneal's end, in parts. */
    return omp_get_thread_num() == 0 ? kl_worker_mix(w, t->start, &t->budget, err) : KL_OK;
}

/* The step that is furthest behind its share of the time. */
static step next_step(const kl_worker *w, double spent[STEP_COUNT])
{
    static const double shares[STEP_COUNT] = {
        [REHEAT] = 1.5, [FRONTIER] = 2.5, [MEND] = 1.5, [MINE] = 0.4, [SEPARATE] = 0.8};
    step best = SEPARATE;
    for (step s = w->board.total_errors ? REHEAT : MINE; s < STEP_COUNT; s++)
        if (spent[s] / shares[s] < spent[best] / shares[best])
            best = s;
    /* Time without errors earns no credit. */
    for (step s = REHEAT; s < MINE && !w->board.total_errors; s++)
        spent[s] = spent[best] / shares[best] * shares[s];
    return best;
}

/* How far a worker is from having nothing left to try. */
typedef struct {
    uint64_t pass_began_at; /* the count of moves when its pass of separation began */
    uint64_t quiet_at;      /* 1 plus the count at which a whole pass has found no error */
    size_t contests;        /* since then */
} standing;

static bool is_quiet(const kl_worker *w, const standing *s)
{
    return s->quiet_at == w->mark.moves + 1 && !w->board.total_errors;
}

static kl_status separate(kl_worker *w, standing *s, const kl_budget *slice, kl_error *err)
{
    if (!w->next_to_separate && s->pass_began_at != w->mark.moves) {
        memset(w->standings, KL_OPTION_OPEN, w->board.choices->options.count);
        s->pass_began_at = w->mark.moves;
    }
    KL_TRY(kl_worker_separate(w, slice, err));
    if (w->next_to_separate == w->points.count) {
        w->next_to_separate = s->contests = 0;
        s->quiet_at = s->pass_began_at + 1;
    }
    return KL_OK;
}

/* The search ends once every worker has contested the present state enough. Where a judge listens,
 * it will stop the search when the key is right, so only a lack of rivals ends it. */
static kl_status contest(team *t, kl_worker *w, standing *s, kl_error *err)
{
    bool possible;
    KL_TRY(kl_worker_contest(w, &t->budget, &possible, err));
    if (possible && (++s->contests < CONTESTS || t->search->offer))
        return KL_OK;
    t->idle_at[omp_get_thread_num()] = s->quiet_at;
    bool all_idle = w->mark.kept == t->ledger.kept_count && !w->board.total_errors;
    for (int i = 0; i < omp_get_num_threads(); i++)
        all_idle &= t->idle_at[i] == t->ledger.move_count + 1;
    if (all_idle)
        t->stop = true;
    return KL_OK;
}

static kl_status take_step(team *t, kl_worker *w, step now, standing *s, const kl_budget *slice,
                           kl_error *err)
{
    if (now == REHEAT || now == FRONTIER)
        return kl_worker_reheat(w, now == FRONTIER, &t->budget, err);
    if (now == MINE)
        return kl_worker_mine(w, slice, err);
    if (now == SEPARATE)
        return is_quiet(w, s) ? contest(t, w, s, err) : separate(w, s, slice, err);
    kl_worker_sweep(w, 1, &t->budget);
    return kl_worker_mend(w, slice, err);
}

static kl_status finish(team *t, kl_worker *w, kl_error *err)
{
    double spent[STEP_COUNT] = {0};
    standing s = {0};
    for (uint64_t checked_at = UINT64_MAX; !kl_budget_spent(&t->budget);) {
        const double start = kl_now();
        KL_TRY(kl_worker_catch_up(w, err));
        const kl_budget slice = kl_budget_part(
            &t->budget, fmax(SLICE_PER_SURVEY * (kl_now() - start), LEAST_SLICE_SECONDS));
        const step now = next_step(w, spent);
        KL_TRY(take_step(t, w, now, &s, &slice, err));
        if (checked_at != w->mark.moves)
            keep_if_best(t, w);
        checked_at = w->mark.moves;
        spent[now] += kl_now() - start;
    }
    if (omp_get_thread_num() == 0)
        t->search->settled = t->stop || is_quiet(w, &s);
    return KL_OK;
}

static kl_status work(team *t, kl_error *err)
{
    KL_AUTO(kl_worker_free) kl_worker w = {0};
    KL_TRY(kl_worker_start(&w, &t->ledger, omp_get_thread_num(), omp_get_num_threads(),
                           t->search->seed, err));
    KL_TRY(anneal(t, &w, err));
    KL_TRY(finish(t, &w, err));
    keep_if_best(t, &w);
    return KL_OK;
}

static void run_worker(team *t)
{
    kl_error error;
    const kl_status status = work(t, &error);
    if (status == KL_OK)
        return;
    pthread_mutex_lock(&t->lock);
    t->status = status;
    t->error = error;
    pthread_mutex_unlock(&t->lock);
    t->stop = true;
}

kl_status kl_search_run(kl_search *search, const kl_budget *budget, kl_error *err)
{
    const kl_choices *choices = search->choices;
    KL_AUTO(team_free)
    team t = {.search = search,
              .budget = kl_budget_part(budget, INFINITY),
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .best_errors = UINT64_MAX};
    t.budget.stop = &t.stop;
    t.start = KL_NEW(&t.pool, uint32_t, choices->points.count);
    if (!t.start)
        return kl_no_memory(err);
    kl_choices_from_key(choices, search->key, t.start);

    const double pages = MEMORY_FOR_PAGES / sizeof(kl_block) /
                         (double)(choices->cells.count + 2 * choices->outputs.count);
    const int workers =
        (int)fmax(1, fmin(KL_MIN(budget->threads, MAX_WORKERS), pages / (4 * MIN_KEPT_BATCHES)));
    const size_t kept = (size_t)fmax(MIN_KEPT_BATCHES, fmin(MAX_KEPT_BATCHES, pages / workers));
    KL_TRY(kl_ledger_start(&t.ledger, choices, t.start, search->allowance, kept, err));
    KL_TRY(make_checks(&t, err));
#pragma omp parallel num_threads(workers)
    run_worker(&t);

    search->allowance = t.ledger.allowance;
    search->moves = t.ledger.move_count;
    if (t.status != KL_OK)
        *err = t.error;
    return t.status;
}
