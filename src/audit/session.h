/* An audit in progress: audit.c schedules its jobs, and judging.c scores what they find. */
#ifndef KL_AUDIT_SESSION_H
#define KL_AUDIT_SESSION_H

#include <pthread.h>

#include "audit/audit.h"

typedef struct {
    struct kl_session *session;
    kl_trial *trial;
    kl_problem problem;
    kl_budget budget;
    pthread_t thread;
    bool running, finished, has_offer;
    uint8_t *offer, *best_key; /* the latest offer, and the best judged */
    kl_status status;
    kl_error error;
} kl_job;

typedef struct kl_session {
    const kl_problem *problem;
    kl_judge *judge;
    const kl_audit_options *options;
    const kl_budget *budget;
    kl_audit *audit;
    kl_budget attack_budget; /* ends for all attacks once `stop` is set */
    kl_budget search_budget; /* that, until `closing` is set */
    atomic_bool stop, closing;
    const kl_attack *closer; /* NULL where there is none, or once it has started */
    double close_at;
    pthread_mutex_t lock; /* guards each job's `finished`, `has_offer` and `offer` */
    pthread_cond_t news;
    kl_job *jobs;
    size_t planned;
    int free_cores;
    double start, stop_at, judge_rests_until, gathering_seconds;
    bool judging_again; /* every attack has ended */
    uint8_t *candidate;
    const kl_job *leader; /* whose `best_key` is the best so far */
    kl_judgement leader_judgement;
} kl_session;

static inline size_t kl_session_bits(const kl_session *s)
{
    return s->problem->locked->keys.count;
}

/* Judges the latest key that a running job has offered, if there is one. */
kl_status kl_session_judge_offer(kl_session *s, kl_job *j, kl_error *err);

/* Judges a finished job, and leaves in its result the best of its keys. */
kl_status kl_session_judge_result(kl_session *s, kl_job *j, kl_error *err);

/* An oracle command answers the judge's patterns a batch at a time, between the attacks' queries.
 * The last call gathers what time allows, and judges every result on all of them. */
kl_status kl_session_gather(kl_session *s, kl_error *err);
kl_status kl_session_judge_finally(kl_session *s, kl_error *err);

#endif
