#include "netlist/mapping.h"

#include <string.h>

#include "netlist/lower.h"
#include "netlist/renumber.h"

enum { WIDEST_CELL = 8 };

typedef struct {
    kl_netlist *netlist;
    kl_pool *pool;
    kl_mapping *mapping;
    kl_lowering lowering;
    const kl_cell *best[KL_KIND_COUNT][WIDEST_CELL + 1]; /* the smallest of each plain gate */
    const kl_cell *inverted_mux;
    uint32_t inverted_mux_pins[3];
    kl_names shared; /* a cell with several outputs and its input nets */
    kl_ids shared_instances;
} mapper;

kl_net *kl_mapping_add(kl_mapping *mapping, kl_pool *pool, const kl_cell *cell, const char *name)
{
    const size_t first = mapping->pins.count;
    if (!KL_RESERVE(pool, mapping->pins, first + cell->pins.count + 1) ||
        !KL_PUSH(pool, mapping->instances, (kl_placed){cell, name, (uint32_t)first}))
        return NULL;
    mapping->pins.count += cell->pins.count;
    return memset(mapping->pins.at + first, 0xff, cell->pins.count * sizeof(kl_net));
}

static void offer(const kl_cell **best, const kl_cell *cell)
{
    if (!*best || cell->area < (*best)->area)
        *best = cell;
}

static void offer_inverted_mux(mapper *m, const kl_cell *cell, const kl_function *function)
{
    uint64_t table = ~*function->table;
    uint32_t pins[3] = {function->pins[0], function->pins[1], function->pins[2]};
    size_t width = 3;
    if (kl_table_reduce(&table, pins, &width) == KL_MUX)
        offer(&m->inverted_mux, cell);
    if (m->inverted_mux == cell)
        memcpy(m->inverted_mux_pins, pins, sizeof pins);
}

static void survey_library(mapper *m)
{
    const kl_library *library = m->netlist->library;
    for (size_t i = 0; i < library->cells.count; i++) {
        const kl_cell *cell = &library->cells.at[i];
        const kl_pin *output = kl_cell_sole_output(cell);
        if (!output || output->function.width > WIDEST_CELL)
            continue;
        if (output->function.kind != KL_LUT)
            offer(&m->best[output->function.kind][output->function.width], cell);
        else if (output->function.width == 3)
            offer_inverted_mux(m, cell, &output->function);
    }
}

/* Moves the output to an earlier instance of the cell on the same inputs, where that one has it
 * free: the sum and the carry of a full adder are two gates but one cell. */
static void merge_outputs(mapper *m, const kl_cell *cell, uint32_t output, kl_net net)
{
    kl_mapping *mapping = m->mapping;
    kl_net *pins = mapping->pins.at + mapping->pins.count - cell->pins.count;
    uint32_t key[KL_MAX_CELL_PINS + 1] = {kl_library_mark(m->netlist->library, cell)};
    memcpy(key + 1, pins, cell->pins.count * sizeof *pins);
    const uint32_t id =
        kl_names_intern(&m->shared, (const char *)key, (cell->pins.count + 1) * sizeof *key);
    m->pool->failed |= id == KL_NONE;
    if (id == m->shared_instances.count)
        KL_PUSH(m->pool, m->shared_instances, (uint32_t)(pins - mapping->pins.at));
    if (m->pool->failed)
        return;
    kl_net *earlier = mapping->pins.at + m->shared_instances.at[id];
    if (earlier != pins && earlier[output] == KL_NONE) {
        mapping->instances.count--;
        mapping->pins.count -= cell->pins.count;
        pins = earlier;
    }
    pins[output] = net;
}

static bool place(mapper *m, kl_net net, const kl_cell *cell)
{
    for (uint32_t output = 0; cell && !cell->stores && output < cell->pins.count; output++) {
        const kl_function *function = &cell->pins.at[output].function;
        if (!kl_gate_computes(m->netlist, net, function))
            continue;
        kl_net *pins = kl_mapping_add(m->mapping, m->pool, cell, NULL);
        for (uint32_t i = 0; pins && i < function->width; i++)
            pins[function->pins[i]] = kl_fanins(m->netlist, net)[i];
        if (pins && kl_cell_count_pins(cell, KL_PIN_OUTPUT) > 1)
            merge_outputs(m, cell, output, net);
        else if (pins)
            pins[output] = net;
        return true;
    }
    return false;
}

static const kl_cell *best_for(const mapper *m, kl_kind kind, size_t width)
{
    return width <= WIDEST_CELL ? m->best[kind][width] : NULL;
}

/* Leaves `net` an inverter, and returns the gate before it for the caller to change. */
static kl_gate *invert_output(mapper *m, kl_net net)
{
    const kl_net inner = kl_netlist_detach(m->netlist, net);
    KL_DEFINE_GATE(m->netlist, net, KL_NOT, inner);
    return &m->netlist->gates.at[m->netlist->pool.failed ? net : inner];
}

static void use_inverted_mux(mapper *m, kl_net net)
{
    const kl_function *function = &kl_cell_sole_output(m->inverted_mux)->function;
    kl_net fanins[3] = {0};
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            if (function->pins[i] == m->inverted_mux_pins[j])
                fanins[i] = kl_fanins(m->netlist, net)[j];
    const kl_net inner = kl_netlist_add(m->netlist, KL_UNDRIVEN, NULL, 0);
    kl_netlist_define_lut(m->netlist, inner, function->table, fanins, 3);
    KL_DEFINE_GATE(m->netlist, net, KL_NOT, inner);
    if (!m->netlist->pool.failed)
        m->netlist->gates.at[inner].cell = kl_library_mark(m->netlist->library, m->inverted_mux);
}

