#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int kl_spawn(const kl_command *command, pid_t *id)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int streams[] = {command->in, command->out, command->errors};
    for (int target = 0; target < 3; target++)
        if (streams[target] < 0)
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, streams[target], target);
    if (command->folder)
        posix_spawn_file_actions_addchdir_np(&actions, command->folder);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    /* A tool that inherited an ignored SIGXFSZ would cut its output short and say nothing. */
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    const int failure = posix_spawnp(id, command->argv[0], &actions, &attributes,
                                     (char *const *)command->argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        *id = 0;
    return failure;
}

kl_status kl_process_start(kl_process *process, const kl_command *command, kl_error *err)
{
    const int failure = kl_spawn(command, &process->id);
    if (failure)
        return kl_fail(err, failure == ENOMEM ? KL_NO_MEMORY : KL_UNAVAILABLE,
                       "cannot start %s: %s", command->argv[0], strerror(failure));
    kl_janitor_watch_group(&process->janitor, process->id);
    return KL_OK;
}

bool kl_process_wait(kl_process *process, const kl_budget *budget, int *code)
{
    int status = 0;
    while (waitpid(process->id, &status, WNOHANG) == 0) {
        if (kl_budget_spent(budget))
            return false;
        usleep(1000);
    }
    process->id = 0;
    kl_janitor_dismiss(&process->janitor);
    *code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return true;
}

void kl_process_stop(kl_process *process)
{
    if (process->id) {
        kill(-process->id, SIGKILL);
        waitpid(process->id, NULL, 0);
    }
    process->id = 0;
    kl_janitor_dismiss(&process->janitor);
}
