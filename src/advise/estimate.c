#include "advise/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advise/predict.h"
#include "learn/cnn_int8.h"
#include "learn/cola.h"
#include "netlist/graph.h"

#define PICTURE_MODEL "cola"
#define FEATURE_MODEL "features"

/* One run of the network. */
typedef struct {
    const kl_cola *model;
    const kl_picture *picture; /* or, where that is NULL, */
    const float *features;
    bool int8;
    float *outputs;
    const float *doutputs; /* with `saliency`: the change in the outputs that it explains */
    kl_saliency *saliency;
    kl_status *status;
    kl_error *err;
} query;

static kl_status answer(const query *q, kl_error *err)
{
    const kl_cnn *cnn = &q->model->cnn;
    const size_t bytes = kl_cola_output_count(q->model) * sizeof(float);
    if (q->int8) {
        KL_AUTO(kl_int8_runner_free) kl_int8_runner runner = {0};
        KL_TRY(kl_int8_start(&runner, cnn, err));
        memcpy(q->outputs, kl_int8_forward(&runner, q->picture), bytes);
        return kl_int8_status(&runner, err);
    }
    KL_AUTO(kl_cnn_runner_free) kl_cnn_runner runner = {0};
    KL_TRY(kl_cnn_start(&runner, cnn, q->saliency ? KL_CNN_EXPLAIN : KL_CNN_INFER, err));
    memcpy(q->outputs, kl_cnn_forward(&runner, q->picture, q->features), bytes);
    if (q->saliency) {
        kl_cnn_backward(&runner, q->doutputs);
        kl_cnn_saliency(&runner, q->saliency);
    }
    return kl_cnn_status(&runner, err);
}

static void answer_on_thread(const void *job, kl_share share)
{
    (void)share;
    const query *q = job;
    *q->status = answer(q, q->err);
}

static kl_status ask(query q, kl_error *err)
{
    KL_COMPUTE(compute);
    KL_TRY(kl_compute_new(1, &compute, err));
    kl_status status = KL_OK;
    q.status = &status;
    q.err = err;
    kl_compute_rows(compute, 1, answer_on_thread, &q);
    return status != KL_OK ? status : kl_compute_status(compute, err);
}

typedef struct {
    double cost;
    size_t candidate;
} place;

static int compare_places(const void *first, const void *second)
{
    const place *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return (a->candidate > b->candidate) - (a->candidate < b->candidate);
}

/* Returns the first candidate. Running out of memory marks the estimate's pool. */
static size_t rank(const kl_cola *model, const float *outputs, double alpha, kl_estimate *estimate)
{
    kl_pool *pool = &estimate->pool;
    const size_t count = model->candidates.count;
    place *places = KL_NEW(pool, place, count);
    if (!places)
        return 0;
    for (size_t c = 0; c < count; c++) {
        const kl_outlook outlook = kl_cola_outlook(outputs, c);
        places[c] = (place){kl_outlook_cost(&outlook, alpha, true), c};
    }
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++) {
        const kl_cola_candidate named = model->candidates.at[places[i].candidate];
        const kl_outlook outlook = kl_cola_outlook(outputs, places[i].candidate);
        kl_estimated_lock row = {.lock = kl_pool_printf(pool, "%s", named.lock),
                                 .scheme = kl_pool_printf(pool, "%s", named.scheme),
                                 .size = kl_pool_printf(pool, "%s", named.size),
                                 .key_bits = roundf(outlook.of[KL_COLA_KEY_BITS]),
                                 .area_overhead = outlook.of[KL_COLA_OVERHEAD],
                                 .kcv = outlook.of[KL_COLA_KCV],
                                 .lsl = kl_outlook_lsl(&outlook, alpha),
                                 .holds = outlook.of[KL_COLA_HOLDS]};
        if (outlook.of[KL_COLA_FITS] < 0.5F)
            row.key_bits = row.area_overhead = row.kcv = row.lsl = row.holds = NAN;
        KL_PUSH(pool, estimate->ranking, row);
    }
    return places[0].candidate;
}

/* Explains whether a netlist's own lock holds, or where it has none, the first candidate's LSL. */
static kl_status write_picture(query q, bool locked, size_t first,
                               const kl_estimate_options *options, kl_error *err)
{
    KL_SCRATCH(pool);
    float *doutputs = KL_NEW(&pool, float, kl_cola_output_count(q.model));
    q.saliency = KL_NEW(&pool, kl_saliency, 1);
    if (pool.failed)
        return kl_no_memory(err);
    if (locked) {
        doutputs[0] = 1;
    } else {
        const kl_outlook outlook = kl_cola_outlook(q.outputs, first);
        const float kcv = outlook.of[KL_COLA_KCV];
        doutputs[kl_cola_output(first, KL_COLA_OVERHEAD)] =
            (float)(options->alpha * outlook.of[KL_COLA_OVERHEAD]);
        doutputs[kl_cola_output(first, KL_COLA_KCV)] =
            (float)((1 - options->alpha) * kcv * (1 - kcv));
    }
    q.doutputs = doutputs;
    q.int8 = false;
    KL_TRY(ask(q, err));
    return kl_picture_write(q.picture, q.saliency, options->picture_path, err);
}

