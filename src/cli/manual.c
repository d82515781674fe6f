#include <string.h>

#include "cli/help.h"
#include "version.h"

static const char opening[] =
    ".TH KEYLENS 1 \"\" \"keylens " KL_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\nkeylens \\- audit, lock and harden gate\\-level netlists\n"
    ".SH SYNOPSIS\n.B keylens\n.I COMMAND\n\\&... [options]\n"
    ".SH DESCRIPTION\n" CLI_PURPOSE "\n"
    "It attacks the netlist as an adversary would, and judges what the attacks recover.\n"
    "It reads and writes Verilog, BENCH, BLIF and AIGER.\n"
    ".PP\nA key is a string of 0s and 1s, in the order in which the netlist declares its key "
    "inputs.\nGive it as digits or as\n.BR @FILE .\n"
    "An output file is written whole or not at all, and never over an input.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone, whatever the verdict. An interrupted search prints its best result so far.\n"
    ".TP\n.B 1\nA requested check failed.\n"
    ".TP\n.B 2\nBad usage or bad input.\n"
    ".TP\n.B 3\nA missing tool, a failed write, no memory, or an internal error.\n"
    ".TP\n.B 128+N\nSignal N came before there was a result, or came twice.\n"
    ".SH ENVIRONMENT\n.TP\n.B TMPDIR\nWhere ABC and Yosys work (default: /tmp).\n"
    ".SH EXAMPLES\n.EX\n"
    "keylens lock alu.v \\-\\-scheme xor \\-\\-bits 64 \\-o locked.v\n"
    "keylens audit locked.v \\-\\-oracle alu.v \\-\\-report audit.html\n.EE\n"
    ".SH SEE ALSO\nThe guide and the other pages, in\n.I share/doc/keylens\n"
    "under the installation's prefix.\n";

static void print_escaped(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++)
        if (*text == '\\')
            fputs("\\e", stdout);
        else
            printf("%s%c", *text == '-' ? "\\" : "", *text);
    fputs(after, stdout);
}

static void print_option(const kl_option *option)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    print_escaped("\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        print_escaped(" \\fI", option->value, "\\fR");
    print_escaped("\n\\&", cli_describe(option).text, "\n");
}

void cli_print_manual(void)
{
    fputs(opening, stdout);
    for (size_t c = 0; cli_command_at(c); c++) {
        const cli_command *command = cli_command_at(c);
        printf(".SS %s\n.B keylens %s\n", command->name, command->name);
        print_escaped("\\&", command->operands, " [options]\n");
        print_escaped(".PP\n\\&", command->summary, "\n");
        for (size_t i = 0; cli_option_at(command, i); i++)
            print_option(cli_option_at(command, i));
    }
    fputs(closing, stdout);
}
