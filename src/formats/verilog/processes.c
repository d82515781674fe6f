/* The `always` and `initial` blocks that netlist writers use for flip-flops and latches: a list of
 * assignments, or one chain of `if`s over one target. Anything else is left to Yosys. */
#include "formats/verilog/parser.h"

enum { MOST_EDGES = 3, MOST_BRANCHES = 8 };

typedef struct {
    kl_net net; /* KL_NONE for no condition */
    bool low;
} condition;

typedef struct {
    condition when;
    uint32_t value;
} branch;

typedef struct {
    condition edges[MOST_EDGES];
    branch branches[MOST_BRANCHES];
    size_t edge_count, branch_count, line;
    uint32_t target;
} process;

static kl_status require(kl_parser *p, int kind)
{
    return kl_take(p, kind) ? KL_OK : KL_BEHAVIOURAL(p);
}

static bool at_assignment(const kl_parser *p)
{
    return p->token.kind == '{' || p->token.kind == KL_TOKEN_ESCAPED ||
           (p->token.kind == KL_TOKEN_WORD && *p->token.word.text != '$' &&
            !kl_word_in(p->token.word, " if else begin end case casex casez for while repeat "
                                       "forever unique priority integer reg assert "));
}

static kl_status read_condition(kl_parser *p, condition *c)
{
    uint32_t term;
    KL_TRY(kl_read_expression(p, &term));
    const kl_term *whole = &p->scope.terms.at[term];
    if (whole->width != 1)
        return KL_BEHAVIOURAL(p);
    c->low = whole->kind == KL_NOT;
    return kl_term_net(p, c->low ? p->scope.operands.at[whole->first] : term, 0, &c->net);
}

static kl_status read_events(kl_parser *p, process *block)
{
    if (!kl_take(p, '@') || kl_take(p, '*'))
        return KL_OK;
    KL_TRY(require(p, '('));
    if (kl_take(p, '*'))
        return require(p, ')');
    do {
        const bool falling = kl_take_keyword(p, "negedge");
        const bool edge = falling || kl_take_keyword(p, "posedge");
        if (edge ? block->edge_count == MOST_EDGES : block->edge_count > 0)
            return KL_BEHAVIOURAL(p);
        condition event;
        KL_TRY(read_condition(p, &event));
        event.low ^= falling;
        if (edge)
            block->edges[block->edge_count++] = event;
    } while (kl_take(p, ',') || kl_take_keyword(p, "or"));
    return require(p, ')');
}

static kl_status read_assignment(kl_parser *p, bool blocking, uint32_t *target, uint32_t *value)
{
    if (!at_assignment(p))
        return KL_BEHAVIOURAL(p);
    KL_TRY(kl_read_target(p, target));
    if (!blocking || !kl_take(p, '='))
        KL_TRY(require(p, KL_TOKEN_BECOMES));
    KL_TRY(kl_skip_delay(p));
    KL_TRY(kl_read_expression(p, value));
    return kl_expect(p, ';');
}

static bool same_nets(const kl_parser *p, uint32_t a, uint32_t b)
{
    const kl_term *terms = p->scope.terms.at;
    const uint32_t *signals = p->scope.signals.at;
    return terms[a].width == terms[b].width &&
           !memcmp(signals + terms[a].first, signals + terms[b].first,
                   terms[a].width * sizeof *signals);
}

static kl_status read_chain(kl_parser *p, process *block)
{
    block->branch_count = 0;
    block->line = p->token.line;
    for (bool more = true; more;) {
        if (block->branch_count == MOST_BRANCHES)
            return KL_BEHAVIOURAL(p);
        branch *next = &block->branches[block->branch_count++];
        next->when = (condition){KL_NONE, false};
        if (kl_take_keyword(p, "if")) {
            KL_TRY(kl_expect(p, '('));
            KL_TRY(read_condition(p, &next->when));
            KL_TRY(kl_expect(p, ')'));
        }
        const bool wrapped = next->when.net != KL_NONE || block->branch_count > 1
                                 ? kl_take_keyword(p, "begin")
                                 : false;
        uint32_t target;
        KL_TRY(read_assignment(p, !block->edge_count, &target, &next->value));
        if (block->branch_count == 1)
            block->target = target;
        if ((wrapped && !kl_take_keyword(p, "end")) || !same_nets(p, target, block->target))
            return KL_BEHAVIOURAL(p);
        more = next->when.net != KL_NONE && kl_take_keyword(p, "else");
    }
    return KL_OK;
}

static kl_net active_net(kl_parser *p, condition c)
{
    return c.low ? kl_add_marked(p->body, KL_NOT, KL_NETS(c.net), KL_FLOP_PART) : c.net;
}

