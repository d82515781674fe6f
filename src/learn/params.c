#include "learn/params.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "base/simd.h"

enum { ALIGNMENT_FLOATS = 16, MAX_NAME = 128 };

#define MEAN_MEMORY 0.9F
#define VARIANCE_MEMORY 0.999F
#define EPSILON 1e-8F
/* Moments that fade below this become zero, before they turn into slow denormal numbers. */
#define NEGLIGIBLE 1e-30F

void kl_params_free(kl_params *params)
{
    kl_pool_free(&params->pool);
    *params = (kl_params){0};
}

kl_tensor *kl_params_declare(kl_params *params, size_t rows, size_t cols, kl_init init,
                             const char *name, ...)
{
    char text[MAX_NAME];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(text, sizeof text, name, arguments);
    va_end(arguments);

    kl_tensor *tensor = KL_NEW(&params->pool, kl_tensor, 1);
    if (!tensor || !KL_PUSH(&params->pool, params->tensors, tensor))
        return NULL;
    const kl_matrix shape = {NULL, rows, cols, cols};
    *tensor =
        (kl_tensor){kl_pool_printf(&params->pool, "%s", text), shape, shape, params->count, init};
    params->count += (rows * cols + ALIGNMENT_FLOATS - 1) / ALIGNMENT_FLOATS * ALIGNMENT_FLOATS;
    return tensor;
}

kl_status kl_params_allocate(kl_params *params, uint64_t seed, kl_error *err)
{
    params->values = KL_NEW(&params->pool, float, params->count);
    params->gradients = KL_NEW(&params->pool, float, params->count);
    params->mean = KL_NEW(&params->pool, float, params->count);
    params->variance = KL_NEW(&params->pool, float, params->count);
    if (params->pool.failed)
        return kl_no_memory(err);

    kl_random random = kl_random_seeded(seed);
    for (size_t t = 0; t < params->tensors.count; t++) {
        kl_tensor *tensor = params->tensors.at[t];
        tensor->values.at = params->values + tensor->offset;
        tensor->gradients.at = params->gradients + tensor->offset;
        for (size_t i = 0; i < tensor->values.rows * tensor->values.cols; i++)
            tensor->values.at[i] = tensor->init.centre +
                                   tensor->init.spread * (float)(2 * kl_random_unit(&random) - 1);
    }
    return KL_OK;
}

KL_SIMD static float norm_of(const float *values, size_t count)
{
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++)
        squares += values[i] * values[i];
    return sqrtf(squares);
}

typedef struct {
    float gradient_scale, rate, variance_scale, kept;
} update;

KL_SIMD static void update_tensor(kl_params *params, const kl_tensor *tensor, update by)
{
    float *values = tensor->values.at, *mean = params->mean + tensor->offset;
    float *variance = params->variance + tensor->offset;
    const float *gradients = tensor->gradients.at;
    const size_t count = tensor->values.rows * tensor->values.cols;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float gradient = gradients[i] * by.gradient_scale;
        const float m = MEAN_MEMORY * mean[i] + (1 - MEAN_MEMORY) * gradient;
        const float v = VARIANCE_MEMORY * variance[i] + (1 - VARIANCE_MEMORY) * gradient * gradient;
        mean[i] = fabsf(m) < NEGLIGIBLE ? 0 : m;
        variance[i] = v < NEGLIGIBLE ? 0 : v;
        values[i] = by.kept * values[i] - by.rate * m / (sqrtf(v * by.variance_scale) + EPSILON);
    }
}

float kl_adam_step(kl_params *params, kl_adam adam)
{
    const float norm = norm_of(params->gradients, params->count);
    if (isfinite(norm)) {
        const float step = (float)++params->steps;
        update by = {
            .gradient_scale = adam.clip > 0 && norm > adam.clip ? adam.clip / norm : 1,
            .rate = adam.rate / (1 - powf(MEAN_MEMORY, step)),
            .variance_scale = 1 / (1 - powf(VARIANCE_MEMORY, step)),
        };
        for (size_t t = 0; t < params->tensors.count; t++) {
            const kl_tensor *tensor = params->tensors.at[t];
            by.kept = tensor->values.rows > 1 ? 1 - adam.rate * adam.decay : 1;
            update_tensor(params, tensor, by);
        }
    }
    memset(params->gradients, 0, params->count * sizeof(float));
    return norm;
}

void kl_adam_reset(kl_params *params)
{
    memset(params->mean, 0, params->count * sizeof(float));
    memset(params->variance, 0, params->count * sizeof(float));
    params->steps = 0;
}
