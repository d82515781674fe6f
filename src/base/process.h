#ifndef KL_BASE_PROCESS_H
#define KL_BASE_PROCESS_H

#include <sys/types.h>

#include "base/budget.h"
#include "base/error.h"
#include "base/janitor.h"

/* A child in a process group of its own, which does not outlive us. Declare it with
 * KL_AUTO(kl_process_stop), from {0}. */
typedef struct {
    pid_t id;
    kl_janitor janitor;
} kl_process;

typedef struct {
    const char *const *argv; /* ends with NULL; argv[0] is looked up on PATH */
    const char *folder;      /* NULL keeps ours */
    int in, out, errors;     /* its standard streams; -1 for /dev/null */
} kl_command;

/* Starts a child that nothing looks after. Returns 0, or an error number with `*id` 0. */
int kl_spawn(const kl_command *command, pid_t *id);

kl_status kl_process_start(kl_process *process, const kl_command *command, kl_error *err);

/* False where the budget ran out first. `*code` is the exit code, or 128 plus the signal. */
bool kl_process_wait(kl_process *process, const kl_budget *budget, int *code);

/* Kills the child, if it still runs, with all that it started. */
void kl_process_stop(kl_process *process);

#endif
