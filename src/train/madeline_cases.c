#include "train/madeline_cases.h"

#include <omp.h>
#include <string.h>

static uint8_t label_of(kl_verdict verdict)
{
    return verdict == KL_UNSAFE      ? KL_LABEL_UNSAFE
           : verdict == KL_SEMI_SAFE ? KL_LABEL_SEMI_SAFE
           : verdict == KL_RESISTED  ? KL_LABEL_SAFE
                                     : KL_NO_LABEL;
}

static uint8_t *find_labels(const kl_labelled *data, const char *attack)
{
    for (size_t i = 0; i < data->attacks.count; i++)
        if (strcmp(data->attacks.at[i].attack, attack) == 0)
            return data->attacks.at[i].labels;
    return NULL;
}

/* An attack that ran under several budgets gets its worst label. */
static void add_label(kl_labelled *data, const char *attack, size_t row, kl_verdict verdict)
{
    uint8_t *labels = find_labels(data, attack);
    if (!labels) {
        labels = KL_NEW(&data->pool, uint8_t, data->cases.count);
        if (!labels || !KL_PUSH(&data->pool, data->attacks, (kl_attack_labels){attack, labels}))
            return;
        memset(labels, KL_NO_LABEL, data->cases.count);
    }
    labels[row] = KL_MIN(labels[row], label_of(verdict));
}

/* As in the paper, a lock is safe from an attack that does not apply to it. */
static kl_verdict verdict_of(const kl_run *run)
{
    return run->outcome && strcmp(run->outcome, "not-applicable") == 0 ? KL_RESISTED : run->verdict;
}

static void gather_labels(const kl_results *results, kl_labelled *data)
{
    for (size_t i = 0; i < results->cases.count; i++)
        if (results->cases.at[i].verdict != KL_UNJUDGED)
            KL_PUSH(&data->pool, data->cases, &results->cases.at[i]);
    for (size_t row = 0; row < data->cases.count; row++) {
        const kl_case *c = data->cases.at[row];
        add_label(data, KL_ALL_ATTACKS, row, c->verdict);
        for (const kl_run *run = c->runs; run < c->runs + c->run_count; run++)
            if (verdict_of(run) != KL_UNJUDGED && strcmp(run->attack, KL_WHOLE_AUDIT) != 0)
                add_label(data, run->attack, row, verdict_of(run));
    }
}

static kl_status measure_case(const kl_results *results, const kl_case *c, const kl_budget *budget,
                              float *features, kl_error *err)
{
    if (kl_budget_spent(budget))
        return kl_fail(err, KL_UNAVAILABLE,
                       "stopped before all cases were measured; no model was written");
    KL_NETLIST(locked);
    KL_TRY(kl_results_locked(results, c, &locked, err));
    return kl_features_measure(&locked, features, err);
}

kl_status kl_labelled_read(const kl_training *training, const kl_results *results,
                           const kl_budget *budget, kl_labelled *data, kl_error *err)
{
    gather_labels(results, data);
    data->features = kl_matrix_new(&data->pool, data->cases.count, KL_FEATURE_COUNT);
    if (data->pool.failed)
        return kl_no_memory(err);
    const double start = kl_now();
    _Atomic kl_status status = KL_OK;
#pragma omp parallel for num_threads(budget->threads) schedule(dynamic)
    for (size_t row = 0; row < data->cases.count; row++) {
        if (status != KL_OK)
            continue;
        kl_error own;
        kl_status none = KL_OK;
        const kl_status measured =
            measure_case(results, data->cases.at[row], budget, kl_row(data->features, row), &own);
        if (measured != KL_OK && atomic_compare_exchange_strong(&status, &none, measured))
            *err = own;
        if (training->progress && omp_get_thread_num() == 0)
            training->progress(training->context,
                               &(kl_train_report){.step = row + 1, .seconds = kl_now() - start});
    }
    return status;
}

void kl_labelled_free(kl_labelled *data)
{
    kl_pool_free(&data->pool);
    *data = (kl_labelled){0};
}
