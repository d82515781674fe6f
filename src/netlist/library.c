#include "netlist/library.h"

#include <stdlib.h>
#include <string.h>

kl_library *kl_library_new(void)
{
    return kl_library_share(calloc(1, sizeof(kl_library)));
}

kl_library *kl_library_share(kl_library *library)
{
    if (library)
        atomic_fetch_add(&library->references, 1);
    return library;
}

void kl_library_release(kl_library **library)
{
    if (*library && atomic_fetch_sub(&(*library)->references, 1) == 1) {
        kl_names_free(&(*library)->names);
        kl_pool_free(&(*library)->pool);
        free(*library);
    }
    *library = NULL;
}

const kl_cell *kl_library_find(const kl_library *library, const char *name)
{
    const uint32_t id = library ? kl_names_find(&library->names, name, strlen(name)) : KL_NONE;
    return id == KL_NONE ? NULL : &library->cells.at[id];
}

const kl_cell *kl_library_marked(const kl_library *library, uint32_t mark)
{
    return library && mark >= KL_FIRST_CELL && mark - KL_FIRST_CELL < library->cells.count
               ? &library->cells.at[mark - KL_FIRST_CELL]
               : NULL;
}

uint32_t kl_library_mark(const kl_library *library, const kl_cell *cell)
{
    return KL_FIRST_CELL + (uint32_t)(cell - library->cells.at);
}

uint32_t kl_cell_pin(const kl_cell *cell, const char *name)
{
    for (uint32_t pin = 0; pin < cell->pins.count; pin++)
        if (strcmp(cell->pins.at[pin].name, name) == 0)
            return pin;
    return KL_NONE;
}

bool kl_gate_computes(const kl_netlist *netlist, kl_net net, const kl_function *function)
{
    const kl_gate *gate = &netlist->gates.at[net];
    return gate->kind == function->kind && gate->width == function->width &&
           (gate->kind != KL_LUT || memcmp(kl_table(netlist, net), function->table,
                                           kl_table_words(gate->width) * sizeof(uint64_t)) == 0);
}

uint32_t kl_cell_state_pin(const kl_cell *cell, kl_kind kind)
{
    for (uint32_t pin = 0; pin < cell->pins.count; pin++) {
        const kl_function *function = &cell->pins.at[pin].function;
        if (function->kind == kind && function->pins[0] == KL_STATE_PIN)
            return pin;
    }
    return KL_NONE;
}

size_t kl_cell_count_pins(const kl_cell *cell, kl_pin_role role)
{
    size_t count = 0;
    for (size_t pin = 0; pin < cell->pins.count; pin++)
        count += cell->pins.at[pin].role == role;
    return count;
}

const kl_pin *kl_cell_sole_output(const kl_cell *cell)
{
    if (cell->stores || cell->avoid || cell->problem ||
        kl_cell_count_pins(cell, KL_PIN_OUTPUT) != 1)
        return NULL;
    const kl_pin *output = cell->pins.at;
    while (output->role != KL_PIN_OUTPUT)
        output++;
    const kl_function *function = &output->function;
    return function->kind != KL_UNDRIVEN &&
                   function->width == kl_cell_count_pins(cell, KL_PIN_INPUT)
               ? output
               : NULL;
}

kl_net kl_add_marked(kl_netlist *netlist, kl_kind kind, const kl_net *fanins, size_t width,
                     uint32_t mark)
{
    const kl_net net = kl_netlist_add(netlist, kind, fanins, width);
    if (!netlist->pool.failed)
        netlist->gates.at[net].cell = mark;
    return net;
}

bool kl_absorb_inverter(const kl_netlist *netlist, kl_net *pin)
{
    const kl_gate *gate = *pin == KL_NONE ? NULL : &netlist->gates.at[*pin];
    if (!gate || gate->kind != KL_NOT || gate->cell != KL_FLOP_PART)
        return false;
    *pin = kl_fanins(netlist, *pin)[0];
    return true;
}
