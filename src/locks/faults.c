#include "locks/faults.h"

#include <string.h>

#define MAX_EVALUATIONS 4e8

kl_status kl_faults_start(const kl_locking *locking, kl_faults *f, kl_error *err)
{
    KL_TRY(kl_probe_build(locking->netlist, &f->probe, err));
    KL_TRY(kl_probe_simulate(&f->probe, locking->random, err));
    f->budget = locking->budget;
    const kl_logic *logic = &f->probe.logic;
    const size_t nodes = logic->aig.nodes.count;
    f->output_of = KL_NEW(&f->pool, uint32_t, nodes);
    f->outputs = KL_NEW(&f->pool, uint32_t, logic->outputs.count);
    f->lanes = KL_NEW(&f->pool, kl_block, logic->outputs.count);
    f->faulty = kl_pool_copy(&f->pool, f->probe.values, nodes, sizeof(kl_block));
    f->readers = kl_logic_readers(logic, &f->pool);
    f->pending = KL_NEW(&f->pool, uint64_t, nodes / 64 + 1);
    f->changed = KL_NEW(&f->pool, uint32_t, nodes);
    if (f->pool.failed)
        return kl_no_memory(err);
    memset(f->output_of, 0xff, nodes * sizeof *f->output_of);
    for (uint32_t i = (uint32_t)logic->outputs.count; i-- > 0;)
        f->output_of[kl_node_of(logic->outputs.at[i])] = i;
    return KL_OK;
}

void kl_faults_free(kl_faults *faults)
{
    kl_probe_free(&faults->probe);
    kl_pool_free(&faults->pool);
    *faults = (kl_faults){0};
}

/* Returns how many nodes it newly marked. */
KL_INLINE size_t mark_readers(kl_faults *f, uint32_t node)
{
    size_t marked = 0;
    for (uint32_t i = f->readers.first[node]; i < f->readers.first[node + 1]; i++) {
        const uint64_t bit = (uint64_t)1 << f->readers.nodes[i] % 64;
        marked += !(f->pending[f->readers.nodes[i] / 64] & bit);
        f->pending[f->readers.nodes[i] / 64] |= bit;
    }
    return marked;
}

KL_SIMD static void flip_node(kl_faults *f, uint32_t start)
{
    const kl_block *good = f->probe.values;
    const kl_node *nodes = f->probe.logic.aig.nodes.at;
    size_t changes = 0, word = start / 64;
    f->faulty[start] = ~good[start];
    f->changed[changes++] = start;
    for (size_t waiting = mark_readers(f, start); waiting; waiting--, f->evaluations++) {
        while (!f->pending[word])
            word++;
        const uint32_t node = (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(f->pending[word]);
        f->pending[word] &= f->pending[word] - 1;
        f->faulty[node] = kl_node_value(f->faulty, &nodes[node]);
        const kl_block difference = f->faulty[node] ^ good[node];
        if (kl_block_any(&difference)) {
            f->changed[changes++] = node;
            waiting += mark_readers(f, node);
        }
    }
    while (changes) {
        const uint32_t node = f->changed[--changes];
        if (f->output_of[node] != KL_NONE) {
            f->outputs[f->count] = f->output_of[node];
            f->lanes[f->count++] = f->faulty[node] ^ good[node];
        }
        f->faulty[node] = good[node];
    }
}

void kl_faults_flip(kl_faults *faults, kl_net net)
{
    faults->count = 0;
    if (faults->evaluations < MAX_EVALUATIONS && !kl_budget_spent(faults->budget))
        flip_node(faults, kl_node_of(faults->probe.lits[net]));
}
