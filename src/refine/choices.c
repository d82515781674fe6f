#include "refine/choices.h"

#include <math.h>
#include <string.h>

/* However sure the prior is, the oracle's answers must be able to overrule it. */
#define LEAST_PROBABILITY 1e-3F

static kl_board_cell cell_of_node(const kl_node *node, kl_lit inverted)
{
    const kl_lit low = node->kind == KL_NODE_AND ? KL_FALSE : node->in[1];
    const kl_lit high =
        node->kind == KL_NODE_MUX ? node->in[2] : node->in[1] ^ (node->kind == KL_NODE_XOR);
    return (kl_board_cell){node->in[0], low ^ inverted, high ^ inverted};
}

/* A gate site's alternative becomes the point's own cell, so the others are never simulated. */
static void add_site(kl_choices *choices, kl_aig *aig, size_t index, kl_lit *lits)
{
    const kl_site *site = &choices->sites->sites.at[index];
    for (uint32_t i = site->first_option; i < site->first_option + site->option_count; i++) {
        const kl_site_option *option = &choices->sites->options.at[i];
        const kl_lit lit = lits[option->net] ^ option->inverted;
        const kl_node *node = &aig->nodes.at[kl_node_of(lit)];
        const bool own = choices->sites->inner[option->net] && node->kind != KL_NODE_SOURCE;
        choices->options.at[i] = own ? cell_of_node(node, lit & 1) : (kl_board_cell){.low = lit};
    }
    lits[site->root] = kl_aig_source(aig);
    choices->points.at[index] =
        (kl_point){kl_node_of(lits[site->root]), site->first_option, site->option_count};
}

/* Hashes the fixed logic, with a source in place of each point. */
static void build_graph(const kl_netlist *locked, kl_choices *choices, kl_aig *aig, kl_lit *lits)
{
    const kl_sites *sites = choices->sites;
    for (size_t i = 0; i < locked->inputs.count; i++)
        lits[locked->inputs.at[i]] = kl_source_lit(i);
    for (size_t bit = 0; bit < locked->keys.count; bit++) {
        if (sites->site_of_bit[bit] != KL_NONE)
            continue;
        const kl_lit lit = lits[locked->keys.at[bit]] = kl_aig_source(aig);
        KL_PUSH(&choices->pool, choices->points,
                (kl_point){kl_node_of(lit), (uint32_t)choices->options.count, 2});
        KL_PUSH(&choices->pool, choices->options, (kl_board_cell){.low = KL_FALSE});
        KL_PUSH(&choices->pool, choices->options, (kl_board_cell){.low = KL_TRUE});
    }
    for (size_t i = 0; i < locked->order.count; i++) {
        const kl_net net = locked->order.at[i];
        if (sites->site_of_net[net] == KL_NONE)
            lits[net] = kl_logic_gate(aig, locked, net, lits);
        else
            add_site(choices, aig, sites->site_of_net[net], lits);
    }
    for (size_t i = 0; i < locked->outputs.count; i++)
        KL_PUSH(&choices->pool, choices->outputs, lits[locked->outputs.at[i]]);
}

static void mark_inputs(bool *needed, kl_board_cell cell)
{
    needed[kl_node_of(cell.select)] = needed[kl_node_of(cell.low)] = needed[kl_node_of(cell.high)] =
        true;
}

static kl_board_cell renumbered(kl_board_cell cell, const kl_lit *map)
{
    return (kl_board_cell){kl_lit_mapped(map, cell.select), kl_lit_mapped(map, cell.low),
                           kl_lit_mapped(map, cell.high)};
}

/* Keeps the sources and what an output or an option needs. */
static void make_cells(kl_choices *choices, const kl_aig *aig, kl_pool *scratch)
{
    bool *needed = KL_NEW(scratch, bool, aig->nodes.count);
    kl_lit *map = KL_NEW(scratch, kl_lit, aig->nodes.count);
    if (scratch->failed)
        return;
    for (size_t i = 0; i < choices->outputs.count; i++)
        needed[kl_node_of(choices->outputs.at[i])] = true;
    for (size_t i = 0; i < choices->options.count; i++)
        mark_inputs(needed, choices->options.at[i]);
    kl_aig_mark_cones(aig, needed);
    for (size_t index = 0; index < aig->nodes.count; index++) {
        const kl_node *node = &aig->nodes.at[index];
        map[index] = kl_lit_of(choices->cells.count);
        if (needed[index] || node->kind == KL_NODE_SOURCE)
            KL_PUSH(&choices->pool, choices->cells, renumbered(cell_of_node(node, 0), map));
    }
    for (size_t i = 0; i < choices->options.count; i++)
        choices->options.at[i] = renumbered(choices->options.at[i], map);
    for (size_t i = 0; i < choices->points.count; i++)
        choices->points.at[i].cell = kl_node_of(map[choices->points.at[i].cell]);
    for (size_t i = 0; i < choices->outputs.count; i++)
        choices->outputs.at[i] = kl_lit_mapped(map, choices->outputs.at[i]);
}

