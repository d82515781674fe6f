#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/print.h"
#include "command_table.h"
#include "version.h"

enum { EXIT_DONE, EXIT_CHECK_FAILED, EXIT_BAD_INPUT, EXIT_TROUBLE };

#define DECLARE(name) extern const cli_command cli_##name;
#define ADDRESS(name) &cli_##name,
CLI_COMMANDS(DECLARE)
static const cli_command *const commands[] = {CLI_COMMANDS(ADDRESS)};

static void print_overview(FILE *stream)
{
    fputs("usage: keylens COMMAND ... [options]\n\n"
          "Tells whether a locked or camouflaged netlist holds.\n\n",
          stream);
    for (size_t i = 0; i < KL_COUNT(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nkeylens COMMAND --help lists a command's options.\n", stream);
}

static kl_status dispatch(int argc, char **argv, cli_args *args, kl_error *err)
{
    const char *name = argv[0];
    if (strcmp(name, "--version") == 0) {
        puts("keylens " KL_VERSION);
        return KL_OK;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return KL_OK;
    }
    for (size_t i = 0; i < KL_COUNT(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            args->command = commands[i];
    if (!args->command)
        return kl_fail(err, KL_BAD_INPUT, "'%s' is not a command; see keylens --help", name);
    bool wants_help;
    KL_TRY(cli_parse(argc, argv, args, &wants_help, err));
    if (!wants_help)
        return args->command->run(args, err);
    cli_print_help(args->command);
    return KL_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    /* A file size limit then fails the write, which is reported, in place of killing us. */
    signal(SIGXFSZ, SIG_IGN);
    cli_args args = {.start = kl_now()};
    kl_error err;
    kl_status status = dispatch(argc - 1, argv + 1, &args, &err);
    kl_pool_free(&args.pool);
    cli_progress_end();
    if (status == KL_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = kl_fail(&err, KL_UNAVAILABLE, "cannot write the result: %s", strerror(errno));
    if (status == KL_OK)
        return args.check_failed ? EXIT_CHECK_FAILED : EXIT_DONE;
    fprintf(stderr, "%s\n", err.message);
    return status == KL_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_TROUBLE;
}
