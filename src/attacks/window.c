#include "attacks/window.h"

#include <stdlib.h>
#include <string.h>

#include "sat/solver.h"
#include "sim/sim.h"

enum {
    WINDOW_GATES = 400,
    FAULTY_GATES = 100, /* the nearest of them, whose faults are counted */
    READERS_FOLLOWED = 16,
    BATCHES = 4,
    CONFLICTS = 200,
    CLEAR_LEAD = 8, /* ends the count */
    MAX_FAULTS = 4, /* of one gate */
};

#define INSIDE KL_NONE

/* A window as a circuit of its own, in which the key bit is the first source. */
typedef struct {
    kl_pool pool;
    kl_aig aig;
    kl_ids outputs;
    kl_ids faulty;        /* nodes */
    kl_block *good, *bad; /* by batch and node; by node */
    kl_lit *map;
} window;

static void window_free(window *w)
{
    kl_aig_free(&w->aig);
    kl_pool_free(&w->pool);
}

static void include(const kl_windows *ws, uint32_t node, kl_pool *pool, kl_ids *gates)
{
    if (node >= kl_logic_first_gate(ws->logic) && !ws->map[node] && gates->count < WINDOW_GATES &&
        KL_PUSH(pool, *gates, node))
        ws->map[node] = INSIDE;
}

static void include_readers(const kl_windows *ws, uint32_t node, kl_pool *pool, kl_ids *gates)
{
    const uint32_t first = ws->readers->first[node], end = ws->readers->first[node + 1];
    for (uint32_t i = first; i < KL_MIN(end, first + READERS_FOLLOWED); i++)
        include(ws, ws->readers->nodes[i], pool, gates);
}

/* The gates nearest to the key bit, in either direction, the nearest first. */
static kl_ids gather(const kl_windows *ws, uint32_t key, kl_pool *pool)
{
    kl_ids gates = {0};
    include_readers(ws, key, pool, &gates);
    for (size_t i = 0; i < gates.count && gates.count < WINDOW_GATES; i++) {
        const kl_node *node = &ws->logic->aig.nodes.at[gates.at[i]];
        include_readers(ws, gates.at[i], pool, &gates);
        for (unsigned pin = 0; pin < kl_node_width(node); pin++)
            include(ws, kl_node_of(node->in[pin]), pool, &gates);
    }
    return gates;
}

