#include "learn/features/rig.h"

#include <stdlib.h>
#include <string.h>

enum { HASH_ROUNDS = 2 };

static uint64_t pin_role(kl_kind kind, uint32_t pin)
{
    return kind == KL_MUX || kind == KL_LUT ? pin : 0;
}

/* Mixes into each net's hash its cone, and then all that reads it. */
static void spread_hashes(const kl_netlist *netlist, uint64_t *hashes)
{
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        const kl_gate *gate = &netlist->gates.at[net];
        for (uint32_t pin = 0; pin < gate->width; pin++)
            hashes[net] += kl_mix(hashes[kl_fanins(netlist, net)[pin]] + pin_role(gate->kind, pin));
    }
    for (size_t i = netlist->order.count; i-- > 0;) {
        const kl_net net = netlist->order.at[i];
        const kl_gate *gate = &netlist->gates.at[net];
        for (uint32_t pin = 0; pin < gate->width; pin++)
            hashes[kl_fanins(netlist, net)[pin]] +=
                kl_mix(~hashes[net] + pin_role(gate->kind, pin));
    }
}

static int compare_nets(const void *first, const void *second, void *context)
{
    const uint64_t *hashes = context;
    const uint64_t a = hashes[*(const kl_net *)first], b = hashes[*(const kl_net *)second];
    return (a > b) - (a < b);
}

/* Random draws go by these numbers, so a reordered file gets the same ones. Sources of one hash are
 * as good as interchangeable. */
static void number_sources(const kl_netlist *netlist, kl_lit *lits, kl_pool *scratch)
{
    uint64_t *hashes = KL_NEW(scratch, uint64_t, netlist->gates.count);
    if (!hashes)
        return;
    for (kl_net net = 0; net < netlist->gates.count; net++)
        hashes[net] = kl_mix(netlist->gates.at[net].kind);
    for (size_t i = 0; i < netlist->outputs.count; i++)
        hashes[netlist->outputs.at[i]] += KL_RANDOM_STEP;
    for (int round = 0; round < HASH_ROUNDS; round++)
        spread_hashes(netlist, hashes);

    const kl_ids groups[] = {netlist->inputs, netlist->feedback, netlist->keys};
    for (size_t group = 0, source = 0; group < KL_COUNT(groups); group++) {
        kl_net *nets = kl_pool_copy(scratch, groups[group].at, groups[group].count, sizeof *nets);
        if (!nets)
            return;
        if (groups[group].at != netlist->feedback.at)
            qsort_r(nets, groups[group].count, sizeof *nets, compare_nets, hashes);
        for (size_t i = 0; i < groups[group].count; i++)
            lits[nets[i]] = kl_source_lit(source++);
    }
}

static void build_logic(const kl_netlist *netlist, kl_lit *lits, kl_rig *rig)
{
    kl_aig *aig = &rig->logic.aig;
    for (size_t i = 0; i < netlist->order.count; i++)
        lits[netlist->order.at[i]] = kl_logic_gate(aig, netlist, netlist->order.at[i], lits);
    for (size_t i = 0; i < netlist->outputs.count; i++)
        KL_PUSH(&aig->pool, rig->logic.outputs, lits[netlist->outputs.at[i]]);
    for (size_t i = 0; i < netlist->feedback.count; i++)
        rig->returns[i] = lits[netlist->feedback.at[i]];
}

/* A loop state counts as keyed, since a lock's key is what opens or closes the loop. */
static void list_nodes(kl_rig *rig, bool *needed)
{
    const kl_logic *logic = &rig->logic;
    for (size_t i = 0; i < logic->outputs.count; i++)
        needed[kl_node_of(logic->outputs.at[i])] = true;
    for (size_t i = 0; i < logic->states; i++)
        needed[kl_node_of(rig->returns[i])] = true;
    kl_aig_mark_cones(&logic->aig, needed);
    for (size_t i = logic->inputs; logic->keys && i < kl_logic_sources(logic); i++)
        rig->is_keyed[1 + i] = true;
    for (uint32_t node = kl_logic_first_gate(logic); node < logic->aig.nodes.count; node++) {
        if (!needed[node])
            continue;
        KL_PUSH(&rig->pool, rig->gates, node);
        for (unsigned pin = 0; pin < 3; pin++)
            rig->is_keyed[node] |= rig->is_keyed[kl_node_of(logic->aig.nodes.at[node].in[pin])];
        if (rig->is_keyed[node])
            KL_PUSH(&rig->pool, rig->keyed, node);
    }
}

