/* The loop that every gradient trainer runs: steps, validation, the best weights, checkpoints. */
#ifndef KL_TRAIN_LOOP_H
#define KL_TRAIN_LOOP_H

#include "learn/params.h"
#include "train/trainer.h"

typedef struct {
    kl_params *params; /* allocated */
    void *context;
    uint64_t validate_every; /* steps; a checkpoint follows each validation */

    /* Takes one step, Adam's included. It must draw its randomness from the seed and `step` alone,
     * so that a resumed run repeats an unbroken one. */
    kl_status (*step)(void *context, uint64_t step, double *loss, kl_error *err);

    /* Sets `scores` and `score_count`, for the same tasks each time. */
    kl_status (*validate)(void *context, kl_train_report *report, kl_error *err);

    /* NULL for one network, which is kept where the sum of its losses is lowest. Otherwise score i
     * judges a network of its own, whose values end at network_ends[i], and each is kept apart. */
    const size_t *network_ends;

    /* Other than 0, the run is finished once so many validations in a row were no better. */
    unsigned patience;
    json_t *about; /* more fields for the recipe; may be NULL */
} kl_train_loop;

/* Writes the weights in half precision, under the trainer's name as their kind, with the recipe of
 * kl_training_recipe. Where the budget runs out it validates, saves a checkpoint and returns.
 * The parameters end as the weights that were kept. A `path` of NULL writes nothing. */
kl_status kl_train_loop_run(const kl_train_loop *loop, const kl_training *training,
                            const kl_budget *budget, kl_train_report *report, kl_error *err);

#endif
