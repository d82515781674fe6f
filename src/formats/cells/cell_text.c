#include "formats/cells/cell_text.h"

#include "netlist/table.h"

enum { LONGEST_FUNCTION = 1 << 14 };

/* Evaluates a function on 64 rows of its truth table at a time. */
typedef struct {
    const kl_cell_text *cell;
    const char *at, *end;
    uint32_t pins[KL_MAX_LUT_WIDTH]; /* in the order of their first use */
    size_t width, word, depth;
    bool failed;
} evaluator;

static bool is_name_char(char c)
{
    return (unsigned char)c > ' ' && !strchr("()!'^*&+|\\\"", c);
}

static char peek(evaluator *e)
{
    while (e->at < e->end && ((unsigned char)*e->at <= ' ' || *e->at == '\\' || *e->at == '"'))
        e->at++;
    return (char)(e->at < e->end && !e->failed ? *e->at : '\0');
}

static bool take(evaluator *e, const char *any)
{
    const char next = peek(e);
    const bool found = next && strchr(any, next);
    e->at += found;
    return found;
}

static uint64_t rows_of_pin(evaluator *e, uint32_t pin)
{
    size_t position = 0;
    while (position < e->width && e->pins[position] != pin)
        position++;
    if (position == KL_MAX_LUT_WIDTH) {
        e->failed = true;
        return 0;
    }
    if (position == e->width)
        e->pins[e->width++] = pin;
    return kl_table_of_pin(position, e->word);
}

static uint64_t read_name(evaluator *e)
{
    kl_word name = {e->at, 0};
    for (; e->at < e->end && is_name_char(*e->at); e->at++)
        name.length++;
    if (kl_word_is(name, "0") || kl_word_is(name, "1"))
        return *name.text == '1' ? UINT64_MAX : 0;
    if (kl_words_match(name, e->cell->state))
        return rows_of_pin(e, KL_STATE_PIN);
    if (kl_words_match(name, e->cell->inverse_state))
        return ~rows_of_pin(e, KL_STATE_PIN);
    for (uint32_t pin = 0; pin < e->cell->pins.count; pin++)
        if (e->cell->pins.at[pin].role == KL_PIN_INPUT &&
            kl_words_match(name, e->cell->pins.at[pin].name))
            return rows_of_pin(e, pin);
    e->failed = true;
    return 0;
}

static uint64_t read_sum(evaluator *e);

static uint64_t read_factor(evaluator *e)
{
    uint64_t rows = 0;
    while (take(e, "!"))
        rows = ~rows;
    if (take(e, "(")) {
        e->failed |= ++e->depth > KL_MAX_NESTING;
        rows ^= read_sum(e);
        e->failed |= !take(e, ")");
        e->depth--;
    } else {
        rows ^= read_name(e);
    }
    while (take(e, "'"))
        rows = ~rows;
    return rows;
}

/* In Liberty, XOR binds tighter than AND, and a space means AND. */
static uint64_t read_product(evaluator *e)
{
    uint64_t product = UINT64_MAX;
    do {
        uint64_t rows = read_factor(e);
        while (take(e, "^"))
            rows ^= read_factor(e);
        product &= rows;
    } while (take(e, "*&") || peek(e) == '(' || peek(e) == '!' || is_name_char(peek(e)));
    return product;
}

static uint64_t read_sum(evaluator *e)
{
    uint64_t rows = read_product(e);
    while (take(e, "+|"))
        rows |= read_product(e);
    return rows;
}

static void compile(kl_library *library, const kl_cell_text *text, kl_word source, kl_cell *cell,
                    kl_function *function)
{
    if (!source.text || cell->problem)
        return;
    evaluator e = {.cell = text,
                   .end = source.text + source.length,
                   .failed = source.length > LONGEST_FUNCTION};
    uint64_t table[KL_MAX_TABLE_WORDS];
    do {
        e.at = source.text;
        table[e.word] = read_sum(&e);
        e.failed |= peek(&e) != '\0';
    } while (!e.failed && ++e.word < kl_table_words(e.width));
    if (e.failed) {
        cell->problem = kl_pool_printf(&library->pool,
                                       "its function \"%.*s\" is not logic over at most %d inputs",
                                       KL_QUOTE(source), KL_MAX_LUT_WIDTH);
        return;
    }
    function->kind = kl_table_reduce(table, e.pins, &e.width);
    function->width = (uint32_t)e.width;
    function->pins = kl_pool_copy(&library->pool, e.pins, e.width, sizeof *e.pins);
    if (function->kind == KL_LUT)
        function->table =
            kl_pool_copy(&library->pool, table, kl_table_words(e.width), sizeof *table);
}

void kl_library_add(kl_library *library, const kl_cell_text *text)
{
    kl_pool *pool = &library->pool;
    const uint32_t id = kl_names_intern(&library->names, text->name.text, text->name.length);
    pool->failed |= id == KL_NONE;
    if (pool->failed || id < library->cells.count)
        return;
    kl_cell cell = {.name = kl_names_text(&library->names, id),
                    .area = text->area,
                    .stores = text->state.text != NULL,
                    .latch = text->latch,
                    .avoid = text->avoid,
                    .problem = text->problem};
    if (text->pins.count > KL_MAX_CELL_PINS)
        cell.problem = kl_pool_printf(pool, "it has over %d pins", KL_MAX_CELL_PINS);
    for (size_t i = 0; i < KL_MIN(text->pins.count, (size_t)KL_MAX_CELL_PINS); i++) {
        const kl_pin_text *from = &text->pins.at[i];
        kl_pin pin = {.name = kl_word_copy(pool, from->name), .role = from->role};
        if (pin.role == KL_PIN_OUTPUT)
            compile(library, text, from->function, &cell, &pin.function);
        KL_PUSH(pool, cell.pins, pin);
    }
    for (kl_control control = 0; control < KL_CONTROL_COUNT; control++) {
        compile(library, text, text->controls[control], &cell, &cell.controls[control]);
        if (control >= KL_CLEAR && cell.controls[control].kind == KL_CONST0)
            cell.controls[control] = (kl_function){0};
    }
    if (cell.stores && !cell.problem && cell.controls[KL_NEXT].kind == KL_UNDRIVEN)
        cell.problem = "it stores a bit but has no data input";
    KL_PUSH(pool, library->cells, cell);
}
