/* The calling thread starts each attack on a thread of its own, and judges keys as they come. */
#include "audit/audit.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define TICK_SECONDS 0.1
#define KEY_AFTER_CIRCUIT_SHARE 0.1
#define LAST_PROOF_SECONDS 0.4 /* how far the judge may run past the budget */
#define JUDGE_REST_FACTOR 4    /* offers take at most a fifth of one core */

typedef struct {
    struct session *session;
    kl_trial *trial;
    kl_problem problem;
    kl_budget budget;
    pthread_t thread;
    bool running, finished, has_offer;
    uint8_t *offer, *best_key; /* the latest offer, and the best judged */
    kl_status status;
    kl_error error;
} job;

typedef struct session {
    const kl_problem *problem;
    kl_judge *judge;
    const kl_audit_options *options;
    const kl_budget *budget;
    kl_audit *audit;
    kl_budget attack_budget; /* ends for all attacks once `stop` is set */
    atomic_bool stop;
    pthread_mutex_t lock; /* guards each job's `finished`, `has_offer` and `offer` */
    pthread_cond_t news;
    job *jobs;
    size_t planned;
    int free_cores;
    double start, stop_at, judge_rests_until;
    uint8_t *candidate;
    const job *leader; /* whose `best_key` is the best so far */
    kl_judgement leader_judgement;
} session;

static size_t key_bits(const session *s)
{
    return s->problem->locked->keys.count;
}

static void take_offer(void *context, const uint8_t *key)
{
    job *j = context;
    pthread_mutex_lock(&j->session->lock);
    memcpy(j->offer, key, key_bits(j->session));
    j->has_offer = true;
    pthread_cond_signal(&j->session->news);
    pthread_mutex_unlock(&j->session->lock);
}

static void *run_job(void *context)
{
    job *j = context;
    j->status =
        kl_attack_run(j->trial->attack, &j->problem, &j->budget, &j->trial->result, &j->error);
    pthread_mutex_lock(&j->session->lock);
    j->finished = true;
    pthread_cond_signal(&j->session->news);
    pthread_mutex_unlock(&j->session->lock);
    return NULL;
}

static unsigned rank_of(const session *s, const kl_attack *attack)
{
    enum { LATE = 1000 };
    const bool too_long = attack->audit_max_bits && key_bits(s) > attack->audit_max_bits;
    return attack->audit_rank + (too_long ? LATE : attack->last_resort && s->judge ? 2 * LATE : 0);
}

