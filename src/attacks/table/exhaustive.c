/* No lock protects an output that depends on few inputs: its truth table can be read from the
 * oracle. The locked netlist bounds those inputs, since one of its keys is right. */
#include <stdlib.h>

#include "attacks/attack.h"
#include "locks/place.h"
#include "netlist/graph.h"
#include "netlist/simplify.h"
#include "oracle/allowance.h"

enum { MAX_WIDTH = KL_READABLE_INPUTS, MAX_PATTERNS = 1 << MAX_WIDTH, LANE_BITS = 9 };

/* An output that a key input reaches, and that depends on few enough inputs. */
typedef struct {
    kl_net net;
    uint32_t output, width;
    uint32_t inputs[MAX_WIDTH]; /* their places, in the order in which a walk meets them */
    size_t leader;              /* the table whose inputs include these, and is read with it */
    kl_block *rows;             /* over the leader's inputs */
} table;

typedef struct {
    const kl_netlist *locked;
    kl_pool *pool;
    uint32_t *place; /* by net: of a data input, plus 1 */
    uint32_t *seen;  /* by net: the last walk that met it */
    kl_net *stack;
    KL_VECTOR(table) tables;
    size_t wide; /* the outputs that a key input reaches, and that are left out */
} plan;

static bool find_inputs(plan *p, uint32_t walk, table *t)
{
    size_t depth = 0;
    p->seen[p->stack[depth++] = t->net] = walk;
    while (depth) {
        const kl_net net = p->stack[--depth];
        if (p->place[net] && t->width == MAX_WIDTH)
            return false;
        if (p->place[net])
            t->inputs[t->width++] = p->place[net] - 1;
        for (uint32_t pin = 0; pin < p->locked->gates.at[net].width; pin++) {
            const kl_net source = kl_fanins(p->locked, net)[pin];
            if (p->seen[source] != walk)
                p->seen[p->stack[depth++] = source] = walk;
        }
    }
    return true;
}

static int widest_first(const void *first, const void *second)
{
    const table *a = first, *b = second;
    return a->width != b->width ? (int)b->width - (int)a->width : a->output < b->output ? -1 : 1;
}

static void list_tables(plan *p)
{
    const kl_netlist *locked = p->locked;
    const bool *reached = kl_netlist_key_reach(locked, p->pool);
    p->place = KL_NEW(p->pool, uint32_t, locked->gates.count);
    p->seen = KL_NEW(p->pool, uint32_t, locked->gates.count);
    p->stack = KL_NEW(p->pool, kl_net, locked->gates.count);
    if (p->pool->failed)
        return;
    for (uint32_t i = 0; i < locked->inputs.count; i++)
        p->place[locked->inputs.at[i]] = i + 1;
    for (uint32_t i = 0; i < locked->outputs.count; i++) {
        table t = {.net = locked->outputs.at[i], .output = i, .leader = SIZE_MAX};
        if (!reached[t.net])
            continue;
        if (kl_is_gate(locked->gates.at[t.net].kind) && find_inputs(p, i + 1, &t))
            KL_PUSH(p->pool, p->tables, t);
        else
            p->wide++;
    }
    if (p->tables.count)
        qsort(p->tables.at, p->tables.count, sizeof(table), widest_first);
}

static bool includes(const table *outer, const table *inner)
{
    for (uint32_t i = 0; i < inner->width; i++) {
        uint32_t j = 0;
        while (j < outer->width && outer->inputs[j] != inner->inputs[i])
            j++;
        if (j == outer->width)
            return false;
    }
    return true;
}

/* Returns how many queries the tables take, or any number above `limit`. */
static uint64_t choose_leaders(plan *p, uint64_t limit)
{
    uint64_t patterns = 0;
    for (size_t i = 0; i < p->tables.count && patterns <= limit; i++) {
        if (p->tables.at[i].leader != SIZE_MAX)
            continue;
        patterns += (uint64_t)1 << p->tables.at[i].width;
        for (size_t j = i; j < p->tables.count; j++)
            if (p->tables.at[j].leader == SIZE_MAX && includes(&p->tables.at[i], &p->tables.at[j]))
                p->tables.at[j].leader = i;
    }
    return patterns;
}

static void count_up(const table *leader, size_t batch, kl_block *inputs)
{
    for (uint32_t i = 0; i < leader->width; i++)
        inputs[leader->inputs[i]] =
            i < LANE_BITS ? kl_block_counting(i) : kl_block_of(batch >> (i - LANE_BITS) & 1);
}

/* Leaves the rows NULL where time ran out. */
static kl_status read_tables(plan *p, size_t leader, kl_allowance *allowance,
                             const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t patterns = (size_t)1 << p->tables.at[leader].width;
    const size_t batches = kl_batches_for(patterns);
    kl_block *inputs = KL_NEW(&scratch, kl_block, p->locked->inputs.count);
    kl_block *answers = KL_NEW(&scratch, kl_block, p->locked->outputs.count);
    KL_VECTOR(table *) group = {0};
    for (size_t i = leader; i < p->tables.count; i++)
        if (p->tables.at[i].leader == leader)
            KL_PUSH(&scratch, group, &p->tables.at[i]);
    kl_block *rows = KL_NEW(p->pool, kl_block, group.count * batches);
    if (scratch.failed || !rows)
        return kl_no_memory(err);
    for (size_t batch = 0; batch < batches; batch++) {
        if (kl_budget_spent(budget))
            return KL_OK;
        count_up(&p->tables.at[leader], batch, inputs);
        KL_TRY(kl_allowance_query(allowance, inputs, answers, KL_MIN(patterns, KL_LANES), err));
        for (size_t i = 0; i < group.count; i++)
            rows[i * batches + batch] = answers[group.at[i]->output];
    }
    for (size_t i = 0; i < group.count; i++)
        group.at[i]->rows = rows + i * batches;
    return KL_OK;
}

