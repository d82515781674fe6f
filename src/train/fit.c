#include "train/fit.h"

enum { LAYERS = 4, WIDTH = 64, BATCH = 64, EPOCHS = 12, LEAST_STEPS = 100, MOST_STEPS = 1500 };

#define FIRST_RATE 0.01F

kl_status kl_classifier_fit(const kl_samples *samples, unsigned hops, size_t classes, uint64_t seed,
                            const kl_budget *budget, kl_params *params, kl_classifier *classifier,
                            kl_error *err)
{
    const kl_gin_shape shape = {LAYERS, WIDTH, classes, (float)(3 * hops * hops * hops)};
    *classifier = (kl_classifier){kl_gin_declare(params, shape, "gin"), hops};
    KL_TRY(kl_params_allocate(params, seed, err));
    KL_LEARNER(learner);
    KL_TRY(kl_gin_runner_start(&learner.runner, budget->threads, err));
    kl_random random = kl_random_seeded(kl_mix(seed));
    const size_t steps =
        KL_MIN(KL_MAX(EPOCHS * samples->labels.count / BATCH, LEAST_STEPS), MOST_STEPS);
    for (size_t step = 0; step < steps && !kl_budget_spent(budget); step++) {
        KL_TRY(
            kl_classifier_learn(classifier, &learner, samples, BATCH, &random, &(double){0}, err));
        kl_adam_step(params, (kl_adam){.rate = FIRST_RATE * (1 - (float)step / (float)steps)});
    }
    return KL_OK;
}
