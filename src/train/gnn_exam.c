#include "train/gnn_exam.h"

enum { EXAM_GATES = 12000, MOST_CIRCUITS = 12, SHARPNESSES = 12 };

#define EXAM_SCALE 0.3

static const struct {
    const char *name, *seen_name, *rule;
} tasks[KL_TASK_COUNT] = {
    {"gates", "gates, seen", "commonest visible gate"},
    {"wires", "wires, seen", "deepest driver"},
    {"near wires", "near wires, seen", "deepest driver"},
    {"unified", "unified, seen", "commonest gate, deepest driver"},
    {"xor lock", "xor lock, seen", "no inversion"},
    {"mux lock", "mux lock, seen", "deepest driver"},
};

/* The loss that each sharpness would give on each kind of site. */
typedef struct {
    double losses[KL_SITE_KIND_COUNT][SHARPNESSES];
    size_t sites[KL_SITE_KIND_COUNT];
} calibration;

static float sharpness_at(size_t index)
{
    return 0.45F + 0.07F * (float)index;
}

/* Fills `scores` so that each site's highest is the trivial rule's choice. */
static void score_trivially(const kl_gnn_graph *graph, const uint32_t *levels, float *scores)
{
    float visible[KL_KIND_COUNT] = {0};
    for (size_t node = 0; node < graph->view.node_count; node++)
        visible[graph->view.nodes[node].kind]++;
    const kl_sites *sites = graph->sites;
    for (const kl_site *site = sites->sites.at; site < sites->sites.at + sites->sites.count; site++)
        for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++) {
            const kl_site_option *option = &sites->options.at[k];
            if (site->kind == KL_SITE_GATE)
                scores[k] = visible[option->kind];
            else if (site->kind == KL_SITE_POLARITY)
                scores[k] = !option->inverted;
            else if (kl_gnn_is_tie(graph, graph->view.node_of_option[k]))
                scores[k] = -1;
            else
                scores[k] = (float)levels[option->net];
        }
}

static float loss_at(const float *scores, const kl_site *site, uint32_t label, float sharpness)
{
    float logits[KL_MAX_OPTIONS];
    for (uint32_t k = 0; k < site->option_count; k++)
        logits[k] = sharpness * scores[site->first_option + k];
    return kl_cross_entropy(logits, site->option_count, label, 1, logits);
}

static kl_status mark_lesson(const kl_gnn_lesson *lesson, const float *scores, kl_score *score,
                             calibration *fit, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_sites *sites = &lesson->locked.sites;
    const uint32_t *levels = kl_netlist_levels(&lesson->locked.netlist, &scratch);
    float *trivial = KL_NEW(&scratch, float, sites->options.count);
    if (scratch.failed)
        return kl_no_memory(err);
    score_trivially(&lesson->graph, levels, trivial);
    for (size_t i = 0; i < sites->sites.count; i++) {
        const kl_site *site = &sites->sites.at[i];
        const uint32_t label = lesson->labels[i];
        score->samples++;
        score->loss += loss_at(scores, site, label, 1);
        score->accuracy += kl_argmax(scores + site->first_option, site->option_count) == label;
        score->baseline += kl_argmax(trivial + site->first_option, site->option_count) == label;
        fit->sites[site->kind]++;
        for (size_t s = 0; s < SHARPNESSES; s++)
            fit->losses[site->kind][s] += loss_at(scores, site, label, sharpness_at(s));
    }
    return KL_OK;
}

static kl_status examine_task(const kl_gnn_course *course, kl_gnn_task task, kl_gnn_pass *pass,
                              kl_score *score, calibration *fit, kl_error *err)
{
    kl_random random = kl_random_seeded(task);
    const size_t count = KL_MIN(course->circuit_count, MOST_CIRCUITS);
    for (size_t i = 0; i < count; i++) {
        KL_GNN_LESSON(lesson);
        KL_TRY(kl_gnn_lesson_draw(
            &course->circuits[i * course->circuit_count / count],
            KL_MAX(2 * EXAM_GATES / count, 5000), task,
            (kl_lock_params){.scale = EXAM_SCALE, .attack_aware = course->aware_share > 0.5},
            &random, &lesson, err));
        if (lesson.locked.sites.sites.count == 0)
            continue;
        KL_TRY(kl_gnn_infer(pass, &lesson.graph, i, NULL, NULL, err));
        KL_TRY(mark_lesson(&lesson, pass->scores, score, fit, err));
    }
    const double samples = (double)KL_MAX(score->samples, 1);
    score->loss /= samples;
    score->accuracy /= samples;
    score->baseline /= samples;
    return KL_OK;
}

static void calibrate(const calibration *fit, kl_gnn *model)
{
    for (kl_site_kind kind = 0; kind < KL_SITE_KIND_COUNT; kind++) {
        size_t best = 0;
        for (size_t s = 1; s < SHARPNESSES; s++)
            if (fit->losses[kind][s] < fit->losses[kind][best])
                best = s;
        if (fit->sites[kind] > 0)
            model->sharpness->values.at[kind] = sharpness_at(best);
    }
}

kl_status kl_gnn_examine(const kl_gnn_course *course, bool seen, kl_gnn_pass *pass,
                         kl_train_report *report, kl_error *err)
{
    calibration fit = {0};
    for (kl_gnn_task task = 0; task < KL_TASK_COUNT; task++) {
        if (course->shares[task] == 0)
            continue;
        kl_score *score = &report->scores[report->score_count++];
        *score = (kl_score){.task = seen ? tasks[task].seen_name : tasks[task].name,
                            .baseline_rule = tasks[task].rule};
        KL_TRY(examine_task(course, task, pass, score, &fit, err));
    }
    calibrate(&fit, pass->model);
    return KL_OK;
}
