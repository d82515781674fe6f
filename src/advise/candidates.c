#include "advise/candidates.h"

#include <math.h>

double kl_audit_kcv(const kl_audit *audit)
{
    double kcv = 0;
    for (size_t i = 0; i < audit->trial_count; i++)
        if (audit->trials[i].judged)
            kcv = fmax(kcv, 1 - audit->trials[i].judgement.error_rate);
    return kcv;
}
