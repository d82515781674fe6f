/* What the attacks on point-function locks share: cutting a unit out, and opening what is left. */
#ifndef KL_ATTACKS_STRIP_H
#define KL_ATTACKS_STRIP_H

#include "attacks/attack.h"
#include "oracle/allowance.h"
#include "units/find.h"

/* Starts with `problem` and `attack` set. */
typedef struct {
    const kl_problem *problem;
    const kl_attack *attack; /* runs again where the rest holds another unit */
    kl_budget budget;        /* the attack's, or a small part of it for a doubtful unit */
    kl_allowance allowance;
    kl_random random;
    kl_units units;
} kl_strip;

void kl_strip_free(kl_strip *strip);

/* Finds the units. Where there is none, it concludes that the attack does not apply. */
kl_status kl_strip_start(kl_strip *strip, const kl_budget *budget, kl_attack_result *result,
                         kl_error *err);

/* Fills the empty `stripped` with the netlist without `unit`, and `rest` with the key to any other
 * lock in it. Its outcome is KL_FAILED where no key fits, as when the unit was misread. */
kl_status kl_strip_open(kl_strip *strip, const kl_unit *unit, kl_netlist *stripped,
                        kl_attack_result *rest, kl_error *err);

/* The share of some random inputs on which a circuit differs from the oracle; 0 with no oracle or
 * no query left. `key` is NULL for a circuit with no key inputs. */
kl_status kl_strip_error_rate(kl_strip *strip, const kl_netlist *netlist, const uint8_t *key,
                              double *rate, kl_error *err);

#endif
