/* Li and Orailoglu, DATE 2019. A synthesised circuit has next to no untestable stuck-at faults, so
 * the value of a key bit that brings more of them is the wrong one. */
#include <string.h>

#include "attacks/imprint.h"
#include "attacks/window.h"
#include "sim/probe.h"

enum { MAX_ROUNDS = 3 };

/* Decides what it can of the open bits, from the bits that earlier rounds decided. */
static kl_status run_round(kl_windows windows, uint8_t *next, kl_error *err)
{
    kl_status status = KL_OK;
#pragma omp parallel num_threads(windows.budget->threads) firstprivate(windows)
    {
        KL_SCRATCH(scratch);
        kl_error error;
        windows.map = KL_NEW(&scratch, kl_lit, windows.logic->aig.nodes.count);
        kl_status own = windows.map ? KL_OK : kl_no_memory(&error);
#pragma omp for schedule(dynamic, 4)
        for (size_t bit = 0; bit < windows.logic->keys; bit++) {
            if (own != KL_OK || windows.key[bit] != KL_OPEN || kl_budget_spent(windows.budget))
                continue;
            size_t counts[2];
            own = kl_window_count_untestable(&windows, bit, counts, &error);
            if (own == KL_OK && counts[0] != counts[1])
                next[bit] = counts[1] < counts[0];
        }
#pragma omp critical(kl_redundancy)
        if (own != KL_OK) {
            status = own;
            *err = error;
        }
    }
    return status;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_PROBE(probe);
    KL_TRY(kl_probe_build(problem->locked, &probe, err));
    KL_SCRATCH(scratch);
    const size_t bits = probe.logic.keys;
    const kl_readers readers = kl_logic_readers(&probe.logic, &scratch);
    uint8_t *known = KL_NEW(&scratch, uint8_t, bits), *next = KL_NEW(&scratch, uint8_t, bits);
    if (scratch.failed)
        return kl_no_memory(err);
    memset(next, KL_OPEN, bits);
    do {
        memcpy(known, next, bits);
        KL_TRY(run_round((kl_windows){&probe.logic, &readers, known, budget, NULL}, next, err));
    } while (++result->iterations < MAX_ROUNDS && memcmp(known, next, bits) != 0);
    for (size_t bit = 0; bit < bits; bit++) {
        result->key[bit] = next[bit] == 1;
        result->undecided[bit] = next[bit] == KL_OPEN;
    }
    return kl_conclude_bitwise(problem, budget, result);
}

const kl_attack kl_attack_redundancy = {
    .name = "redundancy",
    .summary = "choose the value of each key bit that leaves fewer untestable faults",
    .audit_rank = 5,
    .audit_share = 0.05,
    .last_resort = true,
    .run = run,
};
