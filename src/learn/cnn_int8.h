/* Inference in 8-bit integers, for a network that reads pictures. Each filter's weights have their
 * own scale, and each layer's input is scaled to its own range in each picture, so no calibration
 * data is needed. The sums are exact, whatever the instruction set. */
#ifndef KL_LEARN_CNN_INT8_H
#define KL_LEARN_CNN_INT8_H

#include "learn/cnn.h"

/* One thread's room, for use inside a kl_row_work. Starts as {0}. */
typedef struct {
    kl_pool pool;
    const kl_cnn *cnn;
    struct kl_int8_room {
        kl_conv *conv;
        uint8_t *x;
        float *scales, *sums; /* by filter: a weight's unit, and the sum of its weights */
        float *gains, *offsets;
    } rooms[KL_CNN_LAYERS];
    int32_t *y;
    float *results;
} kl_int8_runner;

/* Rounds the network's weights as they are now. */
kl_status kl_int8_start(kl_int8_runner *runner, const kl_cnn *cnn, kl_error *err);
void kl_int8_runner_free(kl_int8_runner *runner);

/* A failure sticks: ask after a run of calls. */
kl_status kl_int8_status(const kl_int8_runner *runner, kl_error *err);

/* The outputs last until the next call. */
const float *kl_int8_forward(kl_int8_runner *runner, const kl_picture *picture);

#endif
