#include "formats/aiger.h"

#include <ctype.h>

#include "formats/scan.h"

/* The header's numbers, in order. */
enum { VARIABLES, INPUTS, LATCHES, OUTPUTS, ANDS, BAD, CONSTRAINTS, JUSTICE, FAIRNESS, FIELDS };

typedef struct {
    const char *at, *end;
    size_t line;
    bool binary;
    uint32_t header[FIELDS];
    kl_net *nets; /* by literal, plus 1; 0 until the literal is met */
    kl_netlist *netlist;
    kl_error *err;
} reader;

#define REFUSE(r, ...) kl_fail_at((r)->err, (r)->netlist->path, (r)->line, __VA_ARGS__)

static bool at_digit(reader *r)
{
    r->at += strspn(r->at, " \t");
    return isdigit((unsigned char)*r->at);
}

static kl_status read_number(reader *r, uint32_t *number)
{
    if (!at_digit(r))
        return REFUSE(r, r->at == r->end ? "the file is cut short" : "expected a number");
    for (*number = 0; isdigit((unsigned char)*r->at); r->at++) {
        *number = *number * 10 + (uint32_t)(*r->at - '0');
        if (*number > 2U * KL_MAX_NETS + 1)
            return REFUSE(r, "a number is past the limit of %d nets", KL_MAX_NETS);
    }
    return KL_OK;
}

static kl_status end_line(reader *r)
{
    r->at += strspn(r->at, " \t");
    if (r->at == r->end)
        return KL_OK;
    r->at += r->at[0] == '\r' && r->at[1] == '\n';
    if (!kl_ends_line(r->at))
        return REFUSE(r, "expected the end of the line");
    r->at++;
    r->line++;
    if (!r->binary)
        r->at = kl_skip_space(r->at, &r->line);
    return KL_OK;
}

static kl_status net_of(reader *r, uint32_t literal, kl_net *net)
{
    if (literal / 2 > r->header[VARIABLES])
        return REFUSE(r, "literal %u is past the header's last variable", literal);
    if (!r->nets[literal]) {
        kl_net plain = KL_NONE;
        if (literal > 1 && literal % 2)
            KL_TRY(net_of(r, literal - 1, &plain));
        const kl_kind kind = literal < 2 ? KL_CONST0 + literal : literal % 2 ? KL_NOT : KL_UNDRIVEN;
        r->nets[literal] = kl_netlist_add(r->netlist, kind, &plain, kind == KL_NOT) + 1;
        KL_TRY(kl_check_size(r->netlist, r->line, r->err));
        r->netlist->gates.at[r->nets[literal] - 1].line = (uint32_t)r->line;
    }
    *net = r->nets[literal] - 1;
    return KL_OK;
}

static kl_status read_use(reader *r, kl_net *net)
{
    uint32_t literal;
    KL_TRY(read_number(r, &literal));
    return net_of(r, literal, net);
}

/* Binary files leave out the literal, which is that of `variable`. */
static kl_status read_definition(reader *r, uint32_t variable, uint32_t *literal, kl_net *net)
{
    *literal = 2 * variable;
    if (!r->binary)
        KL_TRY(read_number(r, literal));
    KL_TRY(net_of(r, *literal, net));
    if (r->netlist->gates.at[*net].kind != KL_UNDRIVEN)
        return REFUSE(r, "literal %u is constant, inverted or already defined", *literal);
    return KL_OK;
}

