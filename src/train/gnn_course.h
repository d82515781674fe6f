/* What the whole-graph network learns from: windows of circuits, locked afresh at every step. */
#ifndef KL_TRAIN_GNN_COURSE_H
#define KL_TRAIN_GNN_COURSE_H

#include "learn/gnn.h"
#include "train/locked.h"
#include "train/window.h"

typedef enum {
    KL_TASK_GATES,
    KL_TASK_WIRES,
    KL_TASK_NEAR_WIRES,
    KL_TASK_UNIFIED,
    KL_TASK_XOR,
    KL_TASK_MUX,
    KL_TASK_COUNT,
} kl_gnn_task;

typedef struct {
    const kl_netlist *netlist; /* unlocked, with no loops */
    kl_fanouts fanouts;
    const bool *doubtful; /* for each net, whether its gate is a mere guess; may be NULL */
} kl_gnn_circuit;

/* A locked window with its answers. Starts as {0}, and must not move. */
typedef struct {
    kl_locked_copy locked;
    kl_gnn_graph graph;
    uint32_t *labels; /* each site's right option; KL_NONE at a doubtful gate */
    size_t gates;
} kl_gnn_lesson;

#define KL_GNN_LESSON(name) KL_AUTO(kl_gnn_lesson_free) kl_gnn_lesson name = {0}

/* Where the window has no room for the task's lock, the lesson has no sites. */
kl_status kl_gnn_lesson_draw(const kl_gnn_circuit *circuit, size_t gates, kl_gnn_task task,
                             kl_lock_params params, kl_random *random, kl_gnn_lesson *lesson,
                             kl_error *err);
void kl_gnn_lesson_free(kl_gnn_lesson *lesson);

typedef struct {
    const kl_gnn_circuit *circuits;
    size_t circuit_count;
    double shares[KL_TASK_COUNT]; /* of the lessons; any positive sum */
    double least_scale, most_scale;
    double aware_share; /* of the lessons whose placement is attack-aware */
} kl_gnn_course;

/* Learns from lessons of about `gates` gates in all, and takes one step. `loss` is for each site.
 */
kl_status kl_gnn_course_step(const kl_gnn_course *course, kl_gnn_pass *pass, size_t gates,
                             float rate, kl_random *random, double *loss, kl_error *err);

/* The share of the peak rate once the share `done` of a training is over. */
float kl_gnn_rate_at(double done);

#endif
