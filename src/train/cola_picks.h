/* How good the lock is that an estimator picks for an unseen circuit, beside two baselines: the
 * one candidate that serves most circuits, and a decision tree on the circuit's features. */
#ifndef KL_TRAIN_COLA_PICKS_H
#define KL_TRAIN_COLA_PICKS_H

#include "train/gallery.h"
#include "train/trainer.h"

/* A pick is right where its measured LSL is within this of the best. */
#define KL_PICK_TOLERANCE 0.05

/* Speaks of the gallery's first `count` exhibits; the complete originals among them are scored. */
typedef struct {
    const kl_gallery *gallery;
    size_t count;
    const uint32_t *fold_of;
    size_t folds;
    const kl_outlook *estimates; /* a row for each, from a network that never saw its fold */
    double alpha;
} kl_cola_picks;

/* Adds four scores: the network's and the tree's, by LSL alone and by verdict first. A loss is the
 * mean excess of LSL, with each miss counting at most 1. Their texts live in `pool`. */
kl_status kl_cola_score_picks(const kl_cola_picks *picks, kl_pool *pool, kl_train_report *report,
                              kl_error *err);

#endif
