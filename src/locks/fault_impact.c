/* Placement after Rajendran et al., IEEE TC 2015. Each gate's output is flipped under 512 patterns
 * to see which circuit outputs follow. Gates are then picked one by one, and an output counts for
 * less each time that a picked gate corrupts it, which spreads the key gates over the circuit. */
#include <math.h>

#include "locks/place.h"
#include "logic/flow.h"
#include "sim/probe.h"

/* The gates arrive in a random order; those past this many evaluations keep a score of 0. */
#define MAX_EVALUATIONS 4e8

/* What an output's worth loses to a picked gate that always flips it. */
#define DISCOUNT 0.75

/* For a cone. Whoever cuts it out can tie its output to the commoner value, and is then wrong only
 * on the rarer; a wrong key is wrong on both. */
#define COMMON_WORTH 0.5

/* A cone of more nodes counts as wide, whatever its inputs. */
enum { LONGEST_WALK = 1000 };

/* A gate is picked where its gain is at least this share of the best. */
#define BAR_SHARE 0.8

typedef struct {
    uint32_t output; /* its node */
    float rate;
} effect;

typedef struct {
    kl_pool *pool;
    double common_worth; /* of a flip away from the gate's commoner value; 1 for the other way */
    const kl_aig *aig;
    const kl_block *good;
    kl_block *faulty;
    kl_readers readers;
    uint64_t *pending; /* a bit for each node to evaluate */
    uint32_t *changed;
    double *worth; /* by node; 0 unless it is an output */
    double evaluations;
    KL_VECTOR(effect) effects;
    size_t *first_effect; /* of each gate, then the end */
} faults;

/* Returns how many nodes it newly marked. */
KL_INLINE size_t mark_readers(faults *f, uint32_t node)
{
    size_t marked = 0;
    for (uint32_t i = f->readers.first[node]; i < f->readers.first[node + 1]; i++) {
        const uint64_t bit = (uint64_t)1 << f->readers.nodes[i] % 64;
        marked += !(f->pending[f->readers.nodes[i] / 64] & bit);
        f->pending[f->readers.nodes[i] / 64] |= bit;
    }
    return marked;
}

