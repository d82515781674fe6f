/* Dupuis et al., IOLTS 2014: a wrong key bit forces a net to the value that it seldom has. */
#include <math.h>

#include "locks/place.h"
#include "sim/probe.h"

enum { BATCHES = 16 };

KL_SIMD static void count_ones(const kl_probe *probe, uint32_t *counts)
{
    for (size_t node = 0; node < probe->logic.aig.nodes.count; node++)
        counts[node] += kl_block_count(&probe->values[node]);
}

/* Sets the share of random patterns in which each of `gates` is 1. */
static kl_status measure_ones(const kl_locking *locking, kl_ids gates, double *ones, kl_error *err)
{
    KL_PROBE(probe);
    KL_TRY(kl_probe_build(locking->netlist, &probe, err));
    KL_SCRATCH(scratch);
    uint32_t *counts = KL_NEW(&scratch, uint32_t, probe.logic.aig.nodes.count);
    if (!counts)
        return kl_no_memory(err);
    for (int batch = 0; batch < BATCHES; batch++) {
        KL_TRY(kl_probe_simulate(&probe, locking->random, err));
        count_ones(&probe, counts);
    }
    for (size_t i = 0; i < gates.count; i++) {
        const kl_lit lit = probe.lits[gates.at[i]];
        const double share = counts[kl_node_of(lit)] / (double)(BATCHES * KL_LANES);
        ones[i] = lit & 1 ? 1 - share : share;
    }
    return KL_OK;
}

static kl_status score_skew(const kl_locking *locking, kl_ids gates, double *scores, kl_error *err)
{
    KL_TRY(measure_ones(locking, gates, scores, err));
    for (size_t i = 0; i < gates.count; i++)
        scores[i] = fabs(scores[i] - 0.5);
    return KL_OK;
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    kl_places places;
    KL_TRY(kl_places_find(locking, score_skew, &places, err));
    double *ones = KL_NEW(locking->pool, double, places.gates.count);
    if (!ones)
        return kl_no_memory(err);
    KL_TRY(measure_ones(locking, places.gates, ones, err));
    for (size_t i = 0; i < places.gates.count && locking->key.count < places.bits; i++) {
        const kl_net net = places.gates.at[i];
        if (!kl_slack_take(&places.slack, net, 1, KL_NONE))
            continue;
        const bool mostly_one = ones[i] > 0.5;
        const kl_net key = kl_locking_add_key(locking, mostly_one);
        const kl_net source = kl_netlist_detach(locking->netlist, net);
        KL_DEFINE_GATE(locking->netlist, net, mostly_one ? KL_AND : KL_OR, source, key);
    }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_and_or = {
    .name = "and-or",
    .summary = "put an AND or OR key gate on each net that seldom changes",
    .apply = apply,
};
