/* Turns expressions into gates. No operator here carries between bits, so each bit stands alone. */
#include "formats/verilog/parser.h"

static kl_status add_term(kl_parser *p, kl_term added, uint32_t *term)
{
    *term = (uint32_t)p->scope.terms.count;
    KL_PUSH(&p->scope.pool, p->scope.terms, added);
    return kl_spend(p, 0);
}

kl_status kl_term_of_signals(kl_parser *p, size_t first, uint32_t *term)
{
    const uint32_t width = (uint32_t)(p->scope.signals.count - first);
    return add_term(p, (kl_term){KL_UNDRIVEN, (uint32_t)first, width, .width = width}, term);
}

kl_status kl_term_of_operands(kl_parser *p, kl_kind kind, bool single, size_t base, uint32_t *term)
{
    kl_verilog_scope *s = &p->scope;
    KL_TRY(kl_spend(p, 0));
    kl_term added = {kind, (uint32_t)s->operands.count, (uint32_t)(s->stack.count - base),
                     .single = single};
    for (size_t i = base; i < s->stack.count; i++) {
        const kl_term *operand = &s->terms.at[s->stack.at[i]];
        added.width = single ? 1 : KL_MAX(added.width, operand->width);
        added.height = KL_MAX(added.height, operand->height + 1);
        KL_PUSH(&s->pool, s->operands, s->stack.at[i]);
    }
    s->stack.count = base;
    if (added.height > KL_MAX_NESTING)
        return KL_REFUSE(p, "an expression nests deeper than the limit of %d", KL_MAX_NESTING);
    return add_term(p, added, term);
}

static kl_net net_of_signal(kl_parser *p, uint32_t signal)
{
    if (signal < KL_SIGNAL_0)
        return signal;
    if (signal == KL_SIGNAL_Z)
        return kl_netlist_mention(p->body, "high impedance", strlen("high impedance"),
                                  p->token.line);
    p->unknowns += signal == KL_SIGNAL_X;
    const bool value = signal == KL_SIGNAL_1;
    if (p->scope.constants[value] == KL_NONE)
        p->scope.constants[value] = kl_add_marked(p->body, KL_CONST0 + value, NULL, 0, KL_WIRING);
    return p->scope.constants[value];
}

/* One bit of a term: a gate over the nets on the stack, or for KL_UNDRIVEN just a signal. */
typedef struct {
    kl_kind kind;
    uint32_t signal;
} bit_value;

static kl_status evaluate(kl_parser *p, uint32_t number, uint32_t bit, bit_value *value)
{
    kl_verilog_scope *s = &p->scope;
    const kl_term term = s->terms.at[number];
    *value = (bit_value){KL_UNDRIVEN, KL_SIGNAL_0};
    if (term.kind == KL_UNDRIVEN || (term.single && bit)) {
        if (bit < term.width)
            value->signal = s->signals.at[term.first + bit];
        return bit >= term.width && term.is_signed ? KL_BEHAVIOURAL(p) : KL_OK;
    }
    if (term.kind == KL_NOT) {
        KL_TRY(evaluate(p, s->operands.at[term.first], bit, value));
        if (value->kind >= KL_BUF && value->kind <= KL_XNOR) {
            value->kind = kl_opposite_kind(value->kind);
            return KL_OK;
        }
        if (value->kind == KL_UNDRIVEN && value->signal >= KL_SIGNAL_0 &&
            value->signal <= KL_SIGNAL_1) {
            value->signal = KL_SIGNAL_0 + (value->signal == KL_SIGNAL_0);
            return KL_OK;
        }
        kl_net net = value->signal;
        if (value->kind == KL_MUX)
            net = kl_netlist_add(p->body, KL_MUX, s->stack.at + (s->stack.count -= 3), 3);
        value->kind = KL_NOT;
        KL_PUSH(&s->pool, s->stack, net_of_signal(p, net));
        return kl_spend(p, 1);
    }
    for (uint32_t i = 0; i < term.count; i++) {
        kl_net net;
        KL_TRY(kl_term_net(p, s->operands.at[term.first + i], term.kind == KL_MUX && !i ? 0 : bit,
                           &net));
        KL_PUSH(&s->pool, s->stack, net);
    }
    value->kind = term.kind;
    return kl_spend(p, term.count);
}

kl_status kl_term_signal(kl_parser *p, uint32_t term, uint32_t bit, uint32_t *signal)
{
    kl_ids *stack = &p->scope.stack;
    const size_t base = stack->count;
    bit_value value;
    KL_TRY(evaluate(p, term, bit, &value));
    if (value.kind == KL_UNDRIVEN)
        *signal = value.signal;
    else if (value.kind == KL_BUF)
        *signal = stack->at[base];
    else if (value.kind == KL_NOT)
        *signal = kl_lower_inverse(&p->scope.lowering, stack->at[base]);
    else
        *signal = kl_netlist_add(p->body, value.kind, stack->at + base, stack->count - base);
    stack->count = base;
    return KL_OK;
}

kl_status kl_term_net(kl_parser *p, uint32_t term, uint32_t bit, kl_net *net)
{
    KL_TRY(kl_term_signal(p, term, bit, net));
    *net = net_of_signal(p, *net);
    return kl_spend(p, 0);
}

static void define_wiring(kl_parser *p, kl_net net, uint32_t signal)
{
    p->unknowns += signal == KL_SIGNAL_X;
    if (signal == KL_SIGNAL_Z)
        return;
    if (signal < KL_SIGNAL_0)
        KL_DEFINE_GATE(p->body, net, KL_BUF, signal);
    else
        kl_netlist_define(p->body, net, KL_CONST0 + (signal == KL_SIGNAL_1), NULL, 0);
    p->body->gates.at[net].cell = KL_WIRING;
}

kl_status kl_assign(kl_parser *p, uint32_t target, uint32_t value, size_t line)
{
    kl_ids *stack = &p->scope.stack;
    const size_t base = stack->count;
    for (uint32_t bit = 0; bit < p->scope.terms.at[target].width; bit++) {
        const kl_net net = kl_signal_at(p, target, bit);
        bit_value result;
        KL_TRY(evaluate(p, value, bit, &result));
        if (result.kind == KL_UNDRIVEN && result.signal == net)
            continue;
        KL_TRY(kl_claim_driver(p->body, net, line, p->err));
        if (result.kind == KL_UNDRIVEN)
            define_wiring(p, net, result.signal);
        else
            kl_netlist_define(p->body, net, result.kind, stack->at + base, stack->count - base);
        stack->count = base;
    }
    return KL_OK;
}

kl_status kl_assign_initial(kl_parser *p, uint32_t target, uint32_t value)
{
    for (uint32_t bit = 0; bit < p->scope.terms.at[target].width; bit++) {
        uint32_t signal;
        KL_TRY(kl_term_signal(p, value, bit, &signal));
        if (signal < KL_SIGNAL_0)
            return KL_BEHAVIOURAL(p);
        if (signal <= KL_SIGNAL_1)
            KL_PUSH(&p->body->pool, p->module->starts_at[signal == KL_SIGNAL_1],
                    kl_signal_at(p, target, bit));
    }
    return KL_OK;
}
