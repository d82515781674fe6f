/* Threads and matrix products. Only this module and convolution.h see oneDNN. */
#ifndef KL_LEARN_COMPUTE_H
#define KL_LEARN_COMPUTE_H

#include "base/error.h"
#include "learn/matrix.h"

/* Serves one caller at a time, and spreads each call over its own threads. For a given thread
 * count its results repeat exactly. A failure sticks: ask kl_compute_status after a run of calls.
 * To work tile by tile in a parallel region of your own, give each thread a one-thread compute. */
typedef struct kl_compute kl_compute;

#define KL_COMPUTE(name) KL_AUTO(kl_compute_free) kl_compute *(name) = NULL

kl_status kl_compute_new(int threads, kl_compute **compute, kl_error *err);
void kl_compute_free(kl_compute **compute);

kl_status kl_compute_status(const kl_compute *compute, kl_error *err);
int kl_compute_threads(const kl_compute *compute);

/* Rows `first` to `first + count - 1`: one thread's part of a job. */
typedef struct {
    size_t first, count;
    int thread;
    float *sums; /* this thread's own totals, zeroed */
} kl_share;

typedef void kl_row_work(const void *job, kl_share share);

/* Runs `work` once on each thread's share of the rows, with denormal numbers flushed to zero. */
void kl_compute_rows(kl_compute *compute, size_t rows, kl_row_work *work, const void *job);

/* The same, with `count` sums for each share. Returns their totals, which last until the next
 * call, or NULL after a failure. */
const float *kl_compute_sums(kl_compute *compute, size_t rows, size_t count, kl_row_work *work,
                             const void *job);

/* On the calling thread. */
void kl_add_floats(float *restrict to, const float *restrict from, size_t count);

/* out (rows, n) = a (rows, k) times b (k, n) */
void kl_matmul(kl_compute *compute, kl_matrix out, kl_store store, kl_matrix a, kl_matrix b);

/* The same with `bias` (1, n) added to each row, and with `relu` negative results set to zero. */
void kl_matmul_biased(kl_compute *compute, kl_matrix out, kl_store store, kl_matrix a, kl_matrix b,
                      const float *bias, bool relu);

/* out (rows, k) = a (rows, n) times the transpose of b (k, n) */
void kl_matmul_transposed(kl_compute *compute, kl_matrix out, kl_store store, kl_matrix a,
                          kl_matrix b);

/* out (k, n) += the transpose of a (rows, k) times b (rows, n) */
void kl_matmul_over_rows(kl_compute *compute, kl_matrix out, kl_matrix a, kl_matrix b);

/* One product of any of those forms. With KL_TRANSPOSE_A, `out` must be added to. */
typedef struct {
    kl_matrix out;
    kl_store store;
    kl_matrix a, b;
    enum { KL_TRANSPOSE_NONE, KL_TRANSPOSE_A, KL_TRANSPOSE_B } transpose;
    const float *bias;
    bool relu;
} kl_product;

/* Multiplies on the calling thread, inside a kl_row_work, whose data can so stay in the cache. */
void kl_share_multiply(kl_compute *compute, kl_share share, kl_product product);

#endif
