#include "formats/verilog/verilog.h"

#include "formats/verilog/lexer.h"
#include "netlist/mapping.h"
#include "netlist/renumber.h"

/* How a net is declared. */
typedef struct {
    uint32_t bus; /* 1 plus its place in the header, or 0 for a scalar */
    bool port, listed, reg;
} net_role;

typedef struct {
    kl_netlist *netlist;
    kl_pool *pool;
    kl_mapping mapping;
    net_role *roles;
    uint8_t *low; /* by flip-flop: a bit for each kl_control that is active low */
    size_t instances;
    FILE *stream;
} writer;

static void print_name(const writer *w, const char *name)
{
    if (kl_verilog_is_plain(name))
        fputs(name, w->stream);
    else
        fprintf(w->stream, "\\%s ", name);
}

static const kl_header_port *bus_of(const writer *w, kl_net net)
{
    return w->roles[net].bus ? &w->netlist->header.at[w->roles[net].bus - 1] : NULL;
}

static void print_net(const writer *w, const char *before, kl_net net)
{
    const char *name = kl_net_name(w->netlist, net);
    const kl_header_port *bus = bus_of(w, net);
    fputs(before, w->stream);
    print_name(w, bus ? bus->name : name);
    if (bus)
        fputs(name + strlen(bus->name), w->stream);
}

static size_t width_of(const kl_header_port *port)
{
    return (size_t)(KL_MAX(port->left, port->right) - KL_MIN(port->left, port->right)) + 1;
}

/* The net that bears the name of a port's bit, counted from the left; or KL_NONE. */
static kl_net find_bit(const writer *w, const kl_header_port *port, size_t bit)
{
    KL_SCRATCH(scratch);
    const int index = port->left + (port->left < port->right ? 1 : -1) * (int)bit;
    const char *name =
        port->bus ? kl_pool_printf(&scratch, "%s[%d]", port->name, index) : port->name;
    w->pool->failed |= scratch.failed;
    return name ? kl_netlist_find(w->netlist, name) : KL_NONE;
}

static bool is_input(const writer *w, kl_net net)
{
    return w->netlist->gates.at[net].kind == KL_INPUT || w->netlist->gates.at[net].kind == KL_KEY;
}

/* A bus is all registers or all wires, so in a mixed one each register drives a wire. */
static void separate_registers(writer *w)
{
    kl_netlist *netlist = w->netlist;
    bool *mixed = KL_NEW(w->pool, bool, netlist->gates.count);
    uint32_t *drives =
        KL_NEW(w->pool, uint32_t, netlist->gates.count); /* its own name's port, + 1 */
    if (w->pool->failed)
        return;
    for (uint32_t i = 0; i < netlist->output_ports.count; i++) {
        const kl_port port = netlist->output_ports.at[i];
        if (netlist->gates.at[port.net].kind == KL_STATE && !w->mapping.placed[port.net] &&
            netlist->gates.at[port.net].name == port.name)
            drives[port.net] = i + 1;
    }
    const size_t nets = netlist->gates.count;
    for (size_t i = 0; i < netlist->header.count; i++) {
        const kl_header_port *port = &netlist->header.at[i];
        bool any_wire = false;
        for (size_t pass = 0; pass < 2; pass++)
            for (size_t bit = 0; bit < width_of(port); bit++) {
                const kl_net net = find_bit(w, port, bit);
                if (net == KL_NONE || !drives[net])
                    any_wire = true;
                else
                    mixed[net] = any_wire;
            }
    }
    for (kl_net net = 0; net < nets; net++)
        if (mixed[net]) {
            const kl_net wire = kl_add_marked(netlist, KL_BUF, KL_NETS(net), KL_WIRING);
            netlist->output_ports.at[drives[net] - 1].net = wire;
        }
}

/* Whether the header's port is still there: all its bits, as ports of one direction. */
static bool survives(const writer *w, const kl_header_port *port)
{
    const kl_net first = find_bit(w, port, 0);
    for (size_t bit = 0; bit < width_of(port); bit++) {
        const kl_net net = find_bit(w, port, bit);
        if (first == KL_NONE || net == KL_NONE || !w->roles[net].port || w->roles[net].listed ||
            is_input(w, net) != is_input(w, first))
            return false;
    }
    return true;
}

static void list_port(const writer *w, const char *name, size_t *count)
{
    fputs((*count)++ ? ",\n  " : "\n  ", w->stream);
    print_name(w, name);
}

static kl_net port_net(const kl_netlist *netlist, size_t index)
{
    const size_t inputs = netlist->input_ports.count;
    return index < inputs ? netlist->input_ports.at[index]
                          : netlist->output_ports.at[index - inputs].net;
}

