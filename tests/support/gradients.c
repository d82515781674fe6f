#include "gradients.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "check.h"

static double slope_at(float *value, loss_function *loss, void *context, float step)
{
    const float before = *value;
    *value = before + step;
    const double above = loss(context, false);
    *value = before - step;
    const double below = loss(context, false);
    *value = before;
    return (above - below) / (2 * step);
}

void assert_gradients(kl_params *params, loss_function *loss, void *context, size_t samples,
                      float step, double tolerance)
{
    memset(params->gradients, 0, params->count * sizeof(float));
    loss(context, true);
    kl_random random = kl_random_seeded(1);
    double all = 0;
    for (size_t t = 0; t < params->tensors.count; t++) {
        const kl_tensor *tensor = params->tensors.at[t];
        const size_t count = tensor->values.rows * tensor->values.cols;
        double error = 0, size = 0;
        for (size_t s = 0; s < KL_MIN(samples, count); s++) {
            const size_t i = count <= samples ? s : kl_random_below(&random, count);
            const double slope = slope_at(&tensor->values.at[i], loss, context, step);
            error += fabs(slope - tensor->gradients.at[i]);
            size += fabs(slope);
        }
        if (!(error <= tolerance * (size + 0.01)))
            fail_now("the gradient of %s is off by %g in %g", tensor->name, error, size);
        all += size;
    }
    assert_true(all > 0);
}