/* Counts each cell's readers, or once `readers` exists, fills them in from the back. */
static void visit_reads(kl_choices *choices, uint32_t *last_reader)
{
    memset(last_reader, 0, choices->cells.count * sizeof *last_reader);
    for (uint32_t cell = kl_choices_first_gate(choices); cell < choices->cells.count; cell++) {
        const uint32_t point = choices->point_of_cell[cell];
        const kl_board_cell *forms = point == KL_NONE
                                         ? &choices->cells.at[cell]
                                         : &choices->options.at[choices->points.at[point].first];
        const uint32_t count = point == KL_NONE ? 1 : choices->points.at[point].count;
        for (uint32_t i = 0; i < 3 * count; i++) {
            const kl_board_cell form = forms[i / 3];
            const uint32_t source = kl_node_of((kl_lit[]){form.select, form.low, form.high}[i % 3]);
            if (!source || last_reader[source] == cell)
                continue;
            last_reader[source] = cell;
            if (choices->readers)
                choices->readers[--choices->first_reader[source]] = cell;
            else
                choices->first_reader[source]++;
        }
    }
}

static void index_cells(kl_choices *choices, kl_pool *scratch)
{
    const size_t count = choices->cells.count;
    uint32_t *last_reader = KL_NEW(scratch, uint32_t, count);
    choices->point_of_cell = KL_NEW(&choices->pool, uint32_t, count);
    choices->first_reader = KL_NEW(&choices->pool, uint32_t, count + 1);
    choices->first_output = KL_NEW(&choices->pool, uint32_t, count);
    choices->next_output = KL_NEW(&choices->pool, uint32_t, choices->outputs.count);
    if (scratch->failed || choices->pool.failed)
        return;
    for (size_t cell = 0; cell < count; cell++)
        choices->point_of_cell[cell] = choices->first_output[cell] = KL_NONE;
    for (uint32_t point = 0; point < choices->points.count; point++)
        choices->point_of_cell[choices->points.at[point].cell] = point;
    for (uint32_t output = 0; output < choices->outputs.count; output++) {
        uint32_t *first = &choices->first_output[kl_node_of(choices->outputs.at[output])];
        choices->next_output[output] = *first;
        *first = output;
    }
    visit_reads(choices, last_reader);
    for (size_t cell = 0; cell < count; cell++)
        choices->first_reader[cell + 1] += choices->first_reader[cell];
    choices->readers = KL_NEW(&choices->pool, uint32_t, choices->first_reader[count]);
    if (choices->readers)
        visit_reads(choices, last_reader);
}

kl_status kl_choices_build(const kl_netlist *locked, const kl_sites *sites, const float *prior,
                           kl_choices *choices, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    *choices = (kl_choices){.sites = sites, .inputs = locked->inputs.count};
    kl_aig_start(&aig, choices->inputs);
    kl_lit *lits = KL_NEW(&scratch, kl_lit, locked->gates.count);
    if (!lits || aig.pool.failed ||
        !KL_RESERVE(&choices->pool, choices->points, sites->sites.count) ||
        !KL_RESERVE(&choices->pool, choices->options, sites->options.count))
        return kl_no_memory(err);
    choices->points.count = sites->sites.count;
    choices->options.count = sites->options.count;
    build_graph(locked, choices, &aig, lits);
    scratch.failed |= aig.pool.failed || choices->pool.failed;
    make_cells(choices, &aig, &scratch);
    index_cells(choices, &scratch);
    choices->cost = KL_NEW(&choices->pool, float, choices->options.count);
    if (scratch.failed || choices->pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < sites->options.count; i++)
        choices->cost[i] = -logf(fmaxf(prior[i], LEAST_PROBABILITY));
    return KL_OK;
}

void kl_choices_free(kl_choices *choices)
{
    kl_pool_free(&choices->pool);
}

void kl_choices_from_key(const kl_choices *choices, const uint8_t *key, uint32_t *picks)
{
    const kl_sites *sites = choices->sites;
    size_t point = 0;
    for (; point < sites->sites.count; point++)
        picks[point] = choices->points.at[point].first + kl_site_choice(sites, point, key);
    for (size_t bit = 0; bit < sites->key_count; bit++)
        if (sites->site_of_bit[bit] == KL_NONE) {
            picks[point] = choices->points.at[point].first + key[bit];
            point++;
        }
}

void kl_choices_to_key(const kl_choices *choices, const uint32_t *picks, uint8_t *key)
{
    const kl_sites *sites = choices->sites;
    size_t point = 0;
    for (; point < sites->sites.count; point++)
        kl_site_choose(sites, point, picks[point] - choices->points.at[point].first, key);
    for (size_t bit = 0; bit < sites->key_count; bit++)
        if (sites->site_of_bit[bit] == KL_NONE) {
            key[bit] = (uint8_t)(picks[point] - choices->points.at[point].first);
            point++;
        }
}

void kl_choices_instantiate(const kl_choices *choices, const kl_board_cell *cells, kl_aig *aig,
                            kl_lit *map)
{
    kl_aig_start(aig, choices->inputs);
    for (uint32_t cell = 0; cell < choices->cells.count && !aig->pool.failed; cell++)
        map[cell] = cell < kl_choices_first_gate(choices) ? kl_lit_of(cell)
                                                          : kl_cell_build(aig, cells[cell], map);
}

kl_status kl_choices_logic(const kl_choices *choices, const kl_board_cell *cells, kl_logic *logic,
                           kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    kl_lit *map = KL_NEW(&scratch, kl_lit, choices->cells.count),
           *outputs = KL_NEW(&scratch, kl_lit, choices->outputs.count);
    if (scratch.failed)
        return kl_no_memory(err);
    kl_choices_instantiate(choices, cells, &aig, map);
    for (size_t i = 0; i < choices->outputs.count; i++)
        outputs[i] = kl_lit_mapped(map, choices->outputs.at[i]);
    logic->inputs = choices->inputs;
    return kl_logic_extract(&aig, outputs, choices->outputs.count, logic, err);
}
