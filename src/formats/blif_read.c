#include "formats/blif.h"

#include "netlist/lower.h"

/* Wider covers become AND and OR gates rather than a table. */
enum { WIDEST_TABLE = 6 };

typedef struct {
    const char *at, *path;
    size_t line, next_line;
    kl_pool *scratch;
    KL_VECTOR(kl_word) words; /* of the line in hand; none at the end of the file */
    KL_VECTOR(const char *) rows;
    kl_ids nets, factors, terms;
    kl_design *design;
    kl_module *module; /* NULL between models */
    kl_lowering lowering;
    kl_error *err;
} reader;

#define REFUSE(r, ...) kl_fail_at((r)->err, (r)->path, (r)->line, __VA_ARGS__)

static bool continues_line(const char *at)
{
    if (*at != '\\')
        return false;
    at += 1 + strspn(at + 1, " \t");
    return *at == '\r' || *at == '\n';
}

/* Reads the next line that holds any words. */
static kl_status next_line(reader *r)
{
    r->words.count = 0;
    for (bool continued = false; *r->at;) {
        if (kl_ends_line(r->at)) {
            r->at++;
            r->next_line++;
            if (r->words.count && !continued)
                break;
            continued = false;
        } else if (*r->at == '#') {
            r->at += strcspn(r->at, "\r\n");
        } else if ((unsigned char)*r->at <= ' ' || continues_line(r->at)) {
            continued |= *r->at++ == '\\';
        } else {
            const char *start = r->at;
            while ((unsigned char)*r->at > ' ' && *r->at != '#' && !continues_line(r->at))
                r->at++;
            if (!r->words.count)
                r->line = r->next_line;
            if (!KL_PUSH(r->scratch, r->words, (kl_word){start, (size_t)(r->at - start)}))
                return kl_no_memory(r->err);
        }
    }
    return KL_OK;
}

static kl_status mention(reader *r, kl_word name, kl_net *net)
{
    *net = kl_netlist_mention(&r->module->body, name.text, name.length, r->line);
    return kl_check_size(&r->module->body, r->line, r->err);
}

static kl_bundle bundle_of(reader *r, kl_word name, kl_net net)
{
    kl_module *module = r->module;
    KL_PUSH(&module->body.pool, module->bits, net);
    return (kl_bundle){kl_design_word(r->design, name), (uint32_t)module->bits.count - 1, 1};
}

static kl_status read_ports(reader *r, bool inputs, bool clocks)
{
    kl_netlist *body = &r->module->body;
    for (size_t i = 1; i < r->words.count; i++) {
        kl_net net;
        KL_TRY(mention(r, r->words.at[i], &net));
        if (clocks && body->gates.at[net].kind == KL_INPUT)
            continue;
        if (inputs) {
            KL_TRY(kl_claim_driver(body, net, r->line, r->err));
            kl_netlist_declare_input(body, net, KL_INPUT);
        } else {
            kl_netlist_declare_output(body, net, body->gates.at[net].name);
        }
        const kl_bundle port = bundle_of(r, r->words.at[i], net);
        KL_PUSH(&body->pool, r->module->ports, port);
    }
    return KL_OK;
}

static void define_from_table(reader *r, kl_net net, size_t width, bool value)
{
    uint64_t table = 0;
    for (size_t row = 0; row < r->rows.count; row++) {
        uint64_t cube = UINT64_MAX;
        for (size_t pin = 0; pin < width; pin++)
            if (r->rows.at[row][pin] != '-')
                cube &= kl_table_of_pin(pin, 0) ^ -(uint64_t)(r->rows.at[row][pin] == '0');
        table |= cube;
    }
    table ^= -(uint64_t)!value;
    kl_netlist *body = &r->module->body;
    kl_netlist_define_table(body, net, &table, r->nets.at, width);
    if (body->gates.at[net].kind == KL_LUT &&
        (body->gates.at[net].width == 2 || r->rows.count == 1))
        kl_lower_table(&r->lowering, net);
}

/* Gathers one row's inputs and returns the gate that joins them, before any inversion. */
static kl_kind gather_row(reader *r, const char *row, size_t width)
{
    const bool any_plain = memchr(row, '1', width);
    r->factors.count = 0;
    for (size_t pin = 0; pin < width; pin++)
        if (row[pin] != '-') {
            const kl_net net = r->nets.at[pin];
            const bool inverted = row[pin] == '0' && any_plain;
            KL_PUSH(r->scratch, r->factors, inverted ? kl_lower_inverse(&r->lowering, net) : net);
        }
    return !r->factors.count ? KL_CONST1 : any_plain ? KL_AND : KL_NOR;
}

