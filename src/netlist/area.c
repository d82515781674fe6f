#include "netlist/area.h"

#include <math.h>

#include "netlist/lower.h"
#include "netlist/mapping.h"

static double gate_area(const kl_gate *gate)
{
    static const double areas[KL_KIND_COUNT] = {
        [KL_NOT] = 2, [KL_BUF] = 3, [KL_NAND] = 3, [KL_NOR] = 3, [KL_AND] = 4,
        [KL_OR] = 4,  [KL_XOR] = 6, [KL_XNOR] = 6, [KL_MUX] = 6};
    if (gate->kind < KL_AND || gate->kind > KL_XNOR)
        return gate->kind == KL_BUF && gate->cell == KL_WIRING ? 0 : areas[gate->kind];
    if (gate->width == 1)
        return areas[KL_BUF + kl_is_inverting(gate->kind)];
    return areas[gate->kind] * (gate->width - 1);
}

static double sum_of_gates(const kl_netlist *netlist)
{
    double area = 0;
    for (kl_net net = 0; net < netlist->gates.count; net++)
        area += gate_area(&netlist->gates.at[net]);
    return area;
}

static double sum_of_cells(const kl_netlist *netlist)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(mapped);
    kl_mapping mapping = {0};
    kl_error err;
    if (kl_netlist_copy(netlist, &mapped, &err) != KL_OK ||
        kl_netlist_map(&mapped, &scratch, &mapping, &err) != KL_OK)
        return NAN;
    double area = 0;
    for (size_t i = 0; i < mapping.instances.count; i++)
        area += mapping.instances.at[i].cell->area;
    return area;
}

double kl_netlist_area(const kl_netlist *netlist)
{
    if (netlist->library && netlist->library->has_areas)
        return sum_of_cells(netlist);
    if (!netlist->tables.count)
        return sum_of_gates(netlist);
    KL_NETLIST(plain);
    kl_error err;
    return kl_netlist_without_tables(netlist, &plain, &err) == KL_OK ? sum_of_gates(&plain) : NAN;
}
