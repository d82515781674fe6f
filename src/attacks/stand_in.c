#include "attacks/stand_in.h"

#include <string.h>

/* The nets whose XOR a signal of the rule is. Returns how many. */
static size_t nets_of_signal(const kl_stand_in *s, uint8_t signal, kl_net *nets)
{
    size_t count = 0;
    if (signal < KL_RULE_SUM)
        nets[count++] = s->entries[signal];
    for (int term = 0; signal == KL_RULE_SUM && term < KL_RULE_TERMS; term++)
        if (s->rule.terms[term] != KL_RULE_ZERO)
            nets[count++] = s->entries[s->rule.terms[term]];
    return count;
}

KL_SIMD static void follow(const kl_stand_in *s, const kl_probe *probe, kl_block *value)
{
    kl_block values[KL_RULE_NODES];
    values[0] = kl_block_of(false);
    for (size_t i = s->rule.count; i-- > 0;) {
        const kl_rule_node node = s->rule.nodes[i];
        values[i] = kl_block_of(node.value);
        if (!node.low)
            continue;
        kl_net nets[KL_RULE_TERMS];
        kl_block high = {0};
        for (size_t term = nets_of_signal(s, node.signal, nets); term-- > 0;)
            high ^= kl_probe_value(probe, nets[term]);
        values[i] = (values[node.low] & ~high) | (values[node.low + 1] & high);
    }
    *value = values[0];
}

void kl_stand_in_follow(const kl_stand_in *s, const kl_probe *probe, kl_block *value)
{
    follow(s, probe, value);
}

/* Eight lanes of eight signals at a time: a byte of each, transposed within one word. */
KL_SIMD static void spread_lanes(const kl_block *signals, size_t first_lane,
                                 uint64_t rows[8][KL_RULE_SIGNALS / 8])
{
    for (size_t group = 0; group < KL_RULE_SIGNALS / 8; group++) {
        uint64_t square = 0;
        for (size_t i = 0; i < 8; i++)
            square |= (signals[8 * group + i][first_lane / 64] >> first_lane % 64 & 0xFF) << 8 * i;
        for (size_t lane = 0; lane < 8; lane++)
            rows[lane][group] = square >> lane & 0x0101010101010101;
    }
}

size_t kl_stand_in_examples(const kl_stand_in *s, const kl_probe *probe, const float *wishes,
                            size_t lanes, kl_example *examples)
{
    kl_block signals[KL_RULE_SIGNALS] = {0};
    for (size_t i = 0; i < s->entry_count; i++)
        signals[i] = kl_probe_value(probe, s->entries[i]);
    uint64_t rows[8][KL_RULE_SIGNALS / 8];
    size_t count = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        if (lane % 8 == 0)
            spread_lanes(signals, lane, rows);
        if (wishes[lane] == 0)
            continue;
        examples[count].wish = wishes[lane];
        memcpy(examples[count++].signals, rows[lane % 8], KL_RULE_SIGNALS);
    }
    return count;
}

kl_net kl_stand_in_build(const kl_stand_in *s, kl_netlist *netlist)
{
    kl_net nets[KL_RULE_NODES] = {0}, terms[KL_RULE_TERMS];
    for (size_t i = s->rule.count; i-- > 0;) {
        const kl_rule_node node = s->rule.nodes[i];
        if (!node.low) {
            nets[i] = kl_netlist_add(netlist, KL_CONST0 + node.value, NULL, 0);
            continue;
        }
        const kl_net signal =
            kl_netlist_add(netlist, KL_XOR, terms, nets_of_signal(s, node.signal, terms));
        nets[i] = KL_ADD_GATE(netlist, KL_MUX, signal, nets[node.low], nets[node.low + 1]);
    }
    return nets[0];
}
