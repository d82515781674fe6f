/* Titan's data sets: hidden gates with their types, and true and false combinations of wires. */
#ifndef KL_TRAIN_TITAN_SAMPLES_H
#define KL_TRAIN_TITAN_SAMPLES_H

#include "learn/titan.h"
#include "locks/lock.h"
#include "train/corpus.h"

typedef struct {
    kl_samples gates;
    kl_samples wires; /* in pairs: a gate's true combination, then a false one */
} kl_titan_samples;

typedef struct {
    kl_lock_params lock; /* a scale of 0 means each of the paper's four */
    unsigned links;
    kl_random *random;
    kl_pool *pool; /* owns the samples and their graphs */
    double untied; /* the share of false combinations that avoid ties, which are easy to refuse */
} kl_titan_draw;

/* Camouflages each circuit by gates, by wires and by both, and adds a sample for each hidden gate.
 * A tenth of the gates go to `spare` unless that is NULL: the same ones in every locked copy. */
kl_status kl_titan_samples_draw(const kl_titan_draw *draw, const kl_corpus *corpus,
                                kl_titan_samples *samples, kl_titan_samples *spare, kl_error *err);

#endif
