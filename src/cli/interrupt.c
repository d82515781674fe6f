#include <signal.h>

#include "cli/cli.h"

static atomic_bool interrupted;

static void note_interrupt(int number)
{
    (void)number;
    interrupted = true;
}

kl_budget cli_budget(const cli_args *args, double default_seconds)
{
    const struct sigaction action = {.sa_handler = note_interrupt,
                                     .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    kl_budget budget = kl_values_budget(&args->settings, default_seconds, args->start);
    budget.stop = &interrupted;
    return budget;
}

bool cli_interrupted(void)
{
    return interrupted;
}