/* The first `resets` branches must test edges, if there are any; the clock is what remains. */
static kl_status find_clock(kl_parser *p, const process *block, size_t resets, condition *clock)
{
    if (resets >= block->branch_count)
        return KL_BEHAVIOURAL(p);
    *clock = block->edge_count ? (condition){KL_NONE, false} : block->branches[resets].when;
    bool used[MOST_BRANCHES] = {0};
    size_t unmatched = 0;
    for (size_t edge = 0; edge < block->edge_count; edge++) {
        size_t i = 0;
        while (i < resets && (used[i] || block->branches[i].when.net != block->edges[edge].net ||
                              block->branches[i].when.low != block->edges[edge].low))
            i++;
        used[i] = true;
        if (i == resets && ++unmatched)
            *clock = block->edges[edge];
    }
    return clock->net == KL_NONE || unmatched > 1 ? KL_BEHAVIOURAL(p) : KL_OK;
}

static kl_status add_reset(kl_parser *p, const branch *reset, uint32_t bit, kl_flop *flop)
{
    uint32_t value;
    KL_TRY(kl_term_signal(p, reset->value, bit, &value));
    kl_net *pin = value == KL_SIGNAL_1 ? &flop->preset : &flop->clear;
    if ((value != KL_SIGNAL_0 && value != KL_SIGNAL_1) || *pin != KL_NONE)
        return KL_BEHAVIOURAL(p);
    *pin = active_net(p, reset->when);
    /* A flip-flop's clear wins, unless it is tested second. */
    if (pin == &flop->clear && flop->preset != KL_NONE) {
        const kl_net no_preset = kl_lower_inverse(&p->scope.lowering, flop->preset);
        *pin = KL_ADD_GATE(p->body, KL_AND, *pin, no_preset);
    }
    return KL_OK;
}

static kl_status add_data(kl_parser *p, const process *block, size_t resets, uint32_t bit,
                          kl_flop *flop)
{
    flop->d = flop->q;
    for (size_t i = block->branch_count; i-- > resets;) {
        const branch *b = &block->branches[i];
        kl_net value;
        KL_TRY(kl_term_net(p, b->value, bit, &value));
        if (b->when.net == KL_NONE || flop->latch)
            flop->d = value;
        else if (b->when.low)
            flop->d = KL_ADD_GATE(p->body, KL_MUX, b->when.net, value, flop->d);
        else
            flop->d = KL_ADD_GATE(p->body, KL_MUX, b->when.net, flop->d, value);
    }
    return KL_OK;
}

static kl_status add_flops(kl_parser *p, const process *block)
{
    const size_t resets = (block->edge_count ? block->edge_count : block->branch_count) - 1;
    condition clock;
    KL_TRY(find_clock(p, block, resets, &clock));
    for (uint32_t bit = 0; bit < p->scope.terms.at[block->target].width; bit++) {
        kl_flop flop = {.q = kl_signal_at(p, block->target, bit),
                        .clock = active_net(p, clock),
                        .clear = KL_NONE,
                        .preset = KL_NONE,
                        .initial = -1,
                        .latch = !block->edge_count};
        for (size_t i = 0; i < resets; i++)
            KL_TRY(add_reset(p, &block->branches[i], bit, &flop));
        KL_TRY(add_data(p, block, resets, bit, &flop));
        KL_TRY(kl_spend(p, 1));
        /* A block may assign a register twice, and the last one counts. */
        if (p->body->gates.at[flop.q].kind == KL_STATE)
            return KL_BEHAVIOURAL(p);
        KL_TRY(kl_claim_driver(p->body, flop.q, block->line, p->err));
        kl_netlist_declare_flop(p->body, flop);
    }
    return KL_OK;
}

kl_status kl_read_always(kl_parser *p)
{
    process block = {0};
    KL_TRY(read_events(p, &block));
    const bool wrapped = kl_take_keyword(p, "begin");
    do {
        KL_TRY(read_chain(p, &block));
        KL_TRY(add_flops(p, &block));
        /* In a latch's block, a later statement could complete the logic of an earlier one. */
        if (wrapped && !block.edge_count && !kl_at_keyword(p, "end"))
            return KL_BEHAVIOURAL(p);
    } while (wrapped && !kl_take_keyword(p, "end"));
    return KL_OK;
}

kl_status kl_read_initial(kl_parser *p)
{
    const bool wrapped = kl_take_keyword(p, "begin");
    for (bool first = true; wrapped ? !kl_take_keyword(p, "end") : first; first = false) {
        uint32_t target, value;
        KL_TRY(read_assignment(p, true, &target, &value));
        KL_TRY(kl_assign_initial(p, target, value));
    }
    return KL_OK;
}