/* The ports keep their order, for instances that connect by position; new ones come last. */
static void print_header(const writer *w, const char *module)
{
    const kl_netlist *netlist = w->netlist;
    const size_t ports = netlist->input_ports.count + netlist->output_ports.count;
    size_t count = 0;
    for (size_t i = 0; i < ports; i++)
        w->roles[port_net(netlist, i)].port = true;
    fputs("module ", w->stream);
    print_name(w, module);
    fputs(" (", w->stream);
    for (uint32_t i = 0; i < netlist->header.count; i++) {
        const kl_header_port *port = &netlist->header.at[i];
        if (!survives(w, port))
            continue;
        list_port(w, port->name, &count);
        for (size_t bit = 0; bit < width_of(port) && !w->pool->failed; bit++) {
            const kl_net net = find_bit(w, port, bit);
            if (net != KL_NONE) {
                w->roles[net].listed = true;
                w->roles[net].bus = port->bus ? i + 1 : 0;
            }
        }
    }
    for (size_t i = 0; i < ports; i++)
        if (!w->roles[port_net(netlist, i)].listed)
            list_port(w, kl_net_name(netlist, port_net(netlist, i)), &count);
    fputs("\n);\n", w->stream);
}

/* A bus is declared along with its leftmost bit. */
static void declare(const writer *w, const char *keyword, kl_net net)
{
    const kl_header_port *bus = bus_of(w, net);
    if (bus && find_bit(w, bus, 0) != net)
        return;
    fputs(keyword, w->stream);
    if (bus)
        fprintf(w->stream, "[%d:%d] ", bus->left, bus->right);
    print_name(w, bus ? bus->name : kl_net_name(w->netlist, net));
    fputs(";\n", w->stream);
}

static void print_declarations(const writer *w)
{
    const kl_netlist *netlist = w->netlist;
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        declare(w, "  input ", netlist->input_ports.at[i]);
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        declare(w, "  output ", netlist->output_ports.at[i].net);
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (w->roles[net].reg)
            declare(w, "  reg ", net);
        else if (!w->roles[net].port && netlist->gates.at[net].kind != KL_UNDRIVEN)
            declare(w, "  wire ", net);
}

/* Instances and nets share one space of names. */
static void print_instance_name(writer *w, const char *wanted)
{
    kl_names *names = &w->netlist->names;
    char made_up[32];
    while (!wanted || kl_names_find(names, wanted, strlen(wanted)) != KL_NONE) {
        snprintf(made_up, sizeof made_up, "g%zu", w->instances++);
        wanted = made_up;
    }
    if (wanted != made_up)
        kl_netlist_intern(w->netlist, wanted, strlen(wanted));
    fputc(' ', w->stream);
    print_name(w, wanted);
}

static void print_instance(writer *w, const kl_placed *placed)
{
    const char *link = " (.";
    fputs("  ", w->stream);
    print_name(w, placed->cell->name);
    print_instance_name(w, placed->name);
    for (size_t pin = 0; pin < placed->cell->pins.count; pin++) {
        const kl_net net = w->mapping.pins.at[placed->first + pin];
        if (placed->cell->pins.at[pin].role == KL_PIN_POWER)
            continue;
        fputs(link, w->stream);
        print_name(w, placed->cell->pins.at[pin].name);
        if (net == KL_NONE)
            fputc('(', w->stream);
        else
            print_net(w, "(", net);
        link = "), .";
    }
    fputs("));\n", w->stream);
}

static void print_gate(writer *w, kl_net net)
{
    static const char *const primitives[] = {"  buf", "  not", "  and", "  nand",
                                             "  or",  "  nor", "  xor", "  xnor"};
    const kl_gate *gate = &w->netlist->gates.at[net];
    const kl_net *fanins = kl_fanins(w->netlist, net);
    const kl_kind kind = kl_written_kind(gate);
    if (kind == KL_NOT || (kind >= KL_AND && kind <= KL_XNOR) ||
        (kind == KL_BUF && gate->cell != KL_WIRING)) {
        fputs(primitives[kind - KL_BUF], w->stream);
        print_net(w, " (", net);
        for (uint32_t pin = 0; pin < gate->width; pin++)
            print_net(w, ", ", fanins[pin]);
        fputs(");\n", w->stream);
        return;
    }
    print_net(w, "  assign ", net);
    if (gate->width)
        print_net(w, " = ", fanins[0]);
    else
        fputs(kind == KL_CONST1 ? " = 1'b1" : " = 1'b0", w->stream);
    if (kind == KL_MUX) {
        print_net(w, " ? ", fanins[2]);
        print_net(w, " : ", fanins[1]);
    }
    fputs(";\n", w->stream);
}

