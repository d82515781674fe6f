/* Yasin et al., ASP-DAC 2017. Ties a point function's output off. That undoes SARLock, Anti-SAT and
 * CAS-Lock; after TTLock, SFLL or CAC the stripped patterns stay wrong. */
#include "attacks/strip.h"

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_AUTO(kl_strip_free) kl_strip strip = {.problem = problem, .attack = "removal"};
    KL_TRY(kl_strip_start(&strip, budget, err));
    for (size_t i = 0; i < strip.units.count && !(i && kl_strip_is_done(&strip)); i++)
        KL_TRY(kl_strip_cut(&strip, &strip.units.at[i], result, err));
    return kl_strip_finish(&strip, result);
}

const kl_attack kl_attack_removal = {
    .name = "removal",
    .summary = "cut a point function out of the netlist",
    .audit_rank = 14,
    .audit_share = 0.05,
    .run = run,
};
