/* Times the 6x128 GIN on one thread, and prints a JSON object a line for bench/titan.py. */
#include <math.h>
#include <time.h>

#include "train/titan_samples.h"

enum { BATCH = 128, WIDTH = 128, LAYERS = 6, ROUNDS = 3, INFERRED_NODES = 100 * 1000 };

#define ROUND_SECONDS 0.4

typedef struct {
    kl_params params;
    kl_classifier classifier;
    kl_learner learner;
    kl_samples samples; /* none for random graphs, which stay in the runner */
    kl_random random;
    size_t nodes, states, graphs;
} workload;

static void workload_free(workload *w)
{
    kl_params_free(&w->params);
    kl_learner_free(&w->learner);
}

/* Does some work, and adds the number of its items to `*done`. */
typedef kl_status job(void *context, double *done, kl_error *err);

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Items in a second of CPU time: the best of a few rounds, after one call to warm up. */
static kl_status time_job(job *work, void *context, double *rate, kl_error *err)
{
    KL_TRY(work(context, &(double){0}, err));
    *rate = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = cpu_seconds();
        double done = 0;
        while (cpu_seconds() - start < ROUND_SECONDS)
            KL_TRY(work(context, &done, err));
        *rate = fmax(*rate, done / (cpu_seconds() - start));
    }
    return KL_OK;
}

static kl_status train(void *context, double *done, kl_error *err)
{
    static const uint8_t labels[BATCH] = {1, 0, 1};
    workload *w = context;
    kl_gin_runner *runner = &w->learner.runner;
    double loss = 0;
    KL_TRY(w->samples.queries.count ? kl_classifier_learn(&w->classifier, &w->learner, &w->samples,
                                                          BATCH, &w->random, &loss, err)
                                    : kl_gin_learn(&w->classifier.gin, runner, labels, &loss, err));
    kl_adam_step(&w->params, (kl_adam){.rate = 0.001F});
    w->graphs += BATCH;
    w->nodes += runner->graphs.features.count;
    for (size_t depth = 1; depth <= LAYERS; depth++)
        w->states += runner->plan.levels[depth].nodes.count;
    *done += BATCH;
    return KL_OK;
}

static kl_status infer(void *context, double *done, kl_error *err)
{
    workload *w = context;
    kl_queries queries = w->samples.queries;
    if (queries.count == 0) {
        *done += BATCH;
        return kl_gin_infer(&w->classifier.gin, &w->learner.runner, err);
    }
    KL_SCRATCH(pool);
    const kl_budget one_thread = kl_budget_of(INFINITY, 1);
    queries.count = KL_MIN(queries.count, INFERRED_NODES * w->graphs / w->nodes);
    *done += (double)queries.count;
    return kl_classify(&w->classifier, queries, &one_thread, &pool, &(kl_matrix){0}, err);
}

/* Rings with one chord a node, and features so random that no two nodes share a state. */
static void add_random_graphs(kl_graphs *graphs, uint32_t size, kl_random *random)
{
    for (uint32_t base = 0; base < BATCH * size; base += size) {
        for (uint32_t node = 0; node < size; node++) {
            const uint32_t steps[] = {1, size / 2, size - 1};
            for (size_t i = 0; i < KL_COUNT(steps); i++)
                KL_PUSH(&graphs->pool, graphs->neighbours.items, base + (node + steps[i]) % size);
            KL_PUSH(&graphs->pool, graphs->neighbours.ends,
                    (uint32_t)graphs->neighbours.items.count);
            KL_PUSH(&graphs->pool, graphs->features, kl_random_next(random));
        }
        KL_PUSH(&graphs->pool, graphs->graph_ends, base + size);
    }
}

static kl_status measure(const char *name, kl_samples samples, unsigned hops, uint32_t size,
                         kl_error *err)
{
    KL_AUTO(workload_free) workload w = {.samples = samples, .random = kl_random_seeded(1)};
    const kl_gin_shape shape = {LAYERS, WIDTH, KL_GATE_CLASSES, (float)size};
    w.classifier = (kl_classifier){kl_gin_declare(&w.params, shape, "gin"), hops};
    KL_TRY(kl_params_allocate(&w.params, 1, err));
    KL_TRY(kl_gin_runner_start(&w.learner.runner, 1, err));
    if (samples.queries.count == 0)
        add_random_graphs(&w.learner.runner.graphs, size, &w.random);
    double trains, infers;
    KL_TRY(time_job(train, &w, &trains, err));
    KL_TRY(time_job(infer, &w, &infers, err));
    printf("{\"graphs\": \"%s\", \"size\": %u, \"nodes\": %.1f, \"computed\": %.3f, \"trains\": "
           "%.0f, \"infers\": %.0f}\n",
           name, size, (double)w.nodes / (double)w.graphs,
           (double)w.states / (double)(LAYERS * w.nodes), trains, infers);
    return KL_OK;
}

static kl_status multiply(void *context, double *done, kl_error *err)
{
    enum { ROWS = 256, REPEATS = 100 };
    static _Alignas(64) float in[ROWS * WIDTH], out[ROWS * WIDTH], weights[WIDTH * WIDTH];
    for (size_t i = 0; i < KL_COUNT(in); i++)
        in[i] = weights[i % KL_COUNT(weights)] = (float)(i % 7);
    for (int i = 0; i < REPEATS; i++)
        kl_matmul(context, (kl_matrix){out, ROWS, WIDTH, WIDTH}, KL_SET,
                  (kl_matrix){in, ROWS, WIDTH, WIDTH}, (kl_matrix){weights, WIDTH, WIDTH, WIDTH});
    *done += 2.0 * REPEATS * ROWS * WIDTH * WIDTH;
    return kl_compute_status(context, err);
}

static kl_status run(const char *path, kl_error *err)
{
    KL_COMPUTE(compute);
    KL_TRY(kl_compute_new(1, &compute, err));
    double flops;
    KL_TRY(time_job(multiply, compute, &flops, err));
    printf("{\"matmul_gflops\": %.0f}\n", flops / 1e9);

    KL_SCRATCH(pool);
    KL_CORPUS(corpus);
    KL_TRY(kl_corpus_add(&corpus, path, NULL, err));
    kl_random random = kl_random_seeded(1);
    kl_titan_samples samples = {0};
    KL_TRY(kl_titan_samples_draw(&(kl_titan_draw){{.scale = 0.3}, KL_MAX_LINKS, &random, &pool, 0},
                                 &corpus, &samples, NULL, err));
    /* In random order, neighbours in a batch have no more in common than any two. */
    kl_samples_thin(&samples.gates, SIZE_MAX, 1, &random);
    kl_samples_thin(&samples.wires, SIZE_MAX, 1, &random);
    KL_TRY(measure("gates, 2 hops", samples.gates, 2, 22, err));
    KL_TRY(measure("wires, 4 hops", samples.wires, 4, 200, err));
    KL_TRY(measure("random", (kl_samples){0}, 0, 22, err));
    return measure("random", (kl_samples){0}, 0, 200, err);
}

int main(int argc, char **argv)
{
    kl_error err = {"usage: bench_titan CIRCUIT"};
    if (argc == 2 && run(argv[1], &err) == KL_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
