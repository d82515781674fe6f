/* What shapes an attack or an audit, as named options. */
#ifndef KL_AUDIT_SETTINGS_H
#define KL_AUDIT_SETTINGS_H

#include "audit/target.h"
#include "base/options.h"

#define KL_AUDIT_DEFAULT_SECONDS 60

/* The time, the limit on queries, the start key and the model. */
extern const kl_option kl_problem_options[];

/* Ignores the values of other groups. The problem refers to the target, the values and `pool`. */
kl_status kl_problem_read(const kl_values *values, const kl_target *target, kl_pool *pool,
                          kl_problem *problem, kl_error *err);

#endif
