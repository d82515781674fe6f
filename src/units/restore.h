/* Finds the key of a unit that restores patterns stripped from the circuit: TTLock, SFLL and CAC.
 */
#ifndef KL_UNITS_RESTORE_H
#define KL_UNITS_RESTORE_H

#include "oracle/allowance.h"
#include "units/effect.h"

/* Sets `*found` to whether it found inputs on which the stripped circuit is wrong, and the unit's
 * bits of `key` now correct them all. */
kl_status kl_effect_restore(kl_effect *effect, kl_allowance *allowance, kl_random *random,
                            uint8_t *key, bool *found, kl_error *err);

#endif