static kl_status read_header(reader *r)
{
    r->at = kl_skip_space(r->at, &r->line);
    r->binary = strncmp(r->at, "aig", 3) == 0;
    if (!r->binary && strncmp(r->at, "aag", 3) != 0)
        return REFUSE(r, "expected an AIGER header, which starts with 'aag' or 'aig'");
    r->at += 3;
    for (size_t field = 0; field < FIELDS && (field <= ANDS || at_digit(r)); field++)
        KL_TRY(read_number(r, &r->header[field]));
    const uint32_t *h = r->header, defined = h[INPUTS] + h[LATCHES] + h[ANDS];
    if (h[VARIABLES] > KL_MAX_NETS)
        return REFUSE(r, "more than the limit of %d nets", KL_MAX_NETS);
    if (r->binary ? h[VARIABLES] != defined : h[VARIABLES] < defined)
        return REFUSE(r, "the header's counts do not add up");
    if (h[CONSTRAINTS] || h[JUSTICE] || h[FAIRNESS])
        return REFUSE(r, "constraints, justice and fairness are not part of a circuit");
    if (h[LATCHES] + h[OUTPUTS] + h[ANDS] + h[BAD] > (size_t)(r->end - r->at))
        return REFUSE(r, "the file is cut short");
    return end_line(r);
}

static kl_status read_latch(reader *r, uint32_t variable)
{
    kl_flop flop = {.clock = KL_NONE, .clear = KL_NONE, .preset = KL_NONE};
    uint32_t literal, initial = 0;
    KL_TRY(read_definition(r, variable, &literal, &flop.q));
    KL_TRY(read_use(r, &flop.d));
    if (at_digit(r))
        KL_TRY(read_number(r, &initial));
    if (initial > 1 && initial != literal)
        return REFUSE(r, "a latch starts at 0, 1 or its own literal");
    flop.initial = (int8_t)(initial > 1 ? -1 : (int)initial);
    kl_netlist_declare_flop(r->netlist, flop);
    return end_line(r);
}

/* Steps `*literal` down by the next variable-length number. */
static kl_status read_delta(reader *r, uint32_t *literal, kl_net *net)
{
    uint64_t delta = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
        if (r->at == r->end || shift > 28)
            return REFUSE(r, "the binary gates are cut short or damaged");
        byte = (unsigned char)*r->at++;
        delta |= (uint64_t)(byte & 0x7f) << shift;
    }
    if (delta > *literal)
        return REFUSE(r, "the binary gates are damaged");
    *literal -= (uint32_t)delta;
    return net_of(r, *literal, net);
}

static kl_status read_and(reader *r, uint32_t variable)
{
    uint32_t literal;
    kl_net net, fanins[2];
    KL_TRY(read_definition(r, variable, &literal, &net));
    for (size_t pin = 0; pin < 2; pin++)
        KL_TRY(r->binary ? read_delta(r, &literal, &fanins[pin]) : read_use(r, &fanins[pin]));
    kl_netlist_define(r->netlist, net, KL_AND, fanins, 2);
    return r->binary ? KL_OK : end_line(r);
}

static kl_status read_body(reader *r)
{
    uint32_t variable = 1, literal;
    kl_net net;
    for (uint32_t i = 0; i < r->header[INPUTS]; i++) {
        KL_TRY(read_definition(r, variable++, &literal, &net));
        kl_netlist_declare_input(r->netlist, net, KL_INPUT);
        KL_TRY(r->binary ? KL_OK : end_line(r));
    }
    for (uint32_t i = 0; i < r->header[LATCHES]; i++)
        KL_TRY(read_latch(r, variable++));
    for (uint32_t i = 0; i < r->header[OUTPUTS] + r->header[BAD]; i++) {
        KL_TRY(read_use(r, &net));
        kl_netlist_declare_output(r->netlist, net, KL_NONE);
        KL_TRY(end_line(r));
    }
    for (uint32_t i = 0; i < r->header[ANDS]; i++)
        KL_TRY(read_and(r, variable++));
    return kl_check_size(r->netlist, r->line, r->err);
}

static kl_status name_net(reader *r, kl_net net, uint32_t name)
{
    const char *text = kl_names_text(&r->netlist->names, name);
    if (r->netlist->net_of_name.at[name] != KL_NONE)
        return REFUSE(r, "two inputs or latches are named '%s'", text);
    kl_netlist_set_name(r->netlist, net, text);
    return KL_OK;
}

