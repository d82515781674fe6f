/* Expands the instances of a linked design into one netlist. */
#include "formats/design.h"

#include "formats/link.h"
#include "netlist/renumber.h"

typedef struct {
    const kl_design *design;
    const kl_type *types;
    kl_netlist *netlist;
    kl_pool *scratch;
    uint32_t *port_of_word;
    KL_VECTOR(char) path; /* of the instance in hand, as "a.b." */
    kl_ids starts_at[2];  /* the nets whose initial value is 0, and 1 */
    size_t line;          /* of the top module's instance in hand */
    kl_error *err;
} flattener;

/* One use of a module. */
typedef struct {
    const kl_module *module;
    const char *file;
    const kl_net *nets; /* the flat net for each of its own; NULL for the top */
} scope;

#define REFUSE(f, s, instance, ...) kl_fail_at((f)->err, (s)->file, (instance)->line, __VA_ARGS__)

static const char *word_of(const flattener *f, uint32_t word)
{
    return kl_names_text(&f->design->words, word);
}

static kl_net bit_of(const scope *s, const kl_bundle *bundle, size_t bit)
{
    const kl_net own = s->module->bits.at[bundle->first + bit];
    return s->nets ? s->nets[own] : own;
}

static void extend_path(flattener *f, kl_word part)
{
    for (size_t i = 0; i < part.length; i++)
        KL_PUSH(f->scratch, f->path, part.text[i]);
}

/* Valid until the path next changes. */
static const char *path_to(flattener *f, const char *name)
{
    const size_t length = f->path.count;
    extend_path(f, kl_word_of(name));
    KL_PUSH(f->scratch, f->path, '\0');
    f->path.count = length;
    return f->scratch->failed ? name : f->path.at;
}

/* An undriven net, named under the instance in hand. */
static kl_net new_net(flattener *f, const char *name)
{
    const kl_net net = kl_netlist_add(f->netlist, KL_UNDRIVEN, NULL, 0);
    if (f->netlist->pool.failed)
        return KL_NONE;
    f->netlist->gates.at[net].line = (uint32_t)f->line;
    if (name)
        kl_name_freely(f->netlist, net, path_to(f, name));
    return net;
}

/* The part of a connection that falls to one of an array's instances, for a port of `width`. */
static kl_bundle share_of(const kl_instance *instance, kl_bundle connection, uint32_t width)
{
    if (instance->copies > 1 && connection.width == (uint64_t)width * instance->copies) {
        connection.first += instance->copy * width;
        connection.width = width;
    }
    return connection;
}

static kl_status refuse_pin(const flattener *f, const scope *s, const kl_instance *instance,
                            const kl_bundle *connection, bool twice)
{
    const char *type = word_of(f, instance->type);
    if (connection->name == KL_NONE)
        return REFUSE(f, s, instance, "'%s' has fewer pins than the %u that are connected", type,
                      instance->count);
    if (twice)
        return REFUSE(f, s, instance, "pin '%s' of '%s' is connected twice",
                      word_of(f, connection->name), type);
    return REFUSE(f, s, instance, "'%s' has no pin '%s'", type, word_of(f, connection->name));
}

/* An instance of a library cell. */
typedef struct {
    const kl_cell *cell;
    kl_net pins[KL_MAX_CELL_PINS]; /* KL_NONE where open */
    kl_net state;
} placement;

static bool is_supply_name(const char *pin)
{
    return kl_word_in(kl_word_of(pin), " VDD VSS vdd gnd ");
}

static uint32_t next_signal_pin(const kl_cell *cell, uint32_t pin)
{
    while (pin < cell->pins.count && cell->pins.at[pin].role == KL_PIN_POWER)
        pin++;
    return pin < cell->pins.count ? pin : KL_NONE;
}

static kl_status connect_cell(const flattener *f, const scope *s, const kl_instance *instance,
                              placement *p)
{
    memset(p->pins, 0xff, p->cell->pins.count * sizeof *p->pins);
    uint32_t pin = KL_NONE;
    for (uint32_t i = 0; i < instance->count; i++) {
        const kl_bundle wire =
            share_of(instance, s->module->connections.at[instance->first + i], 1);
        pin = wire.name == KL_NONE ? next_signal_pin(p->cell, pin + 1)
                                   : kl_cell_pin(p->cell, word_of(f, wire.name));
        if (pin == KL_NONE && wire.name != KL_NONE && is_supply_name(word_of(f, wire.name)))
            continue;
        if (pin == KL_NONE || p->pins[pin] != KL_NONE)
            return refuse_pin(f, s, instance, &wire, pin != KL_NONE);
        if (wire.width)
            p->pins[pin] = bit_of(s, &wire, 0);
    }
    return KL_OK;
}

