/* Cleans up after a program that dies without warning: by a second interrupt, a crash or the
 * kernel's out-of-memory killer. A janitor is a shell that waits for its end of a pipe to close,
 * so the library needs no signal handler and no list of what is open. */
#ifndef KL_BASE_JANITOR_H
#define KL_BASE_JANITOR_H

#include <sys/types.h>

/* Starts as {0}. One that cannot start does nothing: the job is worth more than its tidiness. */
typedef struct {
    pid_t id;
    int lifeline;
} kl_janitor;

/* If this process dies, removes the file or folder. */
void kl_janitor_watch_path(kl_janitor *janitor, const char *path);

/* If this process dies, kills the process group. */
void kl_janitor_watch_group(kl_janitor *janitor, pid_t group);

/* Has it do its work now, and waits for that. */
void kl_janitor_summon(kl_janitor *janitor);

void kl_janitor_dismiss(kl_janitor *janitor);

#endif
