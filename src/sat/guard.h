/* CaDiCaL throws where memory runs out, which C cannot catch. These calls catch it and set
 * `*broken`; from then on they do nothing, and the solver must not be touched, even to free it. */
#ifndef KL_SAT_GUARD_H
#define KL_SAT_GUARD_H

#include <ccadical.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KL_SATISFIABLE = 10, KL_UNSATISFIABLE = 20 };

CCaDiCaL *kl_guarded_init(bool *broken);
void kl_guarded_add(CCaDiCaL *solver, int literal, bool *broken);
void kl_guarded_assume(CCaDiCaL *solver, int literal, bool *broken);
int kl_guarded_solve(CCaDiCaL *solver, int conflicts, bool *broken);
bool kl_guarded_failed(CCaDiCaL *solver, int literal, bool *broken);

#ifdef __cplusplus
}
#endif

#endif
