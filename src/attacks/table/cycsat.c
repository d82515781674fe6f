/* CycSAT-I of Zhou, Jiang and Kong, ICCAD 2017: the SAT attack among the keys that open every
 * loop. It fails where the right key leaves a loop, as under `rd-cycle`. */
#include "attacks/dip_attack.h"

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    return kl_dip_attack(&(kl_dip_variant){.acyclic = true}, problem, budget, result, err);
}

const kl_attack kl_attack_cycsat = {
    .name = "cycsat",
    .summary = "the SAT attack among the keys that open every loop",
    .needs_oracle = true,
    .run = run,
};