static void split_wide(mapper *m, kl_net net, kl_gate gate)
{
    size_t widest = KL_MIN(gate.width - 1, (size_t)WIDEST_CELL);
    while (widest > 2 && !best_for(m, gate.kind, widest) &&
           !best_for(m, kl_opposite_kind(gate.kind), widest))
        widest--;
    kl_lower_wide(&m->lowering, net, widest);
}

/* Two inputs, and the library has neither this gate nor its opposite. */
static bool use_other_gates(mapper *m, kl_net net, kl_gate gate)
{
    kl_netlist *netlist = m->netlist;
    const kl_net a = kl_fanins(netlist, net)[0], b = kl_fanins(netlist, net)[1];
    if (gate.kind >= KL_XOR) {
        const kl_net any = KL_ADD_GATE(netlist, KL_OR, a, b),
                     not_both = KL_ADD_GATE(netlist, KL_NAND, a, b);
        KL_DEFINE_GATE(netlist, net, gate.kind == KL_XOR ? KL_AND : KL_NAND, any, not_both);
        return true;
    }
    const kl_kind dual = KL_AND + KL_NOR - gate.kind;
    if (!best_for(m, dual, 2) && !best_for(m, kl_opposite_kind(dual), 2))
        return false;
    const kl_net not_a = kl_lower_inverse(&m->lowering, a),
                 not_b = kl_lower_inverse(&m->lowering, b);
    KL_DEFINE_GATE(netlist, net, dual, not_a, not_b);
    return true;
}

/* Takes a gate one step toward the library's cells; false where there is no such step. */
static bool rewrite(mapper *m, kl_net net)
{
    const kl_gate gate = m->netlist->gates.at[net];
    if (gate.kind <= KL_NOT)
        return false;
    if (gate.kind == KL_MUX && m->inverted_mux)
        use_inverted_mux(m, net);
    else if (gate.kind >= KL_MUX)
        kl_lower_table(&m->lowering, net);
    else if (gate.width == 1)
        m->netlist->gates.at[net].kind = KL_BUF + kl_is_inverting(gate.kind);
    else if (best_for(m, kl_opposite_kind(gate.kind), gate.width))
        invert_output(m, net)->kind = kl_opposite_kind(gate.kind);
    else if (gate.width > 2)
        split_wide(m, net, gate);
    else
        return use_other_gates(m, net, gate);
    return true;
}

static void map_gate(mapper *m, kl_net net)
{
    const kl_gate *gate = &m->netlist->gates.at[net];
    if (gate->kind <= KL_BUF && gate->cell == KL_WIRING)
        return;
    if (place(m, net, kl_library_marked(m->netlist->library, gate->cell)))
        return;
    do {
        gate = &m->netlist->gates.at[net];
        if (place(m, net, best_for(m, gate->kind, gate->width)))
            return;
    } while (rewrite(m, net) && !m->netlist->pool.failed);
    if (m->netlist->gates.at[net].kind <= KL_BUF)
        m->netlist->gates.at[net].cell = KL_WIRING;
    else
        m->mapping->unplaced++;
}

static void mark_placed(const kl_netlist *netlist, kl_pool *pool, kl_mapping *mapping)
{
    mapping->net_count = netlist->gates.count;
    mapping->placed = KL_NEW(pool, bool, mapping->net_count);
    for (size_t i = 0; mapping->placed && i < netlist->flops.count; i++)
        mapping->placed[netlist->flops.at[i].q] = netlist->flops.at[i].d == KL_NONE;
    for (size_t i = 0; mapping->placed && i < mapping->instances.count; i++) {
        const kl_placed *placed = &mapping->instances.at[i];
        for (size_t pin = 0; pin < placed->cell->pins.count; pin++) {
            const kl_net net = mapping->pins.at[placed->first + pin];
            if (placed->cell->pins.at[pin].role == KL_PIN_OUTPUT && net != KL_NONE)
                mapping->placed[net] = true;
        }
    }
}

static void map_gates(kl_netlist *netlist, kl_pool *pool, kl_mapping *mapping)
{
    mapper m = {netlist, pool, mapping, .lowering.netlist = netlist};
    survey_library(&m);
    for (kl_net net = 0; net < netlist->gates.count && !pool->failed && !netlist->pool.failed;
         net++)
        if (kl_is_gate(netlist->gates.at[net].kind) &&
            !(net < mapping->net_count && mapping->placed[net]))
            map_gate(&m, net);
    kl_names_free(&m.shared);
}

kl_status kl_netlist_map(kl_netlist *netlist, kl_pool *pool, kl_mapping *mapping, kl_error *err)
{
    if (netlist->library && !netlist->pool.failed) {
        kl_map_flops(netlist, pool, mapping);
        kl_netlist_drop_unread_parts(netlist, mapping->pins);
        if (!netlist->pool.failed)
            mark_placed(netlist, pool, mapping);
        map_gates(netlist, pool, mapping);
    }
    if (netlist->pool.failed)
        return kl_no_memory(err);
    mark_placed(netlist, pool, mapping);
    return pool->failed ? kl_no_memory(err) : KL_OK;
}
