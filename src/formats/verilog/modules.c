/* Modules and their items: gates, instances and assignments. */
#include "formats/verilog/verilog.h"

#include "formats/verilog/parser.h"

static kl_status read_assignments(kl_parser *p)
{
    KL_TRY(kl_skip_delay(p));
    do {
        const size_t line = p->token.line;
        uint32_t target, value;
        KL_TRY(kl_read_target(p, &target));
        KL_TRY(kl_expect(p, '='));
        KL_TRY(kl_read_expression(p, &value));
        KL_TRY(kl_assign(p, target, value, line));
    } while (kl_take(p, ','));
    return kl_expect(p, ';');
}

/* An instance's name and range, each optional, and its opening bracket. */
static kl_status read_instance_head(kl_parser *p, kl_word *name, uint32_t *copies)
{
    kl_symbol shape;
    *name = (kl_word){0};
    if (kl_at_name(p))
        KL_TRY(kl_read_name(p, name));
    KL_TRY(kl_read_range(p, &shape));
    *copies = kl_symbol_width(&shape);
    return kl_expect(p, '(');
}

/* The terminals are on the stack from `base` up; `buf` and `not` may have several outputs. */
static kl_status add_primitive(kl_parser *p, kl_kind kind, size_t base, uint32_t copy, size_t line)
{
    kl_ids *stack = &p->scope.stack;
    const size_t count = stack->count - base, outputs = kind <= KL_NOT ? count - 1 : 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t term = stack->at[base + i];
        kl_net net;
        KL_TRY(kl_term_net(p, term, p->scope.terms.at[term].width > 1 ? copy : 0, &net));
        KL_PUSH(&p->scope.pool, *stack, net);
    }
    KL_TRY(kl_spend(p, count));
    const kl_net *nets = stack->at + base + count;
    for (size_t i = 0; i < outputs; i++) {
        KL_TRY(kl_claim_driver(p->body, nets[i], line, p->err));
        kl_netlist_define(p->body, nets[i], kind, nets + outputs, count - outputs);
    }
    stack->count = base + count;
    return KL_OK;
}

static kl_status read_primitive(kl_parser *p, kl_kind kind)
{
    kl_ids *stack = &p->scope.stack;
    const size_t line = p->token.line, base = stack->count;
    kl_word name;
    uint32_t copies, term;
    KL_TRY(read_instance_head(p, &name, &copies));
    do {
        KL_TRY(kl_read_expression(p, &term));
        KL_PUSH(&p->scope.pool, *stack, term);
    } while (kl_take(p, ','));
    if (p->token.kind != ')')
        return KL_EXPECTED(p, "',' or ')'");
    if (stack->count - base < 2)
        return KL_REFUSE(p, "the gate has no input");
    for (uint32_t copy = 0; copy < copies; copy++)
        KL_TRY(add_primitive(p, kind, base, copy, line));
    stack->count = base;
    return kl_expect(p, ')');
}

static kl_status read_connection(kl_parser *p, bool named)
{
    kl_module *module = p->module;
    kl_bundle connection = {KL_NONE, (uint32_t)module->bits.count, 0};
    if (named) {
        kl_word pin;
        KL_TRY(kl_expect(p, '.'));
        KL_TRY(kl_read_name(p, &pin));
        connection.name = kl_design_word(p->design, pin);
        if (!kl_take(p, '('))
            return p->token.kind == ',' || p->token.kind == ')' ? KL_BEHAVIOURAL(p)
                                                                : KL_EXPECTED(p, "'('");
    }
    if (p->token.kind != ')' && p->token.kind != ',') {
        uint32_t term;
        KL_TRY(kl_read_expression(p, &term));
        connection.width = p->scope.terms.at[term].width;
        for (uint32_t bit = 0; bit < connection.width; bit++) {
            kl_net net;
            KL_TRY(kl_term_net(p, term, bit, &net));
            KL_PUSH(&p->body->pool, module->bits, net);
        }
    }
    KL_PUSH(&p->body->pool, module->connections, connection);
    return named ? kl_expect(p, ')') : KL_OK;
}

static kl_status read_instance(kl_parser *p, uint32_t type)
{
    kl_module *module = p->module;
    kl_instance instance = {.type = type,
                            .line = (uint32_t)p->token.line,
                            .first = (uint32_t)module->connections.count};
    KL_TRY(read_instance_head(p, &instance.name, &instance.copies));
    const bool named = p->token.kind == '.';
    for (bool more = p->token.kind != ')'; more; more = kl_take(p, ',')) {
        KL_TRY(read_connection(p, named));
        instance.count++;
    }
    KL_TRY(kl_spend(p, (size_t)instance.copies * sizeof instance / sizeof(kl_net)));
    for (; instance.copy < instance.copies; instance.copy++)
        KL_PUSH(&p->body->pool, module->instances, instance);
    return kl_take(p, ')') ? KL_OK : KL_EXPECTED(p, "',' or ')'");
}

static kl_status read_instances(kl_parser *p, kl_kind primitive)
{
    const uint32_t type = primitive ? KL_NONE : kl_design_word(p->design, p->token.word);
    kl_lexer_next(&p->token);
    KL_TRY(primitive ? kl_skip_delay(p) : p->token.kind == '#' ? KL_BEHAVIOURAL(p) : KL_OK);
    do
        KL_TRY(primitive ? read_primitive(p, primitive) : read_instance(p, type));
    while (kl_take(p, ','));
    return kl_expect(p, ';');
}

