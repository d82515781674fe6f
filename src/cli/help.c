#include "cli/help.h"

#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 100 };

void cli_print_overview(FILE *stream)
{
    fputs("usage: keylens COMMAND ... [options]\n\n" CLI_PURPOSE "\n\n", stream);
    for (size_t i = 0; cli_command_at(i); i++)
        fprintf(stream, "  %-10s %s\n", cli_command_at(i)->name, cli_command_at(i)->summary);
    fputs("\nkeylens COMMAND --help lists a command's options.\n"
          "keylens --version, --manual and --completion print the version, the manual page and\n"
          "completion for bash.\n",
          stream);
}

cli_description cli_describe(const kl_option *option)
{
    cli_description description;
    char choices[512] = "";
    if (option->choice)
        kl_option_list_choices(option, choices, sizeof choices);
    snprintf(description.text, sizeof description.text, "%s%s%s%s", option->help,
             option->required ? " (required)" : "", *choices ? ": " : "", choices);
    return description;
}

static void print_wrapped(int column, const char *text)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", KL_MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void cli_print_help(const cli_command *command)
{
    printf("usage: %s%s %s [options]\n\n%s\n\n", cli_program_words(command), command->name,
           command->operands, command->summary);
    const kl_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        column += printf("--%s %s", option->name, option->value ? option->value : "");
        print_wrapped(column, cli_describe(option).text);
    }
}
