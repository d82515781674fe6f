#include "gradients.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "check.h"

typedef struct {
    double left, right;
} slopes;

static slopes slopes_at(float *value, loss_function *loss, void *context, double centre, float step)
{
    const float before = *value;
    *value = before + step;
    const double above = loss(context, false);
    *value = before - step;
    const double below = loss(context, false);
    *value = before;
    return (slopes){(centre - below) / step, (above - centre) / step};
}

void assert_gradients(kl_params *params, loss_function *loss, void *context, size_t samples,
                      float step, double tolerance)
{
    memset(params->gradients, 0, params->count * sizeof(float));
    const double centre = loss(context, true);
    kl_random random = kl_random_seeded(1);
    double all = 0;
    for (size_t t = 0; t < params->tensors.count; t++) {
        const kl_tensor *tensor = params->tensors.at[t];
        const size_t count = tensor->values.rows * tensor->values.cols;
        double error = 0, size = 0;
        for (size_t s = 0; s < KL_MIN(samples, count); s++) {
            const size_t i = count <= samples ? s : kl_random_below(&random, count);
            const slopes at = slopes_at(&tensor->values.at[i], loss, context, centre, step);
            const double gradient = tensor->gradients.at[i];
            const double below = fmin(at.left, at.right) - gradient,
                         above = gradient - fmax(at.left, at.right);
            error += isnan(gradient) ? INFINITY : fmax(0, fmax(below, above));
            size += fabs(at.left + at.right) / 2;
        }
        if (!(error <= tolerance * (size + 0.01)))
            fail_now("the gradient of %s is off by %g in %g", tensor->name, error, size);
        all += size;
    }
    assert_true(all > 0);
}
