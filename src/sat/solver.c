#include "sat/solver.h"

#include <string.h>

#include "sat/guard.h"

enum { MAX_AND_WIDTH = 32 };

static int budget_spent(void *budget)
{
    return kl_budget_spent(budget);
}

void kl_solver_start(kl_solver *solver, const kl_aig *aig, const kl_budget *budget)
{
    kl_solver_free(solver);
    *solver = (kl_solver){.aig = aig, .budget = budget};
    solver->cadical = kl_guarded_init(&solver->broken);
    if (solver->broken)
        return;
    ccadical_set_option(solver->cadical, "quiet", 1);
    /* Both cost a pass over all clauses, or a system call, in each of our many short calls. */
    ccadical_set_option(solver->cadical, "lucky", 0);
    ccadical_set_option(solver->cadical, "profile", 0);
    /* Later clauses keep bringing eliminated variables back, and most of our calls are proofs. */
    ccadical_set_option(solver->cadical, "elim", 0);
    ccadical_set_option(solver->cadical, "stabilize", 0);
    ccadical_set_terminate(solver->cadical, (void *)budget, budget_spent);
}

void kl_solver_free(kl_solver *solver)
{
    if (solver->cadical && !solver->broken)
        ccadical_release(solver->cadical);
    kl_pool_free(&solver->pool);
    *solver = (kl_solver){0};
}

bool kl_solver_failed(const kl_solver *solver)
{
    return solver->broken || solver->pool.failed || (solver->aig && solver->aig->pool.failed);
}

kl_status kl_solver_status(const kl_solver *solver, kl_error *err)
{
    return kl_solver_failed(solver) ? kl_no_memory(err) : KL_OK;
}

/* 0 for a node that is not encoded. */
static int literal(const kl_solver *solver, kl_lit lit)
{
    const uint32_t node = kl_node_of(lit);
    const int variable = node < solver->variables.count ? solver->variables.at[node] : 0;
    return lit & 1 ? -variable : variable;
}

static void add(kl_solver *solver, int a, int b, int c)
{
    kl_guarded_add(solver->cadical, a, &solver->broken);
    if (b)
        kl_guarded_add(solver->cadical, b, &solver->broken);
    if (c)
        kl_guarded_add(solver->cadical, c, &solver->broken);
    kl_guarded_add(solver->cadical, 0, &solver->broken);
}

/* The node's inputs. A tree of ANDs that nothing else reads becomes one wide AND. */
static void gather_leaves(kl_solver *solver, const kl_node *node)
{
    kl_ids *leaves = &solver->leaves;
    leaves->count = kl_node_width(node);
    memcpy(leaves->at, node->in, sizeof node->in);
    for (size_t i = 0;
         node->kind == KL_NODE_AND && i < leaves->count && leaves->count < MAX_AND_WIDTH;) {
        const kl_lit leaf = leaves->at[i];
        const kl_node *inner = &solver->aig->nodes.at[kl_node_of(leaf)];
        if (leaf & 1 || inner->kind != KL_NODE_AND || inner->readers > 1 || literal(solver, leaf)) {
            i++;
            continue;
        }
        leaves->at[i] = inner->in[0];
        leaves->at[leaves->count++] = inner->in[1];
    }
}

static void add_definition(kl_solver *solver, kl_node_kind kind, int y)
{
    const kl_ids *leaves = &solver->leaves;
    if (kind == KL_NODE_SOURCE)
        return;
    if (kind == KL_NODE_AND) {
        for (size_t i = 0; i < leaves->count; i++)
            add(solver, -y, literal(solver, leaves->at[i]), 0);
        for (size_t i = 0; i < leaves->count; i++)
            kl_guarded_add(solver->cadical, -literal(solver, leaves->at[i]), &solver->broken);
        add(solver, y, 0, 0);
        return;
    }
    const int select = literal(solver, leaves->at[0]), low = literal(solver, leaves->at[1]);
    const int high = kind == KL_NODE_XOR ? -low : literal(solver, leaves->at[2]);
    add(solver, select, -low, y);
    add(solver, select, low, -y);
    add(solver, -select, -high, y);
    add(solver, -select, high, -y);
    if (kind == KL_NODE_MUX) {
        add(solver, -low, -high, y);
        add(solver, low, high, -y);
    }
}

