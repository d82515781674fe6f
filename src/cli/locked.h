#ifndef CLI_LOCKED_H
#define CLI_LOCKED_H

#include "locks/deliver.h"

/* Says what was written, and at what cost. */
void cli_print_locked(const char *scheme, const kl_locked *locked, const kl_delivery *delivery);

#endif
