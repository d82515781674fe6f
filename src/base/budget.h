#ifndef KL_BASE_BUDGET_H
#define KL_BASE_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>

/* The time and cores that a job may use. Running out is an outcome, never an error. */
typedef struct kl_budget {
    double deadline;                /* on kl_now()'s clock; INFINITY for none */
    int threads;                    /* at least 1 */
    const atomic_bool *stop;        /* ends the job early once set; may be NULL */
    const struct kl_budget *parent; /* ends the job once it is spent; may be NULL */
} kl_budget;

/* Seconds on a monotonic clock. */
double kl_now(void);

/* A budget of `seconds` from now. Threads of 0 mean all cores. */
kl_budget kl_budget_of(double seconds, int threads);

/* At most `seconds` of `parent`, which must outlive the result. */
kl_budget kl_budget_part(const kl_budget *parent, double seconds);

bool kl_budget_spent(const kl_budget *budget);
double kl_budget_left(const kl_budget *budget);

#endif
