/* Alaql, Rahman and Bhunia, TVLSI 2021. The key bits fall into two clusters by their imprints, with
 * no training. The cluster that keeps more gates when its bits are 1 is taken to be the ones. */
#include <math.h>

#include "attacks/imprint.h"

enum { ROUNDS = 8 };

/* Swapping a bit's values negates its imprint, so the two centres are `axis` and its negative. A
 * bit that changes no gate count has no say in where they lie. */
static void move_centres(const kl_imprint *imprints, size_t bits, kl_imprint *axis)
{
    kl_imprint sum = {0};
    for (size_t bit = 0; bit < bits; bit++) {
        if (imprints[bit].parts[KL_IMPRINT_GATES] == 0)
            continue;
        const float side = copysignf(1, kl_imprint_score(&imprints[bit], axis));
        for (size_t part = 0; part <= KL_IMPRINT_WIRES; part++)
            sum.parts[part] += side * imprints[bit].parts[part];
    }
    for (size_t part = 0; part < KL_IMPRINT_SIZE; part++)
        axis->parts[part] = copysignf(1, sum.parts[KL_IMPRINT_GATES]) * sum.parts[part];
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t bits = problem->locked->keys.count;
    kl_imprint *imprints, axis = {{[KL_IMPRINT_GATES] = 1}};
    KL_TRY(kl_imprints_take(problem->locked, budget, &scratch, &imprints, err));
    for (int round = 0; round < ROUNDS; round++)
        move_centres(imprints, bits, &axis);
    for (size_t bit = 0; bit < bits; bit++) {
        const float score = kl_imprint_score(&imprints[bit], &axis);
        result->key[bit] = score > 0;
        result->undecided[bit] = score == 0;
    }
    return kl_conclude_bitwise(problem, budget, result);
}

const kl_attack kl_attack_scope = {
    .name = "scope",
    .summary = "see which value of each key bit lets synthesis remove less",
    .audit_rank = 3,
    .audit_share = 0.005,
    .last_resort = true,
    .run = run,
};
