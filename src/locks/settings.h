/* A lock's parameters as named options. */
#ifndef KL_LOCKS_SETTINGS_H
#define KL_LOCKS_SETTINGS_H

#include "base/options.h"
#include "locks/lock.h"

/* The scheme, its size and its parameters. */
extern const kl_option kl_lock_options[];

/* Needs one of `bits` and `scale` among the values, and ignores those of other groups. */
kl_status kl_lock_params_read(const kl_values *values, kl_lock_params *params, kl_error *err);

/* Where `lock` ignores the option, the schemes that read it, as a list for people; else NULL. */
const char *kl_lock_option_unread(const kl_lock *lock, const char *option);

#endif
