#include "draw/markup.h"

#include <stdarg.h>
#include <string.h>

void kl_markup_free(kl_markup *m)
{
    kl_pool_free(&m->pool);
}

void kl_put(kl_markup *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(m->stream, format, arguments);
    va_end(arguments);
}

static const char *entity_of(char c)
{
    switch (c) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return (unsigned char)c < ' ' ? "?" : NULL;
    }
}

static const char *escape_bytes(kl_markup *m, const char *text, size_t size)
{
    char *escaped = KL_NEW(&m->pool, char, size *strlen("&quot;") + 1), *next = escaped;
    for (size_t i = 0; escaped && i < size; i++) {
        const char *entity = entity_of(text[i]);
        if (entity)
            next = stpcpy(next, entity);
        else
            *next++ = text[i];
    }
    return escaped ? escaped : "";
}

const char *kl_escape(kl_markup *m, const char *text)
{
    return escape_bytes(m, text, strlen(text));
}

static const char *skip_letters(const char *text, size_t letters)
{
    enum { MAX_LETTER_BYTES = 4 };
    for (; *text && letters; letters--) {
        text++;
        for (int byte = 1; byte < MAX_LETTER_BYTES && (*text & 0xc0) == 0x80; byte++)
            text++;
    }
    return text;
}

size_t kl_letter_count(const char *text)
{
    size_t count = 0;
    for (; *text; text = skip_letters(text, 1))
        count++;
    return count;
}

/* A hierarchical name differs from its neighbours at the end, so more of the end is kept. */
const char *kl_escape_short(kl_markup *m, const char *text, size_t letters)
{
    const size_t count = kl_letter_count(text), head = letters / 3, tail = letters - head - 1;
    if (count <= letters)
        return kl_escape(m, text);
    return kl_phrase(m, "%s&hellip;%s",
                     escape_bytes(m, text, (size_t)(skip_letters(text, head) - text)),
                     kl_escape(m, skip_letters(text, count - tail)));
}
