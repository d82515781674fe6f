/* Results go to stdout; notes and progress go to stderr, unless --quiet is given. */
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include "cli/cli.h"
#include "report/json.h"

/* Prints and releases `object`; NULL means that building it ran out of memory. */
kl_status cli_print_json(json_t *object, kl_error *err);

void cli_note(const cli_args *args, const char *format, ...) KL_PRINTF(2);

/* Rewrites one status line, on a terminal only. */
void cli_progress(const cli_args *args, const char *format, ...) KL_PRINTF(2);
void cli_progress_end(void);

#endif