/* An open input becomes an undriven net, which is refused later if an output depends on it. */
static kl_net pin_net(flattener *f, placement *p, uint32_t pin)
{
    if (pin == KL_STATE_PIN)
        return p->state;
    if (p->pins[pin] == KL_NONE)
        p->pins[pin] = new_net(f, p->cell->pins.at[pin].name);
    return p->pins[pin];
}

static kl_status define_function(flattener *f, placement *p, kl_net net,
                                 const kl_function *function, uint32_t mark)
{
    kl_net fanins[KL_MAX_LUT_WIDTH];
    for (uint32_t i = 0; i < function->width; i++)
        fanins[i] = pin_net(f, p, function->pins[i]);
    KL_TRY(kl_claim_driver(f->netlist, net, f->line, f->err));
    if (function->kind == KL_LUT)
        kl_netlist_define_lut(f->netlist, net, function->table, fanins, function->width);
    else
        kl_netlist_define(f->netlist, net, function->kind, fanins, function->width);
    f->netlist->gates.at[net].cell = mark;
    return KL_OK;
}

/* The flip-flop takes the name of the net on its Q pin. */
static kl_status place_flop(flattener *f, placement *p, uint32_t mark, bool named)
{
    const uint32_t q = kl_cell_state_pin(p->cell, KL_BUF);
    p->state = q != KL_NONE && p->pins[q] != KL_NONE ? p->pins[q] : new_net(f, "Q");
    if (q != KL_NONE)
        p->pins[q] = KL_NONE;
    KL_TRY(kl_claim_driver(f->netlist, p->state, f->line, f->err));
    kl_flop flop = {.q = p->state, .initial = -1, .latch = p->cell->latch, .cell = mark};
    for (kl_control control = 0; control < KL_CONTROL_COUNT; control++) {
        const kl_function *function = &p->cell->controls[control];
        kl_net *net = kl_flop_control(&flop, control);
        if (function->kind == KL_UNDRIVEN) {
            *net = KL_NONE;
        } else if (function->kind == KL_BUF) {
            *net = pin_net(f, p, function->pins[0]);
        } else {
            *net = new_net(f, NULL);
            KL_TRY(define_function(f, p, *net, function, KL_FLOP_PART));
        }
    }
    if (named && !f->scratch->failed) {
        f->path.at[f->path.count - 1] = '\0';
        flop.instance = f->path.at;
        kl_netlist_declare_flop(f->netlist, flop);
        f->path.at[f->path.count - 1] = '.';
    } else {
        kl_netlist_declare_flop(f->netlist, flop);
    }
    return KL_OK;
}

static kl_status place_cell(flattener *f, const scope *s, const kl_instance *instance)
{
    const kl_type *type = &f->types[instance->type];
    placement p;
    p.cell = type->cell;
    p.state = KL_NONE;
    KL_TRY(connect_cell(f, s, instance, &p));
    if (p.cell->stores)
        KL_TRY(place_flop(f, &p, type->mark, instance->name.length));
    for (uint32_t i = 0; i < p.cell->pins.count; i++) {
        const kl_pin *pin = &p.cell->pins.at[i];
        if (pin->role != KL_PIN_OUTPUT || p.pins[i] == KL_NONE)
            continue;
        if (pin->function.kind == KL_UNDRIVEN)
            return REFUSE(f, s, instance, "the library gives no function for pin '%s' of '%s'",
                          pin->name, p.cell->name);
        KL_TRY(define_function(f, &p, p.pins[i], &pin->function, type->mark));
    }
    return KL_OK;
}

static void index_ports(const flattener *f, const kl_module *module)
{
    for (uint32_t i = 0; i < module->ports.count; i++)
        f->port_of_word[module->ports.at[i].name] = i;
}

/* The port of the module indexed last that a connection means, or NULL. */
static const kl_bundle *find_port(const flattener *f, const kl_module *module,
                                  const kl_bundle *connection, uint32_t position)
{
    const bool named = connection->name != KL_NONE;
    const uint32_t index = named ? f->port_of_word[connection->name] : position;
    const kl_bundle *port = index < module->ports.count ? &module->ports.at[index] : NULL;
    return port && named && port->name != connection->name ? NULL : port;
}

