#include "formats/cells/liberty.h"

#include <math.h>
#include <stdlib.h>

#include "formats/cells/cell_text.h"

/* The groups that matter. All others, such as timing tables, are SKIPPED. */
typedef enum { SKIPPED, TOP, LIBRARY, CELL, PIN, STORAGE } group;

typedef enum { GATE_CLOCK, GATE_ENABLE, GATE_TEST, GATE_OUT, GATE_PIN_COUNT } gate_pin;

typedef struct {
    kl_pool pool;
    kl_cell_text text;
    size_t first_pin; /* of the group in hand, which may name several */
    bool preset_wins, clock_gate;
    kl_word gate_pins[GATE_PIN_COUNT];
} cell_draft;

typedef struct {
    const char *at, *path;
    size_t line, cells;
    kl_pool *scratch;
    KL_VECTOR(kl_word) arguments;
    cell_draft cell;
    kl_library *library;
    kl_error *err;
} reader;

#define REFUSE(r, ...) kl_fail_at((r)->err, (r)->path, (r)->line, __VA_ARGS__)

static char peek(reader *r)
{
    for (;; r->at++) {
        r->at = kl_skip_space(r->at, &r->line);
        if (*r->at != '\\')
            return *r->at;
    }
}

static bool take(reader *r, char wanted)
{
    const bool found = peek(r) == wanted;
    r->at += found;
    return found;
}

static kl_status expected(reader *r, const char *what)
{
    if (!peek(r))
        return REFUSE(r, "expected %s but the file is cut short", what);
    const kl_word found = {r->at, strcspn(r->at, "\r\n")};
    return REFUSE(r, "expected %s but found '%.*s'", what, KL_QUOTE(found));
}

static bool starts_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '*' || at[1] == '/');
}

/* A quoted string without its quotes, or bare text up to one of `ends`, less trailing blanks. */
static kl_status read_value(reader *r, const char *ends, kl_word *value)
{
    if (take(r, '"')) {
        const char *start = r->at;
        size_t lines = 0;
        for (; *r->at != '"'; r->at++) {
            r->at += r->at[0] == '\\' && r->at[1] == '"';
            if (!*r->at)
                return REFUSE(r, "a string is never closed");
            lines += kl_ends_line(r->at);
        }
        r->line += lines;
        *value = (kl_word){start, (size_t)(r->at++ - start)};
        return KL_OK;
    }
    *value = (kl_word){r->at, 0};
    for (; !strchr(ends, *r->at) && !starts_comment(r->at); r->at++)
        if (*r->at != ' ' && *r->at != '\t')
            value->length = (size_t)(r->at + 1 - value->text);
    return value->length ? KL_OK : expected(r, "a name or value");
}

static kl_status read_arguments(reader *r)
{
    r->arguments.count = 0;
    while (!take(r, ')')) {
        kl_word value;
        KL_TRY(read_value(r, ",){}\\\r\n", &value));
        if (!KL_PUSH(r->scratch, r->arguments, value))
            return kl_no_memory(r->err);
        take(r, ',');
    }
    return KL_OK;
}

static void set_pin_attribute(cell_draft *cell, kl_pin_text *pin, kl_word name, kl_word value)
{
    static const char *const gate_pins[GATE_PIN_COUNT] = {
        "clock_gate_clock_pin", "clock_gate_enable_pin", "clock_gate_test_pin",
        "clock_gate_out_pin"};
    if (kl_word_is(name, "function") || kl_word_is(name, "state_function")) {
        pin->function = value;
    } else if (kl_word_is(name, "three_state")) {
        cell->text.problem = "it has a three-state output";
    } else if (kl_word_is(name, "direction")) {
        pin->role = kl_word_is(value, "input")    ? KL_PIN_INPUT
                    : kl_word_is(value, "output") ? KL_PIN_OUTPUT
                                                  : KL_PIN_POWER;
    }
    for (gate_pin role = 0; role < GATE_PIN_COUNT; role++)
        if (kl_word_is(name, gate_pins[role]) && kl_word_is(value, "true"))
            cell->gate_pins[role] = pin->name;
}

static void set_storage_attribute(cell_draft *cell, kl_word name, kl_word value)
{
    static const char *const names[KL_CONTROL_COUNT] = {
        " next_state data_in ", " clocked_on enable ", " clear ", " preset "};
    for (kl_control control = 0; control < KL_CONTROL_COUNT; control++)
        if (kl_word_in(name, names[control]))
            cell->text.controls[control] = value;
    if (kl_word_is(name, "clear_preset_var1"))
        cell->preset_wins = kl_word_is(value, "H");
    if (kl_word_in(name, " clocked_on_also enable_also "))
        cell->text.problem = "it has two clocks";
}

static kl_status set_cell_attribute(reader *r, kl_word name, kl_word value)
{
    kl_cell_text *cell = &r->cell.text;
    if (kl_word_is(name, "area")) {
        char *end;
        cell->area = strtod(value.text, &end);
        if (end != value.text + value.length || !isfinite(cell->area) || cell->area < 0)
            return REFUSE(r, "the area '%.*s' is not a number of 0 or more", KL_QUOTE(value));
        r->library->has_areas |= cell->area > 0;
    }
    if (kl_word_in(name, " dont_use pad_cell is_isolation_cell is_level_shifter always_on "))
        cell->avoid |= kl_word_is(value, "true");
    if (kl_word_is(name, "clock_gating_integrated_cell"))
        r->cell.clock_gate = kl_word_in(value, " latch_posedge latch_posedge_precontrol ");
    return KL_OK;
}

