#include "logic/logic.h"

#include "netlist/schedule.h"
#include "netlist/simplify.h"

enum { MAX_SORTED_PINS = 64 };

void kl_logic_free(kl_logic *logic)
{
    kl_aig_free(&logic->aig);
    *logic = (kl_logic){0};
}

/* Shannon expansion of rows `first` to `first + 2^width - 1`. */
static kl_lit build_table(kl_aig *aig, const uint64_t *table, size_t first, uint32_t width,
                          const kl_net *fanins, const kl_lit *lits)
{
    if (!width)
        return kl_table_bit(table, first);
    width--;
    const kl_lit low = build_table(aig, table, first, width, fanins, lits);
    const kl_lit high = build_table(aig, table, first + ((size_t)1 << width), width, fanins, lits);
    return kl_aig_mux(aig, lits[fanins[width]], low, high);
}

/* Two netlists that list a wide gate's pins in different orders then still get the same nodes, and
 * their equivalence needs no solver. */
static void sort_by_shape(const kl_aig *aig, kl_lit *lits, size_t count)
{
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j && kl_aig_shape(aig, lits[j]) < kl_aig_shape(aig, lits[j - 1]); j--)
            KL_SWAP(lits[j], lits[j - 1]);
}

kl_lit kl_logic_gate(kl_aig *aig, const kl_netlist *netlist, kl_net net, const kl_lit *lits)
{
    const kl_gate *gate = &netlist->gates.at[net];
    const kl_net *fanins = kl_fanins(netlist, net);
    if (gate->kind == KL_LUT)
        return build_table(aig, kl_table(netlist, net), 0, gate->width, fanins, lits);
    if (gate->kind == KL_MUX)
        return kl_aig_mux(aig, lits[fanins[0]], lits[fanins[1]], lits[fanins[2]]);
    if (!gate->width)
        return gate->kind == KL_CONST1;
    const kl_lit inverted = kl_is_inverting(gate->kind);
    const kl_kind plain = gate->kind - inverted;
    kl_lit sorted[MAX_SORTED_PINS], result = plain == KL_AND;
    for (uint32_t pin = 0; pin < gate->width && pin < MAX_SORTED_PINS; pin++)
        sorted[pin] = lits[fanins[pin]];
    if (gate->width > 2)
        sort_by_shape(aig, sorted, KL_MIN(gate->width, MAX_SORTED_PINS));
    for (uint32_t pin = 0; pin < gate->width; pin++) {
        const kl_lit next = pin < MAX_SORTED_PINS ? sorted[pin] : lits[fanins[pin]];
        result = plain == KL_AND  ? kl_aig_and(aig, result, next)
                 : plain == KL_OR ? kl_aig_or(aig, result, next)
                                  : kl_aig_xor(aig, result, next);
    }
    return result ^ inverted;
}

/* Too few passes are still sound: more outputs then depend on the loop states. */
static void unroll(kl_aig *aig, const kl_netlist *netlist, const kl_stretch *stretch,
                   const kl_budget *budget, kl_lit *lits)
{
    bool changed = true;
    for (size_t pass = 0; changed && pass < stretch->passes; pass++) {
        changed = false;
        for (size_t i = 0; i < stretch->count; i++) {
            const kl_net net = stretch->nets[i];
            const kl_lit lit = kl_logic_gate(aig, netlist, net, lits);
            changed |= lit != lits[net];
            lits[net] = lit;
        }
        changed &= !(budget && kl_budget_spent(budget));
    }
}

static void unroll_all(kl_aig *aig, const kl_netlist *netlist, const kl_schedule *schedule,
                       const kl_budget *budget, kl_lit *lits)
{
    for (size_t i = 0; i < netlist->feedback.count; i++)
        lits[netlist->feedback.at[i]] = kl_source_lit(netlist->inputs.count + i);
    for (size_t i = 0; i < schedule->stretches.count; i++)
        unroll(aig, netlist, &schedule->stretches.at[i], budget, lits);
}

