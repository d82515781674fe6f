/* The oracle and the judge of a locked netlist. */
#ifndef KL_AUDIT_TARGET_H
#define KL_AUDIT_TARGET_H

#include "audit/audit.h"
#include "formats/options.h"
#include "oracle/ports.h"

/* Must not move once it has an oracle. The netlist and the budget must outlive it. */
typedef struct {
    const kl_netlist *locked;
    uint64_t seed;
    const uint8_t *key; /* the one that serves as the oracle, or NULL */
    kl_logic original;
    kl_oracle *oracle; /* NULL until one of the calls below; there is then no judge either */
    kl_judge judge;
} kl_target;

#define KL_TARGET(name, netlist, judge_seed) \
    KL_AUTO(kl_target_free) kl_target name = {.locked = (netlist), .seed = (judge_seed)}

/* Refuses a netlist with no key inputs, and tells `format->notify` where full scan is assumed. */
kl_status kl_target_check(const kl_target *target, const kl_format_options *format, kl_error *err);

/* The oracle is the locked netlist under `key`. */
kl_status kl_target_use_key(kl_target *target, const uint8_t *key, const kl_budget *budget,
                            kl_error *err);
kl_status kl_target_use_netlist(kl_target *target, const kl_netlist *original, kl_port_match match,
                                const kl_budget *budget, kl_error *err);
kl_status kl_target_use_command(kl_target *target, const char *command, const kl_budget *budget,
                                kl_error *err);
kl_status kl_target_use_function(kl_target *target, kl_oracle_function *answer, void *context,
                                 kl_error *err);

/* The key as BITS or @FILE. */
kl_status kl_target_use_key_text(kl_target *target, const char *text, const kl_budget *budget,
                                 kl_error *err);

/* Audits with the shipped models and no limit on queries, under the target's seed. */
kl_status kl_target_audit(kl_target *target, const kl_audit_options *options,
                          const kl_budget *budget, kl_audit *audit, kl_error *err);

void kl_target_free(kl_target *target);

#endif