static kl_status skip_past(kl_parser *p, const char *keyword)
{
    while (!kl_take_keyword(p, keyword)) {
        if (p->token.kind == KL_TOKEN_END)
            return KL_EXPECTED(p, keyword);
        kl_lexer_next(&p->token);
    }
    return KL_OK;
}

static kl_kind primitive_named(kl_word word)
{
    static const char names[][5] = {"buf", "not", "and", "nand", "or", "nor", "xor", "xnor"};
    for (size_t i = 0; word.length < sizeof *names && i < KL_COUNT(names); i++)
        if (*word.text == *names[i] && kl_word_is(word, names[i]))
            return KL_BUF + (kl_kind)i;
    return KL_UNDRIVEN;
}

static kl_status read_item(kl_parser *p)
{
    const kl_word word = p->token.word;
    if (!kl_at_name(p))
        return kl_take(p, ';') ? KL_OK : KL_EXPECTED(p, "a declaration, a gate or endmodule");
    if (p->token.kind == KL_TOKEN_ESCAPED || *word.text < 'a' || primitive_named(word))
        return read_instances(p,
                              p->token.kind == KL_TOKEN_WORD ? primitive_named(word) : KL_UNDRIVEN);
    if (kl_at_declaration(p))
        return kl_read_declaration(p);
    if (kl_take_keyword(p, "assign"))
        return read_assignments(p);
    if (kl_take_keyword(p, "always") || kl_take_keyword(p, "always_ff") ||
        kl_take_keyword(p, "always_latch"))
        return kl_read_always(p);
    if (kl_take_keyword(p, "initial"))
        return kl_read_initial(p);
    if (kl_take_keyword(p, "specify"))
        return skip_past(p, "endspecify");
    if (kl_word_is(word, "module"))
        return KL_EXPECTED(p, "endmodule");
    if (kl_word_in(word, " parameter localparam defparam generate genvar function task integer for "
                         "if case always_comb typedef enum wand wor int bit "))
        return KL_BEHAVIOURAL(p);
    if (kl_word_in(word, " bufif0 bufif1 notif0 notif1 nmos pmos cmos tran tranif0 tranif1 trireg "
                         "tri0 tri1 pullup pulldown "))
        return KL_REFUSE(p, "'%.*s' is three-state or switch-level, not two-valued logic",
                         KL_QUOTE(word));
    return read_instances(p, KL_UNDRIVEN);
}

static kl_status read_module(kl_parser *p)
{
    const size_t line = p->token.line;
    kl_word name;
    KL_TRY(kl_read_name(p, &name));
    KL_TRY(kl_design_add_module(p->design, name, p->path, line, &p->module, p->err));
    kl_verilog_scope *s = &p->scope;
    p->body = &p->module->body;
    *s = (kl_verilog_scope){.constants = {KL_NONE, KL_NONE}, .lowering.netlist = p->body};
    KL_TRY(kl_read_header(p));
    while (!kl_at_keyword(p, "endmodule")) {
        s->terms.count = s->signals.count = s->operands.count = 0;
        KL_TRY(read_item(p));
    }
    KL_TRY(kl_finish_ports(p));
    kl_lexer_next(&p->token);
    return kl_take(p, ':') ? kl_read_name(p, &name) : KL_OK;
}

/* Files of cell models hold modules that a design never uses, so a fault waits until it matters. */
static kl_status put_aside(kl_parser *p)
{
    kl_module *module = p->module;
    module->problem = kl_pool_printf(&p->design->pool, "%s", p->err->message);
    module->behavioural = p->design->behavioural;
    if (!module->problem)
        return kl_no_memory(p->err);
    while (!kl_take_keyword(p, "endmodule")) {
        if (p->token.kind == KL_TOKEN_END || p->token.kind == KL_TOKEN_MACRO ||
            p->token.kind == KL_TOKEN_UNCLOSED || kl_at_keyword(p, "module")) {
            p->design->behavioural |= p->token.kind == KL_TOKEN_MACRO;
            return KL_BAD_INPUT;
        }
        kl_lexer_next(&p->token);
    }
    p->design->behavioural = false;
    p->depth = 0;
    return KL_OK;
}

static kl_status read_description(kl_parser *p)
{
    if (kl_take(p, ';'))
        return KL_OK;
    if (kl_take_keyword(p, "primitive"))
        return skip_past(p, "endprimitive");
    if (kl_word_in(p->token.word, " package interface typedef parameter localparam function "))
        return KL_BEHAVIOURAL(p);
    if (!kl_take_keyword(p, "module"))
        return KL_EXPECTED(p, "a module");
    p->module = NULL;
    const kl_status status = read_module(p);
    kl_names_free(&p->scope.names);
    kl_pool_free(&p->scope.pool);
    return status == KL_BAD_INPUT && p->module ? put_aside(p) : status;
}

kl_status kl_verilog_parse(const kl_text *text, const char *path, kl_design *design, kl_error *err)
{
    kl_parser p = {.token = {.at = text->bytes, .line = 1},
                   .path = path,
                   .design = design,
                   .bits_left = 2 * (size_t)KL_MAX_NETS + text->size,
                   .err = err};
    kl_lexer_next(&p.token);
    while (p.token.kind != KL_TOKEN_END)
        KL_TRY(read_description(&p));
    if (!design->modules.count)
        return KL_REFUSE(&p, "the file defines no module");
    if (p.unknowns)
        kl_notify(design->options, path, "%zu unknown (x) constants were read as 0", p.unknowns);
    return KL_OK;
}
