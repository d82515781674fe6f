/* The small GIN that OMLA and UNTANGLE train on the spot, from the netlist under attack. */
#ifndef KL_TRAIN_FIT_H
#define KL_TRAIN_FIT_H

#include "learn/classifier.h"

/* Declares a GIN of 4 layers of width 64 in the empty `params`, and trains it on one or more
 * samples until its steps are done or the budget is spent. */
kl_status kl_classifier_fit(const kl_samples *samples, unsigned hops, size_t classes, uint64_t seed,
                            const kl_budget *budget, kl_params *params, kl_classifier *classifier,
                            kl_error *err);

#endif