static kl_status build(const kl_netlist *netlist, const uint8_t *key, const kl_budget *budget,
                       kl_logic *logic, kl_error *err)
{
    logic->inputs = netlist->inputs.count;
    logic->states = netlist->feedback.count;
    logic->keys = key ? 0 : netlist->keys.count;
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    kl_aig_start(&aig, kl_logic_sources(logic));
    kl_lit *lits = KL_NEW(&scratch, kl_lit, netlist->gates.count);
    kl_lit *outputs = KL_NEW(&scratch, kl_lit, netlist->outputs.count);
    const kl_schedule schedule = kl_netlist_schedule(netlist, &scratch);
    if (scratch.failed || aig.pool.failed)
        return kl_no_memory(err);

    for (size_t i = 0; i < logic->inputs; i++)
        lits[netlist->inputs.at[i]] = kl_source_lit(i);
    for (size_t i = 0; i < netlist->keys.count; i++)
        lits[netlist->keys.at[i]] = key ? key[i] : kl_lit_of(kl_logic_key_node(logic, i));
    unroll_all(&aig, netlist, &schedule, budget, lits);
    /* Copying what was unrolled would take several times as long again, so one pass replaces it. */
    if (logic->states && budget && kl_budget_spent(budget))
        unroll_all(&aig, netlist, &schedule, budget, lits);
    for (size_t i = 0; i < netlist->outputs.count; i++)
        outputs[i] = lits[netlist->outputs.at[i]];
    return kl_logic_extract(&aig, outputs, netlist->outputs.count, logic, err);
}

kl_status kl_logic_from_netlist(const kl_netlist *netlist, const uint8_t *key, kl_logic *logic,
                                kl_error *err)
{
    if (!key || !netlist->feedback.count)
        return build(netlist, key, NULL, logic, err);
    /* The loops that the key opens need no unrolling. */
    KL_NETLIST(unlocked);
    KL_TRY(kl_netlist_apply_key(netlist, key, &unlocked, err));
    return build(&unlocked, NULL, NULL, logic, err);
}

kl_status kl_logic_within(const kl_netlist *netlist, const kl_budget *budget, kl_logic *logic,
                          kl_error *err)
{
    return build(netlist, NULL, budget, logic, err);
}

kl_status kl_logic_extract(const kl_aig *aig, const kl_lit *outputs, size_t count, kl_logic *logic,
                           kl_error *err)
{
    KL_SCRATCH(scratch);
    bool *needed = KL_NEW(&scratch, bool, aig->nodes.count);
    kl_lit *map = KL_NEW(&scratch, kl_lit, aig->nodes.count);
    kl_aig_start(&logic->aig, kl_logic_sources(logic));
    if (scratch.failed || aig->pool.failed || logic->aig.pool.failed)
        return kl_no_memory(err);

    for (size_t i = 0; i < count; i++)
        needed[kl_node_of(outputs[i])] = true;
    kl_aig_mark_cones(aig, needed);
    for (size_t node = 0; node < aig->nodes.count; node++)
        if (node < kl_logic_first_gate(logic))
            map[node] = kl_lit_of(node);
        else if (needed[node])
            map[node] = kl_aig_rebuild(&logic->aig, aig->nodes.at[node], map);
    for (size_t i = 0; i < count; i++)
        KL_PUSH(&logic->aig.pool, logic->outputs, kl_lit_mapped(map, outputs[i]));
    return logic->aig.pool.failed ? kl_no_memory(err) : KL_OK;
}

void kl_logic_instantiate(const kl_logic *logic, kl_aig *aig, kl_lit *map)
{
    map[0] = KL_FALSE;
    for (size_t node = kl_logic_first_gate(logic); node < logic->aig.nodes.count; node++)
        map[node] = kl_aig_rebuild(aig, logic->aig.nodes.at[node], map);
}
