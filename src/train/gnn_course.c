#include "train/gnn_course.h"

#include <math.h>

#include "learn/muon.h"
#include "locks/camouflage.h"

#define WEIGHT_DECAY 0.05F
#define LARGEST_GRADIENT 2.0F
#define MANY_DECOYS_SHARE 0.1
#define KEY_GATE_SCALE 0.4 /* key gates are sparser than camouflage */

void kl_gnn_lesson_free(kl_gnn_lesson *lesson)
{
    kl_locked_copy_free(&lesson->locked);
    *lesson = (kl_gnn_lesson){0};
}

static void label_sites(const kl_gnn_circuit *circuit, const kl_window *window,
                        kl_gnn_lesson *lesson)
{
    const kl_locked_copy *locked = &lesson->locked;
    for (size_t site = 0; site < locked->sites.sites.count; site++) {
        const kl_net net = locked->view.nodes[locked->view.node_of_site[site]].net;
        const bool doubtful = circuit->doubtful && net < window->origins.count &&
                              circuit->doubtful[window->origins.at[net]];
        lesson->labels[site] =
            doubtful ? KL_NONE : kl_site_choice(&locked->sites, site, locked->key);
    }
}

kl_status kl_gnn_lesson_draw(const kl_gnn_circuit *circuit, size_t gates, kl_gnn_task task,
                             kl_lock_params params, kl_random *random, kl_gnn_lesson *lesson,
                             kl_error *err)
{
    static const char *const schemes[KL_TASK_COUNT] = {"camo-gate",    "camo-wire", "camo-wire",
                                                       "camo-unified", "xor",       "mux"};
    KL_WINDOW(window);
    KL_TRY(kl_window_cut(circuit->netlist, circuit->fanouts, gates, random, &window, err));
    lesson->gates = window.netlist.order.count;
    params.near |= task == KL_TASK_NEAR_WIRES;
    params.scale *= task >= KL_TASK_XOR ? KEY_GATE_SCALE : 1;
    kl_locked_copy *locked = &lesson->locked;
    const kl_status status =
        kl_locked_copy_make(&window.netlist, schemes[task], &params, random, locked, err);
    if (status != KL_OK)
        return status == KL_BAD_INPUT ? KL_OK : status;
    lesson->labels = KL_NEW(&locked->pool, uint32_t, locked->sites.sites.count);
    KL_TRY(kl_gnn_graph_build(&locked->netlist, &locked->sites, &locked->view, &locked->pool,
                              &lesson->graph, err));
    label_sites(circuit, &window, lesson);
    return KL_OK;
}

/* All gates of the circuits that fit a window come up equally often, and those of larger ones less
 * often, so that no single design dominates. */
static double appeal(const kl_gnn_circuit *circuit, size_t gates)
{
    return sqrt(fmax(1, (double)circuit->netlist->order.count / (double)gates));
}

static const kl_gnn_circuit *draw_circuit(const kl_gnn_course *course, size_t gates,
                                          kl_random *random)
{
    double left = 0;
    for (size_t i = 0; i < course->circuit_count; i++)
        left += appeal(&course->circuits[i], gates);
    left *= kl_random_unit(random);
    size_t i = 0;
    while (i + 1 < course->circuit_count && (left -= appeal(&course->circuits[i], gates)) >= 0)
        i++;
    return &course->circuits[i];
}

static kl_gnn_task draw_task(const kl_gnn_course *course, kl_random *random)
{
    double left = 0;
    for (kl_gnn_task task = 0; task < KL_TASK_COUNT; task++)
        left += course->shares[task];
    left *= kl_random_unit(random);
    kl_gnn_task task = 0;
    while (task + 1 < KL_TASK_COUNT && (left -= course->shares[task]) >= 0)
        task++;
    return task;
}

static kl_lock_params draw_params(const kl_gnn_course *course, kl_gnn_task task, kl_random *random)
{
    /* Leans to the larger scales, which hold more answers for the same work. */
    const double position = sqrt(kl_random_unit(random));
    kl_lock_params params = {.scale = course->least_scale +
                                      position * (course->most_scale - course->least_scale)};
    const double wires = course->shares[KL_TASK_WIRES], near = course->shares[KL_TASK_NEAR_WIRES];
    params.near = task == KL_TASK_UNIFIED && kl_random_unit(random) * (2 * wires + near) < near;
    if (kl_random_unit(random) < MANY_DECOYS_SHARE)
        params.options = KL_MAX_DUMMIES - kl_random_below(random, KL_MAX_DUMMIES - KL_MIN_DUMMIES);
    params.attack_aware = course->aware_share > 0 && kl_random_unit(random) < course->aware_share;
    return params;
}

kl_status kl_gnn_course_step(const kl_gnn_course *course, kl_gnn_pass *pass, size_t gates,
                             float rate, kl_random *random, double *loss, kl_error *err)
{
    const float weight = 2 / (float)gates;
    double total = 0;
    size_t sites = 0;
    for (size_t done = 0; done < gates * 3 / 4;) {
        const kl_gnn_task task = draw_task(course, random);
        const kl_gnn_circuit *circuit = draw_circuit(course, gates, random);
        const kl_lock_params params = draw_params(course, task, random);
        KL_GNN_LESSON(lesson);
        KL_TRY(kl_gnn_lesson_draw(circuit, gates, task, params, random, &lesson, err));
        done += KL_MAX(lesson.gates, 1);
        if (lesson.locked.sites.sites.count == 0)
            continue;
        KL_TRY(kl_gnn_forward(pass, &lesson.graph, kl_random_next(random), err));
        total += kl_gnn_backward(pass, lesson.labels, weight) / weight;
        sites += lesson.locked.sites.sites.count;
    }
    *loss = total / (double)KL_MAX(sites, 1);
    return kl_muon_step(pass->compute, &pass->model->params,
                        (kl_adam){rate, WEIGHT_DECAY, LARGEST_GRADIENT}, err);
}

float kl_gnn_rate_at(double done)
{
    const double warm_up = 0.02, cool_down = 0.7;
    return (float)fmax(0.01, fmin(1, fmin(done / warm_up, (1 - done) / cool_down)));
}
