/* A command is one file in cli/commands/, NAME.c, that defines `const cli_command cli_NAME`. The
 * build writes its row into the table. Its option rows give the parser, the range checks and the
 * help text. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/budget.h"
#include "base/options.h"

typedef struct {
    kl_pool pool; /* lives until the command ends */
    const struct cli_command *command;
    kl_values settings;
    char **operands;
    size_t operand_count;
    double start;      /* of the program */
    bool check_failed; /* set by a command to exit with 1 */
} cli_args;

typedef struct cli_command {
    const char *name, *operands, *summary;
    size_t min_operands, max_operands;
    const kl_option *groups[12]; /* besides the options common to all commands */
    kl_status (*run)(cli_args *args, kl_error *err);
} cli_command;

/* Each is NULL past the end. Commands are in alphabetical order. */
const cli_command *cli_command_at(size_t index);
const kl_option *cli_option_at(const cli_command *command, size_t index);

/* What the user types before the command's name. */
const char *cli_program_words(const cli_command *command);

/* `argv[0]` is the command's name. `*wants_help` is set by --help, which skips all checks. */
kl_status cli_parse(int argc, char **argv, cli_args *args, bool *wants_help, kl_error *err);

/* The last value given, already checked; NULL or the fallback where the option is absent. */
const char *cli_text(const cli_args *args, const char *name);
bool cli_flag(const cli_args *args, const char *name);
double cli_number(const cli_args *args, const char *name, double fallback);
uint64_t cli_seed(const cli_args *args, uint64_t fallback);

/* Refuses a path that the command made up, as the parser does for KL_OPT_OUTPUT options. */
kl_status cli_check_output(const cli_args *args, const char *path, kl_error *err);

/* --time and --threads, counted from the program's start. From here on an interrupt spends the
 * budget, so that the command can report what it has; a second one ends the program. */
kl_budget cli_budget(const cli_args *args, double default_seconds);
bool cli_interrupted(void);

#endif
