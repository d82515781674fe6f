#ifndef KL_LEARN_MATRIX_H
#define KL_LEARN_MATRIX_H

#include "base/memory.h"

/* A view of rows of floats, passed by value. It owns nothing. */
typedef struct {
    float *at;
    size_t rows, cols;
    size_t stride; /* floats from one row to the next */
} kl_matrix;

/* Zeroed. Where memory runs out the pool is marked and `at` is NULL. */
static inline kl_matrix kl_matrix_new(kl_pool *pool, size_t rows, size_t cols)
{
    return (kl_matrix){kl_pool_take(pool, rows, cols * sizeof(float)), rows, cols, cols};
}

static inline float *kl_row(kl_matrix matrix, size_t row)
{
    return matrix.at + row * matrix.stride;
}

static inline kl_matrix kl_matrix_rows(kl_matrix matrix, size_t first, size_t count)
{
    return (kl_matrix){kl_row(matrix, first), count, matrix.cols, matrix.stride};
}

/* Writing to neighbouring column ranges concatenates with no copy. */
static inline kl_matrix kl_matrix_cols(kl_matrix matrix, size_t first, size_t count)
{
    return (kl_matrix){matrix.at + first, matrix.rows, count, matrix.stride};
}

/* Stands for an optional matrix that is left out. */
#define KL_NO_MATRIX ((kl_matrix){0})

/* Whether a result replaces what its destination holds or adds to it. */
typedef enum { KL_SET, KL_ADD } kl_store;

#endif
