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

/* A trial had a better circuit than before, this long after the audit's start. */
typedef struct {
    const kl_trial *trial;
    double seconds;
    kl_judgement judgement;
} kl_moment;

typedef struct {
    kl_pool pool;
    kl_trial *trials; /* in the order in which they started */
    size_t trial_count;
    const kl_trial *best;     /* NULL where nothing was recovered */
    const kl_trial *best_key; /* the best of those with a key */
    /* That trial's key, or NULL. With no oracle, the other attacks fill in where it abstains. */
    uint8_t *key;
    kl_verdict verdict, paper_verdict;
    char reason[512];         /* for the verdict, in plain words */
    const kl_trial *decisive; /* what it rests on, where it is unsafe or semi-safe */
    KL_VECTOR(kl_moment) history;
    double seconds;
    bool interrupted;

    /* How it was run. */
    uint64_t seed, max_queries;
    const char *model_path; /* NULL for the shipped weights */
    double time_limit;
    int threads;
} kl_audit;

#define KL_WORKING_ERROR_RATE 0.01

/* A shorter audit of this circuit, once locked, would end before its searches were under way. */
static inline double kl_audit_least_seconds(const kl_netlist *circuit)
{
    return 0.5 + 1e-4 * (double)circuit->order.count;
}

/* What ends an audit early. All but the first attempt no proof. */
typedef enum {
    KL_UNTIL_PROVED,
    KL_UNTIL_WORKING,     /* a circuit errs on under 1% of the patterns, which settles the KCV */
    KL_UNTIL_WORKING_KEY, /* the same of a key */
    KL_UNTIL_UNSAFE,      /* the verdict is settled */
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

/* Of the best circuit; NULL where none was judged. */
static inline const kl_judgement *kl_audit_judgement(const kl_audit *audit)
{
    return audit->best && audit->best->judged ? &audit->best->judgement : NULL;
}

/* The key correctness value: 1 less the lowest error rate, or 0 where nothing was recovered. */
static inline double kl_audit_kcv(const kl_audit *audit)
{
    double kcv = 0;
    for (size_t i = 0; i < audit->trial_count; i++)
        if (audit->trials[i].judged)
            kcv = KL_MAX(kcv, 1 - audit->trials[i].judgement.error_rate);
    return kcv;
}

/* Builds the best circuit, which must exist, in an empty netlist: the locked one simplified under
 * the key, or one that was recovered with no key. */
kl_status kl_audit_circuit(const kl_netlist *locked, const kl_audit *audit, kl_netlist *circuit,
                           kl_error *err);

/* Picks the best results of the finished trials, and sets the verdict and its reason. */
kl_status kl_audit_conclude(kl_audit *audit, size_t key_bits, bool had_oracle, kl_error *err);

#endif
