#include "formats/verilog/parser.h"

static kl_status push_operand(kl_parser *p, uint32_t term)
{
    return KL_PUSH(&p->scope.pool, p->scope.stack, term) ? KL_OK : kl_no_memory(p->err);
}

static kl_status invert(kl_parser *p, bool single, uint32_t *term)
{
    KL_TRY(push_operand(p, *term));
    return kl_term_of_operands(p, KL_NOT, single, p->scope.stack.count - 1, term);
}

/* Appends the signals of a term at its own width. */
static kl_status push_signals(kl_parser *p, uint32_t term)
{
    const uint32_t width = p->scope.terms.at[term].width;
    KL_TRY(kl_spend(p, width));
    for (uint32_t bit = 0; bit < width; bit++) {
        uint32_t signal;
        KL_TRY(kl_term_signal(p, term, bit, &signal));
        KL_PUSH(&p->scope.pool, p->scope.signals, signal);
    }
    return KL_OK;
}

/* Joins all bits of a term with one gate. */
static kl_status reduce(kl_parser *p, kl_kind kind, uint32_t *term)
{
    kl_verilog_scope *s = &p->scope;
    if (s->terms.at[*term].width == 1) {
        KL_TRY(push_operand(p, *term));
        return kl_term_of_operands(p, KL_BUF, true, s->stack.count - 1, term);
    }
    const size_t base = s->stack.count;
    for (uint32_t bit = 0; bit < s->terms.at[*term].width; bit++) {
        uint32_t signal, operand;
        KL_TRY(kl_term_signal(p, *term, bit, &signal));
        KL_PUSH(&s->pool, s->signals, signal);
        KL_TRY(kl_spend(p, 8));
        KL_TRY(kl_term_of_signals(p, s->signals.count - 1, &operand));
        KL_TRY(push_operand(p, operand));
    }
    return kl_term_of_operands(p, kind, true, base, term);
}

/* One bit that says whether any of the term's is set. Only that bit may be asked for. */
static kl_status make_truth(kl_parser *p, uint32_t *term)
{
    return p->scope.terms.at[*term].width == 1 ? KL_OK : reduce(p, KL_OR, term);
}

static kl_status term_of_bits(kl_parser *p, uint32_t id, uint32_t low, uint32_t width,
                              uint32_t *term)
{
    const size_t first = p->scope.signals.count;
    KL_TRY(kl_spend(p, width));
    for (uint32_t bit = low; bit < low + width; bit++) {
        KL_PUSH(&p->scope.pool, p->scope.signals, kl_symbol_net(p, id, bit));
        KL_TRY(kl_spend(p, 0));
    }
    return kl_term_of_signals(p, first, term);
}

kl_status kl_term_of_name(kl_parser *p, kl_word name, uint32_t *term)
{
    kl_verilog_scope *s = &p->scope;
    uint32_t id = s->has_buses ? kl_names_find(&s->names, name.text, name.length) : KL_NONE;
    if (id == KL_NONE && memchr(name.text, '[', name.length))
        KL_TRY(kl_symbol_of(p, name, &id));
    if (id == KL_NONE) {
        KL_PUSH(&s->pool, s->signals,
                kl_netlist_mention(p->body, name.text, name.length, p->token.line));
        return kl_term_of_signals(p, s->signals.count - 1, term);
    }
    KL_TRY(term_of_bits(p, id, 0, kl_symbol_width(&s->symbols.at[id]), term));
    s->terms.at[*term].is_signed = s->symbols.at[id].is_signed;
    return KL_OK;
}

static kl_status read_select(kl_parser *p, kl_word name, uint32_t *term)
{
    int32_t left, right;
    KL_TRY(kl_read_index(p, &left));
    right = left;
    if (kl_take(p, ':'))
        KL_TRY(kl_read_index(p, &right));
    if (p->token.kind != ']')
        return KL_EXPECTED(p, "']'");
    const uint32_t id = kl_names_find(&p->scope.names, name.text, name.length);
    if (id == KL_NONE || !p->scope.symbols.at[id].bus)
        return KL_REFUSE(p, "'%.*s' is not declared as a bus", KL_QUOTE(name));
    const kl_symbol *bus = &p->scope.symbols.at[id];
    const int32_t step = bus->left < bus->right ? -1 : 1;
    const int32_t high = (left - bus->right) * step, low = (right - bus->right) * step;
    if (low < 0 || high < low || (uint32_t)high >= kl_symbol_width(bus))
        return KL_REFUSE(p, "[%d:%d] does not lie within '%.*s', which is [%d:%d]", left, right,
                         KL_QUOTE(name), bus->left, bus->right);
    KL_TRY(term_of_bits(p, id, (uint32_t)low, (uint32_t)(high - low) + 1, term));
    return kl_expect(p, ']');
}