/* A decision diagram, which the graph's hashing shares among all tables. */
static kl_lit build_table(const table *t, const table *leader, kl_aig *aig, kl_lit *lits)
{
    size_t count = (size_t)1 << leader->width;
    for (size_t row = 0; row < count; row++)
        lits[row] = kl_lane(&t->rows[row / KL_LANES], row % KL_LANES);
    for (uint32_t i = 0; i < leader->width; i++)
        for (size_t row = 0, half = count /= 2; row < half; row++)
            lits[row] =
                kl_aig_mux(aig, kl_source_lit(leader->inputs[i]), lits[2 * row], lits[2 * row + 1]);
    return lits[0];
}

/* Adds the graph's gates to the netlist, and returns the net of each literal. */
static kl_net *add_gates(const kl_aig *aig, kl_netlist *netlist, kl_pool *pool)
{
    static const kl_kind kinds[] = {KL_CONST0, KL_AND, KL_XOR, KL_MUX};
    kl_net *nets = KL_NEW(pool, kl_net, 2 * aig->nodes.count);
    for (size_t index = 0; nets && index < aig->nodes.count; index++) {
        const kl_node *node = &aig->nodes.at[index];
        const kl_net pins[] = {nets[node->in[0]], nets[node->in[1]], nets[node->in[2]]};
        const kl_net net =
            index && node->kind == KL_NODE_SOURCE
                ? netlist->inputs.at[index - 1]
                : kl_netlist_add(netlist, kinds[node->kind], pins, kl_node_width(node));
        nets[kl_lit_of(index)] = net;
        nets[kl_lit_of(index) + 1] = KL_ADD_GATE(netlist, KL_NOT, net);
    }
    return nets;
}

/* Outputs with no table keep their logic, under `key`. */
static kl_status build_circuit(const plan *p, const uint8_t *key, kl_netlist *circuit,
                               kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(edited);
    KL_TRY(kl_netlist_copy(p->locked, &edited, err));
    KL_AIG(aig);
    kl_aig_start(&aig, p->locked->inputs.count);
    kl_lit *lits = KL_NEW(&scratch, kl_lit, (size_t)1 << p->tables.at[0].width);
    kl_lit *roots = KL_NEW(&scratch, kl_lit, p->tables.count);
    for (size_t i = 0; !scratch.failed && !aig.pool.failed && i < p->tables.count; i++)
        if (p->tables.at[i].rows)
            roots[i] =
                build_table(&p->tables.at[i], &p->tables.at[p->tables.at[i].leader], &aig, lits);
    const kl_net *nets = add_gates(&aig, &edited, &scratch);
    if (scratch.failed || aig.pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < p->tables.count; i++)
        if (p->tables.at[i].rows)
            KL_DEFINE_GATE(&edited, p->tables.at[i].net, KL_BUF, nets[roots[i]]);
    return kl_netlist_apply_key(&edited, key, circuit, err);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCRATCH(scratch);
    plan p = {.locked = problem->locked, .pool = &scratch};
    list_tables(&p);
    if (scratch.failed)
        return kl_no_memory(err);
    const size_t locked_outputs = p.tables.count + p.wide;
    if (p.wide > p.tables.count || !p.tables.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "%zu of %zu locked outputs depend on more than %d inputs", p.wide,
                                  locked_outputs, MAX_WIDTH);
    kl_allowance allowance = {.oracle = problem->oracle, .limit = problem->max_queries};
    const size_t limit = KL_MIN(kl_allowance_left(&allowance), MAX_PATTERNS);
    if (choose_leaders(&p, limit) > limit)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE,
                                  "the truth tables take more than %zu queries", limit);

    size_t read = 0;
    for (size_t i = 0; i < p.tables.count; i++) {
        if (p.tables.at[i].leader == i)
            KL_TRY(read_tables(&p, i, &allowance, budget, err));
        read += p.tables.at[i].rows != NULL;
    }
    result->queries = allowance.used;
    if (read)
        KL_TRY(build_circuit(&p, problem->start_key ? problem->start_key : result->key,
                             &result->circuit, err));
    const kl_outcome outcome = read < p.tables.count ? KL_TIMEOUT : KL_APPROXIMATE;
    return kl_attack_conclude(result, outcome, "read the truth tables of %zu of %zu locked outputs",
                              read, locked_outputs);
}

const kl_attack kl_attack_exhaustive = {
    .name = "exhaustive",
    .summary = "read the truth tables of outputs that depend on few inputs",
    .needs_oracle = true,
    .audit_rank = 20,
    .audit_share = 0.1,
    .run = run,
};