/* Where nothing defines the cell, its output is the first pin or has one of the usual names. */
static kl_pin_role camo_role(const flattener *f, const kl_type *type, const kl_bundle *connection,
                             uint32_t position)
{
    const char *name = connection->name == KL_NONE ? NULL : word_of(f, connection->name);
    const kl_bundle *port = type->module ? find_port(f, type->module, connection, position) : NULL;
    if (port) {
        const kl_net net = type->module->bits.at[port->first];
        return type->module->body.gates.at[net].kind == KL_INPUT ? KL_PIN_INPUT : KL_PIN_OUTPUT;
    }
    if (type->cell) {
        uint32_t pin = name ? kl_cell_pin(type->cell, name) : next_signal_pin(type->cell, 0);
        while (!name && position-- && pin != KL_NONE)
            pin = next_signal_pin(type->cell, pin + 1);
        if (pin != KL_NONE)
            return type->cell->pins.at[pin].role;
    }
    if (!name)
        return position ? KL_PIN_INPUT : KL_PIN_OUTPUT;
    if (is_supply_name(name))
        return KL_PIN_POWER;
    return kl_word_in(kl_word_of(name), " Y Z ZN O Q X OUT y z zn o q out ") ? KL_PIN_OUTPUT
                                                                             : KL_PIN_INPUT;
}

static kl_status place_camo(flattener *f, const scope *s, const kl_instance *instance)
{
    const kl_type *type = &f->types[instance->type];
    kl_net fanins[KL_MAX_CELL_PINS], output = KL_NONE;
    size_t width = 0, outputs = 0;
    if (type->module)
        index_ports(f, type->module);
    for (uint32_t i = 0; i < instance->count; i++) {
        const kl_bundle wire =
            share_of(instance, s->module->connections.at[instance->first + i], 1);
        const kl_pin_role role = camo_role(f, type, &wire, i);
        if (wire.width != 1 || width == KL_COUNT(fanins))
            return REFUSE(f, s, instance, "each pin of a camouflaged cell needs exactly one wire");
        if (role == KL_PIN_INPUT)
            fanins[width++] = bit_of(s, &wire, 0);
        if (role == KL_PIN_OUTPUT && ++outputs)
            output = bit_of(s, &wire, 0);
    }
    if (outputs != 1)
        return REFUSE(f, s, instance,
                      "cannot tell the one output of camouflaged cell '%s'; call it Y, Z, ZN or O, "
                      "or declare the cell's ports in a module",
                      word_of(f, instance->type));
    KL_TRY(kl_claim_driver(f->netlist, output, f->line, f->err));
    return kl_camo_place(f->design->camo, type->camo, f->netlist, output, fanins, width, f->err);
}

/* As in Verilog, surplus bits are dropped, and an input's missing bits are 0. */
static kl_status connect_module(flattener *f, const scope *s, const kl_instance *instance,
                                const kl_module *module, kl_net *nets)
{
    index_ports(f, module);
    for (uint32_t i = 0; i < instance->count; i++) {
        const kl_bundle *connection = &s->module->connections.at[instance->first + i];
        const kl_bundle *port = find_port(f, module, connection, i);
        if (!port || (connection->width && nets[module->bits.at[port->first]] != KL_NONE))
            return refuse_pin(f, s, instance, connection, port != NULL);
        const kl_bundle wire = share_of(instance, *connection, port->width);
        for (uint32_t bit = 0; wire.width && bit < port->width; bit++) {
            const kl_net own = module->bits.at[port->first + bit];
            if (bit < wire.width)
                nets[own] = bit_of(s, &wire, bit);
            else if (module->body.gates.at[own].kind == KL_INPUT)
                nets[own] = kl_netlist_add(f->netlist, KL_CONST0, NULL, 0);
        }
    }
    return KL_OK;
}

static kl_status copy_body(flattener *f, const kl_netlist *body, const kl_net *nets)
{
    for (kl_net own = 0; own < body->gates.count; own++) {
        if (!kl_is_gate(body->gates.at[own].kind))
            continue;
        KL_TRY(kl_claim_driver(f->netlist, nets[own], f->line, f->err));
        kl_netlist_copy_gate(f->netlist, body, own, nets);
    }
    for (size_t i = 0; i < body->flops.count; i++) {
        kl_flop flop = kl_flop_renumbered(body->flops.at[i], nets);
        KL_TRY(kl_claim_driver(f->netlist, flop.q, f->line, f->err));
        kl_netlist_declare_flop(f->netlist, flop);
    }
    return KL_OK;
}