static kl_status repeat(kl_parser *p, uint32_t count, uint32_t part, uint32_t *term)
{
    size_t times = 0;
    const kl_term number = p->scope.terms.at[count];
    for (uint32_t bit = number.width; bit-- > 0;) {
        const uint32_t signal = number.kind == KL_UNDRIVEN ? kl_signal_at(p, count, bit) : 0;
        if (signal != KL_SIGNAL_0 && signal != KL_SIGNAL_1)
            return KL_BEHAVIOURAL(p);
        times = KL_MIN(2 * times + (signal == KL_SIGNAL_1), (size_t)UINT32_MAX);
    }
    if (!times)
        return KL_BEHAVIOURAL(p);
    const size_t first = p->scope.signals.count;
    KL_TRY(kl_spend(p, times * p->scope.terms.at[part].width));
    while (times--)
        KL_TRY(push_signals(p, part));
    return kl_term_of_signals(p, first, term);
}

/* After the opening brace. */
static kl_status read_concatenation(kl_parser *p, uint32_t *term)
{
    kl_ids *stack = &p->scope.stack;
    const size_t base = stack->count;
    do {
        uint32_t part, repeated;
        KL_TRY(kl_read_expression(p, &part));
        if (stack->count == base && p->token.kind == '{') {
            KL_TRY(kl_read_expression(p, &repeated));
            KL_TRY(repeat(p, part, repeated, term));
            return kl_expect(p, '}');
        }
        KL_TRY(push_operand(p, part));
    } while (kl_take(p, ','));
    const size_t first = p->scope.signals.count;
    while (stack->count > base)
        KL_TRY(push_signals(p, stack->at[--stack->count]));
    KL_TRY(kl_term_of_signals(p, first, term));
    return kl_take(p, '}') ? KL_OK : KL_EXPECTED(p, "',' or '}'");
}

static kl_status read_primary(kl_parser *p, uint32_t *term)
{
    if (kl_at_name(p)) {
        const kl_word name = p->token.word;
        const size_t line = p->token.line;
        kl_lexer_next(&p->token);
        if (kl_take(p, '['))
            return read_select(p, name, term);
        if (p->token.kind == '(' || p->token.kind == '.')
            return KL_BEHAVIOURAL(p);
        const size_t next_line = p->token.line;
        p->token.line = line;
        KL_TRY(kl_term_of_name(p, name, term));
        p->token.line = next_line;
        return KL_OK;
    }
    if (p->token.kind == KL_TOKEN_NUMBER)
        return kl_read_number(p, term);
    if (kl_take(p, '{'))
        return read_concatenation(p, term);
    if (!kl_take(p, '('))
        return KL_EXPECTED(p, "a net or a constant");
    KL_TRY(kl_read_expression(p, term));
    return kl_expect(p, ')');
}

static kl_status descend(kl_parser *p, kl_status (*read)(kl_parser *, uint32_t *), uint32_t *term)
{
    if (p->depth == KL_MAX_NESTING)
        return KL_REFUSE(p, "an expression nests deeper than the limit of %d", KL_MAX_NESTING);
    p->depth++;
    KL_TRY(read(p, term));
    p->depth--;
    return KL_OK;
}

static kl_status read_unary(kl_parser *p, uint32_t *term)
{
    const int symbol = p->token.kind;
    const kl_kind kind = symbol == '&'                              ? KL_AND
                         : symbol == '|' || symbol == '!'           ? KL_OR
                         : symbol == '^' || symbol == KL_TOKEN_XNOR ? KL_XOR
                                                                    : KL_UNDRIVEN;
    if (kind == KL_UNDRIVEN && symbol != '~')
        return read_primary(p, term);
    /* ~& and ~| are single operators, whose result is one bit. */
    const bool joined = symbol == '~' && (*p->token.at == '&' || *p->token.at == '|');
    kl_lexer_next(&p->token);
    KL_TRY(descend(p, read_unary, term));
    if (symbol == '!')
        KL_TRY(make_truth(p, term));
    else if (symbol != '~')
        KL_TRY(reduce(p, kind, term));
    if (symbol == '~' || symbol == '!' || symbol == KL_TOKEN_XNOR)
        return invert(p, symbol != '~' || joined, term);
    return KL_OK;
}