static void define_from_rows(reader *r, kl_net net, size_t width, bool value)
{
    kl_netlist *body = &r->module->body;
    r->terms.count = 0;
    for (size_t row = 0; row < r->rows.count; row++) {
        const kl_kind kind = gather_row(r, r->rows.at[row], width);
        if (r->rows.count == 1) {
            const kl_kind opposite = kind == KL_AND ? KL_NAND : kind - 1;
            kl_netlist_define(body, net, value ? kind : opposite, r->factors.at, r->factors.count);
            return;
        }
        KL_PUSH(r->scratch, r->terms, kl_netlist_add(body, kind, r->factors.at, r->factors.count));
    }
    kl_netlist_define(body, net, value ? KL_OR : KL_NOR, r->terms.at, r->terms.count);
}

static kl_status read_rows(reader *r, size_t width, bool *value)
{
    for (r->rows.count = 0;;) {
        KL_TRY(next_line(r));
        if (!r->words.count || *r->words.at[0].text == '.')
            return KL_OK;
        const kl_word row = r->words.at[0], result = r->words.at[r->words.count - 1];
        if (r->words.count != (width ? 2 : 1) || !kl_word_in(result, " 0 1 ") ||
            (width && (row.length != width || strspn(row.text, "01-") != width)))
            return REFUSE(r, "expected a row of %zu characters from 0, 1 and -, and then 0 or 1",
                          width);
        if (r->rows.count && *value != (*result.text == '1'))
            return REFUSE(r, "the cover mixes rows for 0 and rows for 1");
        *value = *result.text == '1';
        KL_PUSH(r->scratch, r->rows, row.text);
    }
}

/* Also reads the line after the cover. */
static kl_status read_names(reader *r)
{
    if (r->words.count < 2)
        return REFUSE(r, ".names has no output");
    const size_t width = r->words.count - 2;
    if (!KL_RESERVE(r->scratch, r->nets, width + 1))
        return kl_no_memory(r->err);
    for (size_t i = 0; i <= width; i++)
        KL_TRY(mention(r, r->words.at[i + 1], &r->nets.at[i]));
    const kl_net net = r->nets.at[width];
    KL_TRY(kl_claim_driver(&r->module->body, net, r->line, r->err));
    bool value = true;
    KL_TRY(read_rows(r, width, &value));
    if (width <= WIDEST_TABLE || !r->rows.count)
        define_from_table(r, net, r->rows.count ? width : 0, value);
    else
        define_from_rows(r, net, width, value);
    return KL_OK;
}

/* .latch D Q [TYPE CLOCK] [INITIAL] */
static kl_status read_latch(reader *r)
{
    const kl_word *words = r->words.at, last = words[r->words.count - 1];
    const bool has_initial = r->words.count % 2 == 0, has_clock = r->words.count >= 5;
    if (r->words.count < 3 || r->words.count > 6 ||
        (has_initial && !kl_word_in(last, " 0 1 2 3 ")) ||
        (has_clock && !kl_word_in(words[3], " re fe ah al ")))
        return REFUSE(r, "expected .latch INPUT OUTPUT [re|fe|ah|al CLOCK] [0|1|2|3]");
    kl_netlist *body = &r->module->body;
    kl_flop flop = {.clock = KL_NONE, .clear = KL_NONE, .preset = KL_NONE, .initial = -1};
    KL_TRY(mention(r, words[1], &flop.d));
    KL_TRY(mention(r, words[2], &flop.q));
    KL_TRY(kl_claim_driver(body, flop.q, r->line, r->err));
    if (has_initial && *last.text <= '1')
        flop.initial = (int8_t)(*last.text - '0');
    if (has_clock && !kl_word_is(words[4], "NIL")) {
        KL_TRY(mention(r, words[4], &flop.clock));
        if (kl_word_in(words[3], " fe al "))
            flop.clock = kl_add_marked(body, KL_NOT, KL_NETS(flop.clock), KL_FLOP_PART);
        flop.latch = *words[3].text == 'a';
    }
    kl_netlist_declare_flop(body, flop);
    return KL_OK;
}

static kl_status read_instance(reader *r)
{
    kl_module *module = r->module;
    if (r->words.count < 2)
        return REFUSE(r, "the instance has no type");
    const kl_instance instance = {.type = kl_design_word(r->design, r->words.at[1]),
                                  .line = (uint32_t)r->line,
                                  .first = (uint32_t)module->connections.count,
                                  .count = (uint32_t)r->words.count - 2,
                                  .copies = 1};
    for (size_t i = 2; i < r->words.count; i++) {
        const kl_word pair = r->words.at[i];
        const char *equals = memchr(pair.text, '=', pair.length - 1);
        if (!equals)
            return REFUSE(r, "expected PIN=NET but found '%.*s'", KL_QUOTE(pair));
        const kl_word pin = {pair.text, (size_t)(equals - pair.text)};
        kl_net net;
        KL_TRY(mention(r, (kl_word){equals + 1, pair.length - pin.length - 1}, &net));
        const kl_bundle connection = bundle_of(r, pin, net);
        KL_PUSH(&module->body.pool, module->connections, connection);
    }
    KL_PUSH(&module->body.pool, module->instances, instance);
    return KL_OK;
}

