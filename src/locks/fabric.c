#include "locks/fabric.h"

#include "locks/key_gates.h"
#include "logic/logic.h"
#include "netlist/graph.h"

enum { MAX_COVERED = 32, MAX_ROWS = 1 << KL_WIDEST_TABLE, DECOY_DRAWS = 32 };

/* A table being drawn up, and the gates that it replaces, each before those that it reads. */
typedef struct {
    kl_fabric_table table;
    kl_net gates[MAX_COVERED];
    bool shared[MAX_COVERED]; /* an inverter or buffer that others read too, and that so remains */
    size_t count;
} cover;

kl_fabric kl_fabric_new(kl_locking *locking, bool *open, const bool *usable, kl_pool *pool)
{
    const kl_netlist *netlist = locking->netlist;
    const size_t nets = netlist->gates.count;
    kl_fabric f = {.locking = locking,
                   .pool = pool,
                   .usable = usable,
                   .levels = kl_netlist_levels(netlist, pool),
                   .readers = KL_NEW(pool, uint32_t, nets),
                   .inside = KL_NEW(pool, uint32_t, nets),
                   .values = KL_NEW(pool, uint32_t, nets)};
    f.open = open;
    for (size_t i = 0; !pool->failed && i < netlist->order.count; i++)
        for (uint32_t pin = 0; pin < netlist->gates.at[netlist->order.at[i]].width; pin++)
            f.readers[kl_fanins(netlist, netlist->order.at[i])[pin]]++;
    for (size_t i = 0; !pool->failed && i < netlist->outputs.count; i++)
        f.readers[netlist->outputs.at[i]]++;
    return f;
}

static bool holds(const kl_net *nets, size_t count, kl_net net)
{
    for (size_t i = 0; i < count; i++)
        if (nets[i] == net)
            return true;
    return false;
}

static uint32_t width_of(const kl_fabric_table *table)
{
    return KL_MAX(table->leaf_count, KL_TABLE_WIDTH);
}

static size_t bits_of(const kl_fabric_table *table)
{
    return ((size_t)1 << width_of(table)) + width_of(table);
}

/* Puts a leaf's fan-ins in its place; false where that makes more than `width` leaves. */
static bool expand(const kl_netlist *netlist, kl_fabric_table *table, uint32_t leaf, uint32_t width)
{
    const kl_net net = table->leaves[leaf];
    table->leaves[leaf] = table->leaves[--table->leaf_count];
    for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++) {
        const kl_net source = kl_fanins(netlist, net)[pin];
        if (holds(table->leaves, table->leaf_count, source))
            continue;
        if (table->leaf_count == width)
            return false;
        table->leaves[table->leaf_count++] = source;
    }
    return true;
}

static uint32_t reads_within(const kl_netlist *netlist, const cover *c, kl_net net)
{
    uint32_t reads = 0;
    for (size_t i = 0; i < c->count; i++)
        for (uint32_t pin = 0; !c->shared[i] && pin < netlist->gates.at[c->gates[i]].width; pin++)
            reads += kl_fanins(netlist, c->gates[i])[pin] == net;
    return reads;
}

/* Takes in the leaf that leaves the fewest; false where none fits. */
static bool widen(const kl_fabric *f, cover *c)
{
    const kl_netlist *netlist = f->locking->netlist;
    kl_fabric_table best = {.leaf_count = KL_NONE};
    for (uint32_t leaf = 0; leaf < c->table.leaf_count; leaf++) {
        const kl_net net = c->table.leaves[leaf];
        const bool shared = reads_within(netlist, c, net) < f->readers[net];
        kl_fabric_table wider = c->table;
        if (!f->open[net] || (shared && netlist->gates.at[net].width > 1) ||
            !expand(netlist, &wider, leaf, width_of(&wider)) || wider.leaf_count >= best.leaf_count)
            continue;
        best = wider;
        c->gates[c->count] = net;
        c->shared[c->count] = shared;
    }
    if (best.leaf_count == KL_NONE)
        return false;
    c->table = best;
    c->count++;
    return true;
}

static void fill_rows(const kl_fabric *f, cover *c)
{
    KL_AIG(constants);
    kl_aig_start(&constants, 0);
    for (uint32_t row = 0; row < MAX_ROWS && !constants.pool.failed; row++) {
        for (uint32_t leaf = 0; leaf < c->table.leaf_count; leaf++)
            f->values[c->table.leaves[leaf]] = row >> leaf & 1;
        for (size_t i = c->count; i-- > 0;)
            f->values[c->gates[i]] =
                kl_logic_gate(&constants, f->locking->netlist, c->gates[i], f->values);
        c->table.rows |= (uint32_t)(f->values[c->table.net] == KL_TRUE) << row;
    }
    f->pool->failed |= constants.pool.failed;
}

static bool add_table(kl_fabric *f, kl_net net, uint32_t generation, size_t bits)
{
    const kl_netlist *netlist = f->locking->netlist;
    cover c = {.table = {.net = net, .leaves = {net}, .leaf_count = 1, .generation = generation},
               .gates = {net},
               .count = 1};
    if (!f->open[net] || !expand(netlist, &c.table, 0, KL_WIDEST_TABLE))
        return false;
    while (c.count < MAX_COVERED && widen(f, &c))
        continue;
    if (c.table.leaf_count < 2 || f->bits + bits_of(&c.table) > bits)
        return false;
    fill_rows(f, &c);
    for (uint32_t leaf = 0; leaf < c.table.leaf_count; leaf++)
        f->inside[c.table.leaves[leaf]] += reads_within(netlist, &c, c.table.leaves[leaf]);
    for (size_t i = 0; i < c.count; i++)
        f->open[c.gates[i]] &= c.shared[i];
    f->bits += bits_of(&c.table);
    return KL_PUSH(f->pool, f->tables, c.table);
}

