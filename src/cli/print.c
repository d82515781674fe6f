#include "cli/print.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "report/dump.h"

#define PROGRESS_PERIOD_SECONDS 0.1

static double progress_shown_at; /* 0 while no status line is on the screen */

kl_status cli_print_json(json_t *object, kl_error *err)
{
    KL_SCRATCH(scratch);
    const char *text = kl_json_dump(object, &scratch);
    json_decref(object);
    if (!text)
        return kl_no_memory(err);
    cli_progress_end();
    puts(text);
    return KL_OK;
}

void cli_note(const cli_args *args, const char *format, ...)
{
    if (cli_flag(args, "quiet"))
        return;
    char text[sizeof(kl_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kl_error printable;
    kl_error_set(&printable, NULL, 0, "%s", text);
    cli_progress_end();
    fprintf(stderr, "note: %s\n", printable.message);
}

void cli_progress(const cli_args *args, const char *format, ...)
{
    if (kl_now() - progress_shown_at < PROGRESS_PERIOD_SECONDS || cli_flag(args, "quiet") ||
        !isatty(STDERR_FILENO))
        return;
    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%s\033[K", line);
    progress_shown_at = kl_now();
}

void cli_progress_end(void)
{
    if (progress_shown_at > 0)
        fputs("\r\033[K", stderr);
    progress_shown_at = 0;
}
