#include "learn/cola.h"

#include <math.h>
#include <string.h>

#include "netlist/area.h"

/* Added before taking a logarithm, since a lock may cost nothing. */
#define OVERHEAD_FLOOR 0.02F
/* A circuit far outside the training set counts as one at its edge. */
#define MOST_DEVIATIONS 4.0F
#define LARGEST_LOGARITHM 20.0F
#define LEAST_CHANCE 0.01F

kl_status kl_cola_measure(const kl_netlist *netlist, float features[KL_COLA_FEATURES],
                          kl_error *err)
{
    float all[KL_FEATURE_COUNT];
    KL_TRY(kl_features_measure(netlist, all, err));
    for (size_t i = 0; i < KL_CIRCUIT_FEATURES; i++)
        features[i] = kl_features[i].share ? all[i] : log1pf(all[i]);
    kl_netlist without_cells = *netlist; /* so that the area has one unit for every netlist */
    without_cells.library = NULL;
    const double area = kl_netlist_area(&without_cells);
    features[KL_CIRCUIT_FEATURES] = (float)log1p(area);
    return isnan(area) ? kl_no_memory(err) : KL_OK;
}

double kl_outlook_cost(const kl_outlook *outlook, double alpha, bool verdict_first)
{
    const double tier = 1e6; /* above any LSL */
    if (!(outlook->of[KL_COLA_FITS] >= 0.5F) || isnan(kl_outlook_lsl(outlook, alpha)))
        return 2 * tier;
    return kl_outlook_lsl(outlook, alpha) +
           (verdict_first && outlook->of[KL_COLA_HOLDS] < 0.5F ? tier : 0);
}

static void copy_candidates(kl_cola *model, kl_cola_candidates candidates)
{
    kl_pool *pool = &model->params.pool;
    model->class_of = KL_NEW(pool, uint32_t, candidates.count);
    KL_PUSH(pool, model->classes, "none");
    for (size_t i = 0; i < candidates.count && !pool->failed; i++) {
        const kl_cola_candidate from = candidates.at[i];
        const kl_cola_candidate copy = {kl_pool_printf(pool, "%s", from.lock),
                                        kl_pool_printf(pool, "%s", from.scheme),
                                        kl_pool_printf(pool, "%s", from.size)};
        uint32_t label = 1;
        while (label < model->classes.count && strcmp(model->classes.at[label], from.lock) != 0)
            label++;
        if (label == model->classes.count)
            KL_PUSH(pool, model->classes, copy.lock);
        model->class_of[i] = label;
        KL_PUSH(pool, model->candidates, copy);
    }
}

kl_status kl_cola_new(kl_cola_candidates candidates, bool pictures, uint64_t seed, kl_cola *model,
                      kl_error *err)
{
    kl_params *params = &model->params;
    copy_candidates(model, candidates);
    model->cnn = kl_cnn_declare(params, pictures ? 0 : KL_COLA_FEATURES,
                                kl_cola_first_class(model) + model->classes.count);
    if (!pictures) {
        model->centre = kl_params_declare(params, 1, KL_COLA_FEATURES, (kl_init){0}, "centre");
        model->spread = kl_params_declare(params, 1, KL_COLA_FEATURES, (kl_init){1, 0}, "spread");
    }
    return kl_params_allocate(params, seed, err);
}

void kl_cola_free(kl_cola *model)
{
    kl_params_free(&model->params);
    *model = (kl_cola){0};
}

/* What the network reads. A change to the drawing or to a feature's meaning needs a new name. */
static json_t *inputs_json(bool pictures)
{
    json_t *names = json_array();
    for (size_t i = 0; !pictures && i < KL_CIRCUIT_FEATURES; i++)
        json_array_append_new(names, json_string(kl_features[i].name));
    json_array_append_new(names, json_string(pictures ? "schematic" : "area"));
    return names;
}

json_t *kl_cola_describe(const kl_cola *model)
{
    json_auto_t *list = json_array();
    for (size_t i = 0; i < model->candidates.count; i++) {
        const kl_cola_candidate c = model->candidates.at[i];
        if (json_array_append_new(list, json_pack("[sss]", c.lock, c.scheme, c.size)) != 0)
            return NULL;
    }
    return json_pack("{so sO}", "inputs", inputs_json(kl_cnn_reads_pictures(&model->cnn)),
                     "candidates", list);
}

kl_status kl_cola_load(const kl_weights *weights, kl_cola *model, kl_error *err)
{
    KL_SCRATCH(pool);
    const json_t *inputs = json_object_get(weights->recipe, "inputs");
    const json_t *list = json_object_get(weights->recipe, "candidates");
    const bool pictures = json_array_size(inputs) == 1;
    json_auto_t *known = inputs_json(pictures);
    const size_t count = json_array_size(list);
    kl_cola_candidates candidates = {KL_NEW(&pool, kl_cola_candidate, count), count, count};
    if (!known || pool.failed)
        return kl_no_memory(err);
    if (!json_equal(inputs, known))
        return kl_fail_at(err, weights->path, 0,
                          "the model reads inputs that this keylens does not make; train it again");
    bool sound = count > 0 && count <= KL_COLA_MAX_CANDIDATES;
    for (size_t i = 0; sound && i < count; i++) {
        kl_cola_candidate *c = &candidates.at[i];
        sound = json_unpack(json_array_get(list, i), "[sss]", &c->lock, &c->scheme, &c->size) == 0;
    }
    if (!sound)
        return kl_fail_at(err, weights->path, 0, "its recipe lacks a valid list of candidates");
    KL_TRY(kl_cola_new(candidates, pictures, 0, model, err));
    return kl_weights_load(weights, &model->params, err);
}

void kl_cola_standardise(const kl_cola *model, float features[KL_COLA_FEATURES])
{
    for (size_t i = 0; i < KL_COLA_FEATURES; i++) {
        const float deviations =
            (features[i] - model->centre->values.at[i]) / model->spread->values.at[i];
        features[i] = fminf(fmaxf(deviations, -MOST_DEVIATIONS), MOST_DEVIATIONS);
    }
}

float kl_cola_encode(size_t quantity, float value)
{
    if (quantity == KL_COLA_OVERHEAD)
        return logf(fmaxf(value, 0) + OVERHEAD_FLOOR);
    if (quantity == KL_COLA_KEY_BITS)
        return logf(fmaxf(value, 1));
    const float chance = fminf(fmaxf(value, LEAST_CHANCE), 1 - LEAST_CHANCE);
    return logf(chance / (1 - chance));
}

float kl_cola_decode(size_t quantity, float output)
{
    const float growth = expf(fminf(output, LARGEST_LOGARITHM));
    if (quantity == KL_COLA_OVERHEAD)
        return fmaxf(growth - OVERHEAD_FLOOR, 0);
    return quantity == KL_COLA_KEY_BITS ? fmaxf(growth, 1) : growth / (1 + growth);
}

kl_outlook kl_cola_outlook(const float *outputs, size_t candidate)
{
    kl_outlook outlook;
    for (size_t q = 0; q < KL_COLA_QUANTITIES; q++)
        outlook.of[q] = kl_cola_decode(q, outputs[kl_cola_output(candidate, q)]);
    return outlook;
}
