#ifndef KL_ATTACKS_OFFLINE_H
#define KL_ATTACKS_OFFLINE_H

#include "attacks/attack.h"

/* Runs an attack with a recovered circuit as its oracle, which costs no real queries. */
kl_status kl_attack_offline(const kl_attack *attack, const kl_problem *problem,
                            const kl_netlist *circuit, const kl_budget *budget,
                            kl_attack_result *result, kl_error *err);

#endif
