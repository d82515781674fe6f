#include "judge/verdict.h"

kl_verdict kl_paper_verdict_of(const kl_judgement *judgement)
{
    return judgement->error_rate < KL_UNSAFE_ERROR_RATE      ? KL_UNSAFE
           : judgement->error_rate < KL_SEMI_SAFE_ERROR_RATE ? KL_SEMI_SAFE
                                                             : KL_RESISTED;
}

kl_verdict kl_verdict_of(const kl_judgement *judgement)
{
    const double distance = judgement->locked_distance;
    const kl_verdict by_distance = distance < KL_UNSAFE_DISTANCE      ? KL_UNSAFE
                                   : distance < KL_SEMI_SAFE_DISTANCE ? KL_SEMI_SAFE
                                                                      : KL_RESISTED;
    return KL_MIN(by_distance, kl_paper_verdict_of(judgement));
}

const char *kl_verdict_name(kl_verdict verdict)
{
    static const char *const names[] = {"unsafe", "semi-safe", "unjudged", "resisted"};
    return names[verdict];
}

const char *kl_paper_label(kl_verdict verdict)
{
    return verdict == KL_RESISTED   ? "safe"
           : verdict == KL_UNJUDGED ? NULL
                                    : kl_verdict_name(verdict);
}
