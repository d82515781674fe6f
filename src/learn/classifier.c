#include "learn/classifier.h"

#include <assert.h>

/* Enough nodes in a batch to share states and fill tiles, and few enough to stay in the cache. */
enum { BATCH_NODES = 8192, LEAST_BATCH = 32 };

void kl_learner_free(kl_learner *learner)
{
    kl_gin_runner_free(&learner->runner);
    kl_pool_free(&learner->extractor.pool);
}

typedef struct {
    const kl_classifier *classifier;
    kl_queries queries;
    const kl_budget *budget;
    kl_matrix probabilities;
    size_t batch;
    atomic_size_t next;
} job;

static kl_status take_batches(job *shared, kl_error *err)
{
    KL_LEARNER(own);
    KL_TRY(kl_gin_runner_start(&own.runner, 1, err));
    for (;;) {
        const size_t first = atomic_fetch_add(&shared->next, shared->batch);
        if (first >= shared->queries.count || kl_budget_spent(shared->budget))
            return KL_OK;
        const size_t count = KL_MIN(shared->batch, shared->queries.count - first);
        kl_graphs_clear(&own.runner.graphs);
        for (size_t i = 0; i < count; i++)
            kl_subgraph_add(&own.extractor, shared->queries.at[first + i], shared->classifier->hops,
                            &own.runner.graphs);
        KL_TRY(kl_gin_infer(&shared->classifier->gin, &own.runner, err));
        const kl_matrix out = kl_matrix_rows(shared->probabilities, first, count);
        for (size_t i = 0; i < count * out.cols; i++)
            out.at[i] = own.runner.logits.at[i];
        for (size_t i = 0; i < count; i++)
            kl_softmax(kl_row(out, i), out.cols);
    }
}

kl_status kl_classify(const kl_classifier *classifier, kl_queries queries, const kl_budget *budget,
                      kl_pool *pool, kl_matrix *probabilities, kl_error *err)
{
    const kl_gin_shape shape = classifier->gin.shape;
    *probabilities = kl_matrix_new(pool, queries.count, shape.classes);
    if (pool->failed)
        return kl_no_memory(err);
    const size_t batch =
        ((size_t)(BATCH_NODES / shape.typical_nodes) / LEAST_BATCH + 1) * LEAST_BATCH;
    job shared = {classifier, queries, budget, *probabilities, batch, 0};
    kl_status status = KL_OK;
#pragma omp parallel num_threads((int)KL_MIN((size_t)budget->threads, queries.count / batch + 1))
    {
        kl_error own_err;
        const kl_status own = take_batches(&shared, &own_err);
#pragma omp critical
        if (own != KL_OK) {
            status = own;
            *err = own_err;
        }
    }
    return status;
}

void kl_samples_thin(kl_samples *samples, size_t count, size_t run, kl_random *random)
{
    const size_t runs = samples->queries.count / run, kept = KL_MIN(count / run, runs);
    for (size_t to = 0; to < kept; to++) {
        const size_t from = to + kl_random_below(random, runs - to);
        for (size_t i = 0; i < run; i++) {
            KL_SWAP(samples->queries.at[to * run + i], samples->queries.at[from * run + i]);
            KL_SWAP(samples->labels.at[to * run + i], samples->labels.at[from * run + i]);
        }
    }
    samples->queries.count = samples->labels.count = kept * run;
}

kl_status kl_classifier_learn(const kl_classifier *classifier, kl_learner *learner,
                              const kl_samples *samples, size_t batch, kl_random *random,
                              double *loss, kl_error *err)
{
    assert(batch <= KL_MAX_BATCH && samples->queries.count > 0);
    uint8_t labels[KL_MAX_BATCH];
    kl_graphs_clear(&learner->runner.graphs);
    for (size_t i = 0; i < batch; i++) {
        const size_t sample = kl_random_below(random, samples->queries.count);
        labels[i] = samples->labels.at[sample];
        kl_subgraph_add(&learner->extractor, samples->queries.at[sample], classifier->hops,
                        &learner->runner.graphs);
    }
    return kl_gin_learn(&classifier->gin, &learner->runner, labels, loss, err);
}
