#include "netlist/mapping.h"

#include <math.h>
#include <string.h>

typedef struct {
    kl_netlist *netlist;
    kl_net constants[2];
    kl_net *output_of; /* by stored bit: the gate that was its cell's other output, or KL_NONE */
    uint32_t *readers; /* by net */
} flop_mapper;

static bool bind(kl_net *pins, uint32_t pin, kl_net net, kl_net state)
{
    if (pin == KL_STATE_PIN)
        return net == state;
    if (pins[pin] == KL_NONE)
        pins[pin] = net;
    return pins[pin] == net;
}

static bool is_simple(const kl_function *function)
{
    return function->width == 1 && function->pins[0] != KL_STATE_PIN;
}

/* Wires the pins behind one of the cell's controls so that it follows `net`. */
static bool connect(flop_mapper *m, const kl_function *function, kl_net net, kl_net state,
                    kl_net *pins)
{
    kl_netlist *netlist = m->netlist;
    if (function->kind == KL_UNDRIVEN)
        return net == KL_NONE;
    if (net == KL_NONE) {
        const bool idle = function->kind == KL_NOT;
        if (is_simple(function) && m->constants[idle] == KL_NONE)
            m->constants[idle] = kl_netlist_add(netlist, KL_CONST0 + idle, NULL, 0);
        return is_simple(function) && bind(pins, function->pins[0], m->constants[idle], state);
    }
    if (function->kind == KL_BUF)
        return bind(pins, function->pins[0], net, state);
    if (kl_gate_computes(netlist, net, function)) {
        for (uint32_t i = 0; i < function->width; i++)
            if (!bind(pins, function->pins[i], kl_fanins(netlist, net)[i], state))
                return false;
        return true;
    }
    return is_simple(function) &&
           bind(pins, function->pins[0], KL_ADD_GATE(netlist, KL_NOT, net), state);
}

/* The area of a cell as a stand-in for the flip-flop, a pin in the wrong sense costing a little
 * more; INFINITY where it cannot serve. */
static double cost_of(const kl_netlist *netlist, const kl_cell *cell, kl_flop *flop)
{
    if (!cell->stores || cell->avoid || cell->problem || cell->latch != flop->latch ||
        kl_cell_state_pin(cell, KL_BUF) == KL_NONE)
        return INFINITY;
    size_t controls = 0, inverters = 0;
    for (kl_control control = 0; control < KL_CONTROL_COUNT; control++) {
        const kl_function *function = &cell->controls[control];
        const kl_net net = *kl_flop_control(flop, control);
        if (function->kind == KL_UNDRIVEN ? net != KL_NONE : !is_simple(function))
            return INFINITY;
        controls += function->kind != KL_UNDRIVEN;
        inverters += net != KL_NONE &&
                     (function->kind == KL_NOT) != (netlist->gates.at[net].kind == KL_NOT &&
                                                    netlist->gates.at[net].cell == KL_FLOP_PART);
    }
    if (controls != kl_cell_count_pins(cell, KL_PIN_INPUT))
        return INFINITY;
    return (cell->area + (double)controls) * (1 + 0.2 * (double)inverters);
}

static const kl_cell *cheapest_cell(const kl_netlist *netlist, kl_flop *flop)
{
    const kl_cell *best = NULL;
    double lowest = INFINITY;
    for (size_t i = 0; i < netlist->library->cells.count; i++) {
        const double cost = cost_of(netlist, &netlist->library->cells.at[i], flop);
        if (cost < lowest) {
            lowest = cost;
            best = &netlist->library->cells.at[i];
        }
    }
    return best;
}

/* Puts a gate inside the cell on the output pin that computes it, as QN or a gated clock. */
static bool connect_output(const flop_mapper *m, const kl_cell *cell, kl_net state, kl_net *pins)
{
    const kl_net net = m->output_of[state];
    for (uint32_t pin = 0; net != KL_NONE && pin < cell->pins.count; pin++) {
        const kl_function *function = &cell->pins.at[pin].function;
        bool fits = pins[pin] == KL_NONE && kl_gate_computes(m->netlist, net, function);
        for (uint32_t i = 0; fits && i < function->width; i++)
            fits = kl_fanins(m->netlist, net)[i] ==
                   (function->pins[i] == KL_STATE_PIN ? state : pins[function->pins[i]]);
        if (fits) {
            pins[pin] = net;
            return true;
        }
    }
    return false;
}

static bool place(flop_mapper *m, kl_flop *flop, const kl_cell *cell, kl_pool *pool,
                  kl_mapping *mapping)
{
    kl_net *pins =
        cell && cell->stores ? kl_mapping_add(mapping, pool, cell, flop->instance) : NULL;
    if (!pins)
        return false;
    bool fits = true;
    for (kl_control control = 0; fits && control < KL_CONTROL_COUNT; control++)
        fits = connect(m, &cell->controls[control], *kl_flop_control(flop, control), flop->q, pins);
    const bool has_output = fits && connect_output(m, cell, flop->q, pins);
    const uint32_t q = kl_cell_state_pin(cell, KL_BUF);
    fits &= q != KL_NONE || m->readers[flop->q] == has_output;
    if (fits && q != KL_NONE)
        pins[q] = flop->q;
    if (fits) {
        flop->d = flop->clock = flop->clear = flop->preset = KL_NONE;
    } else {
        mapping->instances.count--;
        mapping->pins.count -= cell->pins.count;
    }
    return fits;
}

static void survey_nets(const flop_mapper *m)
{
    kl_netlist *netlist = m->netlist;
    memset(m->output_of, 0xff, netlist->gates.count * sizeof *m->output_of);
    for (kl_net net = 0; net < netlist->gates.count; net++) {
        const kl_cell *cell = kl_library_marked(netlist->library, netlist->gates.at[net].cell);
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++) {
            m->readers[kl_fanins(netlist, net)[pin]]++;
            if (cell && cell->stores)
                m->output_of[kl_fanins(netlist, net)[pin]] = net;
        }
    }
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        m->readers[netlist->output_ports.at[i].net]++;
    for (size_t i = 0; i < netlist->flops.count; i++)
        for (kl_control control = 0; control < KL_CONTROL_COUNT; control++)
            if (*kl_flop_control(&netlist->flops.at[i], control) != KL_NONE)
                m->readers[*kl_flop_control(&netlist->flops.at[i], control)]++;
}

void kl_map_flops(kl_netlist *netlist, kl_pool *pool, kl_mapping *mapping)
{
    const size_t nets = netlist->gates.count;
    flop_mapper m = {
        netlist, {KL_NONE, KL_NONE}, KL_NEW(pool, kl_net, nets), KL_NEW(pool, uint32_t, nets)};
    if (pool->failed)
        return;
    survey_nets(&m);
    for (size_t i = 0; i < netlist->flops.count && !netlist->pool.failed; i++) {
        kl_flop *flop = &netlist->flops.at[i];
        if (!place(&m, flop, kl_library_marked(netlist->library, flop->cell), pool, mapping) &&
            !place(&m, flop, cheapest_cell(netlist, flop), pool, mapping))
            mapping->unplaced++;
    }
}
