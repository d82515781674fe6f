#include "formats/bench.h"

#include <ctype.h>

typedef struct {
    const char *at;
    size_t line;
    kl_netlist *netlist;
    kl_camo *camo;
    kl_pool *scratch;
    kl_ids arguments;
    kl_error *err;
} reader;

enum { DFFRSE_PINS = 5 };

#define REFUSE(r, ...) kl_fail_at((r)->err, (r)->netlist->path, (r)->line, __VA_ARGS__)

static void skip_blanks(reader *r)
{
    while (*r->at == ' ' || *r->at == '\t' || *r->at == '\f')
        r->at++;
}

static bool take(reader *r, char wanted)
{
    skip_blanks(r);
    if (*r->at != wanted)
        return false;
    r->at++;
    return true;
}

static kl_word take_word(reader *r)
{
    static const bool ends[256] = {['('] = 1, [')'] = 1, [','] = 1, ['='] = 1, ['#'] = 1};
    skip_blanks(r);
    const char *start = r->at;
    while ((unsigned char)*r->at > ' ' && !ends[(unsigned char)*r->at])
        r->at++;
    return (kl_word){start, (size_t)(r->at - start)};
}

/* Steps over a comment and the line break, which is LF, CRLF or CR. */
static bool take_line_end(reader *r)
{
    if (take(r, '#'))
        r->at += strcspn(r->at, "\r\n");
    if (*r->at != '\r' && *r->at != '\n')
        return false;
    r->at += r->at[0] == '\r' && r->at[1] == '\n' ? 2 : 1;
    r->line++;
    return true;
}

static kl_status expected(reader *r, const char *what)
{
    skip_blanks(r);
    const kl_word found = {r->at, strcspn(r->at, "\r\n")};
    if (found.length)
        return REFUSE(r, "expected %s but found '%.*s'", what, KL_QUOTE(found));
    return REFUSE(r, "expected %s but the %s", what, *r->at ? "line ends" : "file is cut short");
}

static kl_status mention(reader *r, kl_word name, kl_net *net)
{
    *net = kl_netlist_mention(r->netlist, name.text, name.length, r->line);
    return kl_check_size(r->netlist, r->line, r->err);
}

/* Reads `a, b, c)`. Wide gates are sometimes wrapped after a comma. */
static kl_status read_arguments(reader *r)
{
    r->arguments.count = 0;
    if (take(r, ')'))
        return KL_OK;
    do {
        while (r->arguments.count && take_line_end(r))
            ;
        const kl_word name = take_word(r);
        if (!name.length)
            return expected(r, "a net name");
        kl_net net;
        KL_TRY(mention(r, name, &net));
        if (!KL_PUSH(r->scratch, r->arguments, net))
            return kl_no_memory(r->err);
    } while (take(r, ','));
    return take(r, ')') ? KL_OK : expected(r, "',' or ')'");
}

static kl_status read_ports(reader *r, bool inputs)
{
    KL_TRY(read_arguments(r));
    if (!r->arguments.count)
        return REFUSE(r, "the port has no name");
    for (size_t i = 0; i < r->arguments.count; i++) {
        const kl_net net = r->arguments.at[i];
        if (inputs) {
            KL_TRY(kl_claim_driver(r->netlist, net, r->line, r->err));
            kl_netlist_declare_input(r->netlist, net, KL_INPUT);
        } else {
            kl_netlist_declare_output(r->netlist, net, r->netlist->gates.at[net].name);
        }
    }
    return KL_OK;
}

static kl_status define_lut(reader *r, kl_net net, kl_word digits)
{
    const size_t width = r->arguments.count;
    if (width > KL_MAX_LUT_WIDTH)
        return REFUSE(r, "a LUT has %zu inputs; the limit is %d", width, KL_MAX_LUT_WIDTH);
    if (digits.length < 3 || strncasecmp(digits.text, "0x", 2) != 0)
        return REFUSE(r, "expected a table such as 0x8 after LUT");
    uint64_t table[KL_MAX_TABLE_WORDS];
    memset(table, 0, kl_table_words(width) * sizeof *table);
    for (size_t row = 0, i = digits.length - 1; i >= 2; i--, row += 4) {
        const int digit = tolower((unsigned char)digits.text[i]);
        if (!isxdigit(digit))
            return REFUSE(r, "the table '%.*s' is not hexadecimal", KL_QUOTE(digits));
        const uint64_t value = isdigit(digit) ? digit - '0' : digit - 'a' + 10;
        if (!value)
            continue;
        if ((row + 63 - __builtin_clzll(value)) >> width)
            return REFUSE(r, "the table '%.*s' is too long for %zu inputs", KL_QUOTE(digits),
                          width);
        table[row / 64] |= value << (row % 64);
    }
    kl_netlist_define_table(r->netlist, net, table, r->arguments.at, width);
    return KL_OK;
}

