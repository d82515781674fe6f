#include "formats/blif.h"

/* An XOR's cover doubles with each input. */
enum { WIDEST_XOR = 4 };

static void print_row(size_t width, char fill, char value, FILE *stream)
{
    for (size_t pin = 0; pin < width; pin++)
        fputc(fill, stream);
    fprintf(stream, " %c\n", value);
}

static void print_table(kl_draft *draft, const uint64_t *table, size_t width, FILE *stream)
{
    kl_cover *cover = &draft->lowering.covers[1];
    kl_table_cover(table, width, true, &draft->netlist.pool, cover);
    if (!cover->count && width)
        print_row(width, '-', '0', stream);
    for (size_t i = 0; i < cover->count; i++) {
        for (size_t pin = 0; pin < width; pin++)
            fputc("-10"[(cover->at[i].plain >> pin & 1) + 2 * (cover->at[i].inverted >> pin & 1)],
                  stream);
        fputs(" 1\n", stream);
    }
}

static void print_gate(kl_draft *draft, kl_net net, FILE *stream)
{
    const kl_netlist *netlist = &draft->netlist;
    const kl_gate *gate = &netlist->gates.at[net];
    fputs(".names", stream);
    for (uint32_t pin = 0; pin <= gate->width; pin++) {
        fputc(' ', stream);
        fputs(kl_net_name(netlist, pin < gate->width ? kl_fanins(netlist, net)[pin] : net), stream);
    }
    fputc('\n', stream);
    const bool inverted = kl_is_inverting(gate->kind);
    switch (gate->kind - inverted) {
    case KL_CONST1:
    case KL_AND:
        print_row(gate->width, '1', inverted ? '0' : '1', stream);
        break;
    case KL_BUF:
        print_row(1, inverted ? '0' : '1', '1', stream);
        break;
    case KL_OR:
        print_row(gate->width, '0', inverted ? '1' : '0', stream);
        break;
    case KL_XOR:
        print_table(draft, &(uint64_t){kl_table_of_kind(gate->kind, gate->width, 0)}, gate->width,
                    stream);
        break;
    case KL_MUX:
        print_table(draft, &(uint64_t){KL_MUX_TABLE}, gate->width, stream);
        break;
    case KL_LUT:
        print_table(draft, kl_table(netlist, net), gate->width, stream);
        break;
    default:
        break;
    }
}

static void print_flop(const kl_netlist *netlist, const kl_flop *flop, bool low, FILE *stream)
{
    fprintf(stream, ".latch %s %s ", kl_net_name(netlist, flop->d), kl_net_name(netlist, flop->q));
    if (flop->clock != KL_NONE)
        fprintf(stream, "%s %s ", flop->latch ? (low ? "al" : "ah") : (low ? "fe" : "re"),
                kl_net_name(netlist, flop->clock));
    fprintf(stream, "%d\n", flop->initial < 0 ? 2 : flop->initial);
}

static void print_port(const char *command, size_t index, const char *name, FILE *stream)
{
    enum { PORTS_A_LINE = 8 };
    fprintf(stream, "%s %s", !index ? command : index % PORTS_A_LINE ? "" : " \\\n", name);
}

kl_status kl_blif_print(kl_draft *draft, FILE *stream, kl_error *err)
{
    static const kl_dialect dialect = {.forbidden = "#\\=", .shared_ports = true};
    KL_SCRATCH(scratch);
    kl_netlist *netlist = &draft->netlist;
    bool *low = KL_NEW(&scratch, bool, netlist->flops.count);
    if (!low)
        return kl_no_memory(err);
    for (size_t i = 0; i < netlist->flops.count; i++)
        low[i] = kl_absorb_inverter(netlist, &netlist->flops.at[i].clock);
    kl_draft_drop_controls(draft, true);
    for (kl_net net = 0; net < netlist->gates.count; net++)
        kl_draft_narrow_xor(draft, net, WIDEST_XOR);
    KL_TRY(kl_draft_spell(draft, &dialect, err));

    kl_draft_print_notes(draft, "# ", stream);
    fprintf(stream, ".model %s", kl_draft_module(draft, &dialect));
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        print_port("\n.inputs", i, kl_net_name(netlist, netlist->input_ports.at[i]), stream);
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        print_port("\n.outputs", i, kl_output_name(netlist, i), stream);
    fputc('\n', stream);
    for (size_t i = 0; i < netlist->flops.count; i++)
        print_flop(netlist, &netlist->flops.at[i], low[i], stream);
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (kl_is_gate(netlist->gates.at[net].kind))
            print_gate(draft, net, stream);
    fputs(".end\n", stream);
    return netlist->pool.failed ? kl_no_memory(err) : KL_OK;
}
