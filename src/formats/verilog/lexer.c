#include "formats/verilog/lexer.h"

#include <ctype.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_name(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

static const char *end_of_name(const char *at)
{
    while (starts_name(*at) || is_digit(*at) || *at == '$')
        at++;
    return at;
}

/* Takes in 12, 1.5, 'hff and 8 'h ff alike. */
static const char *end_of_number(const char *at)
{
    at += strspn(at, "0123456789_.");
    const char *base = at + strspn(at, " \t");
    if (*base != '\'')
        return at;
    base += 1 + ((base[1] | 0x20) == 's');
    if (*base && strchr("bodhBODH", *base))
        base += 1 + strspn(base + 1, " \t");
    return base + strspn(base, "0123456789abcdefABCDEFxXzZ?_");
}

/* NULL where the attribute has no end. */
static const char *skip_attribute(kl_lexer *lexer, const char *at)
{
    const char *start = at + 2;
    size_t lines = 0;
    bool quoted = false;
    for (at = start; *at && (quoted || at[0] != '*' || at[1] != ')'); at++) {
        at += at[0] == '\\' && at[1] && quoted;
        quoted ^= *at == '"' && at[-1] != '\\';
        lines += kl_ends_line(at);
    }
    if (!*at)
        return NULL;
    if (strncmp(start, " init = ", strlen(" init = ")) == 0)
        lexer->attributes = (kl_word){start, (size_t)(at - start)};
    lexer->line += lines;
    return at + 2;
}

/* NULL where the directive matters. */
static const char *skip_directive(const char *at)
{
    const char *end = end_of_name(at + 1);
    const kl_word name = {at + 1, (size_t)(end - at - 1)};
    if (kl_word_in(name, " celldefine endcelldefine resetall nounconnected_drive "))
        return end;
    return kl_word_in(name, " timescale default_nettype ") ? end + strcspn(end, "\r\n") : NULL;
}

static const char *skip_to_token(kl_lexer *lexer)
{
    for (const char *at = lexer->at;;) {
        while (*at == ' ')
            at++;
        if (*at < ' ' || *at == '/')
            at = kl_skip_space(at, &lexer->line);
        const char *past = NULL;
        if (at[0] == '(' && at[1] == '*' && at[2 + strspn(at + 2, " \t")] != ')')
            past = skip_attribute(lexer, at);
        else if (*at == '`')
            past = skip_directive(at);
        if (!past)
            return at;
        at = past;
    }
}

static int kind_of_symbol(const char *at, size_t *length)
{
    static const struct {
        char text[4];
        int kind;
    } symbols[] = {{"~^", KL_TOKEN_XNOR},    {"^~", KL_TOKEN_XNOR},    {"&&", KL_TOKEN_BOTH},
                   {"||", KL_TOKEN_EITHER},  {"===", KL_TOKEN_EQUAL},  {"!==", KL_TOKEN_UNEQUAL},
                   {"==", KL_TOKEN_EQUAL},   {"!=", KL_TOKEN_UNEQUAL}, {"<=", KL_TOKEN_BECOMES},
                   {"/*", KL_TOKEN_UNCLOSED}};
    for (size_t i = 0; i < KL_COUNT(symbols); i++)
        if (*at == *symbols[i].text && !strncmp(at, symbols[i].text, strlen(symbols[i].text))) {
            *length = strlen(symbols[i].text);
            return symbols[i].kind;
        }
    return (unsigned char)*at;
}

void kl_lexer_next(kl_lexer *lexer)
{
    lexer->attributes.length = 0;
    const char *at = skip_to_token(lexer);
    size_t length = *at != '\0';
    if (*at == '(' || *at == ')' || *at == ',' || *at == '.' || *at == ';') {
        lexer->kind = (unsigned char)*at;
    } else if (starts_name(*at) || *at == '$') {
        lexer->kind = KL_TOKEN_WORD;
        length = (size_t)(end_of_name(at) - at);
    } else if (*at == '\\' && (unsigned char)at[1] > ' ') {
        lexer->kind = KL_TOKEN_ESCAPED;
        for (at++; (unsigned char)at[length] > ' ';)
            length++;
    } else if (is_digit(*at) || *at == '\'') {
        lexer->kind = KL_TOKEN_NUMBER;
        length = (size_t)(end_of_number(at) - at);
    } else if (*at == '`') {
        lexer->kind = KL_TOKEN_MACRO;
        length = (size_t)(end_of_name(at + 1) - at);
    } else {
        lexer->kind = kind_of_symbol(at, &length);
    }
    lexer->word = (kl_word){at, length};
    lexer->at = at + length;
}

bool kl_verilog_is_plain(const char *name)
{
    /* Verilog's keywords, and those of SystemVerilog that tools commonly reserve. */
    static const char keywords[] =
        " alias always always_comb always_ff always_latch and assert assign assume automatic "
        "before "
        "begin bind bins bit bool break buf bufif0 bufif1 byte case casex casez cell checker class "
        "clocking cmos config const constraint context continue cover cross deassign default "
        "defparam design disable dist do edge else end endcase endconfig endfunction endgenerate "
        "endmodule endprimitive endspecify endtable endtask enum event expect export extends "
        "extern final for force foreach forever fork function generate genvar global highz0 highz1 "
        "if iff ifnone import incdir include initial inout input inside instance int integer "
        "interface join large let liblist library local localparam logic longint macromodule "
        "matches medium module nand negedge new nmos nor noshowcancelled not notif0 notif1 null or "
        "output package packed parameter pmos posedge primitive priority program property "
        "protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand "
        "rcmos real realtime ref reg release repeat restrict return rnmos rpmos rtran rtranif0 "
        "rtranif1 scalared sequence shortint showcancelled signed small soft solve specify "
        "specparam static string strong strong0 strong1 struct super supply0 supply1 table tagged "
        "task this time tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union "
        "unique unsigned until use uwire var vectored virtual void wait wand weak weak0 weak1 "
        "while "
        "wire with within wone wor wreal xnor xor ";
    if (!starts_name(*name) || *end_of_name(name))
        return false;
    const bool may_be_keyword = islower((unsigned char)name[0]) && islower((unsigned char)name[1]);
    return !may_be_keyword || !kl_word_in(kl_word_of(name), keywords);
}