KL_SIMD static void simulate_flip(faults *f, uint32_t start, double weight)
{
    size_t changes = 0, word = start / 64;
    f->faulty[start] = ~f->good[start];
    f->changed[changes++] = start;
    for (size_t waiting = mark_readers(f, start); waiting; waiting--, f->evaluations++) {
        while (!f->pending[word])
            word++;
        const uint32_t node = (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(f->pending[word]);
        f->pending[word] &= f->pending[word] - 1;
        f->faulty[node] = kl_node_value(f->faulty, &f->aig->nodes.at[node]);
        const kl_block difference = f->faulty[node] ^ f->good[node];
        if (kl_block_any(&difference)) {
            f->changed[changes++] = node;
            waiting += mark_readers(f, node);
        }
    }
    const kl_block rare =
        f->good[start] ^ kl_block_of(kl_block_count(&f->good[start]) > KL_LANES / 2);
    while (changes) {
        const uint32_t node = f->changed[--changes];
        const kl_block difference = f->faulty[node] ^ f->good[node];
        if (f->worth[node] > 0) {
            const kl_block from_rare = difference & rare, from_common = difference & ~rare;
            const double flips =
                kl_block_count(&from_rare) + f->common_worth * kl_block_count(&from_common);
            KL_PUSH(f->pool, f->effects, (effect){node, (float)(weight * flips / KL_LANES)});
        }
        f->faulty[node] = f->good[node];
    }
}

static double gain(const faults *f, size_t gate)
{
    double sum = 0;
    for (size_t i = f->first_effect[gate]; i < f->first_effect[gate + 1]; i++)
        sum += f->effects.at[i].rate * f->worth[f->effects.at[i].output];
    return sum;
}

/* Gains only fall, so a sweep with a falling bar picks nearly as a strict greedy order would. A
 * picked gate's score is its gain at that moment; the others keep an upper bound on theirs. */
static void pick_gates(faults *f, size_t count, double *scores, bool *picked)
{
    double bar = 0;
    for (size_t gate = 0; gate < count; gate++)
        bar = fmax(bar, scores[gate] = gain(f, gate));
    while (bar > 1e-100) {
        double next_bar = 0;
        for (size_t gate = 0; gate < count; gate++) {
            if (!picked[gate] && scores[gate] >= BAR_SHARE * bar)
                scores[gate] = gain(f, gate);
            if (picked[gate] || scores[gate] < BAR_SHARE * bar) {
                next_bar = picked[gate] ? next_bar : fmax(next_bar, scores[gate]);
                continue;
            }
            picked[gate] = true;
            for (size_t i = f->first_effect[gate]; i < f->first_effect[gate + 1]; i++)
                f->worth[f->effects.at[i].output] *= 1 - DISCOUNT * f->effects.at[i].rate;
        }
        bar = next_bar;
    }
}

/* 1 for a node of more inputs than an oracle can be asked about in full, and less for fewer. */
static double breadth(const kl_aig *aig, uint32_t start, uint32_t *seen, uint32_t *stack)
{
    size_t depth = 0, inputs = 0;
    seen[stack[depth++] = start] = start;
    for (size_t steps = 0; depth; steps++) {
        const kl_node *node = &aig->nodes.at[stack[--depth]];
        inputs += node->kind == KL_NODE_SOURCE;
        if (inputs > KL_READABLE_INPUTS || steps > LONGEST_WALK)
            return 1;
        for (unsigned pin = 0; pin < kl_node_width(node); pin++)
            if (seen[kl_node_of(node->in[pin])] != start)
                seen[stack[depth++] = kl_node_of(node->in[pin])] = start;
    }
    return (double)inputs / (KL_READABLE_INPUTS + 1);
}

static kl_status score(const kl_locking *locking, kl_ids gates, bool as_cones, double *scores,
                       kl_error *err)
{
    KL_PROBE(probe);
    KL_TRY(kl_probe_build(locking->netlist, &probe, err));
    KL_TRY(kl_probe_simulate(&probe, locking->random, err));
    KL_SCRATCH(scratch);
    const size_t nodes = probe.logic.aig.nodes.count;
    faults f = {.pool = &scratch,
                .common_worth = as_cones ? COMMON_WORTH : 1,
                .aig = &probe.logic.aig,
                .good = probe.values,
                .faulty = kl_pool_copy(&scratch, probe.values, nodes, sizeof(kl_block)),
                .readers = kl_logic_readers(&probe.logic, &scratch),
                .pending = KL_NEW(&scratch, uint64_t, nodes / 64 + 1),
                .changed = KL_NEW(&scratch, uint32_t, nodes),
                .worth = KL_NEW(&scratch, double, nodes),
                .first_effect = KL_NEW(&scratch, size_t, gates.count + 1)};
    bool *picked = KL_NEW(&scratch, bool, gates.count);
    uint32_t *seen = KL_NEW(&scratch, uint32_t, nodes);
    if (scratch.failed)
        return kl_no_memory(err);

    for (size_t i = 0; i < probe.logic.outputs.count; i++)
        f.worth[kl_node_of(probe.logic.outputs.at[i])]++;
    for (size_t gate = 0; gate < gates.count; gate++) {
        const uint32_t node = kl_node_of(probe.lits[gates.at[gate]]);
        const bool idle = as_cones && locking->netlist->gates.at[gates.at[gate]].width < 2;
        if (f.evaluations < MAX_EVALUATIONS && !idle)
            simulate_flip(&f, node, as_cones ? breadth(f.aig, node, seen, f.changed) : 1);
        f.first_effect[gate + 1] = f.effects.count;
    }
    if (scratch.failed)
        return kl_no_memory(err);
    if (f.effects.at)
        pick_gates(&f, gates.count, scores, picked);
    return KL_OK;
}

kl_status kl_score_fault_impact(const kl_locking *locking, kl_ids gates, double *scores,
                                kl_error *err)
{
    return score(locking, gates, false, scores, err);
}

kl_status kl_score_cone_impact(const kl_locking *locking, kl_ids gates, double *scores,
                               kl_error *err)
{
    return score(locking, gates, true, scores, err);
}
