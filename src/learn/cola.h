/* CoLA (Aghamohammadi and Rezaei): a network with the candidate locks that it knows, and the
 * meaning of its outputs. It estimates what measuring each candidate would give, so that one model
 * serves any alpha; beside that it keeps the paper's classifier. */
#ifndef KL_LEARN_COLA_H
#define KL_LEARN_COLA_H

#include "judge/verdict.h"
#include "learn/cnn.h"
#include "learn/features/features.h"
#include "learn/weights.h"

#define KL_COLA_KIND "cola"

/* The tree's features of any circuit, and the area. */
enum { KL_COLA_FEATURES = KL_CIRCUIT_FEATURES + 1, KL_COLA_MAX_CANDIDATES = 1024 };

/* Counts are given as logarithms. */
kl_status kl_cola_measure(const kl_netlist *netlist, float features[KL_COLA_FEATURES],
                          kl_error *err);

/* A lock at one size, named as in kl_case. */
typedef struct {
    const char *lock, *scheme, *size;
} kl_cola_candidate;

typedef KL_VECTOR(kl_cola_candidate) kl_cola_candidates;

/* What is known or expected of a candidate on a circuit. The first three are from 0 to 1. */
enum {
    KL_COLA_FITS, /* the scheme accepts the circuit */
    KL_COLA_HOLDS,
    KL_COLA_KCV,
    KL_COLA_OVERHEAD,
    KL_COLA_KEY_BITS,
    KL_COLA_QUANTITIES,
};

typedef struct {
    float of[KL_COLA_QUANTITIES]; /* NAN where unknown */
} kl_outlook;

/* The score of which less is better, as kl_lsl gives it. */
static inline double kl_outlook_lsl(const kl_outlook *outlook, double alpha)
{
    return kl_lsl(alpha, outlook->of[KL_COLA_OVERHEAD], outlook->of[KL_COLA_KCV]);
}

/* What the ranking sorts by: those that hold, then the rest that fit, each by rising LSL. */
double kl_outlook_cost(const kl_outlook *outlook, double alpha, bool verdict_first);

/* Starts as {0}. */
typedef struct {
    kl_params params;
    kl_cnn cnn;
    kl_cola_candidates candidates;
    /* The paper's label is a lock. Class 0 is "none", for a netlist whose own lock holds. */
    KL_VECTOR(const char *) classes;
    uint32_t *class_of;         /* by candidate */
    kl_tensor *centre, *spread; /* of the features in training; NULL where it reads pictures */
} kl_cola;

#define KL_COLA(name) KL_AUTO(kl_cola_free) kl_cola name = {0}

/* An untrained model. It copies the candidates. */
kl_status kl_cola_new(kl_cola_candidates candidates, bool pictures, uint64_t seed, kl_cola *model,
                      kl_error *err);
kl_status kl_cola_load(const kl_weights *weights, kl_cola *model, kl_error *err);
void kl_cola_free(kl_cola *model);

/* The fields that kl_cola_load needs in a recipe; NULL where memory ran out. */
json_t *kl_cola_describe(const kl_cola *model);

/* Turns measured features into the network's input, in place. */
void kl_cola_standardise(const kl_cola *model, float features[KL_COLA_FEATURES]);

/* The outputs are the logit that the netlist's own lock holds, then each candidate's quantities as
 * logits and logarithms, then the classes' logits, then padding. */
static inline size_t kl_cola_output(size_t candidate, size_t quantity)
{
    return 1 + candidate * KL_COLA_QUANTITIES + quantity;
}

static inline size_t kl_cola_first_class(const kl_cola *model)
{
    return kl_cola_output(model->candidates.count, 0);
}

static inline size_t kl_cola_output_count(const kl_cola *model)
{
    return model->cnn.layers[model->cnn.count - 1].shape.filters;
}

/* From a quantity to its output, and back. */
float kl_cola_encode(size_t quantity, float value);
float kl_cola_decode(size_t quantity, float output);

kl_outlook kl_cola_outlook(const float *outputs, size_t candidate);

#endif
