/* Simulate, then sweep. The second circuit is rebuilt gate by gate onto the first: a gate that
 * simulates like a known one, and is proved equal to it, is replaced by it. Each proof is then a
 * small local one, even inside a multiplier. Where the first circuit computes something twice, the
 * second can land on the wrong copy, and the proofs cease to be local. The sweep then starts again,
 * and merges the first circuit's own copies as well. */
#include "sat/equivalence.h"

#include <string.h>

#include "sim/nearby.h"
#include "sim/sim.h"

enum {
    RANDOM_ROUNDS = 8,
    FIRST_CONFLICT_LIMIT = 300,
    LIMIT_GROWTH = 10,
    MAX_CONFLICT_LIMIT = 100 * 1000 * 1000,
    MAX_REFUTATIONS = 8,    /* for one gate */
    CALLS_PER_SOLVER = 300, /* a long-lived solver spends its time on cones no longer asked about */
    MAX_LOOKALIKES = 256,
    MAX_UNDECIDED = 32, /* gates, before the first circuit is swept too */
    MAX_TERMS = 64,
    MAX_SUM_STEPS = 1024,
};

/* One pass over a miter, whose outputs are the first circuit's and then the second's. */
typedef struct {
    const kl_logic *miter;
    const kl_budget *budget;
    kl_pool pool;
    kl_random random;
    int conflict_limit;
    bool sweep_first; /* merge the first circuit's gates with one another */
    size_t undecided;
    kl_block *values;
    uint64_t *signatures; /* of each node's values so far, complemented where its phase is 1 */
    bool *phases, *in_first;
    uint32_t *table;      /* the first circuit's nodes by signature, plus 1 */
    uint32_t *next_alike; /* by node: the next of those with its signature, plus 1 */
    uint64_t *sums;       /* a hash of each node that is the same however its XORs are grouped */
    uint32_t *sum_table;  /* the first node with each, plus 1 */
    size_t table_size;
    kl_aig merged;
    kl_lit *map;
    kl_solver solver;
    unsigned calls;
    uint8_t *pattern;
    bool differ; /* and `pattern` shows it */
} sweep;

static void sweep_free(sweep *s)
{
    kl_solver_free(&s->solver);
    kl_aig_free(&s->merged);
    kl_pool_free(&s->pool);
}

static size_t pair_count(const kl_logic *miter)
{
    return miter->outputs.count / 2;
}

KL_SIMD static void extend_signatures(sweep *s)
{
    const kl_block odd = {0x9e3779b97f4a7c15U, 0xbf58476d1ce4e5b9U, 0x94d049bb133111ebU,
                          0xd6e8feb86659fd93U, 0xca5a826395121157U, 0xff51afd7ed558ccdU,
                          0xc4ceb9fe1a85ec53U, 0x2545f4914f6cdd1dU};
    for (size_t node = 0; node < s->miter->aig.nodes.count; node++) {
        kl_block words = (s->values[node] ^ kl_block_of(s->phases[node])) * odd;
        words ^= words >> 29;
        uint64_t sum = s->signatures[node];
        for (int word = 0; word < KL_WORDS; word++)
            sum += words[word];
        s->signatures[node] = kl_mix(sum);
    }
}

/* Simulates the patterns that the sources hold, and looks for one on which the outputs differ. */
static void simulate(sweep *s)
{
    const kl_logic *miter = s->miter;
    kl_sim_nodes(&miter->aig, s->values);
    for (size_t i = 0; i < pair_count(miter) && !s->differ; i++) {
        const kl_block wrong = kl_lit_value(s->values, miter->outputs.at[i]) ^
                               kl_lit_value(s->values, miter->outputs.at[pair_count(miter) + i]);
        s->differ = kl_block_any(&wrong);
        if (s->differ)
            kl_blocks_pick(s->values + 1, miter->inputs, kl_block_next(&wrong, 0), s->pattern);
    }
}

static uint32_t *find_slot(uint32_t *table, size_t size, const uint64_t *hashes, uint32_t node)
{
    for (size_t slot = hashes[node];; slot++) {
        uint32_t *entry = &table[slot & (size - 1)];
        if (!*entry || hashes[*entry - 1] == hashes[node])
            return entry;
    }
}

static uint32_t *table_slot(const sweep *s, uint32_t node)
{
    return find_slot(s->table, s->table_size, s->signatures, node);
}

