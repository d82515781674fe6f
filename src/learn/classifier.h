/* A GIN that answers queries from the subgraphs that enclose them. */
#ifndef KL_LEARN_CLASSIFIER_H
#define KL_LEARN_CLASSIFIER_H

#include "base/budget.h"
#include "base/random.h"
#include "learn/gin.h"
#include "learn/subgraph.h"

typedef struct {
    kl_gin gin;
    unsigned hops;
} kl_classifier;

typedef KL_VECTOR(kl_query) kl_queries;

/* Sets a row of class probabilities for each query, in `pool`. The rows that the budget did not
 * reach stay zero. The number of threads does not change the result. */
kl_status kl_classify(const kl_classifier *classifier, kl_queries queries, const kl_budget *budget,
                      kl_pool *pool, kl_matrix *probabilities, kl_error *err);

/* Queries with their answers. Starts as {0}. */
typedef struct {
    kl_queries queries;
    KL_VECTOR(uint8_t) labels;
} kl_samples;

static inline void kl_samples_add(kl_samples *samples, kl_pool *pool, kl_query query, size_t label)
{
    KL_PUSH(pool, samples->queries, query);
    KL_PUSH(pool, samples->labels, (uint8_t)label);
}

/* Keeps at most `count` samples, drawn in runs of `run` neighbours. */
void kl_samples_thin(kl_samples *samples, size_t count, size_t run, kl_random *random);

/* What turns batches of queries into gradients or logits. Start its runner before use. */
typedef struct {
    kl_gin_runner runner;
    kl_extractor extractor;
} kl_learner;

#define KL_LEARNER(name) KL_AUTO(kl_learner_free) kl_learner name = {0}

void kl_learner_free(kl_learner *learner);

enum { KL_MAX_BATCH = 1024 };

/* Adds the gradient of a random batch to the network's, and the batch's loss to `*loss`. */
kl_status kl_classifier_learn(const kl_classifier *classifier, kl_learner *learner,
                              const kl_samples *samples, size_t batch, kl_random *random,
                              double *loss, kl_error *err);

#endif
