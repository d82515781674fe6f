#include "oracle/ports.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "netlist/graph.h"

enum { NAMES_SHOWN = 5, MAX_BUFFERS = 64 };

typedef struct {
    size_t count;
    char text[400];
} name_list;

typedef struct {
    const kl_netlist *locked, *original;
    kl_pool *scratch;
    uint32_t *input_of;  /* for each input of the original, the locked one's, or KL_NONE */
    uint32_t *output_of; /* for each locked output, the original's */
    bool *input_paired;  /* for each locked input */
    name_list only_locked, only_original;
} pairing;

static const char *path_of(const kl_netlist *netlist)
{
    return netlist->path ? netlist->path : "the netlist";
}

static void list_name(name_list *list, const char *role, const char *name)
{
    const size_t used = strlen(list->text);
    if (list->count++ < NAMES_SHOWN)
        snprintf(list->text + used, sizeof list->text - used, "%s%s '%.60s'", used ? ", " : "",
                 role, name ? name : "?");
}

static void close_list(name_list *list)
{
    const size_t used = strlen(list->text);
    if (list->count > NAMES_SHOWN)
        snprintf(list->text + used, sizeof list->text - used, " and %zu more",
                 list->count - NAMES_SHOWN);
    else if (!list->count)
        snprintf(list->text, sizeof list->text, "none");
}

/* The number in the original's name table; KL_NONE where it has no such name. */
static uint32_t original_name(const pairing *p, const char *name, size_t cut)
{
    return name ? kl_names_find(&p->original->names, name, strlen(name) - cut) : KL_NONE;
}

/* What a buffer or an XOR key gate passes on; KL_NONE for any other net. */
static kl_net passed_on(const kl_netlist *netlist, kl_net net)
{
    const kl_gate *gate = &netlist->gates.at[net];
    if (gate->kind == KL_BUF)
        return kl_fanins(netlist, net)[0];
    for (uint32_t pin = 0;
         (gate->kind == KL_XOR || gate->kind == KL_XNOR) && gate->width == 2 && pin < 2; pin++)
        if (netlist->gates.at[kl_fanins(netlist, net)[pin]].kind == KL_KEY)
            return kl_fanins(netlist, net)[!pin];
    return KL_NONE;
}

/* The net that `net` merely repeats. */
static kl_net behind_buffers(const kl_netlist *netlist, kl_net net)
{
    for (int steps = 0; net != KL_NONE && passed_on(netlist, net) != KL_NONE && steps < MAX_BUFFERS;
         steps++)
        net = passed_on(netlist, net);
    return net;
}

static kl_net net_named(const kl_netlist *netlist, const char *name)
{
    return name ? kl_netlist_find(netlist, name) : KL_NONE;
}

/* For each net, 1 plus its place among the inputs, or 0. */
static uint32_t *index_inputs(const kl_netlist *netlist, kl_pool *pool)
{
    uint32_t *places = KL_NEW(pool, uint32_t, netlist->gates.count);
    for (size_t i = 0; places && i < netlist->inputs.count; i++)
        places[netlist->inputs.at[i]] = (uint32_t)i + 1;
    return places;
}

static void pair_output_ports(pairing *p)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    uint32_t *named = KL_NEW(p->scratch, uint32_t, original->names.texts.count); /* index + 1 */
    bool *paired = KL_NEW(p->scratch, bool, original->names.texts.count);
    if (p->scratch->failed)
        return;
    for (size_t i = 0; i < original->output_ports.count; i++)
        named[original->output_ports.at[i].name] = (uint32_t)i + 1;
    for (size_t i = 0; i < locked->output_ports.count; i++) {
        const char *text = kl_output_name(locked, i);
        uint32_t name = original_name(p, text, 0);
        if ((name == KL_NONE || !named[name]) && kl_has_suffix(text, "$enc"))
            name = original_name(p, text, strlen("$enc"));
        if (name != KL_NONE && named[name]) {
            p->output_of[i] = named[name] - 1;
            paired[name] = true;
        } else {
            list_name(&p->only_locked, "output", text);
        }
    }
    for (size_t i = 0; i < original->output_ports.count; i++) {
        const kl_port port = original->output_ports.at[i];
        if (!paired[port.name] &&
            original->gates.at[behind_buffers(original, port.net)].kind != KL_INPUT)
            list_name(&p->only_original, "output", kl_output_name(original, i));
    }
}

/* Pairs two inputs, given by their places plus 1, if they are of one kind and both still free. */
static void pair_input(pairing *p, uint32_t locked_place, uint32_t original_place)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    if (!locked_place-- || !original_place-- || p->input_paired[locked_place] ||
        p->input_of[original_place] != KL_NONE)
        return;
    const kl_kind kind = locked->gates.at[locked->inputs.at[locked_place]].kind;
    if (kind != original->gates.at[original->inputs.at[original_place]].kind)
        return;
    p->input_of[original_place] = locked_place;
    p->input_paired[locked_place] = true;
    /* Flip-flops end both the inputs and the outputs. */
    if (kind == KL_STATE)
        p->output_of[locked->outputs.count - (locked->inputs.count - locked_place)] =
            (uint32_t)(original->outputs.count - (original->inputs.count - original_place));
}

/* A flip-flop often has several names, and each tool keeps another. A key gate behind it
 * may have taken its name, too. */
static void pair_inputs(pairing *p)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    const uint32_t *locked_places = index_inputs(locked, p->scratch),
                   *original_places = index_inputs(original, p->scratch);
    for (size_t i = 0; i < original->inputs.count; i++)
        p->input_of[i] = KL_NONE;
    for (int aliases = 0; aliases < 2 && !p->scratch->failed; aliases++)
        for (kl_net net = 0; net < locked->gates.count; net++) {
            const kl_net own = aliases ? behind_buffers(locked, net) : net;
            kl_net twin =
                locked_places[own] ? net_named(original, kl_net_name(locked, net)) : KL_NONE;
            if (aliases)
                twin = locked->gates.at[own].kind == KL_STATE ? behind_buffers(original, twin)
                                                              : KL_NONE;
            if (twin != KL_NONE)
                pair_input(p, locked_places[own], original_places[twin]);
        }
}