static void print_register(const writer *w, kl_flop *flop, unsigned low)
{
    if (flop->latch)
        fputs("  always @*", w->stream);
    for (kl_control control = KL_CLOCK; !flop->latch && control < KL_CONTROL_COUNT; control++)
        if (*kl_flop_control(flop, control) != KL_NONE) {
            fputs(control == KL_CLOCK ? "  always @ (" : " or ", w->stream);
            print_net(w, low >> control & 1 ? "negedge " : "posedge ",
                      *kl_flop_control(flop, control));
        }
    fputs(flop->latch ? " begin" : ") begin", w->stream);
    for (kl_control control = KL_CLEAR; control < KL_CONTROL_COUNT; control++)
        if (*kl_flop_control(flop, control) != KL_NONE) {
            print_net(w, low >> control & 1 ? " if (!" : " if (", *kl_flop_control(flop, control));
            print_net(w, ") ", flop->q);
            fprintf(w->stream, " <= 1'b%d; else", control == KL_PRESET);
        }
    if (flop->latch)
        print_net(w, low >> KL_CLOCK & 1 ? " if (!" : " if (", flop->clock);
    print_net(w, flop->latch ? ") " : " ", flop->q);
    print_net(w, " <= ", flop->d);
    fputs("; end\n", w->stream);
    if (flop->initial >= 0) {
        print_net(w, "  initial begin ", flop->q);
        fprintf(w->stream, " <= 1'b%d; end\n", flop->initial);
    }
}

static void print_body(writer *w)
{
    kl_netlist *netlist = w->netlist;
    for (size_t i = 0; i < w->mapping.instances.count; i++)
        print_instance(w, &w->mapping.instances.at[i]);
    for (size_t i = 0; i < netlist->flops.count; i++)
        if (w->roles[netlist->flops.at[i].q].reg)
            print_register(w, &netlist->flops.at[i], w->low[i]);
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (kl_is_gate(netlist->gates.at[net].kind) &&
            !(net < w->mapping.net_count && w->mapping.placed[net]))
            print_gate(w, net);
    fputs("endmodule\n", w->stream);
}

/* What no cell covers is written with Verilog's own gates and registers. */
static void prepare_the_rest(writer *w, kl_draft *draft)
{
    kl_netlist *netlist = w->netlist;
    size_t uninitialised = 0;
    for (size_t i = 0; i < netlist->flops.count; i++) {
        kl_flop *flop = &netlist->flops.at[i];
        uninitialised += w->mapping.placed[flop->q] && flop->initial >= 0;
        for (kl_control control = KL_CLOCK; control < KL_CONTROL_COUNT; control++)
            if (!w->mapping.placed[flop->q] && !netlist->library)
                w->low[i] |= (uint8_t)(kl_absorb_inverter(netlist, kl_flop_control(flop, control))
                                       << control);
    }
    separate_registers(w);
    if (!netlist->library)
        kl_netlist_drop_unread_parts(netlist, (kl_ids){0});
    for (kl_net net = 0; !netlist->library && net < netlist->gates.count; net++) {
        if (netlist->gates.at[net].kind == KL_LUT)
            kl_lower_table(&draft->lowering, net);
        kl_draft_narrow_xor(draft, net, 2);
    }
    if (w->mapping.unplaced)
        kl_notify(
            draft->options, draft->path,
            "the library has no cell for %zu gates or flip-flops, which are written without one",
            w->mapping.unplaced);
    if (uninitialised)
        kl_notify(draft->options, draft->path,
                  "cells have no initial values, so %zu flip-flops lose theirs", uninitialised);
}

kl_status kl_verilog_print(kl_draft *draft, FILE *stream, kl_error *err)
{
    static const kl_dialect dialect = {.forbidden = "`", .ascii_only = true};
    KL_SCRATCH(scratch);
    kl_netlist *netlist = &draft->netlist;
    writer w = {netlist, &scratch, .low = KL_NEW(&scratch, uint8_t, netlist->flops.count),
                .stream = stream};
    for (size_t i = 0; i < netlist->header.count; i++)
        kl_netlist_intern(netlist, netlist->header.at[i].name, strlen(netlist->header.at[i].name));
    kl_draft_add_clock(draft);
    KL_TRY(kl_netlist_map(netlist, &scratch, &w.mapping, err));
    prepare_the_rest(&w, draft);
    KL_TRY(kl_draft_spell(draft, &dialect, err));
    w.roles = KL_NEW(&scratch, net_role, netlist->gates.count);
    if (scratch.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < netlist->flops.count; i++)
        w.roles[netlist->flops.at[i].q].reg = !w.mapping.placed[netlist->flops.at[i].q];

    kl_draft_print_notes(draft, "// ", stream);
    print_header(&w, kl_draft_module(draft, &dialect));
    print_declarations(&w);
    print_body(&w);
    return scratch.failed || netlist->pool.failed ? kl_no_memory(err) : KL_OK;
}
