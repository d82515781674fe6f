#include "sim/sim.h"

#include <omp.h>
#include <string.h>

/* Below this many gate evaluations, waking a thread costs more than it saves. */
enum { WORK_PER_THREAD = 200 * 1000 };

/* A node whose inputs name slots. */
typedef struct kl_sim_step {
    kl_node node;
    uint32_t target;
} step;

KL_SIMD static void evaluate_nodes(const kl_node *nodes, size_t count, kl_block *values)
{
    values[0] = kl_block_of(false);
    for (size_t node = 1; node < count; node++)
        if (nodes[node].kind != KL_NODE_SOURCE)
            values[node] = kl_node_value(values, &nodes[node]);
}

void kl_sim_nodes(const kl_aig *aig, kl_block *values)
{
    evaluate_nodes(aig->nodes.at, aig->nodes.count, values);
}

/* Gives each gate the slot most recently freed. Sources keep the slots of their own numbers. */
static void assign_slots(const kl_logic *logic, kl_sim *sim, kl_pool *scratch)
{
    const uint32_t first = kl_logic_first_gate(logic), count = (uint32_t)logic->aig.nodes.count;
    uint32_t *last_reader = KL_NEW(scratch, uint32_t, count);
    uint32_t *free_slots = KL_NEW(scratch, uint32_t, count);
    kl_lit *slots = KL_NEW(scratch, kl_lit, count);
    if (scratch->failed)
        return;
    for (uint32_t node = 0; node < count; node++) {
        slots[node] = kl_lit_of(node);
        for (unsigned pin = 0; pin < 3; pin++)
            last_reader[kl_node_of(logic->aig.nodes.at[node].in[pin])] = node;
    }
    for (size_t i = 0; i < sim->outputs; i++)
        last_reader[kl_node_of(logic->outputs.at[i])] = KL_NONE;

    size_t free_count = 0;
    sim->slots = first;
    for (uint32_t node = first; node < count; node++) {
        step *next = &sim->steps[sim->step_count++];
        next->node = logic->aig.nodes.at[node];
        for (unsigned pin = 0; pin < 3; pin++) {
            const uint32_t source = kl_node_of(next->node.in[pin]);
            next->node.in[pin] = kl_lit_mapped(slots, next->node.in[pin]);
            if (source >= first && last_reader[source] == node) {
                free_slots[free_count++] = kl_node_of(slots[source]);
                last_reader[source] = KL_NONE;
            }
        }
        next->target = free_count ? free_slots[--free_count] : (uint32_t)sim->slots++;
        slots[node] = kl_lit_of(next->target);
    }
    for (size_t i = 0; i < sim->outputs; i++)
        sim->output_slots[i] = kl_lit_mapped(slots, logic->outputs.at[i]);
}

kl_status kl_sim_compile(const kl_logic *logic, int threads, kl_sim *sim, kl_error *err)
{
    KL_SCRATCH(scratch);
    *sim = (kl_sim){.inputs = logic->inputs,
                    .states = logic->states,
                    .keys = logic->keys,
                    .outputs = logic->outputs.count,
                    .threads = threads};
    sim->steps = KL_NEW(&sim->pool, step, logic->aig.nodes.count);
    sim->output_slots = KL_NEW(&sim->pool, kl_lit, sim->outputs);
    if (!sim->pool.failed)
        assign_slots(logic, sim, &scratch);
    sim->values = KL_NEW(&sim->pool, kl_block, sim->slots * threads);
    if (scratch.failed || sim->pool.failed)
        return kl_no_memory(err);
    sim->state_values = sim->values + 1 + sim->inputs;
    sim->key_values = sim->state_values + sim->states;
    return KL_OK;
}

void kl_sim_free(kl_sim *sim)
{
    kl_pool_free(&sim->pool);
    *sim = (kl_sim){0};
}

void kl_sim_set_key(kl_sim *sim, const uint8_t *key)
{
    kl_blocks_spread(key, sim->key_values, sim->keys);
}

KL_SIMD static void run_batch(const kl_sim *sim, kl_block *values, const kl_block *inputs,
                              kl_block *outputs)
{
    for (size_t i = 0; i < sim->inputs; i++)
        values[1 + i] = inputs[i];
    for (const step *next = sim->steps, *end = next + sim->step_count; next < end; next++)
        values[next->target] = kl_node_value(values, &next->node);
    for (size_t i = 0; i < sim->outputs; i++)
        outputs[i] = kl_lit_value(values, sim->output_slots[i]);
}

void kl_sim_run(kl_sim *sim, const kl_block *inputs, kl_block *outputs, size_t batches)
{
    const size_t worthwhile = KL_MIN(batches, 1 + batches * sim->step_count / WORK_PER_THREAD);
    const int threads = (int)KL_MIN(worthwhile, (size_t)sim->threads);
    if (threads <= 1) {
        for (size_t batch = 0; batch < batches; batch++)
            run_batch(sim, sim->values, inputs + batch * sim->inputs,
                      outputs + batch * sim->outputs);
        return;
    }
    for (int thread = 1; thread < threads; thread++)
        memcpy(sim->state_values + thread * sim->slots, sim->state_values,
               (sim->states + sim->keys) * sizeof(kl_block));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t batch = 0; batch < batches; batch++)
        run_batch(sim, sim->values + omp_get_thread_num() * sim->slots,
                  inputs + batch * sim->inputs, outputs + batch * sim->outputs);
}