static void list_input(name_list *list, const kl_netlist *netlist, kl_net net, const bool *used)
{
    const bool flop = netlist->gates.at[net].kind == KL_STATE;
    if (flop || used[net])
        list_name(list, flop ? "flip-flop" : "input", kl_net_name(netlist, net));
}

static void list_unpaired_inputs(pairing *p)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    kl_net *shared = KL_NEW(p->scratch, kl_net, locked->outputs.count);
    for (size_t i = 0; shared && i < locked->outputs.count; i++)
        shared[i] = original->outputs.at[p->output_of[i]];
    if (!shared)
        return;
    const bool *locked_uses =
        kl_netlist_cone(locked, locked->outputs.at, locked->outputs.count, p->scratch);
    const bool *original_uses =
        kl_netlist_cone(original, shared, locked->outputs.count, p->scratch);
    for (size_t i = 0; !p->scratch->failed && i < locked->inputs.count; i++)
        if (!p->input_paired[i])
            list_input(&p->only_locked, locked, locked->inputs.at[i], locked_uses);
    for (size_t i = 0; !p->scratch->failed && i < original->inputs.count; i++)
        if (p->input_of[i] == KL_NONE)
            list_input(&p->only_original, original, original->inputs.at[i], original_uses);
}

static kl_status pair_by_name(pairing *p, kl_error *err)
{
    p->input_paired = KL_NEW(p->scratch, bool, p->locked->inputs.count);
    pair_output_ports(p);
    pair_inputs(p);
    if (!p->scratch->failed)
        list_unpaired_inputs(p);
    if (p->scratch->failed)
        return kl_no_memory(err);
    if (!p->only_locked.count && !p->only_original.count)
        return KL_OK;
    close_list(&p->only_locked);
    close_list(&p->only_original);
    return kl_fail_at(err, path_of(p->locked), 0,
                      "its ports do not match those of %s by name\n"
                      "  only in the locked netlist: %s\n  only in the oracle: %s\n"
                      "  If they are declared in the same order, use --match-ports position.",
                      path_of(p->original), p->only_locked.text, p->only_original.text);
}

static kl_status pair_by_position(pairing *p, kl_error *err)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    if (locked->inputs.count != original->inputs.count ||
        locked->outputs.count != original->outputs.count)
        return kl_fail_at(err, path_of(locked), 0,
                          "has %zu data inputs and %zu outputs, but %s has %zu and %zu "
                          "(a flip-flop counts as one of each)",
                          locked->inputs.count, locked->outputs.count, path_of(original),
                          original->inputs.count, original->outputs.count);
    for (uint32_t i = 0; i < original->inputs.count; i++)
        p->input_of[i] = i;
    for (uint32_t i = 0; i < locked->outputs.count; i++)
        p->output_of[i] = i;
    return KL_OK;
}

static kl_status build_aligned(const pairing *p, kl_logic *aligned, kl_error *err)
{
    KL_LOGIC(logic);
    KL_AIG(aig);
    KL_TRY(kl_logic_from_netlist(p->original, NULL, &logic, err));
    aligned->inputs = p->locked->inputs.count;
    aligned->states = logic.states;
    kl_aig_start(&aig, kl_logic_sources(aligned));
    kl_lit *map = KL_NEW(p->scratch, kl_lit, logic.aig.nodes.count);
    kl_lit *outputs = KL_NEW(p->scratch, kl_lit, p->locked->outputs.count);
    if (p->scratch->failed || aig.pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < logic.inputs; i++)
        map[1 + i] = p->input_of[i] == KL_NONE ? KL_FALSE : kl_source_lit(p->input_of[i]);
    for (size_t i = 0; i < logic.states; i++)
        map[1 + logic.inputs + i] = kl_source_lit(aligned->inputs + i);
    kl_logic_instantiate(&logic, &aig, map);
    for (size_t i = 0; i < p->locked->outputs.count; i++)
        outputs[i] = kl_lit_mapped(map, logic.outputs.at[p->output_of[i]]);
    return kl_logic_extract(&aig, outputs, p->locked->outputs.count, aligned, err);
}

kl_status kl_ports_align(const kl_netlist *locked, const kl_netlist *original, kl_port_match match,
                         kl_logic *aligned, kl_error *err)
{
    if (original->keys.count)
        return kl_fail_at(err, path_of(original), 0,
                          "the oracle has %zu key inputs; give the unlocked circuit, or use "
                          "--oracle-key",
                          original->keys.count);
    KL_SCRATCH(scratch);
    pairing p = {.locked = locked,
                 .original = original,
                 .scratch = &scratch,
                 .input_of = KL_NEW(&scratch, uint32_t, original->inputs.count),
                 .output_of = KL_NEW(&scratch, uint32_t, locked->outputs.count)};
    if (scratch.failed)
        return kl_no_memory(err);
    KL_TRY(match == KL_MATCH_NAME ? pair_by_name(&p, err) : pair_by_position(&p, err));
    return build_aligned(&p, aligned, err);
}

const char *kl_port_match_name(size_t index)
{
    return (const char *[]){"name", "position", NULL}[index];
}

kl_port_match kl_port_match_named(const char *name)
{
    return name && strcmp(name, kl_port_match_name(KL_MATCH_POSITION)) == 0 ? KL_MATCH_POSITION
                                                                            : KL_MATCH_NAME;
}
