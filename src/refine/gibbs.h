/* Resamples one point at a time, from the prior and the errors that each option would leave. */
#ifndef KL_REFINE_GIBBS_H
#define KL_REFINE_GIBBS_H

#include "refine/survey.h"

typedef struct {
    int32_t *changes;  /* in errors, for each touched output and each option on trial */
    uint32_t *outputs; /* the touched ones */
    uint32_t *place;   /* of each output among those, plus 1 */
} kl_gibbs;

void kl_gibbs_start(kl_gibbs *gibbs, const kl_choices *choices, kl_pool *pool);

/* Returns the option to take, which may be the present one. `weight` is that of the loss
 * against the prior. Only suspect cells get noise. */
uint32_t kl_gibbs_sample(kl_gibbs *gibbs, kl_board *board, const kl_survey *survey, uint32_t point,
                         float weight, kl_random *random);

#endif
