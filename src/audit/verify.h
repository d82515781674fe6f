/* Judges one key. */
#ifndef KL_AUDIT_VERIFY_H
#define KL_AUDIT_VERIFY_H

#include "audit/target.h"
#include "base/options.h"
#include "sites/sites.h"

#define KL_VERIFY_DEFAULT_SECONDS 600

/* `true-key` and `time`. */
extern const kl_option kl_verify_options[];

typedef struct {
    kl_judgement judgement;
    double kpa; /* NAN without the true key, and the precision's totals are then 0 */
    kl_precision precision;
} kl_verification;

/* Keys are BITS or @FILE. `true_key` may be NULL; a target with no oracle takes it as one. */
kl_status kl_verify(kl_target *target, const char *key, const char *true_key,
                    const kl_budget *budget, kl_verification *found, kl_error *err);

#endif
