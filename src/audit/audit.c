/* The calling thread starts each attack on a thread of its own, and judges keys as they come. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "audit/session.h"

#define TICK_SECONDS 0.1
#define CLOSER_AUDITS 3 /* the closing attack's time at most, in units of the shortest audit */

static void take_offer(void *context, const uint8_t *key)
{
    kl_job *j = context;
    pthread_mutex_lock(&j->session->lock);
    memcpy(j->offer, key, kl_session_bits(j->session));
    j->has_offer = true;
    pthread_cond_signal(&j->session->news);
    pthread_mutex_unlock(&j->session->lock);
}

static void *run_job(void *context)
{
    kl_job *j = context;
    j->status =
        kl_attack_run(j->trial->attack, &j->problem, &j->budget, &j->trial->result, &j->error);
    pthread_mutex_lock(&j->session->lock);
    j->finished = true;
    pthread_cond_signal(&j->session->news);
    pthread_mutex_unlock(&j->session->lock);
    return NULL;
}

static unsigned rank_of(const kl_session *s, const kl_attack *attack)
{
    enum { LATE = 1000 };
    const bool too_long = attack->audit_max_bits && kl_session_bits(s) > attack->audit_max_bits;
    return attack->audit_rank + (too_long ? LATE : attack->last_resort && s->judge ? 2 * LATE : 0);
}

static void plan_closing(kl_session *s, const kl_attack *attack)
{
    s->closer = attack;
    const double seconds = s->budget->deadline - s->start;
    s->close_at = s->start + KL_SEARCH_SHARE * seconds -
                  fmin(attack->audit_share * seconds,
                       CLOSER_AUDITS * kl_audit_least_seconds(s->problem->locked));
}

static bool closer_is_due(const kl_session *s)
{
    for (size_t i = 0; i < s->audit->trial_count; i++)
        if (s->audit->trials[i].judged &&
            kl_verdict_of(&s->audit->trials[i].judgement) == KL_UNSAFE)
            return false;
    return s->closer && !kl_budget_spent(&s->attack_budget);
}

/* Puts the closing attack before those that the time has not reached. */
static void end_searches(kl_session *s)
{
    s->closing = false;
    if (!closer_is_due(s))
        return;
    kl_trial *trials = s->audit->trials;
    for (size_t place = s->planned++; place > s->audit->trial_count; place--)
        trials[place].attack = trials[place - 1].attack;
    trials[s->audit->trial_count].attack = s->closer;
    s->closer = NULL;
}

static kl_status plan(kl_session *s, kl_error *err)
{
    kl_pool *pool = &s->audit->pool;
    size_t count = 0;
    while (kl_attack_at(count))
        count++;
    kl_trial *trials = s->audit->trials = KL_NEW(pool, kl_trial, count);
    s->jobs = KL_NEW(pool, kl_job, count);
    s->candidate = KL_NEW(pool, uint8_t, kl_session_bits(s));
    if (pool->failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        const kl_attack *attack = kl_attack_at(i);
        if (attack->closing && s->judge && !s->options->only)
            plan_closing(s, attack);
        if (s->options->only ? attack != s->options->only : !attack->audit_rank)
            continue;
        size_t place = s->planned++;
        for (; place && rank_of(s, trials[place - 1].attack) > rank_of(s, attack); place--)
            trials[place].attack = trials[place - 1].attack;
        trials[place].attack = attack;
    }
    return KL_OK;
}

/* A parallel search cannot take in cores later, so it waits for the quick looks to end. */
static bool can_start_next_job(const kl_session *s)
{
    const size_t next = s->audit->trial_count;
    if (!s->free_cores || next == s->planned || (next && kl_budget_spent(&s->search_budget)))
        return false;
    for (const kl_job *j = s->jobs; j < s->jobs + next && s->audit->trials[next].attack->parallel;
         j++)
        if (j->running && j->trial->attack->audit_rank < KL_FIRST_SEARCH_RANK)
            return false;
    return true;
}

/* NULL where a key does better than any circuit without one. */
static const kl_netlist *leading_circuit(const kl_audit *audit)
{
    const kl_trial *best = NULL;
    for (const kl_trial *t = audit->trials; t < audit->trials + audit->trial_count; t++)
        if (t->judged && (!best || kl_judgement_better(&t->judgement, &best->judgement)))
            best = t;
    return best && best->circuit_is_best ? &best->result.circuit : NULL;
}

static kl_status start_next_job(kl_session *s, kl_error *err)
{
    const size_t index = s->audit->trial_count, waiting = s->planned - index;
    kl_job *j = &s->jobs[index];
    *j = (kl_job){.session = s,
                  .trial = &s->audit->trials[index],
                  .problem = *s->problem,
                  .offer = KL_NEW(&s->audit->pool, uint8_t, kl_session_bits(s)),
                  .best_key = KL_NEW(&s->audit->pool, uint8_t, kl_session_bits(s))};
    if ((!s->options->only || s->options->goal != KL_UNTIL_PROVED) && s->judge) {
        j->problem.offer = take_offer;
        j->problem.context = j;
        if (s->leader && !j->problem.start_key)
            j->problem.start_key =
                kl_pool_copy(&s->audit->pool, s->leader->best_key, kl_session_bits(s), 1);
    }
    if (s->audit->pool.failed)
        return kl_no_memory(err);
    const kl_attack *attack = j->trial->attack;
    if (attack->closing)
        j->problem.start_circuit = leading_circuit(s->audit);
    /* A search that holds one core of several may keep it for longer. */
    const bool shares_cores = attack->audit_rank >= KL_FIRST_SEARCH_RANK && !attack->parallel;
    const double seconds = (s->budget->deadline - s->start) * attack->audit_share *
                           (shares_cores ? s->budget->threads : 1);
    j->budget = kl_budget_part(&s->search_budget, waiting == 1 ? INFINITY : seconds);
    j->budget.threads = waiting == 1 || attack->parallel ? s->free_cores : 1;
    const int failure = pthread_create(&j->thread, NULL, run_job, j);
    if (failure)
        return kl_fail(err, KL_UNAVAILABLE, "cannot start a thread: %s", strerror(failure));
    j->running = true;
    s->free_cores -= j->budget.threads;
    s->audit->trial_count++;
    return KL_OK;
}

