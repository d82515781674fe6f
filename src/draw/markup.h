/* HTML and SVG on a stream. Whatever a user wrote goes through kl_escape, and so stays text. */
#ifndef KL_DRAW_MARKUP_H
#define KL_DRAW_MARKUP_H

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

/* Failures stick in the stream and the pool, for the owner to check at the end. */
typedef struct {
    FILE *stream;
    kl_pool pool; /* of the strings that the calls below return; never NULL, even on failure */
} kl_markup;

#define KL_MARKUP(name, file) KL_AUTO(kl_markup_free) kl_markup name = {.stream = (file)}

void kl_markup_free(kl_markup *m);

/* Neither escapes its arguments. */
void kl_put(kl_markup *m, const char *format, ...) KL_PRINTF(2);
#define kl_phrase(m, ...) kl_or_empty(kl_pool_printf(&(m)->pool, __VA_ARGS__))

static inline const char *kl_or_empty(const char *text)
{
    return text ? text : "";
}

/* Safe between tags and in a quoted attribute. */
const char *kl_escape(kl_markup *m, const char *text);

/* The same, with the middle of a text of over `letters` letters left out. */
const char *kl_escape_short(kl_markup *m, const char *text, size_t letters);

/* Counts UTF-8 sequences. */
size_t kl_letter_count(const char *text);

#endif
