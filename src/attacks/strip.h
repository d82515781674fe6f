/* What the attacks on point-function locks share: cutting a unit out, and opening what is left. */
#ifndef KL_ATTACKS_STRIP_H
#define KL_ATTACKS_STRIP_H

#include "attacks/attack.h"
#include "oracle/allowance.h"
#include "units/find.h"

/* Starts with `problem` and `attack` set. */
typedef struct {
    const kl_problem *problem;
    const char *attack; /* runs again where the rest holds another unit */
    kl_budget budget;   /* the attack's, or a small part of it for a doubtful unit */
    kl_allowance allowance;
    kl_random random;
    kl_units units;
    double least_error;                               /* of the results so far */
    void (*offer)(void *context, const uint8_t *key); /* hears the keys for the rest; may be NULL */
    void *context;
} kl_strip;

void kl_strip_free(kl_strip *strip);

/* Finds the units, of which there may be none. */
kl_status kl_strip_start(kl_strip *strip, const kl_budget *budget, kl_error *err);

/* Fills the empty `stripped` with the netlist without `unit`, and `rest` with the key to any other
 * lock in it. Its outcome is KL_FAILED where no key fits, as when the unit was misread. */
kl_status kl_strip_open(kl_strip *strip, const kl_unit *unit, kl_netlist *stripped,
                        kl_attack_result *rest, kl_error *err);

/* Whether a circuit differs from the oracle on fewer random inputs than any before it. `key` is
 * NULL for a circuit with no key inputs. */
kl_status kl_strip_measure(kl_strip *strip, const kl_netlist *netlist, const uint8_t *key,
                           bool *better, kl_error *err);

/* Opens the netlist without `unit`, and makes that the result's circuit if it is better. */
kl_status kl_strip_cut(kl_strip *strip, const kl_unit *unit, kl_attack_result *result,
                       kl_error *err);

/* Whether a result has shown no error, or time has run out. */
bool kl_strip_is_done(const kl_strip *strip);

/* Counts the queries, and says why where there is no result. */
kl_status kl_strip_finish(const kl_strip *strip, kl_attack_result *result);

#endif
