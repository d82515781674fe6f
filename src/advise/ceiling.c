#include "advise/ceiling.h"

/* The same ports, with every output on one gate that reads all inputs and says nothing. */
static kl_status build_blank(const kl_netlist *locked, kl_netlist *blank, kl_error *err)
{
    KL_TRY(kl_netlist_copy(locked, blank, err));
    const kl_net all = kl_netlist_add(blank, KL_AND, locked->inputs.at, locked->inputs.count),
                 nothing = KL_ADD_GATE(blank, KL_AND, locked->keys.at[0], all);
    for (size_t i = 0; i < locked->outputs.count; i++)
        kl_netlist_move_output(blank, i, nothing);
    return kl_netlist_finish(blank, err);
}

kl_status kl_ceiling_measure(kl_target *target, const kl_budget *budget, kl_judgement *judgement,
                             kl_error *err)
{
    if (!target->locked->inputs.count)
        return KL_OK;
    KL_NETLIST(blank);
    KL_TRY(build_blank(target->locked, &blank, err));
    const kl_problem problem = {.locked = &blank, .oracle = target->oracle, .seed = target->seed};
    KL_AUTO(kl_attack_result_free) kl_attack_result result = {0};
    KL_TRY(kl_attack_run(kl_attack_find("mimic"), &problem, budget, &result, err));
    if (!result.circuit.outputs.count)
        return KL_OK;
    const kl_budget no_proof = kl_budget_part(budget, 0);
    return kl_judge_circuit(&target->judge, &result.circuit, NULL, &no_proof, judgement, err);
}
