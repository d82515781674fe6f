#include "learn/gin.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/simd.h"

/* Each pass takes a tile of rows through as many steps as it can while the tile is in the cache.
 * Only a batch norm's need for the whole batch ends a pass. */
enum { TILE_ROWS = 256, CHUNK = 64, MAX_NAME = 96 };

kl_gin kl_gin_declare(kl_params *params, kl_gin_shape shape, const char *name)
{
    assert(shape.layers <= KL_GIN_MAX_LAYERS && shape.width % CHUNK == 0);
    kl_gin gin = {.shape = shape};
    char part[MAX_NAME];
    for (size_t depth = 0; depth <= shape.layers; depth++) {
        const size_t inputs = depth ? shape.width : KL_GIN_FEATURES;
        snprintf(part, sizeof part, "%s.head%zu", name, depth);
        gin.heads[depth] = kl_linear_declare(params, inputs, shape.classes, 1, part);
        for (int i = 0; i < 2 && depth < shape.layers; i++) {
            /* A bias would vanish in the batch norm. */
            const size_t rows = i ? shape.width : inputs;
            const kl_init init = {.spread = 1 / sqrtf((float)rows)};
            snprintf(part, sizeof part, "%s.layer%zu.%d", name, depth, i);
            gin.layers[depth].weights[i] =
                kl_params_declare(params, rows, shape.width, init, "%s.weight", part);
            gin.layers[depth].norms[i] = kl_batch_norm_declare(params, shape.width, part);
        }
    }
    return gin;
}

kl_status kl_gin_runner_start(kl_gin_runner *runner, int threads, kl_error *err)
{
    return kl_compute_new(threads, &runner->compute, err);
}

void kl_gin_runner_free(kl_gin_runner *runner)
{
    kl_compute_free(&runner->compute);
    kl_pool_free(&runner->graphs.pool);
    kl_pool_free(&runner->plan.pool);
    kl_pool_free(&runner->pool);
    *runner = (kl_gin_runner){0};
}

/* A level's states are held as they enter its last batch norm, which their readers apply. */
typedef struct {
    kl_batch_fit hidden_fit, fit;
    kl_matrix hidden, states; /* the first and second products of the layer that leads here */
    kl_matrix sums;           /* the plan's `terms` added up */
} level;

typedef struct {
    level levels[KL_GIN_MAX_LAYERS + 1];
    const kl_gin *gin;
    kl_gin_runner *runner;
    bool learning;
    size_t depth;      /* of the level being made, or being taken back */
    kl_matrix tiles;   /* two for each thread */
    kl_matrix dstates; /* the gradient within the layer; that of `sums` replaces them */
    size_t used;       /* of the runner's room */
} batch;

static kl_matrix carve(batch *b, size_t rows, size_t cols)
{
    float *at = b->runner->room ? b->runner->room + KL_MIN(b->used, b->runner->room_size) : NULL;
    b->used += rows * cols;
    return (kl_matrix){at, rows, cols, cols};
}

/* Inference needs a level only until the next is made, so it takes turns with two places. */
static void lay_out(batch *b)
{
    const kl_gin_shape shape = b->gin->shape;
    const kl_gin_level *plan = b->runner->plan.levels;
    const size_t graphs = b->runner->graphs.graph_ends.count;
    size_t most = 0;
    for (size_t depth = 0; depth <= shape.layers; depth++)
        most = KL_MAX(most, plan[depth].nodes.count);
    b->used = 0;
    b->tiles =
        carve(b, (size_t)kl_compute_threads(b->runner->compute) * 2 * TILE_ROWS, shape.width);
    b->dstates = carve(b, b->learning ? most : 0, shape.width);
    for (size_t depth = 0; depth <= shape.layers; depth++) {
        level *l = &b->levels[depth];
        const size_t rows = plan[depth].nodes.count, cols = depth ? shape.width : KL_GIN_FEATURES;
        l->hidden = carve(b, b->learning && depth ? rows : 0, cols);
        l->sums = carve(b, b->learning ? plan[depth].terms.ends.count : graphs, cols);
        float *place = b->learning ? carve(b, rows, cols).at
                       : depth < 2 ? carve(b, most, shape.width).at
                                   : b->levels[depth - 2].states.at;
        l->states = (kl_matrix){place, rows, cols, cols};
    }
    b->runner->logits = carve(b, graphs, shape.classes);
}

