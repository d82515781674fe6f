#include "base/janitor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"

/* A cluster's scheduler signals every process of a job, and the janitor must outlast that. */
#define AWAIT_DEATH "trap '' HUP INT TERM; read -r line; "

static void hire(kl_janitor *janitor, const char *script, const char *subject)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    const char *const argv[] = {"/bin/sh", "-c", script, "keylens-janitor", subject, NULL};
    if (kl_spawn(&(kl_command){argv, NULL, ends[0], -1, -1}, &janitor->id) == 0)
        janitor->lifeline = ends[1];
    else
        close(ends[1]);
    close(ends[0]);
}

void kl_janitor_watch_path(kl_janitor *janitor, const char *path)
{
    hire(janitor, AWAIT_DEATH "command -p rm -rf -- \"$1\"", path);
}

void kl_janitor_watch_group(kl_janitor *janitor, pid_t group)
{
    char number[16];
    snprintf(number, sizeof number, "-%d", (int)group);
    hire(janitor, AWAIT_DEATH "kill -s KILL -- \"$1\"", number);
}

void kl_janitor_summon(kl_janitor *janitor)
{
    if (janitor->id) {
        close(janitor->lifeline);
        waitpid(janitor->id, NULL, 0);
    }
    janitor->id = 0;
}

void kl_janitor_dismiss(kl_janitor *janitor)
{
    if (janitor->id)
        kill(janitor->id, SIGKILL);
    kl_janitor_summon(janitor);
}
