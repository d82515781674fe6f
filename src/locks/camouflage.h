/* Camouflage in MUX-lock form: a hidden gate becomes a multiplexer over the gates that it may be,
 * and a hidden pin a multiplexer over its true driver, TIEHI, TIELO and decoys. */
#ifndef KL_LOCKS_CAMOUFLAGE_H
#define KL_LOCKS_CAMOUFLAGE_H

#include "locks/look_alike.h"

typedef enum { KL_HIDE_GATES = 1, KL_HIDE_WIRES = 2, KL_HIDE_BOTH = 3 } kl_hiding;

/* `params->options` counts a pin's dummy drivers, the two ties among them. */
enum { KL_MIN_DUMMIES = 3, KL_MAX_DUMMIES = 6 };

/* Hides `scale` of the gates, or with `bits` as many as make exactly that key; the last gate may
 * then be hidden in part. For both kinds at once, the two sets of gates are drawn independently. */
kl_status kl_camouflage(kl_locking *locking, kl_hiding hiding, kl_error *err);

/* Hides just these gates, and the pins of those, for a trial. `twins` is as kl_pair_twins sets it.
 */
kl_status kl_camouflage_these(kl_locking *locking, kl_ids gates, kl_ids wired, const kl_twin *twins,
                              kl_error *err);

#endif
