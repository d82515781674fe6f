#include "learn/compute.h"

#include <dnnl.h>
#include <omp.h>
#include <string.h>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "base/headroom.h"
#include "base/simd.h"

/* oneDNN's kernels for fixed shapes run up to half as fast again as those for a row count given at
 * run time. So rows go in tiles of TILE_ROWS, and the rest in tiles of falling powers of two. */
enum { TILE_ROWS = 256, SHARE_ROWS = 32, CACHE_LINE_FLOATS = 16 };

enum { LEFT, RIGHT, OUT, BIAS, SCRATCH, OPERANDS };

/* Has no padding, so that memcmp compares two. */
typedef struct {
    dnnl_dim_t sizes[SCRATCH][2], strides[SCRATCH][2];
    int64_t add, relu;
} shape;

typedef struct {
    shape shape;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t operands[OPERANDS];
} kernel;

/* What one thread works with. */
typedef struct {
    kl_pool pool;
    dnnl_stream_t stream;
    KL_VECTOR(kernel) kernels;
    dnnl_status_t status;
} lane;

struct kl_compute {
    kl_pool pool;
    dnnl_engine_t engine;
    int threads;
    lane *lanes;
    KL_VECTOR(float) sums;
};

static bool succeeds(lane *own, dnnl_status_t status)
{
    if (own->status == dnnl_success)
        own->status = status;
    return own->status == dnnl_success;
}

/* oneDNN's code generator crashes where an allocation fails. */
static bool has_room(lane *own)
{
    return succeeds(own, kl_has_headroom() ? dnnl_success : dnnl_out_of_memory);
}

kl_status kl_compute_new(int threads, kl_compute **compute, kl_error *err)
{
    kl_pool pool = {0};
    kl_compute *made = KL_NEW(&pool, kl_compute, 1);
    lane *lanes = KL_NEW(&pool, lane, threads);
    if (!made || !lanes) {
        kl_pool_free(&pool);
        return kl_no_memory(err);
    }
    *made = (kl_compute){.pool = pool, .threads = threads, .lanes = lanes};
    *compute = made;
    if (has_room(lanes) && succeeds(lanes, dnnl_engine_create(&made->engine, dnnl_cpu, 0)))
        for (lane *own = lanes; own < lanes + threads; own++)
            succeeds(own, dnnl_stream_create(&own->stream, made->engine, dnnl_stream_in_order));
    return kl_compute_status(made, err);
}

static void destroy_kernel(kernel *old)
{
    dnnl_primitive_destroy(old->primitive);
    for (int i = 0; i < OPERANDS; i++)
        dnnl_memory_destroy(old->operands[i].memory);
}

void kl_compute_free(kl_compute **compute)
{
    kl_compute *old = *compute;
    if (!old)
        return;
    for (lane *own = old->lanes; own < old->lanes + old->threads; own++) {
        for (size_t i = 0; i < own->kernels.count; i++)
            destroy_kernel(&own->kernels.at[i]);
        dnnl_stream_destroy(own->stream);
        kl_pool_free(&own->pool);
    }
    if (old->engine)
        dnnl_engine_destroy(old->engine);
    kl_pool pool = old->pool;
    kl_pool_free(&pool);
    *compute = NULL;
}

kl_status kl_compute_status(const kl_compute *compute, kl_error *err)
{
    for (const lane *own = compute->lanes; own < compute->lanes + compute->threads; own++) {
        if (compute->pool.failed || own->pool.failed || own->status == dnnl_out_of_memory)
            return kl_no_memory(err);
        if (own->status != dnnl_success)
            return kl_fail(err, KL_INTERNAL, "oneDNN failed with status %d", (int)own->status);
    }
    return KL_OK;
}

int kl_compute_threads(const kl_compute *compute)
{
    return compute->threads;
}

/* Fading gradients turn denormal, which would slow each operation a hundredfold. */
static void run_without_denormals(kl_row_work *work, const void *job, kl_share share)
{
#if defined(__x86_64__)
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | FLUSH_RESULTS | FLUSH_OPERANDS);
    work(job, share);
    _mm_setcsr(before);
#else
    work(job, share);
#endif
}

KL_SIMD static void add_floats(float *restrict to, const float *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += from[i];
}

void kl_add_floats(float *restrict to, const float *restrict from, size_t count)
{
    add_floats(to, from, count);
}

const float *kl_compute_sums(kl_compute *compute, size_t rows, size_t count, kl_row_work *work,
                             const void *job)
{
    const size_t shares = KL_MAX(KL_MIN(rows, (size_t)compute->threads), 1);
    const size_t stride = count + CACHE_LINE_FLOATS;
    if (!KL_RESERVE(&compute->pool, compute->sums, shares * stride))
        return NULL;
    float *sums = compute->sums.at;
#pragma omp parallel for num_threads((int)shares) schedule(static, 1)
    for (size_t i = 0; i < shares; i++) {
        omp_set_num_threads(1); /* keeps oneDNN on this thread, until the region ends */
        const size_t first = rows * i / shares, end = rows * (i + 1) / shares;
        memset(sums + i * stride, 0, count * sizeof *sums);
        run_without_denormals(work, job, (kl_share){first, end - first, (int)i, sums + i * stride});
    }
    for (size_t i = 1; i < shares; i++)
        add_floats(sums, sums + i * stride, count);
    return sums;
}

