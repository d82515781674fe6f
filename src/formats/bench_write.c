#include "formats/bench.h"

#include <string.h>

static void print_net(const kl_netlist *netlist, kl_net net, FILE *stream)
{
    const char *name = kl_net_name(netlist, net);
    char made_up[48];
    for (unsigned attempt = 0; !name; attempt++) {
        const int length = snprintf(made_up, sizeof made_up, "n%u_%u", net, attempt);
        if (kl_names_find(&netlist->names, made_up, length) == KL_NONE)
            name = made_up;
    }
    fputs(name, stream);
}

static void print_gate(const kl_netlist *netlist, kl_net net, FILE *stream)
{
    const kl_gate *gate = &netlist->gates.at[net];
    print_net(netlist, net, stream);
    if (gate->kind == KL_CONST0 || gate->kind == KL_CONST1) {
        fputs(gate->kind == KL_CONST0 ? " = gnd\n" : " = vdd\n", stream);
        return;
    }
    fprintf(stream, " = %s", kl_kind_name(gate->kind));
    if (gate->kind == KL_LUT) {
        fputs(" 0x", stream);
        for (size_t digit = gate->width < 2 ? 1 : (size_t)1 << (gate->width - 2); digit-- > 0;)
            fprintf(stream, "%x",
                    (unsigned)(kl_table(netlist, net)[digit / 16] >> (digit % 16 * 4) & 15));
        fputc(' ', stream);
    }
    fputc('(', stream);
    for (uint32_t pin = 0; pin < gate->width; pin++) {
        fputs(pin ? ", " : "", stream);
        print_net(netlist, kl_fanins(netlist, net)[pin], stream);
    }
    fputs(")\n", stream);
}

kl_status kl_bench_print(const kl_netlist *netlist, FILE *stream, kl_error *err)
{
    KL_SCRATCH(scratch);
    bool *buffered = KL_NEW(&scratch, bool, netlist->names.texts.count);
    if (scratch.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        fputs("INPUT(", stream);
        print_net(netlist, netlist->input_ports.at[i], stream);
        fputs(")\n", stream);
    }
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        fprintf(stream, "OUTPUT(%s)\n", kl_output_name(netlist, i));
    for (size_t i = 0; i < netlist->flops.count; i++) {
        print_net(netlist, netlist->flops.at[i].q, stream);
        fputs(" = DFF(", stream);
        print_net(netlist, netlist->flops.at[i].d, stream);
        fputs(")\n", stream);
    }
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (kl_is_gate(netlist->gates.at[net].kind))
            print_gate(netlist, net, stream);
    for (size_t i = 0; i < netlist->output_ports.count; i++) {
        const kl_port port = netlist->output_ports.at[i];
        if (port.name != netlist->gates.at[port.net].name && !buffered[port.name]) {
            buffered[port.name] = true;
            fprintf(stream, "%s = BUF(", kl_output_name(netlist, i));
            print_net(netlist, port.net, stream);
            fputs(")\n", stream);
        }
    }
    return KL_OK;
}
