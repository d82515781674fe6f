#include "sim/probe.h"

#include "netlist/lower.h"

static kl_status build(const kl_netlist *netlist, kl_probe *probe, kl_error *err)
{
    kl_logic *logic = &probe->logic;
    kl_pool *pool = &logic->aig.pool;
    logic->inputs = netlist->inputs.count;
    logic->states = netlist->feedback.count;
    logic->keys = netlist->keys.count;
    kl_aig_start(&logic->aig, kl_logic_sources(logic));
    kl_lit *lits = probe->lits = KL_NEW(pool, kl_lit, netlist->gates.count);
    if (pool->failed)
        return kl_no_memory(err);

    const kl_ids groups[] = {netlist->inputs, netlist->feedback, netlist->keys};
    for (size_t group = 0, source = 0; group < KL_COUNT(groups); group++)
        for (size_t i = 0; i < groups[group].count; i++)
            lits[groups[group].at[i]] = kl_source_lit(source++);
    for (size_t i = 0; i < netlist->order.count; i++)
        lits[netlist->order.at[i]] =
            kl_logic_gate(&logic->aig, netlist, netlist->order.at[i], lits);
    for (size_t i = 0; i < netlist->outputs.count; i++)
        KL_PUSH(pool, logic->outputs, lits[netlist->outputs.at[i]]);
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

/* A cell such as OAI21 shows its ANDs and ORs as a sum of products, but not as a table. */
kl_status kl_probe_build(const kl_netlist *netlist, kl_probe *probe, kl_error *err)
{
    if (!netlist->tables.count)
        return build(netlist, probe, err);
    KL_NETLIST(plain);
    KL_TRY(kl_netlist_without_tables(netlist, &plain, err));
    return build(&plain, probe, err);
}

void kl_probe_free(kl_probe *probe)
{
    kl_logic_free(&probe->logic);
    *probe = (kl_probe){0};
}

kl_status kl_probe_simulate(kl_probe *probe, kl_random *random, kl_error *err)
{
    kl_aig *aig = &probe->logic.aig;
    if (!probe->values)
        probe->values = KL_NEW(&aig->pool, kl_block, aig->nodes.count);
    if (!probe->values)
        return kl_no_memory(err);
    /* The patterns are no secret, and a system call for each word would be slow. */
    kl_random patterns = kl_random_seeded(kl_random_next(random));
    kl_blocks_random(&patterns, probe->values + 1, kl_logic_sources(&probe->logic));
    kl_sim_nodes(aig, probe->values);
    return KL_OK;
}
