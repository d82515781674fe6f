#include "train/gnn_adapt.h"

#include <math.h>

#include "sites/residue.h"
#include "train/gnn_course.h"

enum { WINDOW_GATES = 2000, LEAST_GATES = 200 };

#define FIRM_BELIEF 0.9F
#define PEAK_RATE 0.003F
#define MOST_VISITS 60.0 /* of each gate */

/* The circuit under the likeliest options, with the net numbers of the locked netlist. */
typedef struct {
    const kl_gnn_graph *graph;
    const float *beliefs;
    kl_netlist *netlist;
    bool *doubtful;
    kl_residue *values; /* each net stands for itself, and a tie for its constant */
} guess;

static const kl_site_option *likeliest(const guess *g, uint32_t index, kl_net gate)
{
    const kl_site *site = &g->graph->sites->sites.at[index];
    const size_t best = kl_argmax(g->beliefs + site->first_option, site->option_count);
    g->doubtful[gate] |= g->beliefs[site->first_option + best] < FIRM_BELIEF;
    return &kl_site_options(g->graph->sites, index)[best];
}

static void guess_gate(const guess *g, const kl_view_node *node, kl_net *pins)
{
    const kl_view *view = &g->graph->view;
    for (uint32_t i = 0; i < node->width; i++) {
        const kl_view_pin pin = view->pins[node->first_pin + i];
        pins[i] = pin.site == KL_NONE ? view->nodes[pin.source].net
                                      : likeliest(g, pin.site, node->net)->net;
    }
    const kl_kind kind =
        node->site == KL_NONE ? node->kind : likeliest(g, node->site, node->net)->kind;
    if (kind == KL_LUT)
        kl_netlist_define_lut(g->netlist, node->net, kl_table(g->graph->netlist, node->net), pins,
                              node->width);
    else
        kl_netlist_define(g->netlist, node->net, kind, pins, node->width);
    if (g->netlist->pool.failed)
        return;

    /* A tied gate was an inverter or a buffer before it was camouflaged. */
    const kl_residue rest = kl_gate_residue(g->netlist, node->net, g->values);
    if (rest >= KL_RESIDUE_FIRST_NET)
        KL_DEFINE_GATE(g->netlist, node->net, rest & 1 ? KL_NOT : KL_BUF, kl_residue_net(rest));
}

static kl_status guess_circuit(guess *g, kl_pool *pool, kl_error *err)
{
    const kl_view *view = &g->graph->view;
    KL_TRY(kl_netlist_copy(g->graph->netlist, g->netlist, err));
    g->doubtful = KL_NEW(pool, bool, g->netlist->gates.count);
    g->values = KL_NEW(pool, kl_residue, g->netlist->gates.count);
    kl_net *pins = KL_NEW(pool, kl_net, view->pin_count);
    if (pool->failed)
        return kl_no_memory(err);
    for (uint32_t node = 0; node < view->node_count; node++)
        g->values[view->nodes[node].net] = kl_gnn_is_tie(g->graph, node)
                                               ? view->nodes[node].kind == KL_CONST1
                                               : kl_residue_of_net(view->nodes[node].net);
    for (uint32_t node = 0; node < view->node_count; node++)
        if (view->nodes[node].width > 0)
            guess_gate(g, &view->nodes[node], pins);
    return kl_netlist_finish(g->netlist, err);
}

/* Lessons like the target: the same kinds of sites, about as dense. */
static kl_gnn_course course_like(const kl_gnn_graph *graph, const kl_gnn_circuit *circuit)
{
    size_t gates = 0, wired = 0;
    for (size_t node = 0; node < graph->view.node_count; node++) {
        const kl_view_node *own = &graph->view.nodes[node];
        gates += own->site != KL_NONE && graph->sites->sites.at[own->site].kind == KL_SITE_GATE;
        wired +=
            own->width > 0 && !own->junction && graph->view.pins[own->first_pin].site != KL_NONE;
    }
    const double scale =
        fmin(0.6, (double)KL_MAX(gates, wired) / (double)circuit->netlist->order.count);
    kl_gnn_course course = {circuit, 1, .least_scale = scale, .most_scale = fmax(scale, 0.4)};
    course.shares[KL_TASK_UNIFIED] = gates && wired;
    course.shares[KL_TASK_GATES] = gates > 0;
    course.shares[KL_TASK_WIRES] = course.shares[KL_TASK_NEAR_WIRES] = wired && !gates;
    return course;
}

kl_status kl_gnn_adapt(kl_gnn_pass *pass, const kl_gnn_graph *graph, const float *beliefs,
                       uint64_t seed, const kl_budget *budget, uint64_t *steps, kl_error *err)
{
    KL_SCRATCH(pool);
    KL_NETLIST(netlist);
    guess g = {.graph = graph, .beliefs = beliefs, .netlist = &netlist};
    KL_TRY(guess_circuit(&g, &pool, err));
    if (netlist.feedback.count > 0 || netlist.order.count < LEAST_GATES)
        return KL_OK;
    const kl_gnn_circuit circuit = {&netlist, kl_netlist_fanouts(&netlist, &pool), g.doubtful};
    const kl_gnn_course course = course_like(graph, &circuit);
    if (pool.failed)
        return kl_no_memory(err);
    if (course.least_scale == 0)
        return KL_OK;

    const double planned = ceil(MOST_VISITS * (double)netlist.order.count / WINDOW_GATES);
    const double start = kl_now(), seconds = kl_budget_left(budget);
    kl_random random = kl_random_seeded(seed);
    kl_adam_reset(&pass->model->params);
    for (double loss; (double)*steps < planned && !kl_budget_spent(budget); ++*steps) {
        const double done = fmax(((double)*steps + 0.5) / planned, (kl_now() - start) / seconds);
        KL_TRY(kl_gnn_course_step(&course, pass, WINDOW_GATES, PEAK_RATE * kl_gnn_rate_at(done),
                                  &random, &loss, err));
    }
    return KL_OK;
}
