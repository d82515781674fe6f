#include "cli/help.h"

/* Bash splits `--scheme=x` at the sign. Where no words are set, it completes file names. */
static const char opening[] =
    "# bash completion for keylens\n"
    "_keylens()\n{\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=\n"
    "    if [[ $word == = ]]; then\n        word=\n"
    "    elif [[ $before == = ]]; then\n        before=${COMP_WORDS[COMP_CWORD-2]}\n    fi\n"
    "    local command=${COMP_WORDS[1]}\n"
    "    ((COMP_CWORD > 1)) || command=\n"
    "    case $command,$before,$word in\n";

static const char closing[] = "    esac\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -o default -F _keylens keylens\n";

static void print_value_case(const cli_command *command, const kl_option *option)
{
    printf("    %s,--%s,*) ", command->name, option->name);
    if (!option->choice) {
        puts("compopt +o default 2>/dev/null ;;");
        return;
    }
    fputs("words='", stdout);
    for (size_t i = 0; option->choice(i); i++)
        printf("%s ", option->choice(i));
    puts("' ;;");
}

static void print_cases(const cli_command *command)
{
    const kl_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++)
        if (option->choice || option->type == KL_OPT_INTEGER || option->type == KL_OPT_NUMBER ||
            option->type == KL_OPT_SEED)
            print_value_case(command, option);
    printf("    %s,*,-*) words='", command->name);
    for (size_t i = 0; (option = cli_option_at(command, i)); i++)
        printf("--%s ", option->name);
    puts("' ;;");
}

void cli_print_completion(void)
{
    printf("%s    ,* | help,*) words='", opening);
    for (size_t i = 0; cli_command_at(i); i++)
        printf("%s ", cli_command_at(i)->name);
    puts("--help --version' ;;");
    for (size_t i = 0; cli_command_at(i); i++)
        print_cases(cli_command_at(i));
    fputs(closing, stdout);
}