static kl_status estimate_by_picture(const kl_netlist *netlist, const kl_estimate_options *options,
                                     query q, kl_estimate *estimate, kl_error *err)
{
    KL_SCRATCH(pool);
    kl_picture *picture = KL_NEW(&pool, kl_picture, 1);
    if (!picture)
        return kl_no_memory(err);
    KL_TRY(kl_picture_draw(netlist, 0, picture, err));
    q.picture = picture;
    q.int8 = !options->fp32;
    KL_TRY(ask(q, err));
    estimate->holds = estimate->locked ? kl_cola_decode(KL_COLA_HOLDS, q.outputs[0]) : 0;
    estimate->needs_lock = estimate->holds < 0.5;
    const size_t first = rank(q.model, q.outputs, options->alpha, estimate);
    if (estimate->pool.failed)
        return kl_no_memory(err);
    return options->picture_path ? write_picture(q, estimate->locked, first, options, err) : KL_OK;
}

/* The features say little of a netlist's own lock, so MADELINE judges that. */
static kl_status estimate_by_features(const kl_netlist *netlist, const kl_estimate_options *options,
                                      query q, kl_estimate *estimate, kl_error *err)
{
    float features[KL_COLA_FEATURES];
    KL_TRY(kl_cola_measure(netlist, features, err));
    kl_cola_standardise(q.model, features);
    q.features = features;
    KL_TRY(ask(q, err));
    rank(q.model, q.outputs, options->alpha, estimate);
    if (estimate->locked) {
        KL_PREDICTION(prediction);
        KL_TRY(kl_predict(netlist, &(kl_predict_options){0}, &prediction, err));
        estimate->holds = prediction.shares[KL_LABEL_SAFE];
        estimate->needs_lock = prediction.label != KL_LABEL_SAFE;
        if (prediction.warning)
            estimate->warning = kl_pool_printf(&estimate->pool, "%s", prediction.warning);
    }
    return estimate->pool.failed ? kl_no_memory(err) : KL_OK;
}

static bool is_shipped(const char *model)
{
    return !model || strcmp(model, PICTURE_MODEL) == 0 || strcmp(model, FEATURE_MODEL) == 0;
}

static kl_status open_model(const kl_estimate_options *options, kl_weights *weights, kl_error *err)
{
    if (!is_shipped(options->model))
        return kl_weights_open(options->model, KL_COLA_KIND, weights, err);
    const bool pictures = options->model ? strcmp(options->model, PICTURE_MODEL) == 0
                                         : options->picture_path || options->fp32;
    return kl_weights_open_shipped(pictures ? "cola" : "cola-features", KL_COLA_KIND, weights, err);
}

static const char *describe_study(const json_t *recipe, kl_pool *pool)
{
    const json_t *study = json_object_get(recipe, "study");
    const char *budget = json_string_value(json_object_get(study, "budget"));
    return kl_pool_printf(pool, "%lld locked netlists of %zu circuit families, attacked by %s",
                          (long long)json_integer_value(json_object_get(study, "cases")),
                          json_array_size(json_object_get(study, "families")),
                          budget ? budget : "unknown means");
}

/* NULL unless the netlist is over twice as large, or as small, as any that was trained on. */
static const char *warn_of_size(const kl_netlist *netlist, json_t *recipe, kl_pool *pool)
{
    const double gates = (double)kl_netlist_gate_count(netlist);
    double least, most;
    if (json_unpack(recipe, "{s[FF]}", netlist->keys.count ? "locked_gates" : "gates", &least,
                    &most) != 0 ||
        (2 * gates >= least && gates <= 2 * most))
        return NULL;
    return kl_pool_printf(
        pool,
        "The model knows such netlists of %.0f to %.0f gates, and this one has %.0f, "
        "so its figures may be far off.",
        least, most, gates);
}

kl_status kl_estimate_locks(const kl_netlist *netlist, const kl_estimate_options *options,
                            kl_estimate *estimate, kl_error *err)
{
    if (!(options->alpha >= 0 && options->alpha <= 1))
        return kl_fail(err, KL_BAD_INPUT, "alpha must lie from 0 to 1");
    KL_WEIGHTS(weights);
    KL_COLA(model);
    KL_TRY(open_model(options, &weights, err));
    KL_TRY(kl_cola_load(&weights, &model, err));
    const bool pictures = kl_cnn_reads_pictures(&model.cnn);
    if (options->picture_path && !pictures)
        return kl_fail(err, KL_BAD_INPUT,
                       "the model '%s' reads no picture; for one, use the model '" PICTURE_MODEL
                       "'",
                       options->model);

    estimate->locked = netlist->keys.count > 0;
    estimate->needs_lock = true;
    estimate->warning = warn_of_size(netlist, weights.recipe, &estimate->pool);
    estimate->model = pictures ? PICTURE_MODEL : FEATURE_MODEL;
    estimate->trained_on = describe_study(weights.recipe, &estimate->pool);
    const query q = {&model,
                     .outputs = KL_NEW(&estimate->pool, float, kl_cola_output_count(&model))};
    if (estimate->pool.failed)
        return kl_no_memory(err);
    return (pictures ? estimate_by_picture : estimate_by_features)(netlist, options, q, estimate,
                                                                   err);
}

void kl_estimate_free(kl_estimate *estimate)
{
    kl_pool_free(&estimate->pool);
    *estimate = (kl_estimate){0};
}
