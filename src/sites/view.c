#include "sites/view.h"

#include <string.h>

#include "sites/residue.h"

typedef struct {
    const kl_netlist *netlist;
    const kl_sites *sites;
    kl_view *view;
    uint32_t *reads; /* of each net by pins; an output or a wire option counts as two */
} builder;

/* What a gate, or the gate or polarity site rooted in it, reads. */
static const kl_net *pins_of(const builder *b, kl_net net, uint32_t *width)
{
    const kl_site *site = kl_site_at(b->sites, net);
    *width = site ? site->pin_count : b->netlist->gates.at[net].width;
    if (*width == 0)
        return NULL;
    return site ? b->sites->pins.at + site->first_pin : kl_fanins(b->netlist, net);
}

static void count_reads(const builder *b)
{
    for (size_t i = 0; i < b->netlist->outputs.count; i++)
        b->reads[b->netlist->outputs.at[i]] += 2;
    for (size_t i = 0; i < b->netlist->order.count; i++) {
        const kl_net net = b->netlist->order.at[i];
        if (b->sites->inner[net])
            continue;
        uint32_t width;
        const kl_net *pins = pins_of(b, net, &width);
        for (uint32_t pin = 0; pin < width; pin++)
            b->reads[pins[pin]]++;
        const kl_site *site = kl_site_at(b->sites, net);
        for (uint32_t k = 0; site && site->kind == KL_SITE_WIRE && k < site->option_count; k++)
            b->reads[b->sites->options.at[site->first_option + k].net] += 2;
    }
}

static void add_node(const builder *b, kl_net net)
{
    if (b->sites->inner[net])
        return;
    const kl_site *site = kl_site_at(b->sites, net);
    kl_view_node node = {.net = net, .site = KL_NONE, .first_pin = (uint32_t)b->view->pin_count};
    pins_of(b, net, &node.width);
    if (!site) {
        node.kind = kl_plain_kind(b->netlist, net);
    } else if (site->kind == KL_SITE_WIRE) {
        node.kind = b->sites->options.at[site->first_option].kind;
        if (node.kind == KL_BUF && b->reads[net] == 1)
            return;
        node.junction = true;
        node.width = 1;
    } else {
        node.site = b->sites->site_of_net[net];
    }
    b->view->node_of_net[net] = (uint32_t)b->view->node_count;
    b->view->nodes[b->view->node_count++] = node;
    b->view->pin_count += node.width;
}

static void add_nodes(const builder *b, kl_ids nets)
{
    for (size_t i = 0; i < nets.count; i++)
        add_node(b, nets.at[i]);
}

static void connect_node(const builder *b, uint32_t index)
{
    kl_view *view = b->view;
    const kl_view_node *node = &view->nodes[index];
    if (node->site != KL_NONE)
        view->node_of_site[node->site] = index;
    uint32_t width;
    const kl_net *nets = pins_of(b, node->net, &width);
    for (uint32_t i = 0; i < node->width; i++) {
        kl_view_pin pin = {i < width ? view->node_of_net[nets[i]] : KL_NONE, KL_NONE};
        if (pin.source == KL_NONE) {
            pin.site = b->sites->site_of_net[i < width ? nets[i] : node->net];
            const kl_site *site = &b->sites->sites.at[pin.site];
            view->node_of_site[pin.site] = index;
            for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++)
                view->node_of_option[k] = view->node_of_net[b->sites->options.at[k].net];
        }
        view->pins[node->first_pin + i] = pin;
    }
}

static uint32_t *none_for_each(kl_pool *pool, size_t count)
{
    uint32_t *items = KL_NEW(pool, uint32_t, count);
    return items ? memset(items, 0xff, count * sizeof *items) : NULL;
}

kl_status kl_view_build(const kl_netlist *locked, const kl_sites *sites, kl_pool *pool,
                        kl_view *view, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t nets = locked->gates.count;
    *view = (kl_view){.nodes = KL_NEW(pool, kl_view_node, nets),
                      .node_of_net = none_for_each(pool, nets),
                      .node_of_site = none_for_each(pool, sites->sites.count),
                      .node_of_option = none_for_each(pool, sites->options.count)};
    const builder b = {locked, sites, view, KL_NEW(&scratch, uint32_t, nets)};
    if (pool->failed || scratch.failed)
        return kl_no_memory(err);

    count_reads(&b);
    add_nodes(&b, locked->inputs);
    add_nodes(&b, locked->keys);
    add_nodes(&b, locked->order);
    view->pins = KL_NEW(pool, kl_view_pin, view->pin_count);
    if (pool->failed)
        return kl_no_memory(err);
    for (uint32_t node = 0; node < view->node_count; node++)
        connect_node(&b, node);
    for (size_t i = 0; i < locked->outputs.count; i++)
        view->nodes[view->node_of_net[locked->outputs.at[i]]].output = true;
    return KL_OK;
}