static kl_status collect(kl_session *s, kl_job *j, kl_error *err)
{
    pthread_join(j->thread, NULL);
    j->running = false;
    s->free_cores += j->budget.threads;
    if (j->status == KL_BAD_INPUT || (j->status != KL_OK && s->options->only)) {
        *err = j->error;
        return j->status;
    }
    if (j->status != KL_OK) {
        j->trial->crashed = true;
        j->trial->result.has_key = false;
        kl_netlist_free(&j->trial->result.circuit);
        kl_attack_conclude(&j->trial->result, KL_FAILED, "%.200s", j->error.message);
    }
    return s->judge ? kl_session_judge_result(s, j, err) : KL_OK;
}

/* Sleeps until there is something to do, or for a tick. Returns a finished job or NULL. */
static kl_job *await_news(kl_session *s)
{
    kl_job *finished = NULL;
    pthread_mutex_lock(&s->lock);
    const double now = kl_now();
    double wake = fmin(now + TICK_SECONDS, s->close_at > now ? s->close_at : INFINITY);
    for (kl_job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++) {
        if (j->running && j->finished && !finished)
            finished = j;
        if (j->running && j->has_offer && !s->stop)
            wake = fmin(wake, s->judge_rests_until);
    }
    const struct timespec until = {(time_t)wake, (long)(fmod(wake, 1) * 1e9)};
    if (!finished)
        pthread_cond_clockwait(&s->news, &s->lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&s->lock);
    return finished;
}

static void report_progress(const kl_session *s)
{
    char running[128] = "";
    for (const kl_job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++) {
        const size_t used = strlen(running);
        if (j->running)
            snprintf(running + used, sizeof running - used, "%s%s", used ? ", " : "",
                     j->trial->attack->name);
    }
    if (s->options->progress)
        s->options->progress(s->options->context, running, s->leader ? &s->leader_judgement : NULL);
}

static kl_status coordinate(kl_session *s, kl_error *err)
{
    for (;;) {
        if (s->free_cores == s->budget->threads && !can_start_next_job(s))
            end_searches(s);
        while (can_start_next_job(s))
            KL_TRY(start_next_job(s, err));
        if (s->free_cores == s->budget->threads)
            return s->judge ? kl_session_judge_finally(s, err) : KL_OK;
        kl_job *finished = await_news(s);
        if (finished)
            KL_TRY(collect(s, finished, err));
        for (kl_job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++)
            if (j->running && !s->stop && kl_now() >= s->judge_rests_until)
                KL_TRY(kl_session_judge_offer(s, j, err));
        if (s->judge)
            KL_TRY(kl_session_gather(s, err));
        if (kl_now() >= s->stop_at)
            s->stop = true;
        if (kl_now() >= s->close_at && closer_is_due(s))
            s->closing = true;
        report_progress(s);
    }
}

static void note_settings(const kl_session *s)
{
    kl_audit *audit = s->audit;
    audit->seed = s->problem->seed;
    audit->max_queries = s->problem->max_queries;
    if (s->problem->model_path)
        audit->model_path = kl_pool_printf(&audit->pool, "%s", s->problem->model_path);
    audit->time_limit = fmax(s->budget->deadline - s->start, 0);
    audit->threads = s->budget->threads;
}

kl_status kl_audit_run(const kl_problem *problem, kl_judge *judge, const kl_audit_options *options,
                       const kl_budget *budget, kl_audit *audit, kl_error *err)
{
    if (options->only && options->only->needs_oracle && !problem->oracle)
        return kl_fail(err, KL_BAD_INPUT, "%s needs --oracle, --oracle-key or --oracle-cmd",
                       options->only->name);
    kl_session s = {.problem = problem,
                    .judge = judge,
                    .options = options,
                    .budget = budget,
                    .audit = audit,
                    .attack_budget = kl_budget_part(budget, INFINITY),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .news = PTHREAD_COND_INITIALIZER,
                    .free_cores = budget->threads,
                    .start = kl_now(),
                    .stop_at = INFINITY};
    s.attack_budget.stop = &s.stop;
    s.search_budget = kl_budget_part(&s.attack_budget, INFINITY);
    s.search_budget.stop = &s.closing;
    note_settings(&s);
    KL_TRY(plan(&s, err));
    const kl_status status = coordinate(&s, err);
    s.stop = true;
    for (kl_job *j = s.jobs; j < s.jobs + audit->trial_count; j++)
        if (j->running)
            pthread_join(j->thread, NULL);
    audit->seconds = kl_now() - s.start;
    for (const kl_budget *level = budget; level; level = level->parent)
        audit->interrupted |= level->stop && *level->stop;
    return status == KL_OK ? kl_audit_conclude(audit, kl_session_bits(&s), judge != NULL, err)
                           : status;
}

void kl_audit_free(kl_audit *audit)
{
    for (size_t i = 0; i < audit->trial_count; i++)
        kl_attack_result_free(&audit->trials[i].result);
    kl_pool_free(&audit->pool);
    *audit = (kl_audit){0};
}