static kl_status read_connection(reader *r)
{
    kl_netlist *body = &r->module->body;
    kl_net source, net;
    if (r->words.count != 3)
        return REFUSE(r, "expected the names of two nets");
    KL_TRY(mention(r, r->words.at[1], &source));
    KL_TRY(mention(r, r->words.at[2], &net));
    KL_TRY(kl_claim_driver(body, net, r->line, r->err));
    KL_DEFINE_GATE(body, net, KL_BUF, source);
    body->gates.at[net].cell = KL_WIRING;
    return KL_OK;
}

static kl_status skip_dont_cares(reader *r)
{
    kl_notify(r->design->options, r->path, "the external don't-cares (.exdc) are ignored");
    while (r->words.count && !kl_word_is_any_case(r->words.at[0], ".end"))
        KL_TRY(next_line(r));
    r->module = NULL;
    return KL_OK;
}

static kl_status read_in_model(reader *r, kl_word command)
{
    static const char ignored[] =
        " .blackbox .attr .attrib .param .area .delay .wire_load_slope .wire .input_arrival "
        ".default_input_arrival .output_required .default_output_required .input_drive "
        ".default_input_drive .output_load .default_output_load .max_input_load "
        ".default_max_input_load .and_gate_delay .cycle .clock_event ";
    const bool clocks = kl_word_is_any_case(command, ".clock");
    if (clocks || kl_word_is_any_case(command, ".inputs"))
        return read_ports(r, true, clocks);
    if (kl_word_is_any_case(command, ".outputs"))
        return read_ports(r, false, false);
    if (kl_word_is_any_case(command, ".latch"))
        return read_latch(r);
    if (kl_word_is_any_case(command, ".gate") || kl_word_is_any_case(command, ".subckt"))
        return read_instance(r);
    if (kl_word_in(command, " .conn .barbuf "))
        return read_connection(r);
    if (kl_word_is_any_case(command, ".exdc"))
        return skip_dont_cares(r);
    if (kl_word_is_any_case(command, ".end"))
        r->module = NULL;
    else if (kl_word_is(command, ".cname") && r->words.count == 2 && r->module->instances.count) {
        kl_instance *last = &r->module->instances.at[r->module->instances.count - 1];
        if (last->line + 1 == r->line)
            last->name = r->words.at[1];
    } else if (!kl_word_in(command, ignored) && !kl_word_is(command, ".cname"))
        return REFUSE(r, "expected a BLIF command such as .names but found '%.*s'",
                      KL_QUOTE(command));
    return KL_OK;
}

static kl_status read_command(reader *r)
{
    const kl_word command = r->words.at[0];
    const bool model = kl_word_is_any_case(command, ".model");
    if (model || !r->module) {
        const kl_word name = model && r->words.count > 1 ? r->words.at[1] : kl_word_of("top");
        KL_TRY(kl_design_add_module(r->design, name, r->path, r->line, &r->module, r->err));
        r->lowering = (kl_lowering){.netlist = &r->module->body};
    }
    const kl_netlist *body = &r->module->body;
    if (kl_word_is_any_case(command, ".names")) {
        KL_TRY(read_names(r));
    } else {
        KL_TRY(model ? KL_OK : read_in_model(r, command));
        KL_TRY(next_line(r));
    }
    return r->scratch->failed ? kl_no_memory(r->err) : kl_check_size(body, r->line, r->err);
}

kl_status kl_blif_parse(const kl_text *text, const char *path, kl_design *design, kl_error *err)
{
    KL_SCRATCH(scratch);
    reader r = {.at = text->bytes,
                .path = path,
                .line = 1,
                .next_line = 1,
                .scratch = &scratch,
                .design = design,
                .err = err};
    const size_t first = design->modules.count;
    KL_TRY(next_line(&r));
    while (r.words.count)
        KL_TRY(read_command(&r));
    if (design->modules.count == first)
        return REFUSE(&r, "the file defines no model");
    if (r.module)
        kl_notify(design->options, path, "the file has no .end, so it may be cut short");
    /* BLIF's first model is its top. */
    for (size_t i = first + 1; i < design->modules.count; i++)
        design->modules.at[i]->included = true;
    return KL_OK;
}
