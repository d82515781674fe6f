/* What the parsers of text share. */
#ifndef KL_FORMATS_SCAN_H
#define KL_FORMATS_SCAN_H

#include <string.h>

#include "netlist/netlist.h"

/* Of brackets, statements, Liberty groups and modules within modules. */
enum { KL_MAX_NESTING = 1000 };

/* A stretch of a file's text. */
typedef struct {
    const char *text;
    size_t length;
} kl_word;

/* The arguments of "%.*s", cut to a length that suits a message. */
#define KL_QUOTE(word) (int)KL_MIN((word).length, 200), (word).text

static inline kl_word kl_word_of(const char *text)
{
    return (kl_word){text, strlen(text)};
}

/* An empty word stands for none, and matches nothing. */
static inline bool kl_words_match(kl_word a, kl_word b)
{
    return a.length == b.length && a.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool kl_word_is(kl_word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

static inline bool kl_word_is_any_case(kl_word word, const char *text)
{
    return word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

/* Whether `word` is in a list that starts and ends with a space, as " a b c ". */
bool kl_word_in(kl_word word, const char *list);

/* NULL where memory ran out. */
char *kl_word_copy(kl_pool *pool, kl_word word);

/* Whether a line ends at `at`: at LF, or at a CR that no LF follows. */
static inline bool kl_ends_line(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

/* Steps over blanks and comments in C's style, counting lines. Stops at a comment with no end. */
const char *kl_skip_space(const char *at, size_t *line);

/* Refuses a netlist that has run out of memory or passed KL_MAX_NETS. */
kl_status kl_check_size(const kl_netlist *netlist, size_t line, kl_error *err);

/* Refuses a net that already has a driver; otherwise records the line of its new one. */
kl_status kl_claim_driver(kl_netlist *netlist, kl_net net, size_t line, kl_error *err);

/* Names a net `name`, or `name_1`, `name_2`, ... where that is taken. */
void kl_name_freely(kl_netlist *netlist, kl_net net, const char *name);

/* The gate that BENCH and --camo mean by a name, in any case; KL_UNDRIVEN for none. */
kl_kind kl_kind_named(kl_word name);

#endif
