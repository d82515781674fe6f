#ifndef KL_JUDGE_VERDICT_H
#define KL_JUDGE_VERDICT_H

#include "judge/judge.h"

/* From worst to best for the designer. */
typedef enum { KL_UNSAFE, KL_SEMI_SAFE, KL_UNJUDGED, KL_RESISTED, KL_VERDICT_COUNT } kl_verdict;

/* A recovered circuit earns the verdict below this error rate, or below this locked distance. */
#define KL_UNSAFE_ERROR_RATE 0.3
#define KL_UNSAFE_DISTANCE 0.01
#define KL_SEMI_SAFE_ERROR_RATE 0.9
#define KL_SEMI_SAFE_DISTANCE 0.05

/* What one recovered circuit shows; never KL_UNJUDGED. */
kl_verdict kl_verdict_of(const kl_judgement *judgement);

/* MADELINE's rule, on the error rate alone. */
kl_verdict kl_paper_verdict_of(const kl_judgement *judgement);

const char *kl_verdict_name(kl_verdict verdict);

/* The paper says "safe" for KL_RESISTED, and has no word, so NULL, for KL_UNJUDGED. */
const char *kl_paper_label(kl_verdict verdict);

/* CoLA's score, of which less is better. */
static inline double kl_lsl(double alpha, double area_overhead, double kcv)
{
    return alpha * area_overhead + (1 - alpha) * kcv;
}

#endif
