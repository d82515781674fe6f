/* Constants such as 1'b0, 8'hx3 and 12. */
#include "formats/verilog/parser.h"

#include <ctype.h>

enum { UNSIZED_WIDTH = 32 };

static kl_status refuse_number(kl_parser *p)
{
    return KL_REFUSE(p, "'%.*s' is not a number that can be read as bits", KL_QUOTE(p->token.word));
}

static uint32_t unknown_signal(char digit)
{
    return (digit | 0x20) == 'x'                   ? KL_SIGNAL_X
           : (digit | 0x20) == 'z' || digit == '?' ? KL_SIGNAL_Z
                                                   : 0;
}

static bool read_decimal(kl_word digits, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (!strchr("_ \t", digits.text[i]) &&
            (!isdigit((unsigned char)digits.text[i]) || __builtin_mul_overflow(*value, 10, value) ||
             __builtin_add_overflow(*value, digits.text[i] - '0', value)))
            return false;
    return true;
}

static void push_bits(kl_parser *p, uint64_t value, uint32_t unknown, unsigned count)
{
    for (unsigned bit = 0; bit < count; bit++)
        KL_PUSH(&p->scope.pool, p->scope.signals,
                unknown ? unknown : KL_SIGNAL_0 + (uint32_t)(value >> bit & 1));
}

static kl_status push_digits(kl_parser *p, kl_word digits, int base)
{
    uint64_t value = 0;
    if (base == 'd') {
        const uint32_t unknown = unknown_signal(*digits.text);
        if (!unknown && !read_decimal(digits, &value))
            return refuse_number(p);
        push_bits(p, value, unknown, 64 - __builtin_clzll(value | 1));
        return KL_OK;
    }
    const unsigned bits = base == 'b' ? 1 : base == 'o' ? 3 : 4;
    for (size_t i = digits.length; i-- > 0;) {
        const char digit = digits.text[i];
        if (digit == '_')
            continue;
        value = isdigit((unsigned char)digit) ? digit - '0' : (digit | 0x20) - 'a' + 10;
        if (!unknown_signal(digit) && value >> bits)
            return refuse_number(p);
        push_bits(p, value, unknown_signal(digit), bits);
    }
    return KL_OK;
}

kl_status kl_read_number(kl_parser *p, uint32_t *term)
{
    kl_ids *signals = &p->scope.signals;
    const kl_word word = p->token.word;
    const char *tick = memchr(word.text, '\'', word.length), *end = word.text + word.length;
    const char *at = tick ? tick + 1 : word.text;
    uint64_t width = 0;
    if (tick && !read_decimal((kl_word){word.text, (size_t)(tick - word.text)}, &width))
        return refuse_number(p);
    const bool is_signed = !tick || (at < end && (*at | 0x20) == 's');
    at += tick && is_signed;
    if (tick && (at == end || !strchr("bodh", *at | 0x20)))
        return KL_BEHAVIOURAL(p);
    const int base = tick ? *at++ | 0x20 : 'd';
    at += strspn(at, " \t");
    if (at >= end || *at == '_')
        return refuse_number(p);
    const size_t first = signals->count;
    KL_TRY(push_digits(p, (kl_word){at, (size_t)(end - at)}, base));
    if (!width)
        width = KL_MAX(signals->count - first + is_signed, (size_t)UNSIZED_WIDTH);
    KL_TRY(kl_spend(p, width));
    const uint32_t top = signals->at[signals->count - 1];
    while (signals->count < first + width && !p->scope.pool.failed)
        push_bits(p, 0, top >= KL_SIGNAL_X ? top : 0, 1);
    signals->count = KL_MIN(signals->count, first + width);
    KL_TRY(kl_term_of_signals(p, first, term));
    p->scope.terms.at[*term].is_signed =
        is_signed && signals->at[signals->count - 1] != KL_SIGNAL_0;
    kl_lexer_next(&p->token);
    return KL_OK;
}
