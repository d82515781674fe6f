/* Parses and checks a command's options. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/drop_in.h"

enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = 256 };

static const kl_option common_options[] = {
    {"json", KL_OPT_FLAG, .help = "print one JSON object and nothing else"},
    {"quiet", KL_OPT_FLAG, .letter = 'q', .help = "print no progress and no notes"},
    {"help", KL_OPT_FLAG, .letter = 'h', .help = "print this text"},
};

const kl_option *cli_option_at(const cli_command *command, size_t index)
{
    for (size_t group = 0; group < KL_COUNT(command->groups) && command->groups[group]; group++)
        for (const kl_option *option = command->groups[group]; option->name; option++)
            if (index-- == 0)
                return option;
    return index < KL_COUNT(common_options) ? &common_options[index] : NULL;
}

const char *cli_program_words(const cli_command *command)
{
    return cli_drop_in(command->name) ? "" : "keylens ";
}

static const char *const *operands_of(const cli_args *args)
{
    return (const char *const *)args->operands;
}

kl_status cli_check_output(const cli_args *args, const char *path, kl_error *err)
{
    return kl_values_check_output(&args->settings, operands_of(args), args->operand_count, path,
                                  err);
}

static kl_status check_whole(const cli_args *args, const kl_option *const *options, kl_error *err)
{
    const cli_command *command = args->command;
    if (args->operand_count < command->min_operands || args->operand_count > command->max_operands)
        return kl_fail(err, KL_BAD_INPUT, "usage: %s%s %s [options]", cli_program_words(command),
                       command->name, command->operands);
    for (; *options; options++)
        if ((*options)->required && !cli_flag(args, (*options)->name))
            return kl_fail(err, KL_BAD_INPUT, "%s needs --%s %s", command->name, (*options)->name,
                           (*options)->value);
    return kl_values_check_outputs(&args->settings, operands_of(args), args->operand_count, err);
}

static int code_of(const kl_option *const *options, size_t index)
{
    return options[index]->letter ? options[index]->letter : FIRST_LONG_CODE + (int)index;
}

kl_status cli_parse(int argc, char **argv, cli_args *args, bool *wants_help, kl_error *err)
{
    const kl_option *options[MAX_OPTIONS] = {0};
    for (size_t i = 0; i < MAX_OPTIONS - 1; i++)
        options[i] = cli_option_at(args->command, i);
    struct option longs[MAX_OPTIONS] = {{0}};
    char letters[2 * MAX_OPTIONS] = ":", *letter = letters + 1;
    for (size_t i = 0; options[i]; i++) {
        const bool takes_value = options[i]->type != KL_OPT_FLAG;
        longs[i] = (struct option){options[i]->name, takes_value, NULL, code_of(options, i)};
        if (options[i]->letter)
            letter += sprintf(letter, "%c%s", options[i]->letter, takes_value ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        size_t i = 0;
        while (options[i] && code_of(options, i) != code)
            i++;
        /* What follows '=' may be a key. */
        if (!options[i])
            return kl_fail(err, KL_BAD_INPUT, "%.*s %s; see %s%s --help",
                           (int)strcspn(argv[optind - 1], "="), argv[optind - 1],
                           code == ':' ? "needs a value" : "is not an option of this command",
                           cli_program_words(args->command), args->command->name);
        KL_TRY(kl_values_add(&args->settings, &args->pool, options[i], optarg ? optarg : "", err));
    }
    args->operands = argv + optind;
    args->operand_count = (size_t)(argc - optind);
    *wants_help = cli_flag(args, "help");
    return *wants_help ? KL_OK : check_whole(args, options, err);
}

const char *cli_text(const cli_args *args, const char *name)
{
    return kl_values_text(&args->settings, name);
}

bool cli_flag(const cli_args *args, const char *name)
{
    return kl_values_has(&args->settings, name);
}

double cli_number(const cli_args *args, const char *name, double fallback)
{
    return kl_values_number(&args->settings, name, fallback);
}

uint64_t cli_seed(const cli_args *args, uint64_t fallback)
{
    return kl_values_seed(&args->settings, fallback);
}