static kl_status read_attribute(reader *r, group parent, kl_word name)
{
    kl_word value;
    KL_TRY(read_value(r, ";}\r\n", &value));
    cell_draft *cell = &r->cell;
    for (size_t pin = cell->first_pin; parent == PIN && pin < cell->text.pins.count; pin++)
        set_pin_attribute(cell, &cell->text.pins.at[pin], name, value);
    if (parent == STORAGE)
        set_storage_attribute(cell, name, value);
    return parent == CELL ? set_cell_attribute(r, name, value) : KL_OK;
}

static group open_in_cell(reader *r, kl_word name)
{
    kl_cell_text *cell = &r->cell.text;
    if (kl_word_in(name, " pin pg_pin ")) {
        r->cell.first_pin = cell->pins.count;
        for (size_t i = 0; i < r->arguments.count && cell->pins.count <= KL_MAX_CELL_PINS; i++)
            KL_PUSH(&r->cell.pool, cell->pins,
                    (kl_pin_text){.name = r->arguments.at[i], .role = KL_PIN_POWER});
        return kl_word_is(name, "pin") ? PIN : SKIPPED;
    }
    if (kl_word_in(name, " ff latch ") && r->arguments.count && !cell->state.text) {
        cell->state = r->arguments.at[0];
        cell->inverse_state = r->arguments.count > 1 ? r->arguments.at[1] : (kl_word){0};
        cell->latch = kl_word_is(name, "latch");
        return STORAGE;
    }
    if (kl_word_in(name, " ff latch ff_bank latch_bank memory "))
        cell->problem = "it stores several bits";
    else if (kl_word_is(name, "statetable"))
        cell->problem = "it is described by a state table";
    else if (kl_word_in(name, " bus bundle ") && !cell->problem)
        cell->problem = "it has bus pins";
    return SKIPPED;
}

static group open_group(reader *r, group parent, kl_word name)
{
    if (parent == TOP && kl_word_is(name, "library"))
        return LIBRARY;
    if (parent == LIBRARY && kl_word_is(name, "cell") && r->arguments.count) {
        r->cell = (cell_draft){.text.name = r->arguments.at[0]};
        return CELL;
    }
    return parent == CELL ? open_in_cell(r, name) : SKIPPED;
}

static kl_word joined(kl_pool *pool, kl_word first, const char *link, kl_word second)
{
    const char *text = kl_pool_printf(pool, "(%.*s)%s(%.*s)", (int)first.length, first.text, link,
                                      (int)second.length, second.text);
    return text ? kl_word_of(text) : first;
}

/* Libraries describe a clock gate by a state table, but also name its kind and its pins. */
static void describe_clock_gate(cell_draft *cell)
{
    const kl_word *pins = cell->gate_pins;
    kl_cell_text *text = &cell->text;
    if (!pins[GATE_CLOCK].text || !pins[GATE_ENABLE].text)
        return;
    text->problem = NULL;
    text->state = kl_word_of("<state>");
    text->latch = true;
    text->controls[KL_CLOCK] = joined(&cell->pool, kl_word_of("1"), "^", pins[GATE_CLOCK]);
    text->controls[KL_NEXT] = pins[GATE_TEST].text
                                  ? joined(&cell->pool, pins[GATE_ENABLE], "|", pins[GATE_TEST])
                                  : pins[GATE_ENABLE];
    for (size_t pin = 0; pin < text->pins.count; pin++)
        if (text->pins.at[pin].name.text == pins[GATE_OUT].text)
            text->pins.at[pin].function = joined(&cell->pool, pins[GATE_CLOCK], "&", text->state);
}

static kl_status close_cell(reader *r)
{
    cell_draft *cell = &r->cell;
    kl_word *controls = cell->text.controls;
    if (cell->clock_gate && !cell->text.state.text)
        describe_clock_gate(cell);
    if (cell->preset_wins && controls[KL_CLEAR].text && controls[KL_PRESET].text)
        controls[KL_CLEAR] = joined(&cell->pool, controls[KL_CLEAR], "&!", controls[KL_PRESET]);
    kl_library_add(r->library, &cell->text);
    r->cells++;
    const bool failed = cell->pool.failed || r->library->pool.failed;
    kl_pool_free(&cell->pool);
    return failed ? kl_no_memory(r->err) : KL_OK;
}

static kl_status read_statement(reader *r, group parent, size_t depth)
{
    kl_word name;
    KL_TRY(read_value(r, ":(){};\" \t\r\n", &name));
    if (take(r, ':'))
        return read_attribute(r, parent, name);
    if (!take(r, '('))
        return expected(r, "':' or '('");
    KL_TRY(read_arguments(r));
    if (!take(r, '{'))
        return KL_OK;
    if (depth == KL_MAX_NESTING)
        return REFUSE(r, "groups nest deeper than the limit of %d", KL_MAX_NESTING);
    const group opened = open_group(r, parent, name);
    while (!take(r, '}'))
        if (!take(r, ';'))
            KL_TRY(read_statement(r, opened, depth + 1));
    return opened == CELL ? close_cell(r) : KL_OK;
}

kl_status kl_liberty_parse(const kl_text *text, const char *path, kl_library *library,
                           kl_error *err)
{
    KL_SCRATCH(scratch);
    reader r = {.at = text->bytes,
                .path = path,
                .line = 1,
                .scratch = &scratch,
                .library = library,
                .err = err};
    kl_status status = KL_OK;
    while (status == KL_OK && peek(&r))
        if (!take(&r, ';'))
            status = read_statement(&r, TOP, 0);
    kl_pool_free(&r.cell.pool);
    if (status == KL_OK && !r.cells)
        return REFUSE(&r, "the file holds no Liberty library with cells");
    return status;
}