static kl_status prepare(batch *b, kl_error *err)
{
    kl_gin_runner *runner = b->runner;
    if (!kl_gin_plan_make(&runner->plan, &runner->graphs, b->gin->shape.layers, b->learning))
        return kl_no_memory(err);
    lay_out(b);
    if (b->used > runner->room_size) {
        kl_pool_free(&runner->pool);
        runner->room = KL_NEW(&runner->pool, float, b->used + b->used / 2);
        runner->room_size = runner->room ? b->used + b->used / 2 : 0;
        if (!runner->room)
            return kl_no_memory(err);
        lay_out(b);
    }
    for (size_t state = 0; state < runner->plan.features.count; state++) {
        float *row = memset(kl_row(b->levels[0].states, state), 0, KL_GIN_FEATURES * sizeof *row);
        for (uint64_t bits = runner->plan.features.at[state]; bits; bits &= bits - 1)
            row[__builtin_ctzll(bits)] = 1;
    }
    return KL_OK;
}

/* Given one loop over a whole chunk, gcc 12 jams it with its caller's into scalar code. */
KL_INLINE void add_half_chunk(float *sum, const float *row, size_t col, const kl_batch_fit *fit)
{
#pragma omp simd
    for (size_t i = 0; i < CHUNK / 2; i++) {
        const float value =
            fit ? row[col + i] * fit->gain[col + i] + fit->offset[col + i] : row[col + i];
        const float passed = value > 0 ? value : 0;
        sum[i] += fit ? passed : value;
    }
}

/* Sets row r of `out` to the sum of the rows that list `first + r` names, each taken through `fit`
 * unless that is NULL. A chunk's running sum stays in registers. */
KL_INLINE void add_lists(const kl_lists *lists, size_t first, kl_matrix rows,
                         const kl_batch_fit *fit, kl_matrix out)
{
    for (size_t r = 0; r < out.rows; r++) {
        const uint32_t start = kl_list_start(&lists->ends, first + r),
                       end = lists->ends.at[first + r];
        for (size_t col = 0; col < out.cols; col += CHUNK) {
            float sum[CHUNK] = {0};
            for (uint32_t item = start; item < end; item++) {
                const float *row = kl_row(rows, lists->items.at[item]);
                add_half_chunk(sum, row, col, fit);
                add_half_chunk(sum + CHUNK / 2, row, col + CHUNK / 2, fit);
            }
            float *to = kl_row(out, r) + col;
            for (size_t i = 0; i < CHUNK; i++)
                to[i] = sum[i];
        }
    }
}

KL_SIMD static void add_plain(const kl_lists *lists, size_t first, kl_matrix rows, kl_matrix out)
{
    add_lists(lists, first, rows, NULL, out);
}

KL_SIMD static void add_terms(const batch *b, size_t depth, size_t first, kl_matrix out)
{
    const kl_lists *terms = &b->runner->plan.levels[depth].terms;
    if (depth == 0)
        add_plain(terms, first, b->levels[0].states, out);
    else
        add_lists(terms, first, b->levels[depth].states, &b->levels[depth].fit, out);
}

/* Some rows of the level at `depth`, and what the passes over them need. */
typedef struct {
    const batch *batch;
    kl_share share;
    const level *level;
    kl_tensor *const *weights;
    const float *counts;
    kl_matrix spare[2];
} tile;

typedef void tile_work(const tile *t);

static kl_matrix part(const tile *t, kl_matrix matrix)
{
    return kl_matrix_rows(matrix, t->share.first, t->share.count);
}

static void multiply(const tile *t, kl_matrix out, kl_matrix x, const kl_tensor *weight)
{
    kl_share_multiply(t->batch->runner->compute, t->share,
                      (kl_product){out, KL_SET, x, .b = weight->values});
}

