/* OMLA (Alrahis et al., IEEE TCAS-II 2022): classify the subgraph around each key gate, having
 * learnt from copies of the target that were locked again and resynthesised. On camouflage it
 * learns the target's visible gates instead, as the Titan paper uses it. */
#include <string.h>

#include "attacks/scored_sites.h"
#include "learn/titan.h"
#include "locks/run.h"
#include "synth/abc.h"
#include "train/fit.h"

enum {
    KEY_HOPS = 3,
    GATE_HOPS = 2,
    LEAST_GATES = 40,
    GATES_PER_NEW_BIT = 12,
    SAMPLES = 6000,
    MOST_COPIES = 60
};

/* Each of the time that is left when it starts. */
#define COPYING_SHARE 0.5
#define TRAINING_SHARE 0.8

static kl_status fit(const kl_samples *samples, unsigned hops, size_t classes,
                     const kl_problem *problem, const kl_budget *budget, kl_params *params,
                     kl_classifier *classifier, kl_error *err)
{
    const kl_budget part = kl_budget_part(budget, TRAINING_SHARE * kl_budget_left(budget));
    return kl_classifier_fit(samples, hops, classes, problem->seed, &part, params, classifier, err);
}

static kl_status guess_gates(const kl_problem *problem, kl_scored_sites *scored,
                             const kl_budget *budget, kl_attack_result *result, kl_error *err)
{
    const kl_circuit_graph graph = kl_circuit_graph_build(&scored->view, NULL, &scored->pool);
    kl_samples samples = {0};
    for (uint32_t gate = 0; gate < scored->view.node_count && !scored->pool.failed; gate++) {
        const size_t class =
            (size_t)kl_tied_kind(graph.vertices[gate].kind, graph.vertices[gate].pins) - KL_BUF;
        if (class < KL_GATE_CLASSES)
            kl_samples_add(&samples, &scored->pool, (kl_query){&graph, gate, .masked = true},
                           class);
    }
    if (scored->pool.failed)
        return kl_no_memory(err);
    if (samples.labels.count < LEAST_GATES)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "too few gates are visible to learn from");
    KL_PARAMS(params);
    kl_classifier classifier;
    KL_TRY(fit(&samples, GATE_HOPS, KL_GATE_CLASSES, problem, budget, &params, &classifier, err));
    KL_TRY(kl_gates_score(&classifier, &scored->sites, &scored->view, &graph, budget,
                          scored->scores, err));
    return kl_scored_sites_conclude(
        scored, scored->count_of[KL_SITE_GATE] + scored->count_of[KL_SITE_POLARITY], result);
}

/* The view in which all key logic stays visible. */
static kl_status plain_view(const kl_netlist *netlist, kl_pool *pool, kl_view *view, kl_error *err)
{
    const size_t nets = netlist->gates.count;
    const kl_sites none = {.site_of_net = KL_NEW(pool, uint32_t, nets),
                           .inner = KL_NEW(pool, bool, nets)};
    if (pool->failed)
        return kl_no_memory(err);
    memset(none.site_of_net, 0xff, nets * sizeof *none.site_of_net);
    return kl_view_build(netlist, &none, pool, view, err);
}

/* Resynthesises, then adds a sample for each key bit from `first` on: its one reader, or where
 * synthesis has spread the key gate out, the key input itself. */
