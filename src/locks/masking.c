/* A local search learns from an output bit that one wrong site alone spoils: mending the site mends
 * the bit. Where dozens of sites spoil the same bit of the same pattern, it is noise whatever any
 * one of them does. So all gates start out as sites, and those with the least part in such crowds
 * are dropped, a few at a time, much as a search would peel them off. */
#include <math.h>
#include <string.h>

#include "locks/faults.h"
#include "locks/place.h"

/* About the size of crowd that is worth most; further sites do more good on other bits. */
#define FULL_CROWD 32.0

enum { WORDS = 4, LANES = 64 * WORDS, DROPPED_ONE_IN = 8, LARGEST_CROWD = 1023 };

typedef struct {
    uint64_t lanes[WORDS];
    uint32_t output;
} effect;

typedef struct {
    KL_VECTOR(effect) effects;
    size_t *first_effect; /* of each gate, then the end */
    uint32_t *crowds;     /* by output and lane: the sites that spoil that bit */
    float worth[LARGEST_CROWD + 1];
} masking;

/* Adds `change` to each crowd that a gate is in, and returns what they are then worth. */
static double join_crowds(masking *m, size_t gate, int change)
{
    double sum = 0;
    for (size_t i = m->first_effect[gate]; i < m->first_effect[gate + 1]; i++) {
        const effect *e = &m->effects.at[i];
        uint32_t *crowds = m->crowds + (size_t)e->output * LANES;
        for (size_t word = 0; word < WORDS; word++, crowds += 64)
            for (uint64_t lanes = e->lanes[word]; lanes; lanes &= lanes - 1) {
                const uint32_t crowd = crowds[__builtin_ctzll(lanes)] += (uint32_t)change;
                sum += m->worth[KL_MIN(crowd, LARGEST_CROWD)];
            }
    }
    return sum;
}

static void add_effects(masking *m, kl_faults *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        effect e = {.output = faults->outputs[i]};
        memcpy(e.lanes, &faults->lanes[i], sizeof e.lanes);
        KL_PUSH(&faults->pool, m->effects, e);
    }
}

static void peel(masking *m, kl_sorted_gate *left, size_t gates, double *scores)
{
    for (size_t crowd = 0; crowd <= LARGEST_CROWD; crowd++) {
        const double size = (double)crowd / FULL_CROWD;
        m->worth[crowd] = (float)(pow(size, 3) / (1 + pow(size, 4)));
    }
    for (uint32_t gate = 0; gate < gates; gate++)
        join_crowds(m, left[gate].net = gate, 1);
    for (size_t count = gates; count;) {
        for (size_t i = 0; i < count; i++)
            left[i].score = join_crowds(m, left[i].net, 0);
        kl_sort_gates(left, count);
        for (const size_t kept = count - count / DROPPED_ONE_IN - 1; count > kept; count--) {
            join_crowds(m, left[count - 1].net, -1);
            scores[left[count - 1].net] = 1 - (double)(count - 1) / (double)gates;
        }
    }
}

kl_status kl_score_masking(const kl_locking *locking, kl_ids gates, double *scores, kl_error *err)
{
    KL_FAULTS(faults);
    KL_TRY(kl_faults_start(locking, &faults, err));
    kl_pool *pool = &faults.pool;
    masking m = {.first_effect = KL_NEW(pool, size_t, gates.count + 1),
                 .crowds = KL_NEW(pool, uint32_t, faults.probe.logic.outputs.count * LANES)};
    kl_sorted_gate *left = KL_NEW(pool, kl_sorted_gate, gates.count);
    for (size_t gate = 0; gate < gates.count && !pool->failed; gate++) {
        kl_faults_flip(&faults, gates.at[gate]);
        add_effects(&m, &faults);
        m.first_effect[gate + 1] = m.effects.count;
    }
    if (pool->failed)
        return kl_no_memory(err);
    if (m.effects.at)
        peel(&m, left, gates.count, scores);
    return KL_OK;
}
