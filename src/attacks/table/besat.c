/* After BeSAT of Shen et al., ASP-DAC 2019: CycSAT, with keys also banned by their behaviour. A key
 * that remembers or oscillates gives a wrong answer from some loop state, and that observation bans
 * all keys that enable the same loop. In the end those bans alone decide, since the right key may
 * leave a harmless loop. */
#include "attacks/dip_attack.h"

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_TRY(kl_dip_attack(&(kl_dip_variant){.acyclic = true}, problem, budget, result, err));
    const kl_attack_result first = *result;
    if (first.outcome == KL_PROVED || first.outcome == KL_TIMEOUT ||
        (problem->max_queries && first.queries >= problem->max_queries))
        return KL_OK;
    kl_problem rest = *problem;
    rest.max_queries -= rest.max_queries ? first.queries : 0;
    rest.start_key = result->key;
    result->has_key = false;
    *result->note = '\0';
    KL_TRY(kl_dip_attack_plain(&rest, budget, result, err));
    result->queries += first.queries;
    result->iterations += first.iterations;
    return KL_OK;
}

const kl_attack kl_attack_besat = {
    .name = "besat",
    .summary = "CycSAT, with keys that remember or oscillate banned by their behaviour",
    .needs_oracle = true,
    .run = run,
};
