#include "sat/guard.h"

#include <new>

template <typename Call> static void guarded(bool *broken, Call call)
{
    try {
        if (!*broken)
            call();
    } catch (const std::bad_alloc &) {
        *broken = true;
    }
}

CCaDiCaL *kl_guarded_init(bool *broken)
{
    CCaDiCaL *solver = nullptr;
    guarded(broken, [&] { solver = ccadical_init(); });
    return solver;
}

void kl_guarded_add(CCaDiCaL *solver, int literal, bool *broken)
{
    guarded(broken, [&] { ccadical_add(solver, literal); });
}

void kl_guarded_assume(CCaDiCaL *solver, int literal, bool *broken)
{
    guarded(broken, [&] { ccadical_assume(solver, literal); });
}

int kl_guarded_solve(CCaDiCaL *solver, int conflicts, bool *broken)
{
    int outcome = 0;
    guarded(broken, [&] {
        ccadical_limit(solver, "conflicts", conflicts);
        const int found = ccadical_solve(solver);
        /* The first look at a model allocates it, and later ones are safe. */
        if (found == KL_SATISFIABLE)
            ccadical_val(solver, 1);
        outcome = found;
    });
    return outcome;
}

bool kl_guarded_failed(CCaDiCaL *solver, int literal, bool *broken)
{
    bool failed = true;
    guarded(broken, [&] { failed = ccadical_failed(solver, literal); });
    return failed;
}