static void index_first_circuit(sweep *s)
{
    memset(s->table, 0, s->table_size * sizeof *s->table);
    for (uint32_t node = (uint32_t)s->miter->aig.nodes.count; node-- > 0;) {
        if (!s->in_first[node])
            continue;
        uint32_t *entry = table_slot(s, node);
        s->next_alike[node] = *entry;
        *entry = node + 1;
    }
}

static void simulate_random(sweep *s)
{
    for (int round = 0; round < RANDOM_ROUNDS && !s->differ; round++) {
        kl_blocks_random(&s->random, s->values + 1, s->miter->inputs);
        simulate(s);
        for (size_t node = 0; round == 0 && node < s->miter->aig.nodes.count; node++)
            s->phases[node] = kl_lane(&s->values[node], 0);
        extend_signatures(s);
    }
    index_first_circuit(s);
}

static void learn_from_model(sweep *s)
{
    kl_solver_read_sources(&s->solver, &s->random, s->pattern, s->miter->inputs);
    kl_blocks_neighbours(&s->random, s->pattern, s->values + 1, s->miter->inputs);
    simulate(s);
    extend_signatures(s);
    index_first_circuit(s);
}

/* Adds a node to a sum, or cancels it there. The terms rise. */
static void toggle_term(uint32_t *terms, size_t *count, uint32_t node)
{
    size_t at = *count;
    while (at && terms[at - 1] > node)
        at--;
    if (at && terms[at - 1] == node) {
        memmove(terms + at - 1, terms + at, ((*count)-- - at) * sizeof *terms);
        return;
    }
    memmove(terms + at + 1, terms + at, ((*count)++ - at) * sizeof *terms);
    terms[at] = node;
}

/* Whether the two are one sum, grouped in two ways, which takes a solver exponential time. */
static bool same_sum(const kl_aig *aig, kl_lit a, kl_lit b)
{
    uint32_t terms[MAX_TERMS + 1] = {0};
    size_t count = 0;
    bool inverted = (a ^ b) & 1;
    toggle_term(terms, &count, kl_node_of(a));
    toggle_term(terms, &count, kl_node_of(b));
    for (int step = 0; count && count < MAX_TERMS && step < MAX_SUM_STEPS; step++) {
        const kl_node *node = &aig->nodes.at[terms[--count]];
        if (node->kind != KL_NODE_XOR)
            return false;
        inverted ^= (node->in[0] ^ node->in[1]) & 1;
        toggle_term(terms, &count, kl_node_of(node->in[0]));
        toggle_term(terms, &count, kl_node_of(node->in[1]));
    }
    return !count && !inverted;
}

static bool astray(const sweep *s)
{
    return !s->sweep_first && s->undecided >= MAX_UNDECIDED;
}

static kl_answer can_differ(sweep *s, kl_lit a, kl_lit b, int conflicts)
{
    if (same_sum(&s->merged, a, b))
        return KL_NO;
    if (kl_budget_spent(s->budget) || astray(s))
        return KL_UNDECIDED;
    if (s->calls++ % CALLS_PER_SOLVER == 0)
        kl_solver_start(&s->solver, &s->merged, s->budget);
    kl_answer answer = KL_NO;
    for (kl_lit flip = 0; flip < 2 && answer == KL_NO; flip++) {
        kl_solver_assume(&s->solver, a ^ flip);
        answer = kl_solver_possible(&s->solver, b ^ flip ^ 1, conflicts);
    }
    s->pool.failed |= kl_solver_failed(&s->solver);
    if (answer == KL_YES)
        learn_from_model(s);
    return answer;
}

/* An earlier node of the miter that is the same sum as this one, or KL_NONE. The merged graph would
 * not show it where a part of the sum has been replaced by a gate of another kind. */
static kl_lit find_same_sum(const sweep *s, uint32_t node)
{
    const kl_node *gate = &s->miter->aig.nodes.at[node];
    s->sums[node] = gate->kind == KL_NODE_XOR
                        ? s->sums[kl_node_of(gate->in[0])] ^ s->sums[kl_node_of(gate->in[1])]
                    : node ? kl_mix(node)
                           : 0;
    uint32_t *entry = find_slot(s->sum_table, s->table_size, s->sums, node);
    if (!*entry) {
        *entry = node + 1;
        return KL_NONE;
    }
    const kl_lit twin = kl_lit_of(*entry - 1) ^ (s->phases[*entry - 1] != s->phases[node]);
    return !s->in_first[node] && same_sum(&s->miter->aig, kl_lit_of(node), twin) ? twin : KL_NONE;
}

