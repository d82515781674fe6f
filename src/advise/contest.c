#include "advise/contest.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "audit/target.h"

#define FIRST_ROUND_SHARE 0.4      /* of the time, and more if the audits would be too short, */
#define MOST_FIRST_ROUND_SHARE 0.6 /* but no more than this */
#define SECOND_ROUND_SHARE 0.5     /* of what is left; the leaders get the rest */
#define PROOF_SHARE 0.2            /* of what is left, at most, to lock one entrant */
/* Many locks outlast fewer times the shortest audit, and fall soon after. */
#define LEAST_AUDITS_TO_RESIST 10

/* Its workers share the entrants, under `mutex`. */
typedef struct {
    kl_contest *contest;
    const kl_budget *budget;
    pthread_mutex_t mutex;
    bool first;
    double end, least_seconds, kept_back; /* the last for later rounds */
    size_t next, waiting;
    kl_status status;
    kl_error error;
} heat;

bool kl_advice_beats(const kl_advice *a, const kl_advice *b)
{
    /* A lock that is partly broken has at least been seen to do something. */
    static const int standing[] = {
        [KL_UNSAFE] = 0, [KL_UNJUDGED] = 1, [KL_SEMI_SAFE] = 2, [KL_RESISTED] = 3};
    if (a->measured != b->measured)
        return a->measured;
    if (a->verdict != b->verdict)
        return standing[a->verdict] > standing[b->verdict];
    return a->measured && a->lsl < b->lsl;
}

static kl_entrant *best_but(const kl_contest *contest, const kl_entrant *left_out)
{
    kl_entrant *best = NULL;
    for (kl_entrant *e = contest->entrants; e < contest->entrants + contest->count; e++)
        if (e != left_out && e->advice.measured &&
            (!best || kl_advice_beats(&e->advice, &best->advice)))
            best = e;
    return best;
}

kl_entrant *kl_contest_leader(const kl_contest *contest)
{
    return best_but(contest, NULL);
}

static bool is_standing(const kl_entrant *e)
{
    return e->advice.measured && e->advice.verdict != KL_UNSAFE;
}

/* A point function, for one, runs out of inputs at the smallest size. */
static bool repeats_another(const kl_contest *contest, const kl_entrant *e, double bits)
{
    for (const kl_entrant *other = contest->entrants; other < contest->entrants + contest->count;
         other++)
        if (other->made && other->lock == e->lock && other->advice.key_bits == bits)
            return true;
    return false;
}

static kl_status lock_entrant(heat *h, kl_entrant *e, kl_error *err)
{
    const kl_contest *c = h->contest;
    kl_random random = c->options->seeded ? kl_random_seeded(c->options->seed) : kl_random_system();
    kl_budget budget =
        kl_budget_part(h->budget, fmax(h->least_seconds, PROOF_SHARE * kl_budget_left(h->budget)));
    budget.threads = 1;
    const kl_status status =
        kl_lock_run(e->lock, c->original, c->earlier_key, &(kl_lock_params){.scale = e->scale},
                    &random, &budget, &e->locked, err);
    pthread_mutex_lock(&h->mutex);
    const double bits = (double)e->locked.netlist.keys.count;
    e->dropped = status == KL_BAD_INPUT || (status == KL_OK && repeats_another(c, e, bits));
    if (status == KL_OK && !e->dropped) {
        e->made = true;
        e->advice.key_bits = bits;
        e->advice.area_overhead = e->locked.area_overhead;
        e->advice.depth_overhead = e->locked.depth_overhead;
    } else {
        snprintf(e->reason, sizeof e->reason, "%.500s", status == KL_OK ? "" : err->message);
        kl_locked_free(&e->locked);
    }
    pthread_mutex_unlock(&h->mutex);
    return status == KL_BAD_INPUT || kl_budget_spent(&budget) ? KL_OK : status;
}

/* What any audit has recovered stays recovered. One that could not judge undoes nothing. */
static void take_verdict(kl_entrant *e, const kl_audit *audit, double alpha)
{
    kl_advice *advice = &e->advice;
    const bool judged = advice->measured && advice->verdict != KL_UNJUDGED;
    if (!judged || (audit->verdict != KL_UNJUDGED && audit->verdict <= advice->verdict)) {
        advice->verdict = audit->verdict;
        snprintf(e->reason, sizeof e->reason, "%s", audit->reason);
    }
    advice->kcv = fmax(advice->measured ? advice->kcv : 0, kl_audit_kcv(audit));
    advice->lsl = kl_lsl(alpha, advice->area_overhead, advice->kcv);
    advice->seconds = fmax(advice->seconds, audit->seconds * audit->threads);
    advice->holds = NAN;
    advice->measured = true;
    if (audit->key)
        e->best_key = kl_pool_copy(&e->locked.pool, audit->key, e->locked.netlist.keys.count, 1);
}

static void free_the_fallen(kl_contest *contest)
{
    const kl_entrant *best = NULL;
    for (kl_entrant *e = contest->entrants; e < contest->entrants + contest->count; e++)
        if (e->advice.measured && e->advice.verdict == KL_UNSAFE &&
            (!best || kl_advice_beats(&e->advice, &best->advice)))
            best = e;
    for (kl_entrant *e = contest->entrants; e < contest->entrants + contest->count; e++)
        if (e->advice.measured && e->advice.verdict == KL_UNSAFE && e != best)
            kl_locked_free(&e->locked);
}

/* Ends a leader's audit once it would no longer lead. */
typedef struct {
    const kl_entrant *rival;
    atomic_bool overtaken;
} watch;

