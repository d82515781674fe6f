/* The files around a lock: an earlier lock's key on the way in, and the locked netlist with its key
 * on the way out. */
#ifndef KL_LOCKS_DELIVER_H
#define KL_LOCKS_DELIVER_H

#include "base/options.h"
#include "formats/options.h"
#include "locks/run.h"

/* `key-out` and `key`. The caller has its own row for `output`. */
extern const kl_option kl_delivery_options[];

typedef struct {
    const char *netlist_path, *key_path;
} kl_delivery;

/* Takes the paths from `output`, which must be given, and `key-out`. Refuses a bad one now, before
 * any long job. */
kl_status kl_delivery_plan(const kl_values *values, const char *original_path, kl_pool *pool,
                           kl_delivery *delivery, kl_error *err);

/* Reads `key`, or else the file ORIGINAL.key, which `delivery` must not overwrite; that may be
 * NULL. Leaves `*key` NULL for an original that has no key inputs. */
kl_status kl_earlier_key_read(const kl_values *values, const kl_format_options *format,
                              const kl_netlist *original, const kl_delivery *delivery,
                              kl_pool *pool, uint8_t **key, kl_error *err);

/* Renames the new key inputs that lack `prefix`, which would be read back as data. It may be NULL.
 */
kl_status kl_locked_name_keys(kl_locked *locked, const char *prefix, kl_error *err);

/* Writes both files or neither. The key is for its owner's eyes only. */
kl_status kl_delivery_write(const kl_delivery *delivery, const kl_locked *locked,
                            const kl_format_options *format, kl_error *err);

#endif