void kl_compute_rows(kl_compute *compute, size_t rows, kl_row_work *work, const void *job)
{
    kl_compute_sums(compute, rows, 0, work, job);
}

#define DIMS(pair) ((dnnl_dims_t){(pair)[0], (pair)[1]})

/* oneDNN 2 and 3 differ in this section alone. */
#if DNNL_VERSION_MAJOR < 3
typedef const dnnl_memory_desc_t *layout_handle;

static dnnl_status_t describe_product(dnnl_primitive_desc_t *plan, dnnl_engine_t engine,
                                      const shape *wanted, dnnl_primitive_attr_t attributes)
{
    dnnl_memory_desc_t layouts[SCRATCH] = {0};
    for (int i = 0; i < SCRATCH; i++)
        if (wanted->sizes[i][0])
            dnnl_memory_desc_init_by_strides(&layouts[i], 2, DIMS(wanted->sizes[i]), dnnl_f32,
                                             DIMS(wanted->strides[i]));
    dnnl_matmul_desc_t product;
    const dnnl_status_t status = dnnl_matmul_desc_init(&product, &layouts[LEFT], &layouts[RIGHT],
                                                       &layouts[BIAS], &layouts[OUT]);
    return status ? status : dnnl_primitive_desc_create(plan, &product, attributes, engine, NULL);
}

static bool append_finish(lane *own, dnnl_post_ops_t steps, const shape *wanted)
{
    return (!wanted->add || succeeds(own, dnnl_post_ops_append_sum(steps, 1))) &&
           (!wanted->relu ||
            succeeds(own, dnnl_post_ops_append_eltwise(steps, 1, dnnl_eltwise_relu, 0, 0)));
}
#else
typedef const_dnnl_memory_desc_t layout_handle;

static dnnl_status_t describe_product(dnnl_primitive_desc_t *plan, dnnl_engine_t engine,
                                      const shape *wanted, dnnl_primitive_attr_t attributes)
{
    dnnl_memory_desc_t layouts[SCRATCH] = {0};
    for (int i = 0; i < SCRATCH; i++)
        if (wanted->sizes[i][0])
            dnnl_memory_desc_create_with_strides(&layouts[i], 2, DIMS(wanted->sizes[i]), dnnl_f32,
                                                 DIMS(wanted->strides[i]));
    const dnnl_status_t status = dnnl_matmul_primitive_desc_create(
        plan, engine, layouts[LEFT], layouts[RIGHT], layouts[BIAS], layouts[OUT], attributes);
    for (int i = 0; i < SCRATCH; i++)
        dnnl_memory_desc_destroy(layouts[i]);
    return status;
}

static bool append_finish(lane *own, dnnl_post_ops_t steps, const shape *wanted)
{
    return (!wanted->add || succeeds(own, dnnl_post_ops_append_sum(steps, 1, 0, dnnl_f32))) &&
           (!wanted->relu ||
            succeeds(own, dnnl_post_ops_append_eltwise(steps, dnnl_eltwise_relu, 0, 0)));
}
#endif

static bool add_operands(lane *own, dnnl_engine_t engine, dnnl_primitive_desc_t plan, kernel *made)
{
    static const int roles[OPERANDS] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_BIAS,
                                        DNNL_ARG_SCRATCHPAD};
    for (int i = 0; i < OPERANDS; i++) {
        if (i == BIAS && !made->shape.sizes[BIAS][0])
            continue;
        layout_handle layout = dnnl_primitive_desc_query_md(plan, dnnl_query_exec_arg_md, roles[i]);
        void *room =
            i == SCRATCH ? KL_NEW(&own->pool, char, dnnl_memory_desc_get_size(layout)) : NULL;
        made->operands[i].arg = roles[i];
        succeeds(own, dnnl_memory_create(&made->operands[i].memory, layout, engine, room));
    }
    return own->status == dnnl_success && !own->pool.failed;
}

/* A kernel brings its own scratch memory: oneDNN's would tie it to the thread that made it. */
static bool make_kernel(lane *own, dnnl_engine_t engine, kernel *made)
{
    dnnl_primitive_attr_t attributes = NULL;
    dnnl_post_ops_t finish = NULL;
    dnnl_primitive_desc_t plan = NULL;
    const bool done =
        has_room(own) && succeeds(own, dnnl_primitive_attr_create(&attributes)) &&
        succeeds(own, dnnl_post_ops_create(&finish)) && append_finish(own, finish, &made->shape) &&
        succeeds(own, dnnl_primitive_attr_set_post_ops(attributes, finish)) &&
        succeeds(own,
                 dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user)) &&
        succeeds(own, describe_product(&plan, engine, &made->shape, attributes)) &&
        succeeds(own, dnnl_primitive_create(&made->primitive, plan)) &&
        add_operands(own, engine, plan, made);
    dnnl_primitive_desc_destroy(plan);
    dnnl_post_ops_destroy(finish);
    dnnl_primitive_attr_destroy(attributes);
    return done;
}