static int rising(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Copies the gates one for one, without the hashing that would hide their redundancy. `ws->map`
 * then holds each node's literal plus 2, and `*used` lists those nodes. */
static void copy_gates(const kl_windows *ws, uint32_t key, kl_ids gates, window *w, kl_ids *used)
{
    const uint32_t first_key = kl_logic_key_node(ws->logic, 0);
    kl_aig_start(&w->aig, 1);
    for (size_t i = 0; i < gates.count; i++) {
        kl_node node = ws->logic->aig.nodes.at[gates.at[i]];
        for (unsigned pin = 0; pin < kl_node_width(&node); pin++) {
            const uint32_t source = kl_node_of(node.in[pin]), bit = source - first_key;
            if (!ws->map[source] && KL_PUSH(&w->pool, *used, source)) {
                const bool known = bit < ws->logic->keys && ws->key[bit] != KL_OPEN;
                ws->map[source] = 2 + (source == key ? kl_source_lit(0)
                                       : known       ? ws->key[bit]
                                                     : kl_aig_source(&w->aig));
            }
            node.in[pin] = (ws->map[source] - 2) ^ (node.in[pin] & 1);
        }
        ws->map[gates.at[i]] = 2 + kl_lit_of(w->aig.nodes.count);
        KL_PUSH(&w->aig.pool, w->aig.nodes, node);
    }
}

static bool leaves_window(const kl_windows *ws, uint32_t node)
{
    uint32_t inside = 0;
    for (uint32_t i = ws->readers->first[node]; i < ws->readers->first[node + 1]; i++)
        inside += ws->map[ws->readers->nodes[i]] == INSIDE;
    return inside < ws->readers->uses[node];
}

static void cut_out(const kl_windows *ws, size_t bit, window *w)
{
    const uint32_t key = kl_logic_key_node(ws->logic, bit);
    kl_ids gates = gather(ws, key, &w->pool), used = {0};
    for (size_t i = 0; i < gates.count; i++) {
        if (i < FAULTY_GATES)
            KL_PUSH(&w->pool, w->faulty, gates.at[i]);
        if (leaves_window(ws, gates.at[i]))
            KL_PUSH(&w->pool, w->outputs, gates.at[i]);
    }
    if (gates.count)
        qsort(gates.at, gates.count, sizeof *gates.at, rising);
    copy_gates(ws, key, gates, w, &used);
    for (size_t i = 0; i < w->faulty.count; i++)
        w->faulty.at[i] = kl_node_of(ws->map[w->faulty.at[i]] - 2);
    for (size_t i = 0; i < w->outputs.count; i++)
        w->outputs.at[i] = kl_node_of(ws->map[w->outputs.at[i]] - 2);
    for (size_t i = 0; i < gates.count + used.count; i++)
        ws->map[i < gates.count ? gates.at[i] : used.at[i - gates.count]] = 0;
}

/* What a test for each fault on the gate's pins needs, besides that the gate is observed: two
 * literals. Faults that always go with another are left out. */
static size_t list_faults(const kl_node *node, kl_lit needs[MAX_FAULTS][2])
{
    const kl_lit a = node->in[0], b = node->in[1], c = node->in[2];
    const kl_lit of_and[][2] = {{a, b}, {a ^ 1, b}, {a, b ^ 1}};
    const kl_lit of_xor[][2] = {{a, b}, {a ^ 1, b}, {a, b ^ 1}, {a ^ 1, b ^ 1}};
    const kl_lit of_mux[][2] = {{a ^ 1, b}, {a ^ 1, b ^ 1}, {a, c}, {a, c ^ 1}};
    const size_t count = node->kind == KL_NODE_AND ? 3 : 4;
    memcpy(needs,
           node->kind == KL_NODE_AND   ? of_and
           : node->kind == KL_NODE_XOR ? of_xor
                                       : of_mux,
           count * sizeof *needs);
    return count;
}

/* The lanes of a batch in which a flip of `flipped` leaves the window. */
KL_SIMD static void observe(const window *w, const kl_block *good, uint32_t flipped, kl_block *seen)
{
    const kl_node *nodes = w->aig.nodes.at;
    memcpy(w->bad, good, flipped * sizeof *good);
    w->bad[flipped] = ~good[flipped];
    for (size_t i = flipped + 1; i < w->aig.nodes.count; i++)
        w->bad[i] = nodes[i].kind == KL_NODE_SOURCE ? good[i] : kl_node_value(w->bad, &nodes[i]);
    *seen = kl_block_of(false);
    for (size_t i = 0; i < w->outputs.count; i++)
        *seen |= w->bad[w->outputs.at[i]] ^ good[w->outputs.at[i]];
}

/* Returns a mask of the faults that no random pattern tests: bit 2 * fault + the key bit's value.
 */
static unsigned simulate_faults(const window *w, uint32_t gate, kl_lit needs[][2], size_t count)
{
    unsigned open = (1U << 2 * count) - 1;
    for (size_t batch = 0; open && batch < BATCHES; batch++) {
        const kl_block *good = w->good + batch * w->aig.nodes.count;
        kl_block seen;
        observe(w, good, gate, &seen);
        for (unsigned i = 0; i < 2 * count; i++) {
            const kl_block tests = seen & kl_lit_value(good, kl_source_lit(0) ^ !(i % 2)) &
                                   kl_lit_value(good, needs[i / 2][0]) &
                                   kl_lit_value(good, needs[i / 2][1]);
            open &= ~((unsigned)kl_block_any(&tests) << i);
        }
    }
    return open;
}

/* Builds the window in `aig`, with `flipped` inverted unless it is 0. */
static void instantiate(const window *w, uint32_t flipped, const kl_lit *sources, kl_aig *aig,
                        kl_lit *map)
{
    for (uint32_t i = 1; i < w->aig.nodes.count; i++)
        if (w->aig.nodes.at[i].kind == KL_NODE_SOURCE)
            map[i] = sources ? sources[i] : kl_aig_source(aig);
        else
            map[i] = kl_aig_rebuild(aig, w->aig.nodes.at[i], map) ^ (i == flipped);
}

static kl_status count_faults(window *w, const kl_budget *budget, size_t counts[2], kl_error *err)
{
    KL_AIG(aig);
    KL_SOLVER(solver);
    kl_lit *good = w->map, *bad = w->map + w->aig.nodes.count;
    kl_aig_start(&aig, 0);
    instantiate(w, 0, NULL, &aig, good);
    for (size_t i = 0; i < w->faulty.count && labs((long)(counts[0] - counts[1])) < CLEAR_LEAD;
         i++) {
        kl_lit needs[MAX_FAULTS][2], seen = KL_FALSE;
        const size_t count = list_faults(&w->aig.nodes.at[w->faulty.at[i]], needs);
        const unsigned open = simulate_faults(w, w->faulty.at[i], needs, count);
        /* A fault that stays hidden under both values is most likely the same under both. */
        const unsigned lopsided = (open ^ open >> 1) & 0x55;
        if (!lopsided)
            continue;
        instantiate(w, w->faulty.at[i], good, &aig, bad);
        for (size_t j = 0; j < w->outputs.count; j++)
            seen = kl_aig_or(&aig, seen,
                             kl_aig_xor(&aig, good[w->outputs.at[j]], bad[w->outputs.at[j]]));
        if (!solver.cadical)
            kl_solver_start(&solver, &aig, budget);
        for (unsigned fault = 0; fault < count; fault++) {
            if (!(lopsided >> 2 * fault & 1))
                continue;
            const bool value = open >> (2 * fault + 1) & 1;
            kl_solver_assume(&solver, good[1] ^ !value);
            kl_solver_assume(&solver, kl_lit_mapped(good, needs[fault][0]));
            kl_solver_assume(&solver, kl_lit_mapped(good, needs[fault][1]));
            counts[value] += kl_solver_possible(&solver, seen, CONFLICTS) == KL_NO;
        }
    }
    return aig.pool.failed ? kl_no_memory(err) : kl_solver_status(&solver, err);
}

kl_status kl_window_count_untestable(const kl_windows *windows, size_t bit, size_t counts[2],
                                     kl_error *err)
{
    KL_AUTO(window_free) window w = {0};
    cut_out(windows, bit, &w);
    const size_t nodes = w.aig.nodes.count;
    w.good = KL_NEW(&w.pool, kl_block, BATCHES * nodes);
    w.bad = KL_NEW(&w.pool, kl_block, nodes);
    w.map = KL_NEW(&w.pool, kl_lit, 2 * nodes);
    if (w.pool.failed || w.aig.pool.failed)
        return kl_no_memory(err);
    kl_random random = kl_random_seeded(bit);
    kl_blocks_random(&random, w.good, BATCHES * nodes);
    for (size_t batch = 0; batch < BATCHES; batch++)
        kl_sim_nodes(&w.aig, w.good + batch * nodes);
    counts[0] = counts[1] = 0;
    return count_faults(&w, windows->budget, counts, err);
}