static kl_lit twin_of(const sweep *s, uint32_t node, uint32_t entry)
{
    return s->map[entry - 1] ^ (s->phases[entry - 1] != s->phases[node]);
}

/* Whether the entry names a node that is merged before this one. */
static bool may_replace(const sweep *s, uint32_t entry, uint32_t node)
{
    return entry && (entry <= node || !s->in_first[node]);
}

/* Seeks the very gate that this one was made from. Deep in a divider many simulate alike: the
 * solver may fail on the first of them, and where that is equal too, the gates that read it differ.
 */
static bool merge_nearby(sweep *s, uint32_t node)
{
    uint32_t entry = *table_slot(s, node);
    for (int tried = 0; may_replace(s, entry, node) && tried < MAX_LOOKALIKES;
         tried++, entry = s->next_alike[entry - 1])
        if (kl_equal_nearby(&s->merged, s->map[node], twin_of(s, node, entry))) {
            s->map[node] = twin_of(s, node, entry);
            return true;
        }
    return false;
}

static void merge_node(sweep *s, uint32_t node, size_t first_circuit_end)
{
    const kl_lit built = kl_aig_rebuild(&s->merged, s->miter->aig.nodes.at[node], s->map);
    s->map[node] = built;
    if (kl_node_of(built) < first_circuit_end || astray(s) ||
        (!kl_budget_spent(s->budget) && merge_nearby(s, node)))
        return;
    for (int attempt = 0; attempt < MAX_REFUTATIONS && !s->differ; attempt++) {
        const uint32_t entry = *table_slot(s, node);
        if (!may_replace(s, entry, node))
            return;
        const kl_lit twin = twin_of(s, node, entry);
        const kl_answer answer = can_differ(s, built, twin, s->conflict_limit);
        if (answer == KL_NO)
            s->map[node] = twin;
        s->undecided += answer == KL_UNDECIDED;
        if (answer != KL_YES)
            return;
    }
}

static void merge_circuits(sweep *s)
{
    const kl_logic *miter = s->miter;
    const uint32_t first = kl_logic_first_gate(miter);
    for (uint32_t node = 0; node < miter->aig.nodes.count; node++)
        if (node < first)
            s->map[node] = kl_lit_of(node);
        else if (s->in_first[node] && s->sweep_first && !s->differ)
            merge_node(s, node, s->merged.nodes.count);
        else if (s->in_first[node])
            s->map[node] = kl_aig_rebuild(&s->merged, miter->aig.nodes.at[node], s->map);
    const size_t end = s->merged.nodes.count;
    for (uint32_t node = 0; node < miter->aig.nodes.count && !s->differ; node++) {
        const kl_lit twin = find_same_sum(s, node);
        if (twin != KL_NONE)
            s->map[node] = kl_lit_mapped(s->map, twin);
        else if (!s->in_first[node])
            merge_node(s, node, end);
    }
}

/* Makes a miter of the pairs that are not yet one literal. */
static kl_status keep_open_pairs(const kl_aig *aig, kl_lit *outputs, size_t pairs, size_t inputs,
                                 kl_logic *miter, kl_error *err)
{
    size_t open = 0;
    for (size_t i = 0; i < pairs; i++)
        if (outputs[i] != outputs[pairs + i]) {
            outputs[open] = outputs[i];
            outputs[pairs + open++] = outputs[pairs + i];
        }
    memmove(outputs + open, outputs + pairs, open * sizeof *outputs);
    miter->inputs = inputs;
    return kl_logic_extract(aig, outputs, 2 * open, miter, err);
}

