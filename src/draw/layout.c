#include "draw/layout.h"

#include <stdlib.h>

#include "base/random.h"
#include "netlist/graph.h"

/* Heights are whole numbers, so that their sums do not depend on the order of the terms. */
enum { FULL_HEIGHT = 1 << 30, ROUND_TRIPS = 2 };

typedef struct {
    uint32_t height;
    kl_net net;
    uint64_t signature;
} entry;

typedef struct {
    const kl_netlist *netlist;
    kl_layout *layout;
    kl_fanouts fanouts;
    kl_ids placed;       /* each after its drivers, loops aside */
    uint32_t *heights;   /* by net */
    uint64_t *signature; /* by net: a hash of its place in the structure, which breaks ties */
    entry *entries;
} placer;

static kl_ids drivers_of(const placer *p, kl_net net)
{
    const size_t width = p->netlist->gates.at[net].width;
    return (kl_ids){.at = width ? kl_fanins(p->netlist, net) : NULL, .count = width};
}

static kl_ids readers_of(const placer *p, kl_net net)
{
    const uint32_t *first = p->fanouts.first + net;
    return (kl_ids){.at = p->fanouts.sinks + first[0], .count = first[1] - first[0]};
}

/* A net counts as placed only from here on, so a wire that closes a loop sets no column. */
static void place_early(placer *p, kl_ids nets, const bool *shown)
{
    kl_spot *spots = p->layout->spots;
    for (size_t i = 0; i < nets.count; i++) {
        const kl_net net = nets.at[i];
        if ((shown && !shown[net]) || spots[net].column != KL_NONE)
            continue;
        const kl_ids drivers = drivers_of(p, net);
        uint32_t column = 0;
        uint64_t signature =
            drivers.count ? 0 : p->placed.count * !kl_is_gate(p->netlist->gates.at[net].kind);
        for (size_t d = 0; d < drivers.count; d++) {
            if (spots[drivers.at[d]].column == KL_NONE)
                continue;
            column = KL_MAX(column, spots[drivers.at[d]].column + 1);
            signature += p->signature[drivers.at[d]];
        }
        spots[net].column = column;
        p->signature[net] = kl_mix(signature * KL_KIND_COUNT + p->netlist->gates.at[net].kind);
        p->layout->columns = KL_MAX(p->layout->columns, (size_t)column + 1);
        p->placed.at[p->placed.count++] = net;
    }
}

/* Twins with the same drivers differ in what they feed. */
static void sign_by_readers(placer *p)
{
    for (size_t i = 0; i < p->netlist->outputs.count; i++)
        p->signature[p->netlist->outputs.at[i]] += kl_mix(i + 1);
    for (size_t i = p->placed.count; i-- > 0;) {
        const kl_ids readers = readers_of(p, p->placed.at[i]);
        uint64_t sum = 0;
        for (size_t r = 0; r < readers.count; r++)
            sum += kl_mix(p->signature[readers.at[r]]);
        p->signature[p->placed.at[i]] += sum;
    }
}

/* `late` is scratch room, by net. */
static void move_right(placer *p, const kl_layout_options *options, uint32_t *late)
{
    kl_spot *spots = p->layout->spots;
    for (size_t i = p->placed.count; i-- > 0;) {
        const kl_net net = p->placed.at[i];
        const kl_ids readers = readers_of(p, net);
        late[net] = (uint32_t)p->layout->columns - 1;
        for (size_t r = 0; r < readers.count; r++) {
            const uint32_t column = spots[readers.at[r]].column;
            if (column != KL_NONE && column > spots[net].column)
                late[net] = KL_MIN(late[net], late[readers.at[r]] - 1);
        }
    }
    for (size_t i = 0; i < p->placed.count; i++) {
        const kl_net net = p->placed.at[i];
        if (options->inputs_near_readers || kl_is_gate(p->netlist->gates.at[net].kind))
            spots[net].column = options->columns == KL_COLUMNS_LATE
                                    ? late[net]
                                    : (spots[net].column + late[net]) / 2;
    }
}

static void group_by_column(placer *p)
{
    kl_layout *layout = p->layout;
    for (size_t i = 0; i < p->placed.count; i++) {
        kl_spot *spot = &layout->spots[p->placed.at[i]];
        spot->row = layout->first[spot->column + 1]++;
    }
    for (size_t column = 0; column < layout->columns; column++) {
        layout->tallest = KL_MAX(layout->tallest, layout->first[column + 1]);
        layout->first[column + 1] += layout->first[column];
    }
    for (size_t i = 0; i < p->placed.count; i++) {
        const kl_spot spot = layout->spots[p->placed.at[i]];
        layout->nets[layout->first[spot.column] + spot.row] = p->placed.at[i];
    }
}

