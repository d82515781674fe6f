/* Started as `sld` or `lcmp`, keylens takes the arguments of those programs of HOST'15, and prints
 * the lines that scripts parse. Like them, it exits with 1 on any failure. */
#ifndef CLI_DROP_IN_H
#define CLI_DROP_IN_H

#include "cli/cli.h"

/* The command that a program of this path stands in for, or NULL. */
const cli_command *cli_drop_in(const char *program);

#endif
