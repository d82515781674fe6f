/* Which lock suits a design: measured by locking and auditing, or estimated by CoLA. */
#ifndef KL_ADVISE_RECOMMEND_H
#define KL_ADVISE_RECOMMEND_H

#include "advise/candidates.h"
#include "advise/estimate.h"
#include "base/options.h"
#include "judge/verdict.h"
#include "locks/run.h"

#define KL_RECOMMEND_SECONDS 60

/* Unknown numbers are NAN. */
typedef struct {
    const char *lock, *scheme, *size; /* as in kl_case */
    bool measured;                    /* else the figures are estimates, and there is no verdict */
    double key_bits, area_overhead, depth_overhead, kcv, lsl;
    double holds; /* the estimated chance of that; NAN once measured */
    kl_verdict verdict;
    double seconds;     /* of its longest audit, times the threads that this had */
    const char *reason; /* for the verdict, or for its absence; may be NULL */
} kl_advice;

typedef struct {
    kl_pool pool;
    /* Best first: by verdict, then LSL. What was not measured comes last. */
    KL_VECTOR(kl_advice) ranking;
    kl_locked winner; /* the first of the ranking, with its key; `key` is NULL unless measured */
    kl_estimate estimate;
    double alpha, seconds;
    char summary[512]; /* the advice in plain words */
} kl_recommendation;

#define KL_RECOMMENDATION(name) KL_AUTO(kl_recommendation_free) kl_recommendation name = {0}

typedef struct {
    bool estimate_only;
    kl_estimate_options estimate; /* its `alpha` is the ranking's too */
    bool seeded;                  /* else the keys come from the system's generator */
    uint64_t seed;
    /* Called after each audit, from one thread at a time. May be NULL. */
    void (*progress)(void *context, const kl_advice *audited, size_t done, size_t candidates);
    void *context;
} kl_recommend_options;

extern const kl_option kl_recommend_option_rows[];

/* Also reads `seed`. */
kl_recommend_options kl_recommend_options_of(const kl_values *values);

/* `earlier_key` is that of an original that is locked already; an estimate needs none. The caller
 * frees the recommendation, also after a failure. */
kl_status kl_recommend(const kl_netlist *original, const uint8_t *earlier_key,
                       const kl_recommend_options *options, const kl_budget *budget,
                       kl_recommendation *recommendation, kl_error *err);
void kl_recommendation_free(kl_recommendation *recommendation);

#endif
