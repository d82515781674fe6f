#include "learn/gnn_signals.h"

/* Each key that is drawn serves half a word of patterns. */
enum { DRAWS = 2 * KL_WORDS };

kl_status kl_gnn_signals_start(const kl_gnn_graph *graph, kl_random *random,
                               kl_gnn_signals *signals, kl_error *err)
{
    const kl_netlist *netlist = graph->netlist;
    const size_t keys = netlist->keys.count, sources = keys + netlist->inputs.count;
    kl_aig *aig = &signals->aig;
    kl_aig_start(aig, sources);
    signals->lits = KL_NEW(&aig->pool, kl_lit, netlist->gates.count);
    if (aig->pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < sources; i++)
        signals->lits[i < keys ? netlist->keys.at[i] : netlist->inputs.at[i - keys]] =
            kl_source_lit(i);
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        signals->lits[net] = kl_logic_gate(aig, netlist, net, signals->lits);
    }
    signals->values = KL_NEW(&aig->pool, kl_block, aig->nodes.count);
    if (aig->pool.failed)
        return kl_no_memory(err);
    kl_blocks_random(random, signals->values + 1, sources);
    return KL_OK;
}

void kl_gnn_signals_free(kl_gnn_signals *signals)
{
    kl_aig_free(&signals->aig);
    *signals = (kl_gnn_signals){0};
}

/* Deals the draws out in proportion to the beliefs, in an order that differs between sites. */
static void draw_site(const kl_sites *sites, const kl_site *site, const float *beliefs,
                      kl_random *random, kl_block *key_values)
{
    const uint64_t luck = kl_random_next(random);
    const unsigned start = luck % DRAWS, stride = (luck >> 8) % DRAWS | 1;
    const float offset = (float)(luck >> 40) * 0x1p-24F;
    kl_block bits[KL_MAX_SITE_BITS] = {{0}};
    uint32_t option = site->first_option;
    const uint32_t last = option + site->option_count - 1;
    float covered = beliefs[option];
    for (unsigned draw = 0; draw < DRAWS; draw++) {
        while (option < last && covered * DRAWS <= (float)draw + offset)
            covered += beliefs[++option];
        const unsigned place = (start + draw * stride) % DRAWS;
        const uint64_t lanes = (uint64_t)UINT32_MAX << (place % 2 * 32);
        for (uint32_t bit = 0; bit < site->bit_count; bit++)
            bits[bit][place / 2] |= sites->options.at[option].code >> bit & 1 ? lanes : 0;
    }
    for (uint32_t bit = 0; bit < site->bit_count; bit++)
        key_values[sites->bits.at[site->first_bit + bit]] = bits[bit];
}

void kl_gnn_signals_run(kl_gnn_signals *signals, const kl_gnn_graph *graph, const float *beliefs,
                        kl_random *random)
{
    const kl_sites *sites = graph->sites;
    for (size_t site = 0; site < sites->sites.count; site++)
        draw_site(sites, &sites->sites.at[site], beliefs, random, signals->values + 1);
    kl_sim_nodes(&signals->aig, signals->values);
}
