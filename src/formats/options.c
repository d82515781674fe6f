#include "formats/options.h"

#include <stdarg.h>
#include <stdio.h>

void kl_notify(const kl_format_options *options, const char *path, const char *format, ...)
{
    if (!options->notify)
        return;
    kl_error note;
    char text[sizeof note.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kl_error_set(&note, path, 0, "%s", text);
    options->notify(options->context, note.message);
}
