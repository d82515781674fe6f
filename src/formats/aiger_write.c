#include "formats/aiger.h"

typedef struct {
    kl_pool *pool;
    uint32_t *literals; /* by net */
    uint32_t sources;   /* inputs and latches */
    kl_ids ands;        /* two literals each, the larger first */
} graph;

static uint32_t add_and(graph *g, uint32_t a, uint32_t b)
{
    KL_PUSH(g->pool, g->ands, KL_MAX(a, b));
    KL_PUSH(g->pool, g->ands, KL_MIN(a, b));
    return 2 * g->sources + (uint32_t)g->ands.count;
}

static uint32_t literal_of_gate(graph *g, const kl_netlist *netlist, kl_net net)
{
    const kl_gate *gate = &netlist->gates.at[net];
    if (gate->width == 0)
        return gate->kind == KL_CONST1;
    const bool inverted = kl_is_inverting(gate->kind);
    uint32_t a = g->literals[kl_fanins(netlist, net)[0]];
    if (gate->width == 1)
        return a ^ inverted;
    const uint32_t b = g->literals[kl_fanins(netlist, net)[1]];
    if (gate->kind <= KL_NAND)
        return add_and(g, a, b) ^ inverted;
    const uint32_t neither = add_and(g, a ^ 1, b ^ 1);
    if (gate->kind <= KL_NOR)
        return neither ^ !inverted;
    return add_and(g, add_and(g, a, b) ^ 1, neither ^ 1) ^ inverted;
}

static void print_delta(uint32_t delta, FILE *stream)
{
    for (; delta >= 0x80; delta >>= 7)
        fputc((int)(delta & 0x7f) | 0x80, stream);
    fputc((int)delta, stream);
}

static void print_graph(const graph *g, const kl_netlist *netlist, bool binary, FILE *stream)
{
    fprintf(stream, "%s %zu %zu %zu %zu %zu\n", binary ? "aig" : "aag",
            g->sources + g->ands.count / 2, netlist->input_ports.count, netlist->flops.count,
            netlist->output_ports.count, g->ands.count / 2);
    for (size_t i = 0; !binary && i < netlist->input_ports.count; i++)
        fprintf(stream, "%u\n", g->literals[netlist->input_ports.at[i]]);
    for (size_t i = 0; i < netlist->flops.count; i++) {
        const kl_flop *flop = &netlist->flops.at[i];
        if (!binary)
            fprintf(stream, "%u ", g->literals[flop->q]);
        fprintf(stream, "%u", g->literals[flop->d]);
        if (flop->initial)
            fprintf(stream, " %u", flop->initial > 0 ? 1 : g->literals[flop->q]);
        fputc('\n', stream);
    }
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        fprintf(stream, "%u\n", g->literals[netlist->output_ports.at[i].net]);
    for (size_t i = 0; i < g->ands.count; i += 2) {
        const uint32_t literal = 2 * g->sources + (uint32_t)i + 2, *pair = &g->ands.at[i];
        if (binary) {
            print_delta(literal - pair[0], stream);
            print_delta(pair[0] - pair[1], stream);
        } else {
            fprintf(stream, "%u %u %u\n", literal, pair[0], pair[1]);
        }
    }
}

static void print_symbols(const kl_draft *draft, FILE *stream)
{
    const kl_netlist *netlist = &draft->netlist;
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        fprintf(stream, "i%zu %s\n", i, kl_net_name(netlist, netlist->input_ports.at[i]));
    for (size_t i = 0; i < netlist->flops.count; i++)
        fprintf(stream, "l%zu %s\n", i, kl_net_name(netlist, netlist->flops.at[i].q));
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        fprintf(stream, "o%zu %s\n", i, kl_output_name(netlist, i));
    if (draft->notes.count)
        fputs("c\n", stream);
    kl_draft_print_notes(draft, "", stream);
}

kl_status kl_aiger_print(kl_draft *draft, bool binary, FILE *stream, kl_error *err)
{
    static const kl_dialect dialect = {.forbidden = "", .free_ports = true};
    kl_netlist *netlist = &draft->netlist;
    if (netlist->feedback.count)
        return kl_fail_at(err, draft->path, 0,
                          "AIGER cannot hold the netlist's loops; write BENCH, BLIF or Verilog");
    kl_draft_drop_controls(draft, false);
    for (kl_net net = 0; net < netlist->gates.count; net++) {
        if (netlist->gates.at[net].kind >= KL_MUX)
            kl_lower_table(&draft->lowering, net);
        kl_lower_wide(&draft->lowering, net, 2);
    }
    KL_TRY(kl_draft_spell(draft, &dialect, err));
    KL_TRY(kl_netlist_finish(netlist, err));

    KL_SCRATCH(scratch);
    graph g = {&scratch, .literals = KL_NEW(&scratch, uint32_t, netlist->gates.count)};
    if (scratch.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        g.literals[netlist->input_ports.at[i]] = 2 * ++g.sources;
    for (size_t i = 0; i < netlist->flops.count; i++)
        g.literals[netlist->flops.at[i].q] = 2 * ++g.sources;
    for (size_t i = 0; i < netlist->order.count; i++)
        g.literals[netlist->order.at[i]] = literal_of_gate(&g, netlist, netlist->order.at[i]);
    if (scratch.failed)
        return kl_no_memory(err);
    print_graph(&g, netlist, binary, stream);
    print_symbols(draft, stream);
    return KL_OK;
}
