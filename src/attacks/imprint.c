#include "attacks/imprint.h"

#include <math.h>
#include <string.h>

#include "logic/flow.h"
#include "sim/probe.h"

typedef struct {
    kl_pool *pool;
    const kl_node *nodes;
    kl_readers readers;
    uint32_t *levels;
    int32_t *inverted_pins; /* by node: its readers' inverted pins less the plain ones */
    uint8_t *values;
    uint32_t *lost;  /* by node: the uses that it has lost */
    bool *touched;   /* by node: it is in `visited` */
    kl_ids visited;  /* nodes that turn constant or read a constant */
    kl_ids released; /* each node once for each use that it has lost */
    kl_ids pending;
    float *parts;
} tracer;

static void visit(tracer *t, uint32_t node)
{
    if (!t->touched[node])
        t->touched[node] = KL_PUSH(t->pool, t->visited, node);
}

static void propagate(tracer *t, uint32_t key, bool value)
{
    t->values[key] = value;
    visit(t, key);
    KL_PUSH(t->pool, t->pending, key);
    while (t->pending.count) {
        const uint32_t node = t->pending.at[--t->pending.count];
        for (uint32_t i = t->readers.first[node]; i < t->readers.first[node + 1]; i++) {
            const uint32_t reader = t->readers.nodes[i];
            visit(t, reader);
            if (t->values[reader] == KL_OPEN &&
                (t->values[reader] = kl_node_ternary(t->values, &t->nodes[reader])) != KL_OPEN)
                KL_PUSH(t->pool, t->pending, reader);
        }
    }
}

/* Counts a node that reads a constant and does not turn constant itself. */
static void count_survivor(tracer *t, uint32_t index)
{
    const kl_node *node = &t->nodes[index];
    unsigned needed = 0, kept = 0;
    for (unsigned pin = 0; pin < kl_node_width(node); pin++)
        if (kl_node_needs(t->values, node, pin)) {
            needed++;
            kept = pin;
        }
    if (needed != 1)
        return;
    const bool inverts = (node->in[kept] & 1) !=
                         (node->kind == KL_NODE_XOR && kl_lit_ternary(t->values, node->in[!kept]));
    t->parts[KL_IMPRINT_WIRES]++;
    t->parts[KL_IMPRINT_INVERTERS] += inverts ? (float)t->inverted_pins[index] : 0;
    t->parts[KL_IMPRINT_DEPTH] += (float)(t->levels[index] - t->levels[kl_node_of(node->in[kept])]);
}

static void release(tracer *t, kl_lit lit)
{
    const uint32_t node = kl_node_of(lit);
    if (t->values[node] == KL_OPEN && KL_PUSH(t->pool, t->released, node) &&
        ++t->lost[node] == t->readers.uses[node])
        KL_PUSH(t->pool, t->pending, node);
}

static void drop_dead_logic(tracer *t)
{
    for (size_t i = 0; i < t->visited.count; i++) {
        const kl_node *node = &t->nodes[t->visited.at[i]];
        const bool constant = t->values[t->visited.at[i]] != KL_OPEN;
        t->parts[KL_IMPRINT_CONSTANTS] += constant;
        for (unsigned pin = 0; pin < kl_node_width(node); pin++)
            if (constant || !kl_node_needs(t->values, node, pin)) {
                t->parts[KL_IMPRINT_FANOUT] += (float)t->readers.uses[kl_node_of(node->in[pin])];
                release(t, node->in[pin]);
            }
    }
    while (t->pending.count) {
        const kl_node *node = &t->nodes[t->pending.at[--t->pending.count]];
        t->parts[node->kind == KL_NODE_SOURCE ? KL_IMPRINT_INPUTS : KL_IMPRINT_DANGLING]++;
        for (unsigned pin = 0; pin < kl_node_width(node); pin++)
            if (kl_node_needs(t->values, node, pin))
                release(t, node->in[pin]);
    }
}

