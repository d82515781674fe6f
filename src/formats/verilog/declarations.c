/* Ports and wires. */
#include "formats/verilog/parser.h"

typedef struct {
    kl_symbol shape;
    bool reg;
    int supply; /* 0 or 1, or -1 for none */
    kl_word attributes;
} declaration;

static bool at_direction(const kl_parser *p)
{
    return kl_at_keyword(p, "input") || kl_at_keyword(p, "output") || kl_at_keyword(p, "inout");
}

static bool at_net_type(const kl_parser *p)
{
    return kl_at_keyword(p, "wire") || kl_at_keyword(p, "reg") || kl_at_keyword(p, "tri") ||
           kl_at_keyword(p, "logic") || kl_at_keyword(p, "supply0") || kl_at_keyword(p, "supply1");
}

bool kl_at_declaration(const kl_parser *p)
{
    return at_net_type(p) || at_direction(p);
}

static kl_status read_type(kl_parser *p, declaration *d)
{
    *d = (declaration){.supply = -1, .attributes = p->token.attributes};
    d->shape.input = kl_take_keyword(p, "input");
    d->shape.output = kl_take_keyword(p, "output");
    d->shape.inout = kl_take_keyword(p, "inout");
    d->reg = kl_at_keyword(p, "reg") || kl_at_keyword(p, "logic");
    d->supply = kl_at_keyword(p, "supply0") ? 0 : kl_at_keyword(p, "supply1") ? 1 : -1;
    if (at_net_type(p))
        kl_lexer_next(&p->token);
    if (kl_at_keyword(p, "integer"))
        return KL_BEHAVIOURAL(p);
    d->shape.is_signed = kl_take_keyword(p, "signed");
    KL_TRY(kl_read_range(p, &d->shape));
    return p->token.kind == '[' ? KL_BEHAVIOURAL(p) : kl_skip_delay(p);
}

static bool is_port(const kl_symbol *symbol)
{
    return symbol->input || symbol->output || symbol->inout;
}

static kl_status shape_symbol(kl_parser *p, kl_word name, kl_symbol *symbol, const kl_symbol *shape)
{
    kl_verilog_scope *s = &p->scope;
    symbol->is_signed |= shape->is_signed;
    if (!shape->bus ||
        (symbol->bus && symbol->left == shape->left && symbol->right == shape->right))
        return KL_OK;
    if (symbol->bus || s->symbol_nets.at[symbol->first] != KL_NONE ||
        (!memchr(name.text, '[', name.length) &&
         kl_names_find(&p->body->names, name.text, name.length) != KL_NONE))
        return KL_REFUSE(p, "'%.*s' was already declared or used with another width",
                         KL_QUOTE(name));
    const uint32_t width = kl_symbol_width(shape);
    KL_TRY(kl_spend(p, width));
    if (!KL_RESERVE(&s->pool, s->symbol_nets, s->symbol_nets.count + width))
        return kl_no_memory(p->err);
    symbol->bus = s->has_buses = true;
    symbol->left = shape->left;
    symbol->right = shape->right;
    symbol->first = (uint32_t)s->symbol_nets.count;
    memset(s->symbol_nets.at + symbol->first, 0xff, width * sizeof(kl_net));
    s->symbol_nets.count += width;
    return KL_OK;
}

/* A bus declares its bits from left to right. */
static kl_status declare_port(kl_parser *p, kl_word name, uint32_t id, const kl_symbol *shape)
{
    kl_symbol *symbol = &p->scope.symbols.at[id];
    if (!symbol->listed)
        return KL_REFUSE(p,
                         "'%.*s' is declared as a port, but the module's header does not list it",
                         KL_QUOTE(name));
    if (symbol->output && shape->output && symbol->repeats)
        symbol->repeats--;
    else if (symbol->inout || (symbol->input && !shape->output) ||
             (symbol->output && !shape->input))
        return KL_REFUSE(p, "port '%.*s' is declared twice", KL_QUOTE(name));
    symbol->input |= shape->input;
    symbol->output |= shape->output;
    symbol->inout |= shape->inout;
    for (uint32_t bit = kl_symbol_width(symbol); bit-- > 0;) {
        const kl_net net = kl_symbol_net(p, id, bit);
        KL_TRY(kl_spend(p, 1));
        if (shape->input) {
            KL_TRY(kl_claim_driver(p->body, net, p->token.line, p->err));
            kl_netlist_declare_input(p->body, net, KL_INPUT);
        } else if (shape->output) {
            kl_netlist_declare_output(p->body, net, p->body->gates.at[net].name);
        } else {
            KL_PUSH(&p->body->pool, p->module->inouts, net);
        }
    }
    return KL_OK;
}

/* Yosys states a flip-flop's initial value as (* init = 4'h0 *) on its wire. */
static kl_status read_initial_attribute(kl_parser *p, kl_word attributes, uint32_t target)
{
    const kl_lexer resume = p->token;
    uint32_t value;
    p->token.at = attributes.text + strlen(" init = ");
    kl_lexer_next(&p->token);
    const bool number = p->token.kind == KL_TOKEN_NUMBER;
    KL_TRY(number ? kl_read_number(p, &value) : KL_OK);
    p->token = resume;
    return number ? kl_assign_initial(p, target, value) : KL_OK;
}

