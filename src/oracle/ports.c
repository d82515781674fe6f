#include "oracle/ports.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "netlist/graph.h"

enum { NAMES_SHOWN = 5 };

typedef struct {
    size_t count;
    char text[400];
} name_list;

typedef struct {
    const kl_netlist *locked, *original;
    kl_pool *scratch;
    uint32_t *input_of;  /* for each input of the original, the locked one's, or KL_NONE */
    uint32_t *output_of; /* for each locked output, the original's */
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

/* Pairs the output ports, or the flip-flops: one name may stand in both groups. */
static void pair_outputs(pairing *p, bool flops, bool *paired)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    uint32_t *named = KL_NEW(p->scratch, uint32_t, original->names.texts.count); /* index + 1 */
    if (!named)
        return;
    for (size_t i = 0; i < original->outputs.count; i++) {
        const uint32_t name = original_name(p, kl_output_name(original, i), 0);
        if (flops == (i >= original->output_ports.count) && name != KL_NONE)
            named[name] = (uint32_t)i + 1;
    }
    for (size_t i = 0; i < locked->outputs.count; i++) {
        if (flops != (i >= locked->output_ports.count))
            continue;
        const char *text = kl_output_name(locked, i);
        uint32_t name = original_name(p, text, 0);
        if ((name == KL_NONE || !named[name]) && text && kl_has_suffix(text, "$enc"))
            name = original_name(p, text, strlen("$enc"));
        if (name != KL_NONE && named[name])
            paired[p->output_of[i] = named[name] - 1] = true;
        else
            list_name(&p->only_locked, flops ? "flip-flop" : "output", text);
    }
    for (size_t i = 0; i < original->outputs.count; i++) {
        const char *text = kl_output_name(original, i);
        const uint32_t name = original_name(p, text, 0);
        if (flops != (i >= original->output_ports.count) ||
            (name != KL_NONE && paired[named[name] - 1]))
            continue;
        kl_net source = original->outputs.at[i];
        for (size_t steps = 0;
             original->gates.at[source].kind == KL_BUF && steps < original->order.count; steps++)
            source = kl_fanins(original, source)[0];
        if (flops || original->gates.at[source].kind != KL_INPUT)
            list_name(&p->only_original, flops ? "flip-flop" : "output", text);
    }
}

static void pair_inputs(pairing *p)
{
    const kl_netlist *locked = p->locked, *original = p->original;
    uint32_t *index_of = KL_NEW(p->scratch, uint32_t, original->gates.count); /* index + 1 */
    kl_net *shared = KL_NEW(p->scratch, kl_net, locked->outputs.count);
    const bool *used =
        kl_netlist_cone(locked, locked->outputs.at, locked->outputs.count, p->scratch);
    if (p->scratch->failed)
        return;
    for (size_t i = 0; i < original->inputs.count; i++) {
        index_of[original->inputs.at[i]] = (uint32_t)i + 1;
        p->input_of[i] = KL_NONE;
    }
    for (size_t i = 0; i < locked->inputs.count; i++) {
        const kl_net net = locked->inputs.at[i];
        const char *name = kl_net_name(locked, net);
        const kl_net twin = name ? kl_netlist_find(original, name) : KL_NONE;
        if (twin != KL_NONE && index_of[twin])
            p->input_of[index_of[twin] - 1] = (uint32_t)i;
        else if (used[net] && locked->gates.at[net].kind == KL_INPUT)
            list_name(&p->only_locked, "input", name);
    }
    for (size_t i = 0; i < locked->outputs.count; i++)
        shared[i] = original->outputs.at[p->output_of[i]];
    used = kl_netlist_cone(original, shared, locked->outputs.count, p->scratch);
    for (size_t i = 0; used && i < original->inputs.count; i++) {
        const kl_net net = original->inputs.at[i];
        if (p->input_of[i] == KL_NONE && used[net] && original->gates.at[net].kind == KL_INPUT)
            list_name(&p->only_original, "input", kl_net_name(original, net));
    }
}

static kl_status pair_by_name(pairing *p, kl_error *err)
{
    bool *paired = KL_NEW(p->scratch, bool, p->original->outputs.count);
    if (!paired)
        return kl_no_memory(err);
    pair_outputs(p, false, paired);
    pair_outputs(p, true, paired);
    pair_inputs(p);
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
