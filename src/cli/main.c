#include <errno.h>
#include <string.h>

#include "cli/drop_in.h"
#include "cli/endings.h"
#include "cli/help.h"
#include "cli/print.h"
#include "command_table.h"
#include "version.h"

#define DECLARE(name) extern const cli_command cli_##name;
#define ADDRESS(name) &cli_##name,
CLI_COMMANDS(DECLARE)
static const cli_command *const commands[] = {CLI_COMMANDS(ADDRESS)};

const cli_command *cli_command_at(size_t index)
{
    return index < KL_COUNT(commands) ? commands[index] : NULL;
}

static kl_status find_command(const char *name, cli_args *args, kl_error *err)
{
    for (size_t i = 0; i < KL_COUNT(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            args->command = commands[i];
    return args->command
               ? KL_OK
               : kl_fail(err, KL_BAD_INPUT, "'%s' is not a command; see keylens --help", name);
}

static kl_status run_command(int argc, char **argv, cli_args *args, kl_error *err)
{
    bool wants_help;
    KL_TRY(cli_parse(argc, argv, args, &wants_help, err));
    if (!wants_help)
        return args->command->run(args, err);
    cli_print_help(args->command);
    return KL_OK;
}

static kl_status dispatch(int argc, char **argv, cli_args *args, kl_error *err)
{
    const char *name = argv[0];
    if (strcmp(name, "--version") == 0) {
        puts("keylens " KL_VERSION);
    } else if (strcmp(name, "--manual") == 0) {
        cli_print_manual();
    } else if (strcmp(name, "--completion") == 0) {
        cli_print_completion();
    } else if (strcmp(name, "help") == 0 && argc > 1) {
        KL_TRY(find_command(argv[1], args, err));
        cli_print_help(args->command);
    } else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
               strcmp(name, "help") == 0) {
        cli_print_overview(stdout);
    } else {
        KL_TRY(find_command(name, args, err));
        return run_command(argc, argv, args, err);
    }
    return KL_OK;
}

int main(int argc, char **argv)
{
    const cli_command *drop_in = cli_drop_in(argv[0]);
    if (argc < 2 && !drop_in) {
        cli_print_overview(stderr);
        return CLI_EXIT_BAD_INPUT;
    }
    cli_watch_endings();
    cli_args args = {.command = drop_in, .start = kl_now()};
    kl_error err;
    kl_status status =
        drop_in ? run_command(argc, argv, &args, &err) : dispatch(argc - 1, argv + 1, &args, &err);
    kl_pool_free(&args.pool);
    cli_progress_end();
    cli_finish();
    const bool cut_short = status != KL_OK && cli_interrupted();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == KL_OK)
        status = kl_fail(&err, KL_UNAVAILABLE, "cannot write the result: %s", strerror(errno));
    if (status == KL_OK)
        return args.check_failed ? CLI_EXIT_CHECK_FAILED : CLI_EXIT_DONE;
    fprintf(stderr, "%s%s\n", cut_short ? "interrupted: " : "", err.message);
    if (cut_short)
        cli_end_interrupted();
    return drop_in                  ? CLI_EXIT_CHECK_FAILED
           : status == KL_BAD_INPUT ? CLI_EXIT_BAD_INPUT
                                    : CLI_EXIT_TROUBLE;
}
