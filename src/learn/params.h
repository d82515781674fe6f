/* A model's parameters: one block of floats, named tensors that point into it, and Adam. */
#ifndef KL_LEARN_PARAMS_H
#define KL_LEARN_PARAMS_H

#include "base/error.h"
#include "learn/matrix.h"

/* Starts uniform within `centre` plus or minus `spread`. */
typedef struct {
    float centre, spread;
} kl_init;

/* Its matrices have room once kl_params_allocate has run. A tensor whose gradient stays zero,
 * such as a running mean or a temperature, is saved like any other and left alone by Adam. */
typedef struct {
    const char *name;
    kl_matrix values, gradients;
    size_t offset; /* in each of the blocks */
    kl_init init;
} kl_tensor;

/* Start from {0}, declare the tensors, then allocate. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_tensor *) tensors;
    size_t count;              /* floats in each block, with padding */
    float *values, *gradients; /* backward passes add to the gradients */
    float *mean, *variance;    /* Adam's moments */
    uint64_t steps;            /* Adam's steps so far */
} kl_params;

#define KL_PARAMS(name) KL_AUTO(kl_params_free) kl_params name = {0}

void kl_params_free(kl_params *params);

/* The name is a format. NULL where memory ran out, which kl_params_allocate reports. */
kl_tensor *kl_params_declare(kl_params *params, size_t rows, size_t cols, kl_init init,
                             const char *name, ...) KL_PRINTF(5);

/* Makes the blocks and draws the starting values. */
kl_status kl_params_allocate(kl_params *params, uint64_t seed, kl_error *err);

typedef struct {
    float rate;
    float decay; /* decoupled, for tensors of several rows; 0 for none */
    float clip;  /* the gradient's largest norm; 0 for no limit */
} kl_adam;

/* Takes one step and zeroes the gradients. Returns their norm before clipping; where that is not
 * finite, the values stay as they were. */
float kl_adam_step(kl_params *params, kl_adam adam);

/* Forgets the moments and the step count, as before adapting a trained model. */
void kl_adam_reset(kl_params *params);

#endif
