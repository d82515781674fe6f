/* Runs the loop of dip/dip.h as an attack. Each variant supplies one or two steps. */
#ifndef KL_ATTACKS_DIP_ATTACK_H
#define KL_ATTACKS_DIP_ATTACK_H

#include "attacks/attack.h"
#include "dip/dip.h"

typedef struct {
    bool acyclic; /* admits only keys that open every loop */
    /* Tests a candidate that fits. Ends the attack by setting `*outcome`, which starts as
     * KL_TIMEOUT. NULL looks for DIPs until none is left. */
    kl_status (*challenge)(kl_dip *dip, void *state, kl_outcome *outcome, kl_error *err);
    void *state;
} kl_dip_variant;

kl_status kl_dip_attack(const kl_dip_variant *variant, const kl_problem *problem,
                        const kl_budget *budget, kl_attack_result *result, kl_error *err);

/* With no step of its own. */
kl_status kl_dip_attack_plain(const kl_problem *problem, const kl_budget *budget,
                              kl_attack_result *result, kl_error *err);

#endif
