/* Checks of backward passes against finite differences. */
#ifndef TESTS_SUPPORT_GRADIENTS_H
#define TESTS_SUPPORT_GRADIENTS_H

#include "learn/params.h"

/* Returns the loss, and with `backward` adds its gradient to the parameters' gradients. */
typedef double loss_function(void *context, bool backward);

/* Nudges up to `samples` values of each tensor by `step`, and compares. A nudge may cross a ReLU's
 * kink, so a gradient may lie anywhere between the slopes to its left and right. */
void assert_gradients(kl_params *params, loss_function *loss, void *context, size_t samples,
                      float step, double tolerance);

#endif
