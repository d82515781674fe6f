#ifndef KL_FORMATS_VERILOG_LEXER_H
#define KL_FORMATS_VERILOG_LEXER_H

#include "formats/scan.h"

/* A symbol of one character is its own kind. */
enum {
    KL_TOKEN_END,
    KL_TOKEN_WORD = 256, /* a keyword or a plain name */
    KL_TOKEN_ESCAPED,    /* without its backslash */
    KL_TOKEN_NUMBER,
    KL_TOKEN_XNOR,
    KL_TOKEN_BOTH,   /* && */
    KL_TOKEN_EITHER, /* || */
    KL_TOKEN_EQUAL,
    KL_TOKEN_UNEQUAL,
    KL_TOKEN_BECOMES, /* <= */
    KL_TOKEN_MACRO,   /* a directive that needs a preprocessor */
    KL_TOKEN_UNCLOSED,
};

typedef struct {
    int kind;
    kl_word word;
    size_t line;
    kl_word attributes; /* the last (* init = ... *) before this token */

    const char *at; /* after it */
} kl_lexer;

/* Moves to the next token, past comments, attributes and directives that change no logic. */
void kl_lexer_next(kl_lexer *lexer);

/* Whether Verilog can spell the name without escaping it. */
bool kl_verilog_is_plain(const char *name);

#endif
