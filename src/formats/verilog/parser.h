/* The state that the parts of the Verilog reader share. */
#ifndef KL_FORMATS_VERILOG_PARSER_H
#define KL_FORMATS_VERILOG_PARSER_H

#include "formats/design.h"
#include "formats/verilog/lexer.h"
#include "netlist/lower.h"

/* A signal is a net or one of these. */
enum { KL_SIGNAL_0 = INT32_MAX - 4, KL_SIGNAL_1, KL_SIGNAL_X, KL_SIGNAL_Z };

/* A bus, a port, or a scalar whose name looks like a bit of a bus. Other scalars need no entry. */
typedef struct {
    int32_t left, right;
    bool bus, is_signed, listed, input, output, inout;
    uint32_t
        repeats;    /* further times that the header lists it, as ABC does for a repeated output */
    uint32_t first; /* in `symbol_nets` */
} kl_symbol;

/* A term of an expression, which is evaluated a bit at a time. */
typedef struct {
    kl_kind kind;          /* KL_UNDRIVEN for signals, or the gate over the operands */
    uint32_t first, count; /* in `signals`, lowest first, or in `operands` */
    uint32_t width, height;
    bool single;    /* its bits above the lowest are 0, however wide its operands */
    bool is_signed; /* only a term of signals can be */
} kl_term;

/* What belongs to the module in hand. */
typedef struct {
    kl_pool pool;
    kl_names names; /* numbered as `symbols` */
    KL_VECTOR(kl_symbol) symbols;
    kl_ids symbol_nets; /* KL_NONE until the bit is used */
    kl_ids listed;      /* the symbols in the header */
    bool has_buses;
    kl_net constants[2];
    kl_lowering lowering;

    /* Of the statement in hand. */
    KL_VECTOR(kl_term) terms;
    kl_ids signals, operands, stack;
} kl_verilog_scope;

typedef struct {
    kl_lexer token;
    const char *path;
    kl_design *design;
    kl_module *module;
    kl_netlist *body;
    kl_verilog_scope scope;
    size_t depth;
    size_t bits_left; /* bounds the work that wide buses make from little text */
    size_t unknowns;  /* x constants read as 0 */
    kl_error *err;
} kl_parser;

#define KL_REFUSE(p, ...) kl_fail_at((p)->err, (p)->path, (p)->token.line, __VA_ARGS__)

static inline bool kl_take(kl_parser *p, int kind)
{
    const bool found = p->token.kind == kind;
    if (found)
        kl_lexer_next(&p->token);
    return found;
}

static inline bool kl_at_keyword(const kl_parser *p, const char *keyword)
{
    return p->token.kind == KL_TOKEN_WORD && kl_word_is(p->token.word, keyword);
}

static inline bool kl_take_keyword(kl_parser *p, const char *keyword)
{
    return kl_at_keyword(p, keyword) && kl_take(p, KL_TOKEN_WORD);
}

/* Each fails at the token in hand, and is always KL_BAD_INPUT. The first is for what only Yosys
 * can read; the second becomes that where the token is an operator or a macro. */
void kl_set_behavioural(kl_parser *p);
void kl_set_expected(kl_parser *p, const char *what);
#define KL_BEHAVIOURAL(p) (kl_set_behavioural(p), KL_BAD_INPUT)
#define KL_EXPECTED(p, what) (kl_set_expected(p, what), KL_BAD_INPUT)

static inline kl_status kl_expect(kl_parser *p, char symbol)
{
    return kl_take(p, symbol) ? KL_OK : KL_EXPECTED(p, ((char[]){'\'', symbol, '\'', '\0'}));
}

static inline bool kl_at_name(const kl_parser *p)
{
    return p->token.kind == KL_TOKEN_WORD || p->token.kind == KL_TOKEN_ESCAPED;
}

kl_status kl_read_name(kl_parser *p, kl_word *name);

/* A decimal number in a range or an index. */
kl_status kl_read_index(kl_parser *p, int32_t *index);

/* Reads `[left:right]` where there is one. */
kl_status kl_read_range(kl_parser *p, kl_symbol *shape);
kl_status kl_skip_delay(kl_parser *p);

/* Counts `bits` against the limit, and reports memory that has run out. */
kl_status kl_spend(kl_parser *p, size_t bits);

static inline uint32_t kl_symbol_width(const kl_symbol *symbol)
{
    return (uint32_t)(KL_MAX(symbol->left, symbol->right) - KL_MIN(symbol->left, symbol->right)) +
           1;
}

/* The symbol's number, adding it as a scalar where it is new. */
kl_status kl_symbol_of(kl_parser *p, kl_word name, uint32_t *id);

/* The net of a symbol's bit, counted from the right. */
kl_net kl_symbol_net(kl_parser *p, uint32_t id, uint32_t bit);

/* declarations.c */
kl_status kl_read_header(kl_parser *p);
bool kl_at_declaration(const kl_parser *p);
kl_status kl_read_declaration(kl_parser *p);
kl_status kl_finish_ports(kl_parser *p);

/* expressions.c and numbers.c give the number of a term. */
kl_status kl_read_expression(kl_parser *p, uint32_t *term);
kl_status kl_term_of_name(kl_parser *p, kl_word name, uint32_t *term);
kl_status kl_read_number(kl_parser *p, uint32_t *term);

/* An expression that only names nets. */
kl_status kl_read_target(kl_parser *p, uint32_t *term);

/* terms.c. Makes a term of the signals from `first` on. */
kl_status kl_term_of_signals(kl_parser *p, size_t first, uint32_t *term);

/* Makes a term of the operands on the stack from `base` up, and pops them. */
kl_status kl_term_of_operands(kl_parser *p, kl_kind kind, bool single, size_t base, uint32_t *term);

/* Adds the gates for one bit of a term, and gives its signal or its net. */
kl_status kl_term_signal(kl_parser *p, uint32_t term, uint32_t bit, uint32_t *signal);
kl_status kl_term_net(kl_parser *p, uint32_t term, uint32_t bit, kl_net *net);

/* Drives a target's nets with a value. */
kl_status kl_assign(kl_parser *p, uint32_t target, uint32_t value, size_t line);
kl_status kl_assign_initial(kl_parser *p, uint32_t target, uint32_t value);

static inline uint32_t kl_signal_at(const kl_parser *p, uint32_t term, uint32_t bit)
{
    return p->scope.signals.at[p->scope.terms.at[term].first + bit];
}

/* processes.c */
kl_status kl_read_always(kl_parser *p);
kl_status kl_read_initial(kl_parser *p);

#endif