/* Yosys lists all of a latch's names on one line. Its other files use the one in the top module. */
static kl_word outermost_name(kl_word names)
{
    for (const char *at = names.text; at < names.text + names.length;) {
        const kl_word name = {at, strcspn(at, " \t\r\n")};
        if (!memchr(name.text, '.', name.length))
            return name;
        at += name.length + strspn(at + name.length, " \t");
    }
    return (kl_word){names.text, strcspn(names.text, " \t\r\n")};
}

static kl_status read_symbol(reader *r)
{
    kl_netlist *netlist = r->netlist;
    const char type = *r->at++;
    const size_t field = type == 'i' ? INPUTS : type == 'l' ? LATCHES : type == 'b' ? BAD : OUTPUTS;
    uint32_t index;
    if (field == OUTPUTS && type != 'o')
        return REFUSE(r, "expected a symbol, such as 'i0 name', or the comment");
    KL_TRY(read_number(r, &index));
    r->at += strspn(r->at, " \t");
    kl_word text = {r->at, strcspn(r->at, "\r\n")};
    while (text.length && isblank((unsigned char)text.text[text.length - 1]))
        text.length--;
    if (field == LATCHES)
        text = outermost_name(text);
    r->at += strcspn(r->at, "\r\n");
    if (index >= r->header[field] || !text.length)
        return REFUSE(r, "the symbol %c%u has no name or no place", type, index);
    const uint32_t name = kl_netlist_intern(netlist, text.text, text.length);
    KL_TRY(kl_check_size(netlist, r->line, r->err));
    if (field == INPUTS)
        KL_TRY(name_net(r, netlist->input_ports.at[index], name));
    else if (field == LATCHES)
        KL_TRY(name_net(r, netlist->flops.at[index].q, name));
    else
        netlist->output_ports.at[index + (field == BAD ? r->header[OUTPUTS] : 0)].name = name;
    return end_line(r);
}

/* As ABC names them, so that its conversions of the same file match by name. */
static const char *default_name(char name[static 32], const char *prefix, size_t index,
                                size_t count)
{
    const int digits = snprintf(name, 32, "%u", (unsigned)count - 1);
    snprintf(name, 32, "%s%0*u", prefix, KL_MIN(digits, 10), (unsigned)index);
    return name;
}

static void name_the_rest(kl_netlist *netlist)
{
    char name[32];
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        if (!kl_net_name(netlist, netlist->input_ports.at[i]))
            kl_name_freely(netlist, netlist->input_ports.at[i],
                           default_name(name, "pi", i, netlist->input_ports.count));
    for (size_t i = 0; i < netlist->flops.count; i++)
        if (!kl_net_name(netlist, netlist->flops.at[i].q))
            kl_name_freely(netlist, netlist->flops.at[i].q,
                           default_name(name, "lo", i, netlist->flops.count));
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        if (netlist->output_ports.at[i].name == KL_NONE) {
            default_name(name, "po", i, netlist->output_ports.count);
            netlist->output_ports.at[i].name = kl_netlist_intern(netlist, name, strlen(name));
        }
}

kl_status kl_aiger_parse(const kl_text *text, kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    reader r = {text->bytes, text->bytes + text->size, 1, .netlist = netlist, .err = err};
    KL_TRY(read_header(&r));
    r.nets = KL_NEW(&scratch, kl_net, 2 * (size_t)r.header[VARIABLES] + 2);
    if (!r.nets)
        return kl_no_memory(err);
    KL_TRY(read_body(&r));
    for (uint32_t literal = 2; literal / 2 <= r.header[VARIABLES]; literal += 2)
        if (r.nets[literal] && netlist->gates.at[r.nets[literal] - 1].kind == KL_UNDRIVEN)
            return kl_fail_at(err, netlist->path, netlist->gates.at[r.nets[literal] - 1].line,
                              "literal %u is used but never defined", literal);
    while ((r.at = kl_skip_space(r.at, &r.line)) < r.end && *r.at != 'c')
        KL_TRY(read_symbol(&r));
    name_the_rest(netlist);
    return KL_OK;
}
