/* Hides nearly all gates, then uncovers those that the network is surest of, in a few steps. What
 * remains lies in clusters, where each hidden gate takes away the evidence for its neighbours. */
#include <math.h>

#include "locks/trial.h"
#include "sites/residue.h"

enum { STEPS = 4 };

/* Sorts by a gate's place among those of its own kind, as a share of them. */
static void rank_within_kinds(const kl_netlist *netlist, kl_ids gates, const float *doubts,
                              kl_sorted_gate *sorted)
{
    size_t totals[KL_KIND_COUNT] = {0}, places[KL_KIND_COUNT] = {0};
    for (size_t i = 0; i < gates.count; i++) {
        sorted[i] =
            (kl_sorted_gate){kl_plain_kind(netlist, gates.at[i]), doubts[gates.at[i]], gates.at[i]};
        totals[sorted[i].group]++;
    }
    kl_sort_gates(sorted, gates.count);
    for (size_t i = 0; i < gates.count; i++) {
        const uint64_t kind = sorted[i].group;
        const double place = ((double)places[kind]++ + 0.5) / (double)totals[kind];
        sorted[i] = (kl_sorted_gate){.score = -place, .net = sorted[i].net};
    }
    kl_sort_gates(sorted, gates.count);
    for (size_t i = 0; i < gates.count; i++)
        gates.at[i] = sorted[i].net;
}

kl_status kl_rank_obscure_gates(const kl_locking *locking, kl_ids gates, size_t wanted,
                                kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_HIDING_TRIAL(trial);
    float *doubts = KL_NEW(&scratch, float, locking->netlist->gates.count);
    kl_sorted_gate *sorted = KL_NEW(&scratch, kl_sorted_gate, gates.count);
    if (scratch.failed)
        return kl_no_memory(err);
    KL_TRY(kl_hiding_trial_start(locking, gates, &trial, err));
    for (int left = STEPS; left && gates.count > wanted && !kl_budget_spent(locking->budget);
         left--) {
        KL_TRY(kl_hiding_trial_run(&trial, gates, NULL, doubts, err));
        rank_within_kinds(locking->netlist, gates, doubts, sorted);
        const double kept = pow((double)wanted / (double)gates.count, 1.0 / left);
        gates.count = (size_t)ceil(kept * (double)gates.count);
    }
    return KL_OK;
}