static kl_status add_key_gates(const kl_netlist *netlist, const uint8_t *key, size_t first,
                               const kl_budget *budget, kl_pool *pool, kl_samples *samples,
                               kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(mapped);
    kl_view view;
    KL_TRY(kl_abc_run(netlist, NULL, budget, &mapped, err));
    KL_TRY(plain_view(&mapped, &scratch, &view, err));
    const kl_circuit_graph built = kl_circuit_graph_build(&view, NULL, pool);
    const kl_circuit_graph *graph = kl_pool_copy(pool, &built, 1, sizeof built);
    for (size_t bit = first; bit < mapped.keys.count && !pool->failed; bit++) {
        const uint32_t input = view.node_of_net[mapped.keys.at[bit]];
        const kl_vertex *vertex = &graph->vertices[input];
        const uint32_t gate = vertex->degree == 1 ? graph->neighbours[vertex->first] : input;
        kl_samples_add(samples, pool, (kl_query){graph, .gate = gate}, key[bit]);
    }
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

static kl_status relock(const kl_problem *problem, const uint8_t *any_key, const kl_budget *budget,
                        kl_pool *pool, kl_samples *samples, kl_error *err)
{
    const kl_netlist *locked = problem->locked;
    const kl_lock_params params = {.bits = locked->order.count / GATES_PER_NEW_BIT};
    const kl_budget part = kl_budget_part(budget, COPYING_SHARE * kl_budget_left(budget));
    kl_random random = kl_random_seeded(kl_mix(problem->seed));
    for (int copies = 0; copies < MOST_COPIES && samples->labels.count < SAMPLES &&
                         !(copies && kl_budget_spent(&part));
         copies++) {
        KL_LOCKED(copy);
        KL_TRY(kl_lock_draft(kl_lock_find("xor"), locked, any_key, &params, &random, budget, &copy,
                             err));
        KL_TRY(
            add_key_gates(&copy.netlist, copy.key, locked->keys.count, budget, pool, samples, err));
    }
    return KL_OK;
}

static kl_status guess_bits(const kl_problem *problem, const kl_budget *budget,
                            kl_attack_result *result, kl_error *err)
{
    KL_SCRATCH(pool);
    kl_samples target = {0}, samples = {0};
    kl_status status = add_key_gates(problem->locked, result->key, 0, budget, &pool, &target, err);
    if (status == KL_OK)
        status = relock(problem, result->key, budget, &pool, &samples, err);
    if (status == KL_UNAVAILABLE && kl_budget_spent(budget))
        return kl_attack_conclude(result, KL_TIMEOUT, "stopped while making copies to learn from");
    if (status == KL_BAD_INPUT)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "cannot lock a copy: %s",
                                  err->message);
    KL_TRY(status);

    KL_PARAMS(params);
    kl_classifier classifier;
    kl_matrix probabilities;
    KL_TRY(fit(&samples, KEY_HOPS, 2, problem, budget, &params, &classifier, err));
    KL_TRY(kl_classify(&classifier, target.queries, budget, &pool, &probabilities, err));
    for (size_t bit = 0; bit < probabilities.rows; bit++) {
        const float *row = kl_row(probabilities, bit);
        result->key[bit] = row[1] > row[0];
        result->undecided[bit] = row[1] == row[0];
    }
    result->has_key = true;
    return kl_attack_conclude(result, kl_budget_spent(budget) ? KL_TIMEOUT : KL_GUESSED,
                              "learnt from %zu key gates of its own", samples.labels.count);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCORED_SITES(scored);
    KL_TRY(kl_scored_sites_lift(problem->locked, &scored, err));
    size_t wire_bits = 0, gate_bits = 0;
    for (size_t i = 0; i < scored.sites.sites.count; i++) {
        const kl_site *site = &scored.sites.sites.at[i];
        wire_bits += site->kind == KL_SITE_WIRE ? site->bit_count : 0;
        gate_bits += site->kind == KL_SITE_GATE ? site->bit_count : 0;
    }
    const size_t other_bits = problem->locked->keys.count - wire_bits - gate_bits;
    if (gate_bits > other_bits)
        return guess_gates(problem, &scored, budget, result, err);
    if (other_bits == 0)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "no key bit sets a gate's function");
    if (problem->locked->order.count < LEAST_GATES)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "too few gates are visible to learn from");
    return guess_bits(problem, budget, result, err);
}

const kl_attack kl_attack_omla = {
    .name = "omla",
    .summary = "lock the netlist again, learn how key gates look, and read the real ones",
    .run = run,
};
