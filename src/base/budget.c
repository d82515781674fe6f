#include "base/budget.h"

#include <math.h>
#include <omp.h>
#include <time.h>

double kl_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

kl_budget kl_budget_of(double seconds, int threads)
{
    return (kl_budget){.deadline = kl_now() + seconds,
                       .threads = threads ? threads : omp_get_num_procs()};
}

kl_budget kl_budget_part(const kl_budget *parent, double seconds)
{
    return (kl_budget){.deadline = fmin(parent->deadline, kl_now() + seconds),
                       .threads = parent->threads,
                       .parent = parent};
}

bool kl_budget_spent(const kl_budget *budget)
{
    return kl_budget_left(budget) <= 0;
}

double kl_budget_left(const kl_budget *budget)
{
    const double deadline = budget->deadline;
    for (const kl_budget *level = budget; level; level = level->parent)
        if (level->stop && atomic_load_explicit(level->stop, memory_order_relaxed))
            return 0;
    return fmax(deadline - kl_now(), 0);
}
