#include "netlist/netlist.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "netlist/library.h"
#include "netlist/table.h"

void kl_netlist_free(kl_netlist *netlist)
{
    kl_library_release(&netlist->library);
    kl_names_free(&netlist->names);
    kl_pool_free(&netlist->pool);
    *netlist = (kl_netlist){0};
}

#define COPY_VECTOR(copy, netlist, field)                                       \
    do {                                                                        \
        if ((netlist)->field.count &&                                           \
            KL_RESERVE(&(copy)->pool, (copy)->field, (netlist)->field.count)) { \
            (copy)->field.count = (netlist)->field.count;                       \
            memcpy((copy)->field.at, (netlist)->field.at,                       \
                   (netlist)->field.count * sizeof *(netlist)->field.at);       \
        }                                                                       \
    } while (0)

static const char *own_text(kl_netlist *netlist, const char *text)
{
    return text ? kl_pool_copy(&netlist->pool, text, strlen(text) + 1, 1) : NULL;
}

void kl_netlist_inherit(kl_netlist *heir, const kl_netlist *netlist)
{
    heir->path = own_text(heir, netlist->path);
    heir->module = own_text(heir, netlist->module);
    heir->library = kl_library_share(netlist->library);
    COPY_VECTOR(heir, netlist, header);
    for (size_t i = 0; i < heir->header.count; i++)
        heir->header.at[i].name = own_text(heir, heir->header.at[i].name);
}

kl_status kl_netlist_copy(const kl_netlist *netlist, kl_netlist *copy, kl_error *err)
{
    kl_netlist_inherit(copy, netlist);
    if (!kl_names_copy(&netlist->names, &copy->names))
        return kl_no_memory(err);
    COPY_VECTOR(copy, netlist, net_of_name);
    COPY_VECTOR(copy, netlist, gates);
    if (!KL_RESERVE(&copy->pool, copy->fanins, netlist->fanins.count + 1))
        return kl_no_memory(err);
    COPY_VECTOR(copy, netlist, fanins);
    COPY_VECTOR(copy, netlist, tables);
    COPY_VECTOR(copy, netlist, input_ports);
    COPY_VECTOR(copy, netlist, output_ports);
    COPY_VECTOR(copy, netlist, flops);
    for (size_t i = 0; i < copy->flops.count; i++)
        copy->flops.at[i].instance = own_text(copy, copy->flops.at[i].instance);
    return kl_netlist_finish(copy, err);
}

void kl_netlist_set_path(kl_netlist *netlist, const char *path)
{
    netlist->path = own_text(netlist, path);
}

uint32_t kl_netlist_intern(kl_netlist *netlist, const char *name, size_t length)
{
    const uint32_t id = kl_names_intern(&netlist->names, name, length);
    if (id == netlist->net_of_name.count)
        KL_PUSH(&netlist->pool, netlist->net_of_name, KL_NONE);
    if (id < netlist->net_of_name.count)
        return id;
    netlist->pool.failed = true;
    return KL_NONE;
}

static kl_net new_net(kl_netlist *netlist, uint32_t name, size_t line)
{
    const kl_gate gate = {.name = name, .line = (uint32_t)line};
    if (!KL_PUSH(&netlist->pool, netlist->gates, gate))
        return KL_NONE;
    return (kl_net)netlist->gates.count - 1;
}

kl_net kl_netlist_mention(kl_netlist *netlist, const char *name, size_t length, size_t line)
{
    const uint32_t id = kl_netlist_intern(netlist, name, length);
    if (id == KL_NONE)
        return KL_NONE;
    if (netlist->net_of_name.at[id] == KL_NONE)
        netlist->net_of_name.at[id] = new_net(netlist, id, line);
    return netlist->net_of_name.at[id];
}

kl_net kl_netlist_find(const kl_netlist *netlist, const char *name)
{
    const uint32_t id = kl_names_find(&netlist->names, name, strlen(name));
    return id < netlist->net_of_name.count ? netlist->net_of_name.at[id] : KL_NONE;
}

void kl_netlist_set_name(kl_netlist *netlist, kl_net net, const char *name)
{
    const uint32_t id = kl_netlist_intern(netlist, name, strlen(name));
    if (netlist->pool.failed)
        return;
    const kl_net bearer = netlist->net_of_name.at[id];
    if (bearer != KL_NONE)
        netlist->gates.at[bearer].name = KL_NONE;
    if (netlist->gates.at[net].name != KL_NONE)
        netlist->net_of_name.at[netlist->gates.at[net].name] = KL_NONE;
    netlist->gates.at[net].name = id;
    netlist->net_of_name.at[id] = net;
}

