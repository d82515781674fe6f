/* CaDiCaL over a hashed graph. A literal's cone is encoded when it is first used, so the graph
 * may keep growing between calls. */
#ifndef KL_SAT_SOLVER_H
#define KL_SAT_SOLVER_H

#include "base/budget.h"
#include "base/error.h"
#include "base/random.h"
#include "logic/aig.h"

/* KL_UNDECIDED means that a limit was reached, and says nothing either way. */
typedef enum { KL_UNDECIDED, KL_YES, KL_NO } kl_answer;

enum { KL_NO_LIMIT = -1 };

typedef struct {
    kl_pool pool;
    struct CCaDiCaL *cadical;
    bool broken;
    const kl_aig *aig;
    const kl_budget *budget;
    KL_VECTOR(int) variables; /* by node; 0 until encoded */
    int variable_count;
    kl_ids pending, leaves;
    KL_VECTOR(int) assumptions;
} kl_solver;

#define KL_SOLVER(name) KL_AUTO(kl_solver_free) kl_solver name = {0}

/* Drops all clauses if `solver` was in use. The graph and the budget must outlive it. */
void kl_solver_start(kl_solver *solver, const kl_aig *aig, const kl_budget *budget);
void kl_solver_free(kl_solver *solver);

/* Reports memory that ran out in the solver or its graph; answers were KL_UNDECIDED since. */
bool kl_solver_failed(const kl_solver *solver);
kl_status kl_solver_status(const kl_solver *solver, kl_error *err);

void kl_solver_clause(kl_solver *solver, const kl_lit *lits, size_t count);
void kl_solver_require(kl_solver *solver, kl_lit lit);

/* Holds for the next kl_solver_solve alone. */
void kl_solver_assume(kl_solver *solver, kl_lit lit);

/* Whether the clauses and assumptions can be satisfied, within a number of conflicts. */
kl_answer kl_solver_solve(kl_solver *solver, int conflicts);

/* Whether `lit` can be true. */
kl_answer kl_solver_possible(kl_solver *solver, kl_lit lit, int conflicts);

/* Whether a clause or assumption has mentioned the literal's node. */
bool kl_solver_knows(const kl_solver *solver, kl_lit lit);

/* After KL_YES. A node that the solver does not know counts as false. */
bool kl_solver_value(const kl_solver *solver, kl_lit lit);

/* After KL_YES: reads the first `count` sources, and draws those that the solver does not know. */
void kl_solver_read_sources(const kl_solver *solver, kl_random *random, uint8_t *values,
                            size_t count);

/* After KL_NO: whether the refutation used this assumption. */
bool kl_solver_blames(kl_solver *solver, kl_lit lit);

/* KL_TRUE or KL_FALSE where the solver has found that the clauses force `lit`, else `lit`. */
kl_lit kl_solver_settled(const kl_solver *solver, kl_lit lit);

#endif
