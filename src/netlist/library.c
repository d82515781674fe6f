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
