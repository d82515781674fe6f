#include "formats/verilog/parser.h"

void kl_set_behavioural(kl_parser *p)
{
    p->design->behavioural = true;
    kl_error_set(p->err, p->path, p->token.line, "'%.*s' is not structural Verilog",
                 KL_QUOTE(p->token.word));
}

void kl_set_expected(kl_parser *p, const char *what)
{
    const int kind = p->token.kind;
    if (kind == KL_TOKEN_END)
        kl_error_set(p->err, p->path, p->token.line, "expected %s but the file is cut short", what);
    else if (kind == KL_TOKEN_UNCLOSED)
        kl_error_set(p->err, p->path, p->token.line, "a comment is never closed");
    else if (kind >= 0x7f && kind < KL_TOKEN_WORD)
        kl_error_set(
            p->err, p->path, p->token.line,
            "expected %s but found a character outside ASCII, which only a comment may hold", what);
    else if (kind == KL_TOKEN_MACRO || kind == KL_TOKEN_BECOMES ||
             (kind < KL_TOKEN_WORD && strchr("+-*/%<>", kind)))
        kl_set_behavioural(p);
    else
        kl_error_set(p->err, p->path, p->token.line, "expected %s but found '%.*s'", what,
                     KL_QUOTE(p->token.word));
}

kl_status kl_read_name(kl_parser *p, kl_word *name)
{
    *name = p->token.word;
    if (!kl_at_name(p))
        return KL_EXPECTED(p, "a name");
    kl_lexer_next(&p->token);
    return KL_OK;
}

kl_status kl_read_index(kl_parser *p, int32_t *index)
{
    const bool negative = kl_take(p, '-');
    const kl_word digits = p->token.word;
    *index = 0;
    if (p->token.kind != KL_TOKEN_NUMBER || strspn(digits.text, "0123456789") != digits.length)
        return p->token.kind == KL_TOKEN_NUMBER || p->token.kind == '(' || kl_at_name(p)
                   ? KL_BEHAVIOURAL(p)
                   : KL_EXPECTED(p, "a number");
    for (size_t i = 0; i < digits.length; i++) {
        *index = *index * 10 + (digits.text[i] - '0');
        if (*index > KL_MAX_NETS)
            return KL_REFUSE(p, "the index %.*s is past the limit of %d nets", KL_QUOTE(digits),
                             KL_MAX_NETS);
    }
    *index = negative ? -*index : *index;
    kl_lexer_next(&p->token);
    return KL_OK;
}

kl_status kl_read_range(kl_parser *p, kl_symbol *shape)
{
    shape->left = shape->right = 0;
    shape->bus = kl_take(p, '[');
    if (!shape->bus)
        return KL_OK;
    KL_TRY(kl_read_index(p, &shape->left));
    KL_TRY(kl_expect(p, ':'));
    KL_TRY(kl_read_index(p, &shape->right));
    return kl_expect(p, ']');
}

kl_status kl_skip_delay(kl_parser *p)
{
    if (!kl_take(p, '#') || kl_take(p, KL_TOKEN_NUMBER))
        return KL_OK;
    if (!kl_take(p, '('))
        return KL_BEHAVIOURAL(p);
    while (kl_take(p, KL_TOKEN_NUMBER) || kl_take(p, ',') || kl_take(p, ':'))
        ;
    return kl_take(p, ')') ? KL_OK : KL_BEHAVIOURAL(p);
}

kl_status kl_spend(kl_parser *p, size_t bits)
{
    if (p->scope.pool.failed || p->design->pool.failed || p->body->pool.failed)
        return kl_no_memory(p->err);
    if (bits > p->bits_left || p->body->gates.count > KL_MAX_NETS)
        return KL_REFUSE(p, "more than the limit of %d nets", KL_MAX_NETS);
    p->bits_left -= bits;
    return KL_OK;
}

kl_status kl_symbol_of(kl_parser *p, kl_word name, uint32_t *id)
{
    kl_verilog_scope *s = &p->scope;
    *id = kl_names_intern(&s->names, name.text, name.length);
    s->pool.failed |= *id == KL_NONE;
    if (*id == s->symbols.count) {
        KL_PUSH(&s->pool, s->symbols, (kl_symbol){.first = (uint32_t)s->symbol_nets.count});
        KL_PUSH(&s->pool, s->symbol_nets, KL_NONE);
    }
    return kl_spend(p, 0);
}

/* `\a[0] ` and bit 0 of the bus `a` are different nets, so the later one gets another name. */
kl_net kl_symbol_net(kl_parser *p, uint32_t id, uint32_t bit)
{
    const kl_symbol *symbol = &p->scope.symbols.at[id];
    kl_net *net = &p->scope.symbol_nets.at[symbol->first + bit];
    if (*net != KL_NONE)
        return *net;
    const char *name = kl_names_text(&p->scope.names, id);
    if (!symbol->bus && !strchr(name, '['))
        return *net = kl_netlist_mention(p->body, name, strlen(name), p->token.line);
    KL_SCRATCH(scratch);
    if (symbol->bus)
        name = kl_pool_printf(&scratch, "%s[%d]", name,
                              symbol->right + (symbol->left < symbol->right ? -1 : 1) * (int)bit);
    *net = kl_netlist_add(p->body, KL_UNDRIVEN, NULL, 0);
    p->body->pool.failed |= scratch.failed;
    if (!p->body->pool.failed) {
        p->body->gates.at[*net].line = (uint32_t)p->token.line;
        kl_name_freely(p->body, *net, name);
    }
    return *net;
}