/* ABC writes DFFRSE(d, gnd, gnd, gnd, gnd) for a plain flip-flop. */
static kl_status define_flop(reader *r, kl_net net)
{
    for (size_t pin = 1; pin < r->arguments.count; pin++)
        if (strcasecmp(kl_net_name(r->netlist, r->arguments.at[pin]), "gnd") != 0)
            return REFUSE(r, "a DFFRSE must tie all pins but the first to gnd");
    kl_netlist_declare_flop(
        r->netlist, (kl_flop){net, r->arguments.at[0], KL_NONE, KL_NONE, KL_NONE, .initial = -1});
    return KL_OK;
}

static kl_status check_width(reader *r, kl_word name, kl_kind kind)
{
    const size_t width = r->arguments.count;
    if (kind >= KL_AND && kind <= KL_XNOR)
        return width ? KL_OK : REFUSE(r, "%.*s has no inputs", KL_QUOTE(name));
    size_t wanted = kind == KL_MUX ? 3 : kind != KL_CONST0 && kind != KL_CONST1;
    if (kind == KL_STATE && kl_word_is_any_case(name, "DFFRSE"))
        wanted = DFFRSE_PINS;
    if (kind != KL_LUT && width != wanted)
        return REFUSE(r, "%.*s takes %zu input%s, not %zu", KL_QUOTE(name), wanted,
                      wanted == 1 ? "" : "s", width);
    return KL_OK;
}

static kl_status read_gate(reader *r, kl_word target)
{
    kl_net net;
    KL_TRY(mention(r, target, &net));
    KL_TRY(kl_claim_driver(r->netlist, net, r->line, r->err));
    const kl_word name = take_word(r);
    if (!name.length)
        return expected(r, "a gate");
    kl_camo_cell *camo = kl_camo_find(r->camo, name);
    if (camo) {
        KL_TRY(take(r, '(') ? read_arguments(r) : expected(r, "'('"));
        return kl_camo_place(r->camo, camo, r->netlist, net, r->arguments.at, r->arguments.count,
                             r->err);
    }
    const kl_kind kind = kl_word_is_any_case(name, "DFFRSE") ? KL_STATE : kl_kind_named(name);
    if (kind == KL_UNDRIVEN)
        return REFUSE(r, "unknown gate '%.*s'%s", KL_QUOTE(name),
                      kl_word_is_any_case(name, "DELAY") ? ": a timing lock has no logic function"
                                                         : "");
    const kl_word digits = kind == KL_LUT ? take_word(r) : (kl_word){0};
    r->arguments.count = 0;
    if (take(r, '('))
        KL_TRY(read_arguments(r));
    else if (kind != KL_CONST0 && kind != KL_CONST1)
        return expected(r, "'('");
    KL_TRY(check_width(r, name, kind));
    if (kind == KL_LUT)
        return define_lut(r, net, digits);
    if (kind == KL_STATE)
        return define_flop(r, net);
    kl_netlist_define(r->netlist, net, kind, r->arguments.at, r->arguments.count);
    return KL_OK;
}

static kl_status read_statement(reader *r, kl_word first)
{
    if (take(r, '='))
        return read_gate(r, first);
    const bool input = kl_word_is_any_case(first, "INPUT");
    if (input || kl_word_is_any_case(first, "OUTPUT"))
        return take(r, '(') ? read_ports(r, input) : expected(r, "'('");
    r->at = first.text;
    return expected(r, "INPUT(net), OUTPUT(net) or net = GATE(...)");
}

/* Files use `gnd` and `vdd` without declaring them. */
static void define_supplies(kl_netlist *netlist)
{
    static const char *const names[] = {"gnd", "vdd", "GND", "VDD"};
    for (size_t i = 0; i < KL_COUNT(names); i++) {
        const kl_net net = kl_netlist_find(netlist, names[i]);
        if (net != KL_NONE && netlist->gates.at[net].kind == KL_UNDRIVEN)
            kl_netlist_define(netlist, net, i % 2 ? KL_CONST1 : KL_CONST0, NULL, 0);
    }
}

kl_status kl_bench_parse(const kl_text *text, kl_camo *camo, kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    reader r = {text->bytes, 1, netlist, camo, &scratch, .err = err};
    while (*r.at) {
        const kl_word first = take_word(&r);
        if (first.length)
            KL_TRY(read_statement(&r, first));
        if (!take_line_end(&r) && *r.at)
            return expected(&r, "the end of the line");
    }
    if (netlist->pool.failed)
        return kl_no_memory(err);
    if (!netlist->output_ports.count && !netlist->flops.count)
        return REFUSE(&r, "the file ends without declaring an output");
    define_supplies(netlist);
    return KL_OK;
}
