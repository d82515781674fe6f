/* Every way in which the program can end says why, and exits with a documented code. */
#ifndef CLI_ENDINGS_H
#define CLI_ENDINGS_H

enum { CLI_EXIT_DONE, CLI_EXIT_CHECK_FAILED, CLI_EXIT_BAD_INPUT, CLI_EXIT_TROUBLE };

/* Call first. Until a command takes its cli_budget, an interrupt ends the program at once. */
void cli_watch_endings(void);

/* Call again after lowering the limit on memory. */
void cli_watch_memory(void);

/* Call last: an exit before this is some library's doing. */
void cli_finish(void);

/* Dies of the signal that interrupted us, so that a calling script stops too. */
void cli_end_interrupted(void);

#endif
