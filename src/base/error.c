#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void kl_error_set(kl_error *err, const char *path, size_t line, const char *format, ...)
{
    char cause[sizeof err->message / 4 * 3];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    if (path && line)
        snprintf(err->message, sizeof err->message, "%.480s:%zu: %s", path, line, cause);
    else if (path)
        snprintf(err->message, sizeof err->message, "%.480s: %s", path, cause);
    else
        snprintf(err->message, sizeof err->message, "%s", cause);

    /* Messages quote users' text, which must not drive their terminal. */
    for (char *c = err->message; *c; c++)
        if (iscntrl((unsigned char)*c) && *c != '\n')
            *c = '?';
}
