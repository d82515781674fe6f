#include "train/cola_crew.h"

#include <string.h>

#include "draw/augment.h"
#include "learn/cnn_int8.h"

/* Features are augmented by noise of up to so many standard deviations. */
#define FEATURE_NOISE 0.3

typedef struct kl_cola_worker {
    kl_cnn_runner floats;
    kl_int8_runner integers;
    kl_picture changed;
    float *doutputs;
    kl_status status;
    kl_error error;
} worker;

typedef struct {
    kl_cola_crew *crew;
    kl_cola_samples samples;
    const kl_cola_course *course; /* for learning */
    kl_matrix outputs;            /* for answering */
    bool int8;
} job;

kl_status kl_cola_crew_start(kl_cola_crew *crew, const kl_cola *model, int threads, kl_error *err)
{
    crew->model = model;
    crew->workers = KL_NEW(&crew->pool, worker, threads);
    for (int i = 0; crew->workers && i < threads; i++)
        crew->workers[i].doutputs = KL_NEW(&crew->pool, float, kl_cola_output_count(model));
    return crew->pool.failed ? kl_no_memory(err) : kl_compute_new(threads, &crew->compute, err);
}

void kl_cola_crew_free(kl_cola_crew *crew)
{
    for (int i = 0; crew->compute && i < kl_compute_threads(crew->compute); i++) {
        kl_cnn_runner_free(&crew->workers[i].floats);
        kl_int8_runner_free(&crew->workers[i].integers);
    }
    kl_compute_free(&crew->compute);
    kl_pool_free(&crew->pool);
}

static kl_status crew_status(const kl_cola_crew *crew, kl_error *err)
{
    for (const worker *w = crew->workers; w < crew->workers + kl_compute_threads(crew->compute);
         w++) {
        if (w->status != KL_OK) {
            *err = w->error;
            return w->status;
        }
        if (w->floats.cnn)
            KL_TRY(kl_cnn_status(&w->floats, err));
        if (w->integers.cnn)
            KL_TRY(kl_int8_status(&w->integers, err));
    }
    return kl_compute_status(crew->compute, err);
}

static const float *run_sample(const job *j, worker *w, kl_cola_sample sample)
{
    kl_random random = kl_random_seeded(sample.change);
    if (!kl_cnn_reads_pictures(&j->crew->model->cnn)) {
        float features[KL_COLA_FEATURES];
        memcpy(features, sample.exhibit->features, sizeof features);
        kl_cola_standardise(j->crew->model, features);
        for (size_t i = 0; sample.change && i < KL_COLA_FEATURES; i++)
            features[i] += (float)(FEATURE_NOISE * (2 * kl_random_unit(&random) - 1));
        return kl_cnn_forward(&w->floats, NULL, features);
    }
    const kl_picture *picture = &sample.exhibit->pictures[sample.layout];
    if (sample.change) {
        const kl_augmentation how = kl_random_below(&random, KL_AUGMENTATIONS);
        kl_picture_augment(picture, how, &random, &w->changed);
        picture = &w->changed;
    }
    return j->int8 ? kl_int8_forward(&w->integers, picture)
                   : kl_cnn_forward(&w->floats, picture, NULL);
}

/* The sums are the gradients, then the loss. */
static void learn_share(const void *context, kl_share share)
{
    const job *j = context;
    const kl_cola *model = j->crew->model;
    worker *w = &j->crew->workers[share.thread];
    if (w->floats.cnn)
        kl_cnn_load(&w->floats);
    else
        w->status = kl_cnn_start(&w->floats, &model->cnn, KL_CNN_LEARN, &w->error);
    if (w->status != KL_OK)
        return;
    double losses[KL_COLA_LOSSES] = {0};
    for (size_t i = share.first; i < share.first + share.count; i++) {
        const float *outputs = run_sample(j, w, j->samples.at[i]);
        kl_cola_loss(j->course, model, j->samples.at[i].exhibit, outputs, losses, w->doutputs);
        kl_cnn_backward(&w->floats, w->doutputs);
    }
    kl_cnn_take_gradients(&w->floats, share.sums);
    for (size_t i = 0; i < KL_COLA_LOSSES; i++)
        share.sums[model->params.count] += (float)losses[i];
}

kl_status kl_cola_crew_learn(kl_cola_crew *crew, const kl_cola_course *course,
                             kl_cola_samples batch, double *loss, kl_error *err)
{
    const kl_params *params = &crew->model->params;
    const float *sums = kl_compute_sums(crew->compute, batch.count, params->count + 1, learn_share,
                                        &(job){crew, batch, .course = course});
    KL_TRY(crew_status(crew, err));
    const float each = 1 / (float)batch.count;
    for (size_t i = 0; i < params->count; i++)
        params->gradients[i] = each * sums[i];
    *loss = each * sums[params->count];
    return KL_OK;
}

static void answer_share(const void *context, kl_share share)
{
    const job *j = context;
    const kl_cnn *cnn = &j->crew->model->cnn;
    worker *w = &j->crew->workers[share.thread];
    w->status = j->int8 ? kl_int8_start(&w->integers, cnn, &w->error)
                        : kl_cnn_start(&w->floats, cnn, KL_CNN_INFER, &w->error);
    for (size_t i = share.first; w->status == KL_OK && i < share.first + share.count; i++)
        memcpy(kl_row(j->outputs, i), run_sample(j, w, j->samples.at[i]),
               j->outputs.cols * sizeof(float));
}

kl_status kl_cola_answer(const kl_cola *model, kl_cola_samples samples, bool int8, int threads,
                         kl_pool *pool, kl_matrix *outputs, kl_error *err)
{
    KL_COLA_CREW(crew);
    KL_TRY(kl_cola_crew_start(&crew, model, threads, err));
    *outputs = kl_matrix_new(pool, samples.count, kl_cola_output_count(model));
    if (pool->failed)
        return kl_no_memory(err);
    const job j = {&crew, samples, .outputs = *outputs,
                   .int8 = int8 && kl_cnn_reads_pictures(&model->cnn)};
    kl_compute_rows(crew.compute, samples.count, answer_share, &j);
    return crew_status(&crew, err);
}
