/* The most that any lock can do for a design, as long as a chip answers queries under full scan. */
#ifndef KL_ADVISE_CEILING_H
#define KL_ADVISE_CEILING_H

#include "audit/target.h"

/* Has `mimic` learn the target's outputs with no netlist to go by, and judges that circuit. Leaves
 * `judgement` as it is where nothing was learned. */
kl_status kl_ceiling_measure(kl_target *target, const kl_budget *budget, kl_judgement *judgement,
                             kl_error *err);

#endif