static kl_imprint trace(tracer *t, uint32_t key, bool value)
{
    kl_imprint counts = {0};
    t->parts = counts.parts;
    propagate(t, key, value);
    drop_dead_logic(t);
    for (size_t i = 0; i < t->visited.count; i++) {
        const uint32_t node = t->visited.at[i];
        if (t->values[node] == KL_OPEN && t->lost[node] < t->readers.uses[node])
            count_survivor(t, node);
    }
    t->parts[KL_IMPRINT_GATES] = -t->parts[KL_IMPRINT_CONSTANTS] - t->parts[KL_IMPRINT_DANGLING] -
                                 t->parts[KL_IMPRINT_WIRES];
    t->parts = NULL;
    while (t->visited.count) {
        const uint32_t node = t->visited.at[--t->visited.count];
        t->touched[node] = false;
        t->values[node] = KL_OPEN;
    }
    while (t->released.count)
        t->lost[t->released.at[--t->released.count]] = 0;
    return counts;
}

static void measure_nodes(tracer *t, size_t count)
{
    memset(t->values + 1, KL_OPEN, count - 1);
    for (size_t index = 0; index < count; index++) {
        const kl_node *node = &t->nodes[index];
        for (unsigned pin = 0; t->readers.uses[index] && pin < kl_node_width(node); pin++) {
            const uint32_t source = kl_node_of(node->in[pin]);
            t->levels[index] = KL_MAX(t->levels[index], t->levels[source] + 1);
            if (node->kind == KL_NODE_AND)
                t->inverted_pins[source] += node->in[pin] & 1 ? 1 : -1;
        }
    }
}

kl_status kl_imprints_take(const kl_netlist *locked, const kl_budget *budget, kl_pool *pool,
                           kl_imprint **imprints, kl_error *err)
{
    KL_PROBE(probe);
    KL_TRY(kl_probe_build(locked, &probe, err));
    KL_SCRATCH(scratch);
    const size_t nodes = probe.logic.aig.nodes.count;
    tracer t = {.pool = &scratch,
                .nodes = probe.logic.aig.nodes.at,
                .readers = kl_logic_readers(&probe.logic, &scratch),
                .levels = KL_NEW(&scratch, uint32_t, nodes),
                .inverted_pins = KL_NEW(&scratch, int32_t, nodes),
                .values = KL_NEW(&scratch, uint8_t, nodes),
                .lost = KL_NEW(&scratch, uint32_t, nodes),
                .touched = KL_NEW(&scratch, bool, nodes)};
    *imprints = KL_NEW(pool, kl_imprint, locked->keys.count);
    if (scratch.failed || pool->failed)
        return kl_no_memory(err);
    measure_nodes(&t, nodes);
    for (size_t bit = 0; bit < locked->keys.count && !kl_budget_spent(budget); bit++) {
        const uint32_t key = kl_logic_key_node(&probe.logic, bit);
        const kl_imprint zero = trace(&t, key, false), one = trace(&t, key, true);
        for (size_t part = 0; part < KL_IMPRINT_SIZE; part++) {
            const float change = one.parts[part] - zero.parts[part];
            (*imprints)[bit].parts[part] = copysignf(log1pf(fabsf(change)), change);
        }
    }
    return scratch.failed ? kl_no_memory(err) : KL_OK;
}

float kl_imprint_score(const kl_imprint *imprint, const kl_imprint *weights)
{
    float score = 0;
    for (size_t part = 0; part < KL_IMPRINT_SIZE; part++)
        score += imprint->parts[part] * weights->parts[part];
    return score;
}

kl_status kl_conclude_bitwise(const kl_problem *problem, const kl_budget *budget,
                              kl_attack_result *result)
{
    size_t decided = 0;
    for (size_t bit = 0; bit < problem->locked->keys.count; bit++)
        decided += !result->undecided[bit];
    result->has_key = true;
    return kl_attack_conclude(result, kl_budget_spent(budget) ? KL_TIMEOUT : KL_GUESSED,
                              "decided %zu of %zu key bits", decided, problem->locked->keys.count);
}