/* The weight's gradient goes after the batch norm's sums. `dx` may be `x`, or KL_NO_MATRIX. */
static void multiply_backward(const tile *t, kl_matrix x, const kl_tensor *weight, kl_matrix dy,
                              kl_matrix dx)
{
    kl_compute *compute = t->batch->runner->compute;
    const kl_matrix dweight = {t->share.sums + 2 * dy.cols, x.cols, dy.cols, dy.cols};
    kl_share_multiply(compute, t->share,
                      (kl_product){dweight, KL_ADD, x, dy, .transpose = KL_TRANSPOSE_A});
    if (dx.at)
        kl_share_multiply(
            compute, t->share,
            (kl_product){dx, KL_SET, dy, weight->values, .transpose = KL_TRANSPOSE_B});
}

static void infer_layer(const tile *t)
{
    const kl_matrix sums = kl_matrix_cols(t->spare[0], 0, t->weights[0]->values.rows);
    add_terms(t->batch, t->batch->depth - 1, t->share.first, sums);
    multiply(t, t->spare[1], sums, t->weights[0]);
    kl_batch_norm_forward(&t->level->hidden_fit, t->spare[1], t->spare[1]);
    multiply(t, part(t, t->level->states), t->spare[1], t->weights[1]);
}

static void make_hidden(const tile *t)
{
    const kl_matrix sums = part(t, t->level[-1].sums), hidden = part(t, t->level->hidden);
    add_terms(t->batch, t->batch->depth - 1, t->share.first, sums);
    multiply(t, hidden, sums, t->weights[0]);
    kl_batch_norm_measure(hidden, t->counts, t->share.sums);
}

static void make_hidden_backward(const tile *t)
{
    const kl_matrix sums = part(t, t->level[-1].sums), d = part(t, t->batch->dstates);
    kl_batch_norm_backward(&t->level->hidden_fit, part(t, t->level->hidden), t->counts, d);
    multiply_backward(t, sums, t->weights[0], d, t->batch->depth > 1 ? sums : KL_NO_MATRIX);
}

static void make_states(const tile *t)
{
    const kl_matrix states = part(t, t->level->states);
    kl_batch_norm_forward(&t->level->hidden_fit, part(t, t->level->hidden), t->spare[0]);
    multiply(t, states, t->spare[0], t->weights[1]);
    kl_batch_norm_measure(states, t->counts, t->share.sums);
}

static void make_states_backward(const tile *t)
{
    const kl_matrix hidden = part(t, t->level->hidden), d = part(t, t->batch->dstates);
    kl_batch_norm_backward(&t->level->fit, part(t, t->level->states), t->counts, d);
    kl_batch_norm_forward(&t->level->hidden_fit, hidden, t->spare[0]);
    multiply_backward(t, t->spare[0], t->weights[1], d, t->spare[0]);
    kl_batch_norm_measure_backward(&t->level->hidden_fit, hidden, t->spare[0], t->share.sums);
    memcpy(d.at, t->spare[0].at, d.rows * d.cols * sizeof(float));
}

static void add_terms_backward(const tile *t)
{
    const kl_matrix d = part(t, t->batch->dstates);
    add_plain(&t->batch->runner->plan.levels[t->batch->depth].uses, t->share.first, t->level->sums,
              d);
    kl_batch_norm_measure_backward(&t->level->fit, part(t, t->level->states), d, t->share.sums);
}

typedef struct {
    const batch *batch;
    tile_work *work;
} pass;

static void work_on_tiles(const void *job, kl_share share)
{
    const pass *p = job;
    const batch *b = p->batch;
    tile t = {b, share, &b->levels[b->depth], .weights = b->gin->layers[b->depth - 1].weights};
    for (const size_t end = share.first + share.count; t.share.first < end;
         t.share.first += TILE_ROWS) {
        t.share.count = KL_MIN(TILE_ROWS, end - t.share.first);
        t.counts = b->runner->plan.levels[b->depth].nodes.at + t.share.first;
        for (int i = 0; i < 2; i++)
            t.spare[i] =
                kl_matrix_rows(b->tiles, (size_t)(2 * share.thread + i) * TILE_ROWS, t.share.count);
        p->work(&t);
    }
}

