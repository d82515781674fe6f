#include "train/trainer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "trainer_table.h"

#define DECLARE(name) extern const kl_trainer kl_trainer_##name;
#define ADDRESS(name) &kl_trainer_##name,
KL_TRAINERS(DECLARE)
static const kl_trainer *const trainers[] = {KL_TRAINERS(ADDRESS) NULL};

const kl_trainer *kl_trainer_at(size_t index)
{
    const kl_trainer *const *trainer = trainers;
    while (*trainer && index-- > 0)
        trainer++;
    return *trainer;
}

const kl_trainer *kl_trainer_find(const char *name)
{
    const kl_trainer *const *trainer = trainers;
    while (*trainer && strcmp((*trainer)->name, name) != 0)
        trainer++;
    return *trainer;
}

kl_training kl_training_of(const kl_trainer *trainer)
{
    kl_training training = {
        .trainer = trainer, .steps = trainer->steps, .protocols = trainer->protocols};
    for (size_t i = 0; i < trainer->setting_count; i++)
        training.settings[i] = trainer->settings[i].initial;
    return training;
}

static kl_status parse_setting(const kl_setting *setting, const char *text, double *value,
                               kl_error *err)
{
    const kl_option option = {setting->name, setting->whole ? KL_OPT_INTEGER : KL_OPT_NUMBER,
                              .min = setting->least, .max = setting->most};
    KL_TRY(kl_option_check_number(&option, "", text, err));
    *value = strtod(text, NULL);
    return KL_OK;
}

kl_status kl_training_set(kl_training *training, const char *assignment, kl_error *err)
{
    const kl_trainer *trainer = training->trainer;
    const size_t length = strcspn(assignment, "=");
    char names[512] = "";
    for (size_t i = 0; i < trainer->setting_count; i++) {
        const kl_setting *setting = &trainer->settings[i];
        if (strlen(setting->name) == length && strncmp(setting->name, assignment, length) == 0)
            return parse_setting(setting, assignment + length + (assignment[length] == '='),
                                 &training->settings[i], err);
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                 setting->name);
    }
    return kl_fail(err, KL_BAD_INPUT, "%s has no setting '%.*s'; it has: %s", trainer->name,
                   (int)length, assignment, names);
}

kl_status kl_train(const kl_training *training, const kl_budget *budget, kl_train_report *report,
                   kl_error *err)
{
    const kl_trainer *trainer = training->trainer;
    if (trainer->from_results && (!training->results || !training->results->cases.count))
        return kl_fail_at(err, training->results_path, 0, "holds no results to learn from");
    const size_t gates = kl_corpus_gates(training->circuits);
    if (gates < trainer->least_gates)
        return kl_fail(
            err, KL_BAD_INPUT,
            "too little training data: the circuits have %zu gates, and %s needs at least %zu",
            gates, trainer->name, trainer->least_gates);
    for (size_t i = 0; i < training->validation->circuits.count; i++) {
        const char *path = training->validation->circuits.at[i].path;
        if (path && kl_corpus_holds(training->circuits, path))
            return kl_fail_at(err, path, 0, "is named for both training and validation");
    }
    *report = (kl_train_report){.steps = training->steps};
    return trainer->run(training, budget, report, err);
}

/* Weights get passed on, so they name each file without its folder. */
static json_t *file_name_json(const char *path)
{
    return path ? json_string(basename(path)) : NULL;
}

static json_t *corpus_json(const kl_corpus *corpus)
{
    json_t *list = json_array();
    for (size_t i = 0; i < corpus->circuits.count; i++) {
        const kl_netlist *circuit = &corpus->circuits.at[i];

        json_array_append_new(list, json_pack("{so? sI}", "name", file_name_json(circuit->path),
                                              "gates", (json_int_t)circuit->order.count));
    }
    return list;
}

static json_t *keys_of(json_t *set)
{
    json_t *list = json_array();
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        json_array_append_new(list, json_string(json_object_iter_key(at)));
    return list;
}

static json_t *study_json(const kl_training *training)
{
    KL_SCRATCH(pool);
    const kl_results *results = training->results;
    json_auto_t *families = json_object();
    json_auto_t *schemes = json_object();
    json_int_t judged = 0;
    for (const kl_case *c = results->cases.at; c < results->cases.at + results->cases.count; c++) {
        if (c->verdict == KL_UNJUDGED)
            continue;
        judged++;
        json_object_set_new(families, c->family, json_null());
        json_object_set_new(schemes, c->scheme, json_null());
    }
    return json_pack("{so? ss sI so so}", "file", file_name_json(training->results_path), "budget",
                     kl_results_budget(results, &pool), "cases", judged, "families",
                     keys_of(families), "schemes", keys_of(schemes));
}

json_t *kl_training_recipe(const kl_training *training)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < training->trainer->setting_count; i++)
        json_object_set_new(settings, training->trainer->settings[i].name,
                            json_real(training->settings[i]));
    if (training->trainer->from_results)
        return json_pack("{so so? so sI so}", "study", study_json(training), "started_from",
                         file_name_json(training->start_path), "seed",
                         json_sprintf("%" PRIu64, training->seed), "steps",
                         (json_int_t)training->steps, "settings", settings);
    return json_pack("{so so so? so sI so}", "circuits", corpus_json(training->circuits),
                     "validation_circuits", corpus_json(training->validation), "started_from",
                     file_name_json(training->start_path), "seed",
                     json_sprintf("%" PRIu64, training->seed), "steps", (json_int_t)training->steps,
                     "settings", settings);
}

json_t *kl_scores_json(const kl_train_report *report)
{
    json_t *list = json_array();
    for (const kl_score *s = report->scores; s < report->scores + report->score_count; s++)
        json_array_append_new(
            list, json_pack("{ss so? so? so? ss? sI}", "task", s->task, "loss", json_real(s->loss),
                            "accuracy", json_real(s->accuracy), "baseline", json_real(s->baseline),
                            "baseline_rule", s->baseline_rule, "samples", (json_int_t)s->samples));
    return list;
}