static const kernel *find_kernel(lane *own, dnnl_engine_t engine, const shape *wanted)
{
    for (size_t i = 0; i < own->kernels.count; i++)
        if (memcmp(&own->kernels.at[i].shape, wanted, sizeof *wanted) == 0)
            return &own->kernels.at[i];
    kernel made = {.shape = *wanted};
    if (make_kernel(own, engine, &made) && KL_PUSH(&own->pool, own->kernels, made))
        return &own->kernels.at[own->kernels.count - 1];
    destroy_kernel(&made);
    return NULL;
}

static void multiply_tile(lane *own, dnnl_engine_t engine, kl_product tile)
{
    const size_t cols = tile.out.cols;
    const kl_matrix bias =
        tile.bias ? (kl_matrix){(float *)tile.bias, 1, cols, cols} : KL_NO_MATRIX;
    const kl_matrix operands[SCRATCH] = {tile.a, tile.b, tile.out, bias};
    const bool swapped[SCRATCH] = {tile.transpose == KL_TRANSPOSE_A,
                                   tile.transpose == KL_TRANSPOSE_B};
    shape wanted = {.add = tile.store == KL_ADD, .relu = tile.relu};
    for (int i = 0; i < SCRATCH; i++) {
        wanted.sizes[i][swapped[i]] = (dnnl_dim_t)operands[i].rows;
        wanted.sizes[i][!swapped[i]] = (dnnl_dim_t)operands[i].cols;
        wanted.strides[i][swapped[i]] = (dnnl_dim_t)operands[i].stride;
        wanted.strides[i][!swapped[i]] = 1;
    }
    const kernel *found = find_kernel(own, engine, &wanted);
    if (!found)
        return;
    for (int i = 0; i < SCRATCH; i++)
        if (found->operands[i].memory)
            dnnl_memory_set_data_handle(found->operands[i].memory, operands[i].at);
    succeeds(own, dnnl_primitive_execute(found->primitive, own->stream, OPERANDS, found->operands));
}

/* The part of a product that takes some rows of `a`. */
static kl_product product_rows(kl_product product, size_t first, size_t count)
{
    kl_matrix *partner = product.transpose == KL_TRANSPOSE_A ? &product.b : &product.out;
    *partner = kl_matrix_rows(*partner, first, count);
    product.a = kl_matrix_rows(product.a, first, count);
    return product;
}

void kl_share_multiply(kl_compute *compute, kl_share share, kl_product product)
{
    for (size_t row = 0, rows = TILE_ROWS; row < product.a.rows; row += rows) {
        while (rows > product.a.rows - row)
            rows /= 2;
        multiply_tile(&compute->lanes[share.thread], compute->engine,
                      product_rows(product, row, rows));
    }
}

typedef struct {
    kl_compute *compute;
    kl_product product;
} product_job;

/* A share counts groups of SHARE_ROWS, so that only the last one ends in small tiles. */
static void multiply_share(const void *job, kl_share share)
{
    const product_job *whole = job;
    const size_t first = share.first * SHARE_ROWS;
    if (share.count == 0)
        return;
    kl_product part = product_rows(whole->product, first,
                                   KL_MIN(share.count * SHARE_ROWS, whole->product.a.rows - first));
    if (part.transpose == KL_TRANSPOSE_A)
        part.out = (kl_matrix){share.sums, part.out.rows, part.out.cols, part.out.cols};
    kl_share_multiply(whole->compute, share, part);
}

static const float *multiply(kl_compute *compute, kl_product product, size_t sums)
{
    const size_t groups = (product.a.rows + SHARE_ROWS - 1) / SHARE_ROWS;
    return kl_compute_sums(compute, groups, sums, multiply_share, &(product_job){compute, product});
}

void kl_matmul_biased(kl_compute *compute, kl_matrix out, kl_store store, kl_matrix a, kl_matrix b,
                      const float *bias, bool relu)
{
    multiply(compute, (kl_product){out, store, a, b, .bias = bias, .relu = relu}, 0);
}

void kl_matmul(kl_compute *compute, kl_matrix out, kl_store store, kl_matrix a, kl_matrix b)
{
    kl_matmul_biased(compute, out, store, a, b, NULL, false);
}

void kl_matmul_transposed(kl_compute *compute, kl_matrix out, kl_store store, kl_matrix a,
                          kl_matrix b)
{
    multiply(compute, (kl_product){out, store, a, b, .transpose = KL_TRANSPOSE_B}, 0);
}

void kl_matmul_over_rows(kl_compute *compute, kl_matrix out, kl_matrix a, kl_matrix b)
{
    const kl_product product = {out, KL_ADD, a, b, .transpose = KL_TRANSPOSE_A};
    const float *sums = multiply(compute, product, out.rows * out.cols);
    for (size_t row = 0; sums && row < out.rows; row++)
        add_floats(kl_row(out, row), sums + row * out.cols, out.cols);
}
