#include "base/shell.h"

#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./_-"
#define QUOTED_QUOTE "'\\''"

const char *kl_shell_word(const char *text, kl_pool *pool)
{
    if (*text && !text[strspn(text, PLAIN)])
        return text;
    char *word = KL_NEW(pool, char, strlen(QUOTED_QUOTE) * strlen(text) + sizeof "''"), *end = word;
    if (!word)
        return "";
    *end++ = '\'';
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, QUOTED_QUOTE) : mempcpy(end, text, 1);
    *end = '\'';
    return word;
}
