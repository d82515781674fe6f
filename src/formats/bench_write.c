#include "formats/bench.h"

/* Tools disagree on the order of a MUX's pins. It stays only in a locked netlist, where the field's
 * attacks expect it, and only if it was no library cell. */
static size_t lower_gates(kl_draft *draft)
{
    kl_netlist *netlist = &draft->netlist;
    const bool keep_muxes = netlist->keys.count && !draft->options->plain_gates;
    const size_t original = netlist->gates.count;
    size_t muxes = 0;
    for (kl_net net = 0; net < netlist->gates.count; net++) {
        const kl_gate gate = netlist->gates.at[net];
        const bool kept = keep_muxes && gate.kind == KL_MUX && net < original &&
                          (gate.cell == KL_NO_CELL ||
                           netlist->gates.at[kl_fanins(netlist, net)[0]].kind == KL_KEY);
        muxes += kept;
        if (gate.kind >= KL_MUX && !kept)
            kl_lower_table(&draft->lowering, net);
        kl_draft_narrow_xor(draft, net, 2);
    }
    return muxes;
}

static void print_call(const kl_netlist *netlist, const char *kind, const kl_net *fanins,
                       size_t width, FILE *stream)
{
    fputs(kind, stream);
    for (size_t pin = 0; pin < width; pin++) {
        fputs(pin ? ", " : "(", stream);
        fputs(kl_net_name(netlist, fanins[pin]), stream);
    }
    fputs(width ? ")\n" : "\n", stream);
}

static void print_gate(const kl_netlist *netlist, kl_net net, FILE *stream)
{
    const kl_gate *gate = &netlist->gates.at[net];
    const kl_kind kind = kl_written_kind(gate);
    fputs(kl_net_name(netlist, net), stream);
    fputs(" = ", stream);
    print_call(netlist,
               kind == KL_CONST0   ? "gnd"
               : kind == KL_CONST1 ? "vdd"
                                   : kl_kind_name(kind),
               kl_fanins(netlist, net), gate->width, stream);
}

kl_status kl_bench_print(kl_draft *draft, FILE *stream, kl_error *err)
{
    static const kl_dialect dialect = {.forbidden = "(),=#", .shared_ports = true};
    const kl_netlist *netlist = &draft->netlist;
    kl_draft_drop_controls(draft, false);
    if (lower_gates(draft))
        kl_notify(draft->options, draft->path,
                  "MUX(s, a, b) is s ? b : a, which ABC reads reversed; --plain-gates avoids it");
    KL_TRY(kl_draft_spell(draft, &dialect, err));

    kl_draft_print_notes(draft, "# ", stream);
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        print_call(netlist, "INPUT", &netlist->input_ports.at[i], 1, stream);
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        print_call(netlist, "OUTPUT", &netlist->output_ports.at[i].net, 1, stream);
    size_t initialised = 0;
    for (size_t i = 0; i < netlist->flops.count; i++) {
        initialised += netlist->flops.at[i].initial >= 0;
        fputs(kl_net_name(netlist, netlist->flops.at[i].q), stream);
        print_call(netlist, " = DFF", &netlist->flops.at[i].d, 1, stream);
    }
    if (initialised)
        kl_notify(draft->options, draft->path,
                  "the format has no initial values, so %zu flip-flops lose theirs", initialised);
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (kl_is_gate(netlist->gates.at[net].kind))
            print_gate(netlist, net, stream);
    return KL_OK;
}