static kl_status read_value(kl_parser *p, const declaration *d, kl_word name)
{
    const size_t line = p->token.line;
    uint32_t target, value;
    KL_TRY(kl_term_of_name(p, name, &target));
    if (d->attributes.length)
        KL_TRY(read_initial_attribute(p, d->attributes, target));
    if (kl_take(p, '=')) {
        KL_TRY(kl_read_expression(p, &value));
        return d->reg ? kl_assign_initial(p, target, value) : kl_assign(p, target, value, line);
    }
    if (d->supply < 0)
        return KL_OK;
    const size_t first = p->scope.signals.count;
    for (uint32_t bit = 0; bit < p->scope.terms.at[target].width; bit++)
        KL_PUSH(&p->scope.pool, p->scope.signals, KL_SIGNAL_0 + d->supply);
    KL_TRY(kl_term_of_signals(p, first, &value));
    return kl_assign(p, target, value, line);
}

static kl_status list_port(kl_parser *p, kl_word name)
{
    uint32_t id;
    KL_TRY(kl_symbol_of(p, name, &id));
    p->scope.symbols.at[id].repeats += p->scope.symbols.at[id].listed;
    p->scope.symbols.at[id].listed = true;
    KL_PUSH(&p->scope.pool, p->scope.listed, id);
    return KL_OK;
}

/* A plain wire leaves no trace, since a net may be used without one. */
static kl_status read_declared_name(kl_parser *p, const declaration *d, bool in_header)
{
    kl_word name = p->token.word;
    if (in_header && kl_at_name(p))
        KL_TRY(list_port(p, name));
    if (kl_at_name(p) && (d->shape.bus || d->shape.is_signed || is_port(&d->shape))) {
        uint32_t id;
        KL_TRY(kl_symbol_of(p, name, &id));
        KL_TRY(shape_symbol(p, name, &p->scope.symbols.at[id], &d->shape));
        p->scope.has_buses |= d->shape.is_signed;
        if (is_port(&d->shape))
            KL_TRY(declare_port(p, name, id, &d->shape));
    }
    KL_TRY(kl_read_name(p, &name));
    if (p->token.kind == '[')
        return KL_BEHAVIOURAL(p);
    const bool valued = p->token.kind == '=' || d->supply >= 0 || d->attributes.length;
    return valued ? read_value(p, d, name) : KL_OK;
}

kl_status kl_read_declaration(kl_parser *p)
{
    declaration d;
    KL_TRY(read_type(p, &d));
    do
        KL_TRY(read_declared_name(p, &d, false));
    while (kl_take(p, ','));
    return kl_take(p, ';') ? KL_OK : KL_EXPECTED(p, "',' or ';'");
}

static kl_status read_listed_port(kl_parser *p)
{
    kl_word name;
    if (p->token.kind == '.' || p->token.kind == '{')
        return KL_BEHAVIOURAL(p);
    KL_TRY(kl_read_name(p, &name));
    return list_port(p, name);
}

kl_status kl_read_header(kl_parser *p)
{
    if (p->token.kind == '#')
        return KL_BEHAVIOURAL(p);
    if (kl_take(p, '(')) {
        declaration d = {0};
        while (!kl_take(p, ')')) {
            if (at_direction(p))
                KL_TRY(read_type(p, &d));
            KL_TRY(is_port(&d.shape) ? read_declared_name(p, &d, true) : read_listed_port(p));
            if (!kl_take(p, ',') && p->token.kind != ')')
                return KL_EXPECTED(p, "',' or ')'");
        }
    }
    return kl_expect(p, ';');
}

kl_status kl_finish_ports(kl_parser *p)
{
    kl_module *module = p->module;
    kl_pool *pool = &p->body->pool;
    for (size_t i = 0; i < p->scope.listed.count; i++) {
        const uint32_t id = p->scope.listed.at[i];
        kl_symbol *symbol = &p->scope.symbols.at[id];
        const kl_word name = kl_word_of(kl_names_text(&p->scope.names, id));
        if (!is_port(symbol))
            return kl_fail_at(p->err, p->path, module->line,
                              "port '%s' is declared as neither input nor output", name.text);
        const kl_bundle port = {kl_design_word(p->design, name), (uint32_t)module->bits.count,
                                kl_symbol_width(symbol)};
        KL_TRY(kl_spend(p, port.width));
        for (uint32_t bit = 0; bit < port.width; bit++)
            KL_PUSH(pool, module->bits, kl_symbol_net(p, id, bit));
        KL_PUSH(pool, module->ports, port);
        if (symbol->listed)
            KL_PUSH(pool, p->body->header,
                    (kl_header_port){kl_word_copy(pool, name), symbol->left, symbol->right,
                                     symbol->bus});
        symbol->listed = false;
    }
    return kl_spend(p, 0);
}