static kl_status place_instances(flattener *f, const scope *s);

static kl_status place_module(flattener *f, const scope *s, const kl_instance *instance)
{
    KL_SCRATCH(scratch);
    const kl_module *module = f->types[instance->type].module;
    kl_net *nets = KL_NEW(&scratch, kl_net, module->body.gates.count);
    if (!nets)
        return kl_no_memory(f->err);
    memset(nets, 0xff, module->body.gates.count * sizeof *nets);
    KL_TRY(connect_module(f, s, instance, module, nets));
    for (kl_net own = 0; own < module->body.gates.count; own++)
        if (nets[own] == KL_NONE)
            nets[own] = new_net(f, kl_net_name(&module->body, own));
    KL_TRY(copy_body(f, &module->body, nets));
    return place_instances(f, &(scope){module, module->body.path, nets});
}

static kl_status place_instances(flattener *f, const scope *s)
{
    const size_t length = f->path.count;
    for (size_t value = 0; value < 2; value++)
        for (size_t i = 0; i < s->module->starts_at[value].count; i++) {
            const kl_net own = s->module->starts_at[value].at[i];
            KL_PUSH(f->scratch, f->starts_at[value], s->nets ? s->nets[own] : own);
        }
    for (size_t i = 0; i < s->module->instances.count; i++) {
        const kl_instance *instance = &s->module->instances.at[i];
        const kl_type *type = &f->types[instance->type];
        if (!s->nets)
            f->line = instance->line;
        extend_path(f, instance->name.length ? instance->name
                                             : kl_word_of(word_of(f, instance->type)));
        extend_path(f, kl_word_of("."));
        KL_TRY(type->camo   ? place_camo(f, s, instance)
               : type->cell ? place_cell(f, s, instance)
                            : place_module(f, s, instance));
        KL_TRY(kl_check_size(f->netlist, f->line, f->err));
        f->path.count = length;
    }
    return f->scratch->failed ? kl_no_memory(f->err) : KL_OK;
}

/* A register that is never assigned keeps its initial value. */
static kl_status set_initial_values(const flattener *f)
{
    kl_netlist *netlist = f->netlist;
    uint8_t *given = KL_NEW(f->scratch, uint8_t, netlist->gates.count); /* the value plus 1 */
    if (!given)
        return kl_no_memory(f->err);
    for (uint8_t value = 0; value < 2; value++)
        for (size_t i = 0; i < f->starts_at[value].count; i++) {
            const kl_net net = f->starts_at[value].at[i];
            given[net] = value + 1;
            if (netlist->gates.at[net].kind == KL_UNDRIVEN)
                kl_netlist_define(netlist, net, KL_CONST0 + value, NULL, 0);
        }
    for (size_t i = 0; i < netlist->flops.count; i++)
        if (given[netlist->flops.at[i].q])
            netlist->flops.at[i].initial = (int8_t)(given[netlist->flops.at[i].q] - 1);
    return KL_OK;
}

kl_status kl_design_flatten(kl_design *design, kl_netlist *netlist, kl_error *err)
{
    KL_AUTO(kl_link_free) kl_link link = {0};
    KL_TRY(kl_link_design(&link, design, err));
    KL_SCRATCH(scratch);
    flattener f = {design,
                   link.types,
                   netlist,
                   &scratch,
                   KL_NEW(&scratch, uint32_t, design->words.texts.count),
                   .err = err};
    if (scratch.failed)
        return kl_no_memory(err);
    KL_SWAP(*netlist, link.top->body);
    netlist->library = kl_library_share(link.marked);
    KL_TRY(place_instances(&f, &(scope){link.top, netlist->path, NULL}));
    for (size_t i = 0; i < link.top->inouts.count; i++) {
        const kl_net net = link.top->inouts.at[i];
        if (netlist->gates.at[net].kind == KL_UNDRIVEN)
            kl_netlist_declare_input(netlist, net, KL_INPUT);
        else
            kl_netlist_declare_output(netlist, net, netlist->gates.at[net].name);
    }
    return set_initial_values(&f);
}