static void watch_leader(void *context, const char *running, const kl_judgement *best)
{
    (void)running;
    watch *w = context;
    if (best && kl_verdict_of(best) == KL_SEMI_SAFE && w->rival->advice.verdict == KL_RESISTED)
        w->overtaken = true;
}

static kl_status run_audit(const kl_entrant *e, uint64_t seed, const kl_audit_options *how,
                           const kl_budget *budget, kl_audit *audit, kl_error *err)
{
    KL_TARGET(target, &e->locked.netlist, seed);
    KL_TRY(kl_target_use_key(&target, e->locked.key, budget, err));
    const kl_problem problem = {
        .locked = target.locked, .oracle = target.oracle, .start_key = e->best_key, .seed = seed};
    return kl_audit_run(&problem, &target.judge, how, budget, audit, err);
}

static kl_status audit_entrant(heat *h, kl_entrant *e, kl_budget budget, const kl_entrant *rival,
                               kl_error *err)
{
    const kl_recommend_options *options = h->contest->options;
    watch w = {.rival = rival};
    budget.stop = &w.overtaken;
    const kl_audit_options how = {
        .goal = KL_UNTIL_WORKING, .progress = rival ? watch_leader : NULL, .context = &w};
    KL_AUDIT(audit);
    KL_TRY(run_audit(e, kl_mix(options->seed + ++e->audits), &how, &budget, &audit, err));
    pthread_mutex_lock(&h->mutex);
    take_verdict(e, &audit, options->estimate.alpha);
    if (options->progress)
        options->progress(options->context, &e->advice, h->first ? h->next : h->contest->count,
                          h->contest->count);
    pthread_mutex_unlock(&h->mutex);
    return KL_OK;
}

/* NULL when the round is over. Time that an entrant leaves unused goes to those after it. */
static kl_entrant *take_entrant(heat *h, double *seconds)
{
    kl_contest *c = h->contest;
    pthread_mutex_lock(&h->mutex);
    free_the_fallen(c);
    while (h->next < c->count && !h->first && !is_standing(&c->entrants[h->next]))
        h->next++;
    const bool goes_on =
        h->next < c->count && h->status == KL_OK &&
        kl_budget_left(h->budget) > (h->next ? h->least_seconds + h->kept_back : 0);
    kl_entrant *e = goes_on ? &c->entrants[h->next++] : NULL;
    const double turns = ceil((double)h->waiting / h->budget->threads);
    *seconds = fmax(h->least_seconds, (h->end - kl_now()) / turns);
    h->waiting -= goes_on;
    pthread_mutex_unlock(&h->mutex);
    return e;
}

static void work_through_round(heat *h)
{
    double seconds;
    for (kl_entrant *e; (e = take_entrant(h, &seconds));) {
        kl_error err;
        kl_status status = h->first ? lock_entrant(h, e, &err) : KL_OK;
        kl_budget budget = kl_budget_part(h->budget, seconds);
        budget.threads = 1;
        if (status == KL_OK && e->made && (h->first || seconds > e->advice.seconds))
            status = audit_entrant(h, e, budget, NULL, &err);
        pthread_mutex_lock(&h->mutex);
        if (status != KL_OK && h->status == KL_OK) {
            h->status = status;
            h->error = err;
        }
        pthread_mutex_unlock(&h->mutex);
    }
}

static kl_status run_round(heat *h, bool first, double share, kl_error *err)
{
    h->first = first;
    h->end = kl_now() + share * kl_budget_left(h->budget);
    h->kept_back = first ? (1 - MOST_FIRST_ROUND_SHARE) * kl_budget_left(h->budget) : 0;
    h->next = h->waiting = 0;
    for (size_t i = 0; i < h->contest->count; i++)
        h->waiting += first || is_standing(&h->contest->entrants[i]);
#pragma omp parallel num_threads(h->budget->threads)
    work_through_round(h);
    if (h->status != KL_OK)
        *err = h->error;
    return h->status;
}

static void withdraw_hasty_verdicts(kl_contest *contest, double least_seconds)
{
    for (kl_entrant *e = contest->entrants; e < contest->entrants + contest->count; e++)
        if (e->advice.verdict == KL_RESISTED && e->advice.seconds < least_seconds) {
            e->advice.verdict = KL_UNJUDGED;
            snprintf(e->reason, sizeof e->reason,
                     "it was not broken, but its audit was too short to tell");
        }
}

kl_status kl_contest_run(kl_contest *contest, const kl_budget *budget, kl_error *err)
{
    heat h = {.contest = contest,
              .budget = budget,
              .mutex = PTHREAD_MUTEX_INITIALIZER,
              .least_seconds = kl_audit_least_seconds(contest->original)};
    KL_TRY(run_round(&h, true, FIRST_ROUND_SHARE, err));
    KL_TRY(run_round(&h, false, SECOND_ROUND_SHARE, err));
    for (kl_entrant *leader, *last = NULL;
         (leader = kl_contest_leader(contest)) && leader != last && is_standing(leader) &&
         kl_budget_left(budget) > h.least_seconds;
         last = leader)
        KL_TRY(audit_entrant(&h, leader, kl_budget_part(budget, INFINITY),
                             best_but(contest, leader), err));
    withdraw_hasty_verdicts(contest, LEAST_AUDITS_TO_RESIST * h.least_seconds);
    return KL_OK;
}

void kl_contest_free(kl_contest *contest)
{
    for (size_t i = 0; i < contest->count; i++)
        kl_locked_free(&contest->entrants[i].locked);
}
