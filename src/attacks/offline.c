#include "attacks/offline.h"

#include "oracle/oracle.h"

kl_status kl_attack_offline(const kl_attack *attack, const kl_problem *problem,
                            const kl_netlist *circuit, const kl_budget *budget,
                            kl_attack_result *result, kl_error *err)
{
    KL_LOGIC(logic);
    KL_TRY(kl_logic_from_netlist(circuit, NULL, &logic, err));
    kl_problem offline = {.locked = problem->locked, .seed = problem->seed};
    KL_TRY(kl_oracle_from_logic(&logic, 1, &offline.oracle, err));
    const kl_status status = kl_attack_run(attack, &offline, budget, result, err);
    kl_oracle_free(offline.oracle);
    return status;
}
