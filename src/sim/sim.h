/* Bit-parallel simulation of whole circuits. */
#ifndef KL_SIM_SIM_H
#define KL_SIM_SIM_H

#include "logic/logic.h"
#include "sim/block.h"

KL_INLINE kl_block kl_lit_value(const kl_block *values, kl_lit lit)
{
    return values[kl_node_of(lit)] ^ -(uint64_t)(lit & 1);
}

KL_INLINE kl_block kl_node_value(const kl_block *values, const kl_node *node)
{
    const kl_block a = kl_lit_value(values, node->in[0]), b = kl_lit_value(values, node->in[1]);
    if (__builtin_expect(node->kind == KL_NODE_AND, 1))
        return a & b;
    if (node->kind == KL_NODE_XOR)
        return a ^ b;
    return b ^ (a & (b ^ kl_lit_value(values, node->in[2])));
}

/* Fills in a block for each gate of `aig`, from those that the caller set for the sources. */
void kl_sim_nodes(const kl_aig *aig, kl_block *values);

/* A circuit compiled to run on few enough blocks to stay in the cache. Serves one caller at a
 * time, and does not refer to the logic that it came from. */
typedef struct {
    kl_pool pool;
    size_t inputs, states, keys, outputs;
    kl_block *state_values, *key_values; /* zeroed at first; the same in every batch of a run */
    struct kl_sim_step *steps;
    size_t step_count, slots;
    kl_lit *output_slots;
    kl_block *values; /* `slots` for each thread */
    int threads;
} kl_sim;

#define KL_SIM(name) KL_AUTO(kl_sim_free) kl_sim name = {0}

kl_status kl_sim_compile(const kl_logic *logic, int threads, kl_sim *sim, kl_error *err);
void kl_sim_free(kl_sim *sim);

/* Puts one key in all lanes. */
void kl_sim_set_key(kl_sim *sim, const uint8_t *key);

void kl_sim_run(kl_sim *sim, const kl_block *inputs, kl_block *outputs, size_t batches);

#endif
