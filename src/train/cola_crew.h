/* Threads that run a CoLA network over samples, each with a network's worth of room. */
#ifndef KL_TRAIN_COLA_CREW_H
#define KL_TRAIN_COLA_CREW_H

#include "train/cola_course.h"

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    const kl_cola *model;
    kl_compute *compute;
    struct kl_cola_worker *workers;
} kl_cola_crew;

#define KL_COLA_CREW(name) KL_AUTO(kl_cola_crew_free) kl_cola_crew name = {0}

kl_status kl_cola_crew_start(kl_cola_crew *crew, const kl_cola *model, int threads, kl_error *err);
void kl_cola_crew_free(kl_cola_crew *crew);

/* Sets the model's gradients, and `*loss`, to the batch's means. */
kl_status kl_cola_crew_learn(kl_cola_crew *crew, const kl_cola_course *course,
                             kl_cola_samples batch, double *loss, kl_error *err);

#endif
