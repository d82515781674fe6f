/* What the option tables say to people: help, the manual page and bash completion, on stdout. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdio.h>

#include "cli/cli.h"

#define CLI_PURPOSE "Tells whether a locked or camouflaged netlist holds."

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);
void cli_print_manual(void);
void cli_print_completion(void);

/* An option's help with its choices, and whether it is required. */
typedef struct {
    char text[1024];
} cli_description;
cli_description cli_describe(const kl_option *option);

#endif
