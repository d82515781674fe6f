/* A lock's parameters as named options. */
#ifndef KL_LOCKS_SETTINGS_H
#define KL_LOCKS_SETTINGS_H

#include "locks/deliver.h"

#define KL_LOCK_DEFAULT_SECONDS 3600

/* The scheme, its size and its parameters. */
extern const kl_option kl_lock_options[];

/* Needs one of `bits` and `scale` among the values, and ignores those of other groups. */
kl_status kl_lock_params_read(const kl_values *values, kl_lock_params *params, kl_error *err);

/* `time`, for a lock that is a job of its own. */
extern const kl_option kl_lock_time_options[];

/* From `seed`, or where there is none the operating system's generator. */
kl_random kl_lock_random(const kl_values *values);

/* Runs kl_lock_run as the values say. `format` gives the key prefix, and hears of options that the
 * scheme ignores. */
kl_status kl_lock_as_set(const kl_values *values, const kl_format_options *format,
                         const kl_netlist *original, const uint8_t *earlier_key,
                         const kl_budget *budget, kl_locked *locked, kl_error *err);

#endif
