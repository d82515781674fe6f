/* Placement after Rajendran et al., IEEE TC 2015. Gates are picked one by one, and an output counts
 * for less each time that a picked gate corrupts it, which spreads the key gates over the circuit.
 */
#include <math.h>

#include "locks/faults.h"
#include "locks/place.h"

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
    uint32_t output;
    float rate;
} effect;

typedef struct {
    double *worth; /* by output */
    KL_VECTOR(effect) effects;
    size_t *first_effect; /* of each gate, then the end */
} impacts;

static double gain(const impacts *f, size_t gate)
{
    double sum = 0;
    for (size_t i = f->first_effect[gate]; i < f->first_effect[gate + 1]; i++)
        sum += f->effects.at[i].rate * f->worth[f->effects.at[i].output];
    return sum;
}

/* Gains only fall, so a sweep with a falling bar picks nearly as a strict greedy order would. A
 * picked gate's score is its gain at that moment; the others keep an upper bound on theirs. */
static void pick_gates(impacts *f, size_t count, double *scores, bool *picked)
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

/* A flip away from the gate's commoner value counts as `common_worth`, and the other way as 1. */
KL_SIMD static void add_effects(impacts *f, kl_faults *faults, kl_net net, double weight,
                                double common_worth)
{
    const kl_block *value = &faults->probe.values[kl_node_of(faults->probe.lits[net])];
    const kl_block rare = *value ^ kl_block_of(kl_block_count(value) > KL_LANES / 2);
    for (size_t i = 0; i < faults->count; i++) {
        const kl_block from_rare = faults->lanes[i] & rare, from_common = faults->lanes[i] & ~rare;
        const double flips =
            kl_block_count(&from_rare) + common_worth * kl_block_count(&from_common);
        KL_PUSH(&faults->pool, f->effects,
                (effect){faults->outputs[i], (float)(weight * flips / KL_LANES)});
    }
}

static kl_status score(const kl_locking *locking, kl_ids gates, bool as_cones, double *scores,
                       kl_error *err)
{
    KL_FAULTS(faults);
    KL_TRY(kl_faults_start(locking, &faults, err));
    kl_pool *pool = &faults.pool;
    const kl_logic *logic = &faults.probe.logic;
    impacts f = {.worth = KL_NEW(pool, double, logic->outputs.count),
                 .first_effect = KL_NEW(pool, size_t, gates.count + 1)};
    bool *picked = KL_NEW(pool, bool, gates.count);
    uint32_t *seen = KL_NEW(pool, uint32_t, logic->aig.nodes.count);
    uint32_t *stack = KL_NEW(pool, uint32_t, logic->aig.nodes.count);
    if (pool->failed)
        return kl_no_memory(err);

    for (size_t i = 0; i < logic->outputs.count; i++)
        f.worth[faults.output_of[kl_node_of(logic->outputs.at[i])]]++;
    for (size_t gate = 0; gate < gates.count; gate++) {
        const kl_net net = gates.at[gate];
        if (!as_cones || locking->netlist->gates.at[net].width > 1) {
            kl_faults_flip(&faults, net);
            const uint32_t node = kl_node_of(faults.probe.lits[net]);
            const double weight =
                as_cones && faults.count ? breadth(&logic->aig, node, seen, stack) : 1;
            add_effects(&f, &faults, net, weight, as_cones ? COMMON_WORTH : 1);
        }
        f.first_effect[gate + 1] = f.effects.count;
    }
    if (pool->failed)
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
