#ifndef KL_JUDGE_VERDICT_H
#define KL_JUDGE_VERDICT_H

#include "judge/judge.h"

/* From worst to best for the designer. */
typedef enum { KL_UNSAFE, KL_SEMI_SAFE, KL_UNJUDGED, KL_RESISTED, KL_VERDICT_COUNT } kl_verdict;

/* What one recovered circuit shows; never KL_UNJUDGED. */
kl_verdict kl_verdict_of(const kl_judgement *judgement);

/* MADELINE's rule, on the error rate alone. */
kl_verdict kl_paper_verdict_of(const kl_judgement *judgement);

const char *kl_verdict_name(kl_verdict verdict);

/* The paper says "safe" for KL_RESISTED, and has no word, so NULL, for KL_UNJUDGED. */
const char *kl_paper_label(kl_verdict verdict);

#endif
