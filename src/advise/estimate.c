#include "advise/estimate.h"

#include <string.h>

#include "learn/weights.h"

bool kl_estimator_is_shipped(const char *model)
{
    return !model || strcmp(model, "cola") == 0 || strcmp(model, "features") == 0;
}

kl_status kl_estimate_locks(const kl_netlist *netlist, const kl_estimate_options *options,
                            kl_estimate *estimate, kl_error *err)
{
    KL_WEIGHTS(weights);
    estimate->locked = netlist->keys.count > 0;
    const char *path = kl_estimator_is_shipped(options->model) ? NULL : options->model;
    KL_TRY(kl_weights_open(path, "cola", &weights, err));
    return kl_fail(err, KL_UNAVAILABLE, "this build cannot run a cola model");
}

void kl_estimate_free(kl_estimate *estimate)
{
    kl_pool_free(&estimate->pool);
    *estimate = (kl_estimate){0};
}