kl_status kl_rig_build(const kl_netlist *netlist, kl_rig *rig, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_logic *logic = &rig->logic;
    rig->random = kl_random_seeded(0);
    logic->inputs = netlist->inputs.count;
    logic->states = netlist->feedback.count;
    logic->keys = netlist->keys.count;
    kl_aig_start(&logic->aig, kl_logic_sources(logic));
    kl_lit *lits = KL_NEW(&scratch, kl_lit, netlist->gates.count);
    rig->returns = KL_NEW(&rig->pool, kl_lit, logic->states);
    if (lits)
        number_sources(netlist, lits, &scratch);
    if (scratch.failed || rig->pool.failed || logic->aig.pool.failed)
        return kl_no_memory(err);
    build_logic(netlist, lits, rig);

    const size_t nodes = logic->aig.nodes.count;
    bool *needed = KL_NEW(&scratch, bool, nodes);
    rig->is_keyed = KL_NEW(&rig->pool, bool, nodes);
    rig->values = KL_NEW(&rig->pool, kl_block, nodes);
    rig->traces = KL_NEW(&rig->pool, kl_block, nodes);
    if (scratch.failed || rig->pool.failed || logic->aig.pool.failed)
        return kl_no_memory(err);
    rig->keys = rig->values + kl_logic_key_node(logic, 0);
    list_nodes(rig, needed);
    return rig->pool.failed ? kl_no_memory(err) : KL_OK;
}

void kl_rig_free(kl_rig *rig)
{
    kl_logic_free(&rig->logic);
    kl_pool_free(&rig->pool);
    *rig = (kl_rig){0};
}

KL_SIMD static void evaluate(const kl_node *nodes, const kl_ids *which, kl_block *values)
{
    for (const uint32_t *node = which->at, *end = node + which->count; node < end; node++)
        values[*node] = kl_node_value(values, &nodes[*node]);
}

void kl_rig_simulate(kl_rig *rig, const kl_ids *nodes)
{
    kl_block *states = rig->values + 1 + rig->logic.inputs;
    for (size_t pass = 0; nodes->count && pass < kl_rig_passes(rig); pass++) {
        for (size_t i = 0; i < rig->logic.states; i++)
            states[i] = pass ? kl_lit_value(rig->values, rig->returns[i]) : kl_block_of(false);
        evaluate(rig->logic.aig.nodes.at, nodes, rig->values);
    }
}

KL_SIMD static void trace(const kl_node *nodes, const kl_ids *which, const kl_block *values,
                          kl_block *traces)
{
    for (size_t i = which->count; i-- > 0;) {
        const kl_node *node = &nodes[which->at[i]];
        const kl_block own = traces[which->at[i]];
        const kl_block a = kl_lit_value(values, node->in[0]), b = kl_lit_value(values, node->in[1]);
        if (node->kind == KL_NODE_MUX) {
            traces[kl_node_of(node->in[0])] |= own & (b ^ kl_lit_value(values, node->in[2]));
            traces[kl_node_of(node->in[1])] |= own & ~a;
            traces[kl_node_of(node->in[2])] |= own & a;
        } else {
            const kl_block always = kl_block_of(node->kind == KL_NODE_XOR);
            traces[kl_node_of(node->in[0])] |= own & (b | always);
            traces[kl_node_of(node->in[1])] |= own & (a | always);
        }
    }
}

void kl_rig_trace(kl_rig *rig, const kl_ids *nodes)
{
    memset(rig->traces, 0, rig->logic.aig.nodes.count * sizeof *rig->traces);
    for (size_t i = 0; i < rig->logic.outputs.count; i++)
        rig->traces[kl_node_of(rig->logic.outputs.at[i])] = kl_block_of(true);
    for (size_t pass = 0; pass < kl_rig_passes(rig); pass++) {
        for (size_t i = 0; pass && i < rig->logic.states; i++)
            rig->traces[kl_node_of(rig->returns[i])] |= rig->traces[1 + rig->logic.inputs + i];
        trace(rig->logic.aig.nodes.at, nodes, rig->values, rig->traces);
    }
}