static void encode(kl_solver *solver, kl_lit root)
{
    kl_pool *pool = &solver->pool;
    const size_t known = solver->variables.count, nodes = solver->aig->nodes.count;
    if (kl_solver_failed(solver) || literal(solver, root) ||
        !KL_RESERVE(pool, solver->variables, nodes) ||
        !KL_RESERVE(pool, solver->leaves, MAX_AND_WIDTH))
        return;
    memset(solver->variables.at + known, 0, (nodes - known) * sizeof(int));
    solver->variables.count = nodes;

    kl_ids *pending = &solver->pending;
    KL_PUSH(pool, *pending, kl_node_of(root));
    while (pending->count && !pool->failed) {
        const size_t depth = pending->count;
        const uint32_t index = pending->at[depth - 1];
        if (solver->variables.at[index]) {
            pending->count--;
            continue;
        }
        const kl_node *node = &solver->aig->nodes.at[index];
        gather_leaves(solver, node);
        for (size_t i = 0; i < solver->leaves.count; i++)
            if (!literal(solver, solver->leaves.at[i]))
                KL_PUSH(pool, *pending, kl_node_of(solver->leaves.at[i]));
        if (pending->count > depth || pool->failed)
            continue;
        const int variable = solver->variables.at[index] = ++solver->variable_count;
        add_definition(solver, node->kind, variable);
        if (index == 0)
            add(solver, -variable, 0, 0);
    }
}

void kl_solver_clause(kl_solver *solver, const kl_lit *lits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        encode(solver, lits[i]);
    for (size_t i = 0; i <= count && !kl_solver_failed(solver); i++)
        kl_guarded_add(solver->cadical, i < count ? literal(solver, lits[i]) : 0, &solver->broken);
}

void kl_solver_require(kl_solver *solver, kl_lit lit)
{
    if (lit != KL_TRUE)
        kl_solver_clause(solver, &lit, 1);
}

void kl_solver_assume(kl_solver *solver, kl_lit lit)
{
    encode(solver, lit);
    KL_PUSH(&solver->pool, solver->assumptions, literal(solver, lit));
}

kl_answer kl_solver_solve(kl_solver *solver, int conflicts)
{
    if (kl_solver_failed(solver))
        return KL_UNDECIDED;
    for (size_t i = 0; i < solver->assumptions.count; i++)
        kl_guarded_assume(solver->cadical, solver->assumptions.at[i], &solver->broken);
    solver->assumptions.count = 0;
    const int outcome = kl_guarded_solve(solver->cadical, conflicts, &solver->broken);
    return outcome == KL_SATISFIABLE ? KL_YES : outcome == KL_UNSATISFIABLE ? KL_NO : KL_UNDECIDED;
}

kl_answer kl_solver_possible(kl_solver *solver, kl_lit lit, int conflicts)
{
    kl_solver_assume(solver, lit);
    return kl_solver_solve(solver, conflicts);
}

bool kl_solver_knows(const kl_solver *solver, kl_lit lit)
{
    return literal(solver, lit) != 0;
}

bool kl_solver_value(const kl_solver *solver, kl_lit lit)
{
    const int variable = literal(solver, lit & ~1U);
    return (variable && ccadical_val(solver->cadical, variable) > 0) ^ (lit & 1);
}

void kl_solver_read_sources(const kl_solver *solver, kl_random *random, uint8_t *values,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = kl_solver_knows(solver, kl_source_lit(i))
                        ? kl_solver_value(solver, kl_source_lit(i))
                        : kl_random_bit(random);
}

bool kl_solver_blames(kl_solver *solver, kl_lit lit)
{
    return kl_guarded_failed(solver->cadical, literal(solver, lit), &solver->broken);
}

kl_lit kl_solver_settled(const kl_solver *solver, kl_lit lit)
{
    const int known = literal(solver, lit);
    const int value = known && !solver->broken ? ccadical_fixed(solver->cadical, known) : 0;
    return value ? (kl_lit)(value > 0) : lit;
}
