#include <math.h>
#include <string.h>

#include "audit/session.h"

#define KEY_AFTER_CIRCUIT_SHARE 0.1
#define LAST_PROOF_SECONDS 0.4 /* how far the judge may run past the budget */
#define JUDGE_REST_FACTOR 4    /* offers take at most a fifth of one core */
#define MAX_GATHERING_SHARE 0.25

static bool meets_goal(kl_audit_goal goal, const kl_judgement *judgement, bool by_key)
{
    const bool works = judgement->error_rate < KL_WORKING_ERROR_RATE;
    return (goal == KL_UNTIL_WORKING && works) ||
           (goal == KL_UNTIL_WORKING_KEY && works && by_key) ||
           (goal == KL_UNTIL_UNSAFE && kl_verdict_of(judgement) == KL_UNSAFE);
}

/* A circuit with no key settles the verdict, but the designer also wants to know about the key. */
static void note_success(kl_session *s, bool by_key)
{
    if (by_key)
        s->stop = true;
    s->stop_at =
        fmin(s->stop_at, kl_now() + KEY_AFTER_CIRCUIT_SHARE * (s->budget->deadline - s->start));
}

/* A result that is judged again on more patterns keeps its time. */
static bool record_moment(kl_session *s, const kl_trial *trial, double found_at)
{
    kl_audit *audit = s->audit;
    for (size_t i = audit->history.count; s->judging_again && i--;)
        if (audit->history.at[i].trial == trial) {
            audit->history.at[i].judgement = trial->judgement;
            return true;
        }
    return KL_PUSH(&audit->pool, audit->history,
                   (kl_moment){trial, found_at - s->start, trial->judgement});
}

/* Judges a key of the job, or its circuit where `key` is NULL, and keeps the better result. */
static kl_status judge_candidate(kl_session *s, kl_job *j, const uint8_t *key, double seconds,
                                 kl_error *err)
{
    kl_trial *trial = j->trial;
    kl_budget budget =
        kl_budget_of(s->options->goal == KL_UNTIL_PROVED ? seconds : 0, KL_MAX(s->free_cores, 1));
    if (!kl_budget_spent(s->budget))
        budget.parent = s->budget; /* for its interrupts: the deadline stays as set */
    const double found_at = kl_now();
    kl_judgement judgement;
    KL_TRY(kl_judge_circuit(s->judge, key ? s->problem->locked : &trial->result.circuit, key,
                            &budget, &judgement, err));
    if (key && judgement.beyond_any_key)
        return kl_fail_at(err, s->problem->locked->path, 0, KL_NO_KEY_FITS);
    if (trial->judged && kl_judgement_better(&trial->judgement, &judgement))
        return KL_OK;
    const bool improved = !trial->judged || kl_judgement_better(&judgement, &trial->judgement);
    trial->judged = true;
    trial->judgement = judgement;
    trial->circuit_is_best = !key;
    if (improved && !record_moment(s, trial, found_at))
        return kl_no_memory(err);
    if (key)
        memcpy(j->best_key, key, kl_session_bits(s));
    if (key && (!s->leader || kl_judgement_better(&judgement, &s->leader_judgement))) {
        s->leader = j;
        s->leader_judgement = judgement;
    }
    if (judgement.equivalent == KL_YES)
        note_success(s, key != NULL);
    if (meets_goal(s->options->goal, &judgement, key != NULL))
        s->stop = true;
    return KL_OK;
}

kl_status kl_session_judge_offer(kl_session *s, kl_job *j, kl_error *err)
{
    pthread_mutex_lock(&s->lock);
    const bool offered = j->has_offer && !j->finished;
    if (offered)
        memcpy(s->candidate, j->offer, kl_session_bits(s));
    j->has_offer = false;
    pthread_mutex_unlock(&s->lock);
    if (!offered)
        return KL_OK;
    const double start = kl_now(), patience = 1 + (start - s->start) / 2;
    KL_TRY(judge_candidate(s, j, s->candidate, fmin(patience, kl_budget_left(s->budget)), err));
    s->judge_rests_until = kl_now() + JUDGE_REST_FACTOR * (kl_now() - start);
    return KL_OK;
}

kl_status kl_session_judge_result(kl_session *s, kl_job *j, kl_error *err)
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
    /* Against a command, no error in the samples is all that the judge can ever say. */
    if (!s->judge->original && result->outcome == KL_APPROXIMATE && trial->judged &&
        trial->judgement.error_rate == 0)
        note_success(s, false);
    if (trial->judged) {
        memcpy(result->key, j->best_key, kl_session_bits(s));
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

kl_status kl_session_gather(kl_session *s, kl_error *err)
{
    const double start = kl_now(),
                 allowed = MAX_GATHERING_SHARE * (start - s->start) - s->gathering_seconds;
    if (allowed <= 0 || kl_budget_spent(&s->attack_budget))
        return KL_OK;
    const kl_budget budget = kl_budget_part(s->budget, allowed);
    KL_TRY(kl_judge_gather(s->judge, &budget, err));
    s->gathering_seconds += kl_now() - start;
    return KL_OK;
}

kl_status kl_session_judge_finally(kl_session *s, kl_error *err)
{
    if (!kl_budget_spent(s->budget))
        KL_TRY(kl_judge_gather(s->judge, s->budget, err));
    s->judging_again = true;
    for (kl_job *j = s->jobs; j < s->jobs + s->audit->trial_count; j++) {
        kl_trial *trial = j->trial;
        if (!trial->judged || trial->judgement.patterns == kl_judge_patterns(s->judge))
            continue;
        trial->judged = false;
        KL_TRY(judge_candidate(s, j, trial->circuit_is_best ? NULL : trial->result.key, 0, err));
    }
    return KL_OK;
}