kl_net kl_netlist_add(kl_netlist *netlist, kl_kind kind, const kl_net *fanins, size_t width)
{
    const kl_net net = new_net(netlist, KL_NONE, 0);
    kl_netlist_define(netlist, net, kind, fanins, width);
    return net;
}

void kl_netlist_define(kl_netlist *netlist, kl_net net, kl_kind kind, const kl_net *fanins,
                       size_t width)
{
    /* One spare entry keeps kl_fanins off a null pointer in a netlist with no wires. */
    if (netlist->pool.failed ||
        !KL_RESERVE(&netlist->pool, netlist->fanins, netlist->fanins.count + width + 1))
        return;
    kl_gate *gate = &netlist->gates.at[net];
    gate->kind = kind;
    gate->cell = KL_NO_CELL;
    gate->first = (uint32_t)netlist->fanins.count;
    gate->width = (uint32_t)width;
    for (size_t pin = 0; pin < width; pin++)
        netlist->fanins.at[netlist->fanins.count++] = fanins[pin];
}

void kl_netlist_define_lut(kl_netlist *netlist, kl_net net, const uint64_t *table,
                           const kl_net *fanins, size_t width)
{
    assert(width <= KL_MAX_LUT_WIDTH);
    const uint32_t first = (uint32_t)netlist->tables.count;
    for (size_t word = 0; word < kl_table_words(width); word++)
        KL_PUSH(&netlist->pool, netlist->tables, table[word] & kl_table_mask(width));
    kl_netlist_define(netlist, net, KL_LUT, fanins, width);
    if (!netlist->pool.failed)
        netlist->gates.at[net].table = first;
}

kl_net kl_netlist_detach(kl_netlist *netlist, kl_net net)
{
    const kl_net moved = new_net(netlist, KL_NONE, 0);
    if (netlist->pool.failed)
        return KL_NONE;
    assert(kl_is_gate(netlist->gates.at[net].kind));
    netlist->gates.at[moved] = netlist->gates.at[net];
    netlist->gates.at[moved].name = KL_NONE;
    kl_netlist_define(netlist, net, KL_UNDRIVEN, NULL, 0);
    return moved;
}

void kl_netlist_move_output(kl_netlist *netlist, size_t index, kl_net net)
{
    if (index < netlist->output_ports.count)
        netlist->output_ports.at[index].net = net;
    else
        netlist->flops.at[index - netlist->output_ports.count].d = net;
}

void kl_netlist_declare_input(kl_netlist *netlist, kl_net net, kl_kind kind)
{
    kl_netlist_define(netlist, net, kind, NULL, 0);
    KL_PUSH(&netlist->pool, netlist->input_ports, net);
}

void kl_netlist_declare_output(kl_netlist *netlist, kl_net net, uint32_t name)
{
    KL_PUSH(&netlist->pool, netlist->output_ports, (kl_port){net, name});
}

void kl_netlist_declare_flop(kl_netlist *netlist, kl_flop flop)
{
    kl_netlist_define(netlist, flop.q, KL_STATE, NULL, 0);
    flop.instance = own_text(netlist, flop.instance);
    KL_PUSH(&netlist->pool, netlist->flops, flop);
}

kl_net kl_netlist_add_key(kl_netlist *netlist)
{
    char name[32];
    size_t length, number = netlist->keys.count;
    do
        length = (size_t)snprintf(name, sizeof name, "keyinput%zu", number++);
    while (kl_names_find(&netlist->names, name, length) != KL_NONE);
    const kl_net key = kl_netlist_mention(netlist, name, length, 0);
    kl_netlist_declare_input(netlist, key, KL_KEY);
    KL_PUSH(&netlist->pool, netlist->keys, key);
    return key;
}

const char *kl_kind_name(kl_kind kind)
{
    static const char *const names[KL_KIND_COUNT] = {
        "UNDRIVEN", "INPUT", "KEY", "DFF", "GND", "VDD",  "BUF", "NOT",
        "AND",      "NAND",  "OR",  "NOR", "XOR", "XNOR", "MUX", "LUT"};
    return names[kind];
}

static const char *text_of(const kl_netlist *netlist, uint32_t name)
{
    return name == KL_NONE ? NULL : kl_names_text(&netlist->names, name);
}

const char *kl_net_name(const kl_netlist *netlist, kl_net net)
{
    return text_of(netlist, netlist->gates.at[net].name);
}

const char *kl_output_name(const kl_netlist *netlist, size_t index)
{
    const size_t ports = netlist->output_ports.count;
    return index < ports ? text_of(netlist, netlist->output_ports.at[index].name)
                         : kl_net_name(netlist, netlist->flops.at[index - ports].q);
}