static void set_starting_heights(placer *p, uint64_t seed)
{
    const size_t sources = p->netlist->inputs.count + p->netlist->keys.count;
    for (size_t i = 0; i < p->placed.count; i++) {
        const kl_net net = p->placed.at[i];
        const bool in_port_order = !seed && !kl_is_gate(p->netlist->gates.at[net].kind);
        p->heights[net] =
            (uint32_t)(in_port_order ? i * FULL_HEIGHT / sources
                                     : kl_mix(p->signature[net] + seed) % FULL_HEIGHT);
    }
}

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    if (a->signature != b->signature)
        return a->signature < b->signature ? -1 : 1;
    return (a->net > b->net) - (a->net < b->net);
}

static uint32_t barycentre(const placer *p, kl_net net, kl_ids neighbours)
{
    uint64_t sum = 0, count = 0;
    for (size_t i = 0; i < neighbours.count; i++) {
        if (p->layout->spots[neighbours.at[i]].column != KL_NONE) {
            sum += p->heights[neighbours.at[i]];
            count++;
        }
    }
    return count ? (uint32_t)(sum / count) : p->heights[net];
}

static void sort_column(placer *p, size_t column, kl_ids (*neighbours)(const placer *, kl_net))
{
    kl_net *nets = p->layout->nets + p->layout->first[column];
    const uint32_t rows = kl_layout_rows(p->layout, column);
    for (uint32_t row = 0; row < rows; row++) {
        const kl_net net = nets[row];
        p->entries[row] = (entry){barycentre(p, net, neighbours(p, net)), net, p->signature[net]};
    }
    qsort(p->entries, rows, sizeof *p->entries, compare_entries);
    for (uint32_t row = 0; row < rows; row++) {
        nets[row] = p->entries[row].net;
        p->layout->spots[nets[row]].row = row;
        p->heights[nets[row]] = (uint32_t)((2 * (uint64_t)row + 1) * (FULL_HEIGHT / 2) / rows);
    }
}

static void sweep(placer *p)
{
    const size_t columns = p->layout->columns;
    for (int trip = 0; trip <= ROUND_TRIPS; trip++) {
        for (size_t column = 0; column < columns; column++)
            sort_column(p, column, drivers_of);
        for (size_t column = columns; trip < ROUND_TRIPS && column-- > 0;)
            sort_column(p, column, readers_of);
    }
}

kl_status kl_layout_make(const kl_netlist *netlist, const kl_layout_options *options, kl_pool *pool,
                         kl_layout *layout, kl_error *err)
{
    const kl_layout_options wanted = options ? *options : (kl_layout_options){0};
    const size_t nets = netlist->gates.count;
    KL_SCRATCH(scratch);
    *layout = (kl_layout){.spots = KL_NEW(pool, kl_spot, nets)};
    placer p = {.netlist = netlist,
                .layout = layout,
                .fanouts = kl_netlist_fanouts(netlist, &scratch),
                .placed.at = KL_NEW(&scratch, kl_net, nets),
                .heights = KL_NEW(&scratch, uint32_t, nets),
                .signature = KL_NEW(&scratch, uint64_t, nets)};
    if (pool->failed || scratch.failed)
        return kl_no_memory(err);
    for (size_t net = 0; net < nets; net++)
        layout->spots[net] = (kl_spot){KL_NONE, KL_NONE};
    place_early(&p, netlist->inputs, wanted.shown);
    place_early(&p, netlist->keys, wanted.shown);
    place_early(&p, netlist->order, wanted.shown);
    sign_by_readers(&p);
    if (wanted.columns != KL_COLUMNS_EARLY)
        move_right(&p, &wanted, p.heights);

    layout->count = p.placed.count;
    layout->nets = KL_NEW(pool, kl_net, layout->count);
    layout->first = KL_NEW(pool, uint32_t, layout->columns + 1);
    if (pool->failed)
        return kl_no_memory(err);
    group_by_column(&p);
    p.entries = KL_NEW(&scratch, entry, layout->tallest);
    if (scratch.failed)
        return kl_no_memory(err);
    set_starting_heights(&p, wanted.seed);
    sweep(&p);
    return KL_OK;
}
