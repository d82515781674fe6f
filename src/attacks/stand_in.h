/* A rule over nets of a netlist, which takes the place of logic that the attacker cannot use. */
#ifndef KL_ATTACKS_STAND_IN_H
#define KL_ATTACKS_STAND_IN_H

#include "attacks/rule.h"
#include "sim/probe.h"

typedef struct {
    kl_net entries[KL_RULE_SUM]; /* the rule's signals */
    size_t entry_count;
    kl_rule rule;
} kl_stand_in;

/* Sets its value in each lane of the simulated probe. */
void kl_stand_in_follow(const kl_stand_in *s, const kl_probe *probe, kl_block *value);

/* Appends an example for each of the probe's first `lanes` whose wish is not 0. Returns how many.
 */
size_t kl_stand_in_examples(const kl_stand_in *s, const kl_probe *probe, const float *wishes,
                            size_t lanes, kl_example *examples);

/* Adds it as gates, and returns their output. */
kl_net kl_stand_in_build(const kl_stand_in *s, kl_netlist *netlist);

#endif