static kl_status plan(session *s, kl_error *err)
{
    kl_pool *pool = &s->audit->pool;
    size_t count = 0;
    while (kl_attack_at(count))
        count++;
    kl_trial *trials = s->audit->trials = KL_NEW(pool, kl_trial, count);
    s->jobs = KL_NEW(pool, job, count);
    s->candidate = KL_NEW(pool, uint8_t, key_bits(s));
    if (pool->failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        const kl_attack *attack = kl_attack_at(i);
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
static bool can_start_next_job(const session *s)
{
    const size_t next = s->audit->trial_count;
    if (!s->free_cores || next == s->planned || (next && kl_budget_spent(&s->attack_budget)))
        return false;
    for (const job *j = s->jobs; j < s->jobs + next && s->audit->trials[next].attack->parallel; j++)
        if (j->running && j->trial->attack->audit_rank < KL_FIRST_SEARCH_RANK)
            return false;
    return true;
}

static kl_status start_next_job(session *s, kl_error *err)
{
    const size_t index = s->audit->trial_count, waiting = s->planned - index;
    job *j = &s->jobs[index];
    *j = (job){.session = s,
               .trial = &s->audit->trials[index],
               .problem = *s->problem,
               .offer = KL_NEW(&s->audit->pool, uint8_t, key_bits(s)),
               .best_key = KL_NEW(&s->audit->pool, uint8_t, key_bits(s))};
    if (!s->options->only && s->judge) {
        j->problem.offer = take_offer;
        j->problem.context = j;
        if (s->leader && !j->problem.start_key)
            j->problem.start_key =
                kl_pool_copy(&s->audit->pool, s->leader->best_key, key_bits(s), 1);
    }
    if (s->audit->pool.failed)
        return kl_no_memory(err);
    const double core_seconds = (s->budget->deadline - s->start) * s->budget->threads;
    j->budget = kl_budget_part(
        &s->attack_budget, waiting == 1 ? INFINITY : core_seconds * j->trial->attack->audit_share);
    j->budget.threads = waiting == 1 || j->trial->attack->parallel ? s->free_cores : 1;
    const int failure = pthread_create(&j->thread, NULL, run_job, j);
    if (failure)
        return kl_fail(err, KL_UNAVAILABLE, "cannot start a thread: %s", strerror(failure));
    j->running = true;
    s->free_cores -= j->budget.threads;
    s->audit->trial_count++;
    return KL_OK;
}

/* A circuit with no key settles the verdict, but the designer also wants to know about the key. */
static void note_success(session *s, bool by_key)
{
    if (by_key)
        s->stop = true;
    s->stop_at =
        fmin(s->stop_at, kl_now() + KEY_AFTER_CIRCUIT_SHARE * (s->budget->deadline - s->start));
}

/* Judges a key of the job, or its circuit where `key` is NULL, and keeps the better result. */
static kl_status judge_candidate(session *s, job *j, const uint8_t *key, double seconds,
                                 kl_error *err)
{
    kl_trial *trial = j->trial;
    kl_budget budget = kl_budget_of(seconds, KL_MAX(s->free_cores, 1));
    kl_judgement judgement;
    KL_TRY(kl_judge_circuit(s->judge, key ? s->problem->locked : &trial->result.circuit, key,
                            &budget, &judgement, err));
    if (trial->judged && kl_judgement_better(&trial->judgement, &judgement))
        return KL_OK;
    trial->judged = true;
    trial->judgement = judgement;
    trial->circuit_is_best = !key;
    if (key)
        memcpy(j->best_key, key, key_bits(s));
    if (key && (!s->leader || kl_judgement_better(&judgement, &s->leader_judgement))) {
        s->leader = j;
        s->leader_judgement = judgement;
    }
    if (judgement.equivalent == KL_YES)
        note_success(s, key != NULL);
    return KL_OK;
}

static kl_status judge_offer(session *s, job *j, kl_error *err)
{
    pthread_mutex_lock(&s->lock);
    const bool offered = j->has_offer && !j->finished;
    if (offered)
        memcpy(s->candidate, j->offer, key_bits(s));
    j->has_offer = false;
    pthread_mutex_unlock(&s->lock);
    if (!offered)
        return KL_OK;
    const double start = kl_now(), patience = 1 + (start - s->start) / 2;
    KL_TRY(judge_candidate(s, j, s->candidate, fmin(patience, kl_budget_left(s->budget)), err));
    s->judge_rests_until = kl_now() + JUDGE_REST_FACTOR * (kl_now() - start);
    return KL_OK;
}

static kl_status judge_result(session *s, job *j, kl_error *err)
{
    kl_trial *trial = j->trial;
    kl_attack_result *result = &trial->result;
    const bool offered = trial->judged;
    const bool last = s->audit->trial_count == s->planned && s->free_cores == s->budget->threads;
    const double left = kl_budget_left(s->budget);
    const double seconds =
        s->stop ? 0
                : LAST_PROOF_SECONDS + (last || result->outcome == KL_PROVED ? left : left / 10);
    if (result->has_key && !(offered && trial->judgement.equivalent == KL_YES))
        KL_TRY(judge_candidate(s, j, result->key, seconds, err));
    const bool claims_key = result->outcome == KL_PROVED && !result->circuit.outputs.count;
    if (claims_key && trial->judged && trial->judgement.equivalent == KL_NO)
        return kl_fail_at(err, s->problem->locked->path, 0, KL_NO_KEY_FITS);
    if (result->outcome == KL_PROVED)
        note_success(s, claims_key);
    if (trial->judged) {
        memcpy(result->key, j->best_key, key_bits(s));
        result->has_key = true;
    }
    if (result->circuit.outputs.count && !(trial->judged && trial->judgement.equivalent == KL_YES))
        KL_TRY(judge_candidate(s, j, NULL, seconds, err));
    if (!s->options->only && trial->judged && trial->judgement.equivalent == KL_YES &&
        result->outcome != KL_PROVED)
        return kl_attack_conclude(result, KL_PROVED, "proved by the judge");
    if (s->stop && !s->options->only && result->outcome == KL_TIMEOUT)
        return kl_attack_conclude(result, KL_TIMEOUT, "stopped once another attack had succeeded");
    return KL_OK;
}

static kl_status collect(session *s, job *j, kl_error *err)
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
    return s->judge ? judge_result(s, j, err) : KL_OK;
}

/* Sleeps until there is something to do, or for a tick. Returns a finished job or NULL. */
static job *await_news(session *s)
{
    job *finished = NULL;
    pthread_mutex_lock(&s->lock);
    double wake = kl_now() + TICK_SECONDS;
    for (job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++) {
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

static void report_progress(const session *s)
{
    char running[128] = "";
    for (const job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++) {
        const size_t used = strlen(running);
        if (j->running)
            snprintf(running + used, sizeof running - used, "%s%s", used ? ", " : "",
                     j->trial->attack->name);
    }
    if (s->options->progress)
        s->options->progress(s->options->context, running, s->leader ? &s->leader_judgement : NULL);
}

static kl_status coordinate(session *s, kl_error *err)
{
    for (;;) {
        while (can_start_next_job(s))
            KL_TRY(start_next_job(s, err));
        if (s->free_cores == s->budget->threads)
            return KL_OK;
        job *finished = await_news(s);
        if (finished)
            KL_TRY(collect(s, finished, err));
        for (job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++)
            if (j->running && !s->stop && kl_now() >= s->judge_rests_until)
                KL_TRY(judge_offer(s, j, err));
        if (kl_now() >= s->stop_at)
            s->stop = true;
        report_progress(s);
    }
}

kl_status kl_audit_run(const kl_problem *problem, kl_judge *judge, const kl_audit_options *options,
                       const kl_budget *budget, kl_audit *audit, kl_error *err)
{
    session s = {.problem = problem,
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
    KL_TRY(plan(&s, err));
    const kl_status status = coordinate(&s, err);
    s.stop = true;
    for (job *j = s.jobs; j < s.jobs + audit->trial_count; j++)
        if (j->running)
            pthread_join(j->thread, NULL);
    audit->seconds = kl_now() - s.start;
    kl_audit_conclude(audit, judge != NULL);
    return status;
}

void kl_audit_free(kl_audit *audit)
{
    for (size_t i = 0; i < audit->trial_count; i++)
        kl_attack_result_free(&audit->trials[i].result);
    kl_pool_free(&audit->pool);
    *audit = (kl_audit){0};
}