static kl_status run_pass(sweep *s, kl_logic *remainder, kl_error *err)
{
    const kl_logic *miter = s->miter;
    const size_t nodes = miter->aig.nodes.count, pairs = pair_count(miter);
    s->table_size = (size_t)4 << (63 - __builtin_clzll(nodes));
    s->table = KL_NEW(&s->pool, uint32_t, s->table_size);
    s->sum_table = KL_NEW(&s->pool, uint32_t, s->table_size);
    s->next_alike = KL_NEW(&s->pool, uint32_t, nodes);
    s->sums = KL_NEW(&s->pool, uint64_t, nodes);
    s->values = KL_NEW(&s->pool, kl_block, nodes);
    s->signatures = KL_NEW(&s->pool, uint64_t, nodes);
    s->phases = KL_NEW(&s->pool, bool, nodes);
    s->in_first = KL_NEW(&s->pool, bool, nodes);
    s->map = KL_NEW(&s->pool, kl_lit, nodes);
    s->pattern = KL_NEW(&s->pool, uint8_t, miter->inputs);
    kl_lit *outputs = KL_NEW(&s->pool, kl_lit, 2 * pairs);
    kl_aig_start(&s->merged, miter->inputs);
    if (s->pool.failed || s->merged.pool.failed)
        return kl_no_memory(err);

    memset(s->in_first, true, kl_logic_first_gate(miter));
    for (size_t i = 0; i < pairs; i++)
        s->in_first[kl_node_of(miter->outputs.at[i])] = true;
    kl_aig_mark_cones(&miter->aig, s->in_first);
    simulate_random(s);
    merge_circuits(s);
    for (size_t i = 0; i < pairs && !s->differ; i++) {
        outputs[i] = kl_lit_mapped(s->map, miter->outputs.at[i]);
        outputs[pairs + i] = kl_lit_mapped(s->map, miter->outputs.at[pairs + i]);
        if (can_differ(s, outputs[i], outputs[pairs + i], s->conflict_limit * LIMIT_GROWTH) ==
            KL_NO)
            outputs[pairs + i] = outputs[i];
    }
    if (s->pool.failed)
        return kl_no_memory(err);
    return keep_open_pairs(&s->merged, outputs, pairs, miter->inputs, remainder, err);
}

/* The miter's sources are the data inputs, the key bits, and each circuit's loop states. */
static kl_status build_miter(const kl_logic *const circuits[2], kl_logic *miter, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    const size_t inputs = circuits[0]->inputs, pairs = circuits[0]->outputs.count;
    size_t next_state = inputs + KL_MAX(circuits[0]->keys, circuits[1]->keys);
    kl_aig_start(&aig, next_state + circuits[0]->states + circuits[1]->states);
    kl_lit *outputs = KL_NEW(&scratch, kl_lit, 2 * pairs);
    for (int side = 0; side < 2; side++) {
        const kl_logic *logic = circuits[side];
        kl_lit *map = KL_NEW(&scratch, kl_lit, logic->aig.nodes.count);
        if (scratch.failed || aig.pool.failed)
            return kl_no_memory(err);
        for (size_t i = 0; i < inputs; i++)
            map[1 + i] = kl_source_lit(i);
        for (size_t i = 0; i < logic->states; i++)
            map[1 + inputs + i] = kl_source_lit(next_state++);
        for (size_t i = 0; i < logic->keys; i++)
            map[kl_logic_key_node(logic, i)] = kl_source_lit(inputs + i);
        kl_logic_instantiate(logic, &aig, map);
        for (size_t i = 0; i < pairs; i++)
            outputs[side * pairs + i] = kl_lit_mapped(map, logic->outputs.at[i]);
    }
    return keep_open_pairs(&aig, outputs, pairs, next_state, miter, err);
}

kl_status kl_equivalent(const kl_logic *first, const kl_logic *second, const kl_budget *budget,
                        kl_answer *equivalent, uint8_t *witness, kl_error *err)
{
    KL_LOGIC(miter);
    KL_TRY(build_miter((const kl_logic *[]){first, second}, &miter, err));
    *equivalent = KL_UNDECIDED;
    bool sweep_first = false;
    for (int limit = FIRST_CONFLICT_LIMIT; miter.outputs.count;) {
        KL_LOGIC(remainder);
        KL_AUTO(sweep_free)
        sweep s = {.miter = &miter,
                   .budget = budget,
                   .random = kl_random_seeded(limit),
                   .conflict_limit = limit,
                   .sweep_first = sweep_first};
        KL_TRY(run_pass(&s, &remainder, err));
        if (s.differ) {
            if (witness)
                memcpy(witness, s.pattern, first->inputs);
            *equivalent = KL_NO;
            return KL_OK;
        }
        KL_SWAP(miter, remainder);
        if (miter.outputs.count && kl_budget_spent(budget))
            return KL_OK;
        if (astray(&s))
            sweep_first = true;
        else
            limit = KL_MIN(limit * LIMIT_GROWTH, MAX_CONFLICT_LIMIT);
    }
    *equivalent = KL_YES;
    return KL_OK;
}
