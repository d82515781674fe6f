#include "train/window.h"

/* Growing through a net with more readers would scatter the window over the whole circuit. */
enum { MOST_READERS_FOLLOWED = 12 };

typedef struct {
    const kl_netlist *circuit;
    kl_fanouts fanouts;
    kl_window *window;
    uint32_t *images; /* each net's number in the window, plus 1; 0 where it has none */
} cutter;

static kl_net image_of(const cutter *c, kl_net net)
{
    if (!c->images[net]) {
        kl_netlist *piece = &c->window->netlist;
        c->images[net] = kl_netlist_add(piece, KL_CONST0, NULL, 0) + 1;
        KL_PUSH(&piece->pool, c->window->origins, net);
    }
    return c->images[net] - 1;
}

static void admit(const cutter *c, kl_net net, size_t size)
{
    if (c->window->origins.count < size && kl_is_gate(c->circuit->gates.at[net].kind))
        image_of(c, net);
}

static void admit_readers(const cutter *c, kl_net net, size_t size)
{
    const uint32_t first = c->fanouts.first[net], end = c->fanouts.first[net + 1];
    for (uint32_t i = first; i < end && end - first <= MOST_READERS_FOLLOWED; i++)
        admit(c, c->fanouts.sinks[i], size);
}

/* Breadth first. Where that dries up it goes on with the next gate in order, which lies near. */
static void choose_gates(const cutter *c, size_t size, kl_random *random)
{
    const kl_netlist *circuit = c->circuit;
    const kl_ids *chosen = &c->window->origins;
    size_t seed = kl_random_below(random, circuit->order.count), done = 0;
    while (chosen->count < size && !c->window->netlist.pool.failed) {
        if (done == chosen->count) {
            admit(c, circuit->order.at[seed++ % circuit->order.count], size);
            continue;
        }
        const kl_net net = chosen->at[done++];
        for (uint32_t pin = 0; pin < circuit->gates.at[net].width; pin++) {
            const kl_net source = kl_fanins(circuit, net)[pin];
            admit(c, source, size);
            if (!kl_is_gate(circuit->gates.at[source].kind))
                admit_readers(c, source, size);
        }
        admit_readers(c, net, size);
    }
}

static void copy_gate(const cutter *c, kl_net net, kl_pool *scratch, kl_ids *pins)
{
    kl_netlist *piece = &c->window->netlist;
    const kl_gate *gate = &c->circuit->gates.at[net];
    pins->count = 0;
    for (uint32_t pin = 0; pin < gate->width; pin++)
        KL_PUSH(scratch, *pins, image_of(c, kl_fanins(c->circuit, net)[pin]));
    if (scratch->failed || piece->pool.failed)
        return;
    if (gate->kind == KL_LUT)
        kl_netlist_define_lut(piece, image_of(c, net), kl_table(c->circuit, net), pins->at,
                              pins->count);
    else
        kl_netlist_define(piece, image_of(c, net), gate->kind, pins->at, pins->count);
}

/* The first `size` nets of the window are its gates, and the rest its inputs. */
static void declare_ports(const cutter *c, size_t size, bool *exported)
{
    kl_netlist *piece = &c->window->netlist;
    for (size_t i = 0; i < c->circuit->outputs.count; i++) {
        const uint32_t image = c->images[c->circuit->outputs.at[i]];
        if (image && image <= size)
            exported[image - 1] = true;
    }
    for (kl_net net = 0; net < size; net++) {
        const kl_net origin = c->window->origins.at[net];
        for (uint32_t i = c->fanouts.first[origin]; i < c->fanouts.first[origin + 1]; i++)
            exported[net] |= c->images[c->fanouts.sinks[i]] - 1 >= size;
        if (exported[net])
            kl_netlist_declare_output(piece, net, KL_NONE);
    }
    for (kl_net net = (kl_net)size; net < c->window->origins.count; net++)
        kl_netlist_declare_input(piece, net, KL_INPUT);
}

kl_status kl_window_cut(const kl_netlist *circuit, kl_fanouts fanouts, size_t size,
                        kl_random *random, kl_window *window, kl_error *err)
{
    KL_SCRATCH(scratch);
    size = KL_MIN(size, circuit->order.count);
    const cutter c = {circuit, fanouts, window, KL_NEW(&scratch, uint32_t, circuit->gates.count)};
    bool *exported = KL_NEW(&scratch, bool, size);
    if (scratch.failed)
        return kl_no_memory(err);
    choose_gates(&c, size, random);
    kl_ids pins = {0};
    for (size_t i = 0; i < size && !window->netlist.pool.failed; i++)
        copy_gate(&c, window->origins.at[i], &scratch, &pins);
    if (scratch.failed || window->netlist.pool.failed)
        return kl_no_memory(err);
    declare_ports(&c, size, exported);
    if (circuit->path)
        kl_netlist_set_path(&window->netlist, circuit->path);
    return kl_netlist_finish(&window->netlist, err);
}

void kl_window_free(kl_window *window)
{
    kl_netlist_free(&window->netlist);
    *window = (kl_window){0};
}
