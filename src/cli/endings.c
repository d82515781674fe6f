#include "cli/endings.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/headroom.h"
#include "cli/cli.h"

/* `timeout` signals its child and then its whole group, which is one interrupt and not two. */
#define ECHO_SECONDS 0.1

static atomic_bool has_budget, interrupted, finished;
static atomic_int first_signal;
static _Atomic double interrupted_at;

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return;
}

static void die_of(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void take_interrupt(int number)
{
    double never = 0;
    const double now = kl_now();
    if (atomic_compare_exchange_strong(&interrupted_at, &never, now)) {
        first_signal = number;
        interrupted = true;
        if (has_budget && isatty(STDERR_FILENO))
            say("\r\033[Kstopping; press Ctrl-C again to quit at once\n");
    }
    /* The limit on CPU time repeats its signal each second, which asks for nothing new. */
    if (has_budget && (now - interrupted_at < ECHO_SECONDS || number == SIGXCPU))
        return;
    say(isatty(STDERR_FILENO) ? "\r\033[K" : "");
    say(has_budget ? "interrupted again; nothing more is written\n"
                   : "interrupted before there was a result\n");
    die_of(number);
}

/* oneDNN, CaDiCaL and the C++ runtime can crash where an allocation fails. */
static void take_crash(int number)
{
    if (errno == ENOMEM || !kl_has_headroom()) {
        say("out of memory\n");
        _exit(CLI_EXIT_TROUBLE);
    }
    die_of(number);
}

/* libgomp exits with 1, our code for a failed check, where it cannot make a thread. */
static void take_exit(void)
{
    if (finished)
        return;
    say("out of memory or of threads; raise the limit, or lower --threads\n");
    _exit(CLI_EXIT_TROUBLE);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void cli_watch_memory(void)
{
    static char spare_stack[1 << 16]; /* the stack itself may be what could not grow */
    const struct sigaction action = {.sa_handler = take_crash, .sa_flags = SA_ONSTACK};
    sigaction(SIGABRT, &action, NULL);
    if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA))
        return;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    sigaction(SIGSEGV, &action, NULL);
}

void cli_watch_endings(void)
{
    const struct sigaction action = {.sa_handler = take_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGXCPU, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as nohup leaves it */
        sigaction(SIGHUP, &action, NULL);
    /* A file size limit then fails the write, which is reported, in place of killing us. */
    signal(SIGXFSZ, SIG_IGN);
    atexit(take_exit);
    cli_watch_memory();
}

void cli_finish(void)
{
    finished = true;
}

void cli_end_interrupted(void)
{
    die_of(first_signal);
}

kl_budget cli_budget(const cli_args *args, double default_seconds)
{
    kl_budget budget = kl_values_budget(&args->settings, default_seconds, args->start);
    budget.stop = &interrupted;
    has_budget = true;
    return budget;
}

bool cli_interrupted(void)
{
    return interrupted;
}
