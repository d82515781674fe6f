#include "learn/muon.h"

#include <math.h>
#include <string.h>

enum { THINNEST = 32, ITERATIONS = 5 };

/* The root mean square of a typical step of Adam's, in units of its rate. */
#define ADAM_STEP_SIZE 0.2F

typedef struct {
    float *x, *next, *gram, *polynomial;
} scratch_room;

static void scale_into(float *to, const float *from, float factor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = factor * from[i];
}

/* One Newton-Schulz step, next = a x + (b G + c G G) x, with the smaller Gram matrix G of x. */
static void flatten_spectrum(kl_compute *compute, kl_matrix x, kl_matrix next, scratch_room room)
{
    const float a = 3.4445F, b = -4.7750F, c = 2.0315F;
    const size_t side = KL_MIN(x.rows, x.cols);
    const kl_matrix gram = {room.gram, side, side, side};
    const kl_matrix polynomial = {room.polynomial, side, side, side};
    memset(gram.at, 0, side * side * sizeof(float));
    if (x.rows > x.cols)
        kl_matmul_over_rows(compute, gram, x, x);
    else
        kl_matmul_transposed(compute, gram, KL_SET, x, x);
    kl_matmul(compute, polynomial, KL_SET, gram, gram);
    for (size_t i = 0; i < side * side; i++)
        polynomial.at[i] = b * gram.at[i] + c * polynomial.at[i];
    for (size_t i = 0; i < side; i++)
        kl_row(polynomial, i)[i] += a;
    if (x.rows > x.cols)
        kl_matmul(compute, next, KL_SET, x, polynomial);
    else
        kl_matmul(compute, next, KL_SET, polynomial, x);
}

static void step_matrix(kl_compute *compute, kl_matrix values, const float *before,
                        const float *momentum, kl_adam adam, scratch_room room)
{
    const size_t count = values.rows * values.cols;
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++)
        squares += momentum[i] * momentum[i];
    kl_matrix x = values, next = values;
    x.at = room.x;
    next.at = room.next;
    scale_into(x.at, momentum, 1 / (sqrtf(squares) + 1e-7F), count);
    for (int i = 0; i < ITERATIONS; i++) {
        flatten_spectrum(compute, x, next, room);
        KL_SWAP(x, next);
    }
    const float kept = 1 - adam.rate * adam.decay;
    const float rate = adam.rate * ADAM_STEP_SIZE * sqrtf((float)KL_MAX(values.rows, values.cols));
    for (size_t i = 0; i < count; i++)
        values.at[i] = kept * before[i] - rate * x.at[i];
}

kl_status kl_muon_step(kl_compute *compute, kl_params *params, kl_adam adam, kl_error *err)
{
    KL_SCRATCH(scratch);
    size_t largest = 0;
    for (size_t t = 0; t < params->tensors.count; t++) {
        const kl_matrix values = params->tensors.at[t]->values;
        largest = KL_MAX(largest, values.rows * values.cols);
    }
    const float *before = kl_pool_copy(&scratch, params->values, params->count, sizeof(float));
    const scratch_room room = {KL_NEW(&scratch, float, largest), KL_NEW(&scratch, float, largest),
                               KL_NEW(&scratch, float, largest), KL_NEW(&scratch, float, largest)};
    if (scratch.failed)
        return kl_no_memory(err);
    if (!isfinite(kl_adam_step(params, adam)))
        return KL_OK;
    for (size_t t = 0; t < params->tensors.count; t++) {
        const kl_tensor *tensor = params->tensors.at[t];
        if (KL_MIN(tensor->values.rows, tensor->values.cols) >= THINNEST)
            step_matrix(compute, tensor->values, before + tensor->offset,
                        params->mean + tensor->offset, adam, room);
    }
    return kl_compute_status(compute, err);
}
