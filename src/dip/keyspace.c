#include "dip/keyspace.h"

#include <string.h>

kl_status kl_keyspace_start(kl_keyspace *space, const kl_logic *logic, const kl_budget *budget,
                            kl_error *err)
{
    *space = (kl_keyspace){
        .logic = logic, .budget = budget, .open_bits = logic->keys, .compacted_bits = logic->keys};
    space->key_lits = KL_NEW(&space->pool, kl_lit, logic->keys);
    space->map = KL_NEW(&space->pool, kl_lit, logic->aig.nodes.count);
    space->needed = KL_NEW(&space->pool, bool, logic->aig.nodes.count);
    kl_aig_start(&space->aig, kl_logic_sources(logic));
    kl_solver_start(&space->solver, &space->aig, budget);
    KL_TRY(kl_keyspace_status(space, err));
    for (size_t bit = 0; bit < logic->keys; bit++)
        space->key_lits[bit] = kl_lit_of(kl_logic_key_node(logic, bit));
    return KL_OK;
}

void kl_keyspace_free(kl_keyspace *space)
{
    kl_solver_free(&space->solver);
    kl_aig_free(&space->aig);
    kl_pool_free(&space->pool);
}

kl_status kl_keyspace_status(const kl_keyspace *space, kl_error *err)
{
    return space->pool.failed ? kl_no_memory(err) : kl_solver_status(&space->solver, err);
}

void kl_keyspace_require(kl_keyspace *space, kl_lit fact)
{
    if (kl_solver_settled(&space->solver, fact) == KL_TRUE || fact == KL_TRUE)
        return;
    KL_PUSH(&space->pool, space->facts, fact);
    kl_solver_require(&space->solver, fact);
}

void kl_keyspace_fix(kl_keyspace *space, size_t bit, bool value)
{
    kl_solver_require(&space->solver, space->key_lits[bit] ^ !value);
    space->key_lits[bit] = value;
}

void kl_keyspace_observe(kl_keyspace *space, const uint8_t *pattern, const uint8_t *answer,
                         const bool *chosen)
{
    const kl_logic *logic = space->logic;
    kl_lit *map = space->map;
    memset(space->needed, 0, logic->aig.nodes.count);
    for (size_t i = 0; i < logic->outputs.count; i++)
        space->needed[kl_node_of(logic->outputs.at[i])] |= chosen[i];
    kl_aig_mark_cones(&logic->aig, space->needed);

    for (size_t i = 0; i < logic->inputs + logic->states; i++)
        map[1 + i] = pattern[i];
    memcpy(map + kl_logic_key_node(logic, 0), space->key_lits, logic->keys * sizeof *map);
    for (size_t node = kl_logic_first_gate(logic); node < logic->aig.nodes.count; node++)
        if (space->needed[node])
            map[node] = kl_solver_settled(
                &space->solver, kl_aig_rebuild(&space->aig, logic->aig.nodes.at[node], map));
    for (size_t i = 0; i < logic->outputs.count; i++)
        if (chosen[i])
            kl_keyspace_require(space, kl_lit_mapped(map, logic->outputs.at[i]) ^ !answer[i]);
}

void kl_keyspace_read_key(const kl_keyspace *space, uint8_t *key)
{
    for (size_t bit = 0; bit < space->logic->keys; bit++) {
        const kl_lit lit = space->key_lits[bit];
        if (lit <= KL_TRUE)
            key[bit] = (uint8_t)lit;
        else if (kl_solver_knows(&space->solver, lit))
            key[bit] = kl_solver_value(&space->solver, lit);
    }
}

void kl_keyspace_settle(kl_keyspace *space)
{
    space->open_bits = 0;
    for (size_t bit = 0; bit < space->logic->keys; bit++) {
        space->key_lits[bit] = kl_solver_settled(&space->solver, space->key_lits[bit]);
        space->open_bits += space->key_lits[bit] > KL_TRUE;
    }
}

kl_lit *kl_keyspace_circuit(kl_keyspace *space, kl_aig *aig, const kl_lit *key, kl_pool *pool)
{
    const kl_logic *logic = space->logic;
    kl_lit *map = space->map, *outputs = KL_NEW(pool, kl_lit, logic->outputs.count);
    for (size_t i = 0; i < logic->inputs + logic->states; i++)
        map[1 + i] = kl_source_lit(i);
    memcpy(map + kl_logic_key_node(logic, 0), key, logic->keys * sizeof *map);
    kl_logic_instantiate(logic, aig, map);
    for (size_t i = 0; outputs && i < logic->outputs.count; i++)
        outputs[i] = kl_lit_mapped(map, logic->outputs.at[i]);
    return outputs;
}

/* Rebuilds the facts in `aig` on the bits of `key`, and returns their images in `pool`. A settled
 * gate becomes a fact about its inputs, and a constant to its readers. */
static kl_ids copy_facts(kl_keyspace *space, kl_aig *aig, const kl_lit *key, kl_pool *pool)
{
    const kl_aig *old = &space->aig;
    bool *needed = KL_NEW(pool, bool, old->nodes.count);
    kl_lit *map = KL_NEW(pool, kl_lit, old->nodes.count);
    kl_ids facts = {0};
    space->pool.failed |= pool->failed || kl_solver_failed(&space->solver);
    if (space->pool.failed)
        return facts;

    for (size_t i = 0; i < space->facts.count; i++)
        needed[kl_node_of(space->facts.at[i])] = true;
    kl_aig_mark_cones(old, needed);
    memcpy(map + kl_logic_key_node(space->logic, 0), key, space->logic->keys * sizeof *map);
    for (size_t node = kl_logic_first_gate(space->logic); node < old->nodes.count; node++) {
        if (!needed[node])
            continue;
        map[node] = kl_aig_rebuild(aig, old->nodes.at[node], map);
        const kl_lit value = kl_solver_settled(&space->solver, kl_lit_of(node));
        if (value <= KL_TRUE && map[node] != value)
            KL_PUSH(pool, facts, map[node] ^ value ^ 1);
        if (value <= KL_TRUE)
            map[node] = value;
    }
    for (size_t i = 0; i < space->facts.count; i++)
        KL_PUSH(pool, facts, kl_lit_mapped(map, space->facts.at[i]));
    space->pool.failed |= pool->failed;
    return facts;
}

kl_lit kl_keyspace_membership(kl_keyspace *space, kl_aig *aig, const kl_lit *key)
{
    KL_SCRATCH(scratch);
    const kl_ids facts = copy_facts(space, aig, key, &scratch);
    kl_lit fits = KL_TRUE;
    for (size_t i = 0; i < facts.count; i++)
        fits = kl_aig_and(aig, fits, facts.at[i]);
    for (size_t bit = 0; bit < space->logic->keys; bit++)
        if (space->key_lits[bit] <= KL_TRUE)
            fits = kl_aig_and(aig, fits, key[bit] ^ space->key_lits[bit] ^ 1);
    return fits;
}

void kl_keyspace_compact(kl_keyspace *space)
{
    KL_SCRATCH(scratch);
    KL_AIG(aig);
    kl_aig_start(&aig, kl_logic_sources(space->logic));
    kl_keyspace_settle(space);
    const kl_ids facts = copy_facts(space, &aig, space->key_lits, &scratch);
    KL_SWAP(space->aig, aig);
    kl_solver_start(&space->solver, &space->aig, space->budget);
    space->compacted_bits = space->open_bits;
    space->facts.count = 0;
    for (size_t i = 0; i < facts.count; i++)
        kl_keyspace_require(space, facts.at[i]);
}