/* Adds to the gradient of `weight`, which may be NULL, and returns a batch norm's sums. */
static const float *run_pass(const batch *b, tile_work *work, kl_tensor *weight)
{
    static const float failed[2 * KL_BATCH_NORM_MAX_WIDTH];
    const size_t width = b->gin->shape.width, count = weight ? weight->values.rows * width : 0;
    const float *sums = kl_compute_sums(b->runner->compute, b->levels[b->depth].states.rows,
                                        2 * width + count, work_on_tiles, &(pass){b, work});
    for (size_t i = 0; sums && i < count; i++)
        weight->gradients.at[i] += sums[2 * width + i];
    return sums ? sums : failed;
}

static void layer_forward(batch *b)
{
    const kl_batch_norm *norms = b->gin->layers[b->depth - 1].norms;
    const size_t nodes = b->runner->graphs.features.count;
    level *l = &b->levels[b->depth];
    if (b->learning) {
        kl_batch_norm_fit(norms[0], run_pass(b, make_hidden, NULL), nodes, &l->hidden_fit);
        kl_batch_norm_fit(norms[1], run_pass(b, make_states, NULL), nodes, &l->fit);
    } else {
        kl_batch_norm_recall(norms[0], &l->hidden_fit);
        kl_batch_norm_recall(norms[1], &l->fit);
        run_pass(b, infer_layer, NULL);
    }
}

static void layer_backward(batch *b)
{
    const kl_gin_layer *layer = &b->gin->layers[b->depth - 1];
    const size_t nodes = b->runner->graphs.features.count;
    level *l = &b->levels[b->depth];
    kl_batch_norm_fit_backward(layer->norms[1], run_pass(b, add_terms_backward, NULL), nodes,
                               &l->fit);
    kl_batch_norm_fit_backward(layer->norms[0],
                               run_pass(b, make_states_backward, layer->weights[1]), nodes,
                               &l->hidden_fit);
    run_pass(b, make_hidden_backward, layer->weights[0]);
}

static kl_matrix read_outs(const batch *b)
{
    const kl_matrix sums = b->levels[b->depth].sums;
    return kl_matrix_rows(sums, sums.rows - b->runner->logits.rows, b->runner->logits.rows);
}

static void scale_down(const batch *b, kl_matrix rows)
{
    const float factor = 1 / b->gin->shape.typical_nodes;
    for (size_t i = 0; i < rows.rows * rows.cols; i++)
        rows.at[i] *= factor;
}

static void add_read_outs(const void *job, kl_share share)
{
    const batch *b = job;
    const size_t first = b->runner->plan.levels[b->depth].terms.ends.count - b->runner->logits.rows;
    const kl_matrix out = kl_matrix_rows(read_outs(b), share.first, share.count);
    add_terms(b, b->depth, first + share.first, out);
    scale_down(b, out);
}

static kl_status forward(batch *b, kl_error *err)
{
    kl_gin_runner *runner = b->runner;
    KL_TRY(prepare(b, err));
    for (b->depth = 0; b->depth <= b->gin->shape.layers; b->depth++) {
        if (b->depth > 0)
            layer_forward(b);
        kl_compute_rows(runner->compute, runner->logits.rows, add_read_outs, b);
        kl_linear_forward(runner->compute, b->gin->heads[b->depth], read_outs(b), runner->logits,
                          b->depth ? KL_ADD : KL_SET);
    }
    return kl_compute_status(runner->compute, err);
}

kl_status kl_gin_infer(const kl_gin *gin, kl_gin_runner *runner, kl_error *err)
{
    return forward(&(batch){.gin = gin, .runner = runner}, err);
}

kl_status kl_gin_learn(const kl_gin *gin, kl_gin_runner *runner, const uint8_t *labels,
                       double *loss, kl_error *err)
{
    batch b = {.gin = gin, .runner = runner, .learning = true};
    KL_TRY(forward(&b, err));
    const kl_matrix logits = runner->logits;
    const float weight = 1 / (float)logits.rows;
    for (size_t graph = 0; graph < logits.rows; graph++)
        *loss += weight * kl_cross_entropy(kl_row(logits, graph), logits.cols, labels[graph],
                                           weight, kl_row(logits, graph));
    while (b.depth-- > 0) {
        kl_linear_backward(runner->compute, gin->heads[b.depth], read_outs(&b), logits,
                           read_outs(&b), KL_SET);
        scale_down(&b, read_outs(&b));
        if (b.depth > 0)
            layer_backward(&b);
    }
    return kl_compute_status(runner->compute, err);
}