bool kl_fabric_add_root(kl_fabric *fabric, kl_net net, size_t bits)
{
    const bool added = add_table(fabric, net, 1, bits);
    fabric->roots += added;
    return added;
}

/* One round over the tables so far and those that it adds, so the cones grow evenly. */
static void grow_round(kl_fabric *f, size_t bits, uint32_t generations, bool shared_too)
{
    for (size_t i = 0; i < f->tables.count; i++) {
        const kl_fabric_table table = f->tables.at[i];
        for (uint32_t leaf = 0; table.generation < generations && leaf < table.leaf_count; leaf++) {
            const kl_net net = table.leaves[leaf];
            if (shared_too || f->inside[net] == f->readers[net])
                add_table(f, net, table.generation + 1, bits);
        }
    }
}

/* Gates that only the fabric reads go first: a table that feeds the design directly can be tuned
 * on its own, and lengthens paths that the roots' slack says nothing of. */
void kl_fabric_grow(kl_fabric *fabric, size_t bits, uint32_t generations)
{
    grow_round(fabric, bits, generations, false);
    if (!fabric->locking->params->limit_depth)
        grow_round(fabric, bits, generations, true);
}

/* Decoys are other tables' true inputs, so being wired to the fabric marks neither. One of a lower
 * level closes no loop; under a depth limit, it is also the output of no table. */
static kl_net draw_decoy(const kl_fabric *f, const kl_fabric_table *table, kl_ids sources,
                         const kl_net *taken, size_t count)
{
    for (int draw = 0; sources.count && draw < DECOY_DRAWS; draw++) {
        const kl_net net = sources.at[kl_random_below(f->locking->random, sources.count)];
        const bool delays = f->locking->params->limit_depth && f->values[net];
        if (f->levels[net] < f->levels[table->net] && !delays && !holds(taken, count, net))
            return net;
    }
    return KL_NONE;
}

/* Lists the table's inputs behind their switches. A spare one reads decoys alone. */
static uint32_t build_switches(const kl_fabric *f, const kl_fabric_table *table, kl_ids sources,
                               kl_net *pins)
{
    kl_net taken[2 * KL_WIDEST_TABLE] = {0};
    uint32_t width = table->leaf_count;
    for (uint32_t leaf = 0; leaf < width; leaf++)
        taken[leaf] = table->leaves[leaf];
    if (width < KL_TABLE_WIDTH)
        width += (taken[width] = draw_decoy(f, table, sources, taken, width)) != KL_NONE;
    for (uint32_t pin = 0; pin < width; pin++) {
        const kl_net decoy = draw_decoy(f, table, sources, taken, width + pin);
        taken[width + pin] = decoy;
        pins[pin] = decoy == KL_NONE ? taken[pin] : kl_add_choice(f->locking, taken[pin], decoy);
    }
    return width;
}

/* A tree of multiplexers over a key bit for each row, with the inputs in a random order. */
static void build_table(const kl_fabric *f, const kl_fabric_table *table, kl_ids sources,
                        kl_net net)
{
    kl_netlist *netlist = f->locking->netlist;
    kl_net pins[KL_WIDEST_TABLE] = {0}, level[MAX_ROWS] = {0};
    uint32_t order[KL_WIDEST_TABLE] = {0, 1, 2, 3};
    const uint32_t width = build_switches(f, table, sources, pins);
    kl_random_shuffle(f->locking->random, order, width);
    for (uint32_t place = 0; place < 1U << width; place++) {
        uint32_t row = 0;
        for (uint32_t i = 0; i < width; i++)
            row |= (place >> i & 1) << order[i];
        level[place] = kl_locking_add_key(f->locking, table->rows >> row & 1);
    }
    for (uint32_t i = 0; i + 1 < width; i++)
        for (size_t j = 0; j < 1U << (width - i - 1); j++)
            level[j] = KL_ADD_GATE(netlist, KL_MUX, pins[order[i]], level[2 * j], level[2 * j + 1]);
    KL_DEFINE_GATE(netlist, net, KL_MUX, pins[order[width - 1]], level[0], level[1]);
}

void kl_fabric_build(kl_fabric *fabric, const kl_net *spares, size_t spare_count, kl_net *outputs)
{
    kl_ids sources = {0};
    for (size_t i = 0; i < spare_count; i++)
        KL_PUSH(fabric->pool, sources, spares[i]);
    const kl_fabric_table *tables = fabric->tables.at;
    for (size_t i = 0; i < fabric->tables.count; i++)
        for (uint32_t leaf = 0; leaf < tables[i].leaf_count; leaf++)
            if (fabric->usable[tables[i].leaves[leaf]])
                KL_PUSH(fabric->pool, sources, tables[i].leaves[leaf]);
    for (size_t i = 0; i < sources.count; i++)
        fabric->values[sources.at[i]] = false;
    for (size_t i = 0; i < fabric->tables.count; i++)
        fabric->values[tables[i].net] = true;
    for (size_t i = 0; i < fabric->tables.count; i++) {
        if (i < fabric->roots)
            outputs[i] = kl_netlist_add(fabric->locking->netlist, KL_UNDRIVEN, NULL, 0);
        build_table(fabric, &tables[i], sources, i < fabric->roots ? outputs[i] : tables[i].net);
    }
}
