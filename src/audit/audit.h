/* Runs attacks under one budget, judges what they recover, and gives a verdict. */
#ifndef KL_AUDIT_AUDIT_H
#define KL_AUDIT_AUDIT_H

#include "attacks/attack.h"
#include "judge/verdict.h"

typedef struct {
    const kl_attack *attack;
    kl_attack_result result;
    bool crashed; /* the result's note has the cause */
    bool judged;
    bool circuit_is_best; /* the judgement is of the result's circuit, not of its key */
    kl_judgement judgement;
} kl_trial;

typedef struct {
    kl_pool pool;
    kl_trial *trials; /* in the order in which they started */
    size_t trial_count;
    const kl_trial *best;     /* NULL where nothing was recovered */
    const kl_trial *best_key; /* the best of those with a key */
    /* That trial's key, or NULL. With no oracle, the other attacks fill in where it abstains. */
    uint8_t *key;
    kl_verdict verdict, paper_verdict;
    char reason[512]; /* for the verdict, in plain words */
    double seconds;
    bool interrupted;
} kl_audit;

/* What ends an audit early. The later two attempt no proof. */
typedef enum {
    KL_UNTIL_PROVED,
    KL_UNTIL_WORKING, /* a circuit errs on under 1% of the patterns, which settles the KCV */
    KL_UNTIL_UNSAFE,  /* the verdict is settled */
} kl_audit_goal;

typedef struct {
    const kl_attack *only; /* runs this attack alone, to its own end; NULL picks the attacks */
    kl_audit_goal goal;
    /* Called several times a second from the calling thread. `best` may be NULL, as may this. */
    void (*progress)(void *context, const char *running, const kl_judgement *best);
    void *context;
} kl_audit_options;

#define KL_AUDIT(name) KL_AUTO(kl_audit_free) kl_audit name = {0}

/* `judge` is NULL where there is no oracle. Ends early once a circuit is proved equivalent. */
kl_status kl_audit_run(const kl_problem *problem, kl_judge *judge, const kl_audit_options *options,
                       const kl_budget *budget, kl_audit *audit, kl_error *err);
void kl_audit_free(kl_audit *audit);

/* Picks the best results of the finished trials, and sets the verdict and its reason. */
kl_status kl_audit_conclude(kl_audit *audit, size_t key_bits, bool had_oracle, kl_error *err);

#endif