/* From the loosest to the tightest; 0 for a token that joins nothing. */
typedef enum { NO_LEVEL, EITHER, BOTH, OR, XOR, AND, EQUALITY } level;

static level level_of(int kind)
{
    switch (kind) {
    case KL_TOKEN_EITHER:
        return EITHER;
    case KL_TOKEN_BOTH:
        return BOTH;
    case '|':
        return OR;
    case '^':
    case KL_TOKEN_XNOR:
        return XOR;
    case '&':
        return AND;
    case KL_TOKEN_EQUAL:
    case KL_TOKEN_UNEQUAL:
        return EQUALITY;
    default:
        return NO_LEVEL;
    }
}

static kl_status read_binary(kl_parser *p, level loosest, uint32_t *term);

/* A run of operators of one level, after its first operand, becomes one wide gate. */
static kl_status read_run(kl_parser *p, level run, uint32_t *term)
{
    static const kl_kind kinds[] = {[EITHER] = KL_OR, [BOTH] = KL_AND, [OR] = KL_OR,
                                    [XOR] = KL_XOR,   [AND] = KL_AND,  [EQUALITY] = KL_XOR};
    const size_t base = p->scope.stack.count;
    const bool logical = run <= BOTH, equal = p->token.kind == KL_TOKEN_EQUAL;
    bool inverted = false;
    for (bool more = true;;) {
        KL_TRY(logical ? make_truth(p, term) : KL_OK);
        KL_TRY(push_operand(p, *term));
        if (!more)
            break;
        inverted ^= p->token.kind == KL_TOKEN_XNOR;
        kl_lexer_next(&p->token);
        KL_TRY(read_binary(p, run + 1, term));
        more = run != EQUALITY && level_of(p->token.kind) == run;
    }
    KL_TRY(kl_term_of_operands(p, kinds[run] + inverted, logical, base, term));
    if (run == EQUALITY)
        KL_TRY(reduce(p, KL_OR, term));
    return equal ? invert(p, true, term) : KL_OK;
}

static kl_status read_binary(kl_parser *p, level loosest, uint32_t *term)
{
    KL_TRY(read_unary(p, term));
    for (level next; (next = level_of(p->token.kind)) >= loosest;)
        KL_TRY(read_run(p, next, term));
    return KL_OK;
}

static kl_status read_conditional(kl_parser *p, uint32_t *term)
{
    KL_TRY(read_binary(p, EITHER, term));
    if (!kl_take(p, '?'))
        return KL_OK;
    /* The condition is evaluated once, for all bits. */
    uint32_t select, high, low;
    KL_TRY(make_truth(p, term));
    const size_t first = p->scope.signals.count;
    KL_TRY(push_signals(p, *term));
    KL_TRY(kl_term_of_signals(p, first, &select));
    KL_TRY(kl_read_expression(p, &high));
    KL_TRY(kl_expect(p, ':'));
    KL_TRY(kl_read_expression(p, &low));
    KL_TRY(push_operand(p, select));
    KL_TRY(push_operand(p, low));
    KL_TRY(push_operand(p, high));
    return kl_term_of_operands(p, KL_MUX, false, p->scope.stack.count - 3, term);
}

kl_status kl_read_expression(kl_parser *p, uint32_t *term)
{
    return descend(p, read_conditional, term);
}

kl_status kl_read_target(kl_parser *p, uint32_t *term)
{
    KL_TRY(read_primary(p, term));
    const kl_term *target = &p->scope.terms.at[*term];
    for (uint32_t bit = 0; bit < target->width; bit++)
        if (target->kind != KL_UNDRIVEN || kl_signal_at(p, *term, bit) >= KL_SIGNAL_0)
            return KL_REFUSE(p, "only a net can be driven, not a constant or an expression");
    return KL_OK;
}
