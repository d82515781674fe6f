/* Keys as text: binary digits in the order in which the netlist declares its key inputs. */
#ifndef KL_FORMATS_KEY_H
#define KL_FORMATS_KEY_H

#include "base/file.h"
#include "formats/options.h"
#include "netlist/netlist.h"

/* Reads `bits` digits from BITS or @FILE into `pool`. A leading `key=`, white space and `#`
 * comment lines are passed over. Messages never quote the digits. */
kl_status kl_key_read(const char *argument, size_t bits, kl_pool *pool, uint8_t **key,
                      kl_error *err);

/* NULL where memory ran out. */
char *kl_key_text(const uint8_t *key, size_t bits, kl_pool *pool);

/* Opens `out` for the owner's eyes only and prints the key; the caller commits. */
kl_status kl_key_print(const uint8_t *key, size_t bits, const char *path, kl_output *out,
                       kl_error *err);

/* Opens, prints and commits. */
kl_status kl_key_write(const uint8_t *key, size_t bits, const char *path, kl_error *err);

/* Builds the circuit that the key BITS or @FILE unlocks, simplified, in an empty netlist. */
kl_status kl_key_unlock(const kl_netlist *locked, const char *argument,
                        const kl_format_options *options, kl_netlist *unlocked, kl_error *err);

#endif
