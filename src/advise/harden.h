/* Searches for a protection that survives the audit, within an overhead. */
#ifndef KL_ADVISE_HARDEN_H
#define KL_ADVISE_HARDEN_H

#include "advise/protection.h"
#include "base/options.h"

#define KL_HARDEN_SECONDS 180

typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_protection) tried; /* the one that was chosen, then the others, best first */
    kl_locked locked;               /* that one, with its key proved */
    /* Its last audit, unless an earlier one gave a worse verdict. The seed is unrelated to the key,
     * but the attacks' keys may be right. */
    kl_audit audit;
    kl_judgement ceiling; /* of a circuit learned with no netlist; of no patterns where none was */
    double seconds;
    char summary[1024]; /* in plain words */
} kl_hardening;

#define KL_HARDENING(name) KL_AUTO(kl_hardening_free) kl_hardening name = {0}

typedef struct {
    kl_overhead_limits limits;
    kl_random random;       /* draws the locks and their keys */
    const char *key_prefix; /* for the new key inputs; may be NULL */
    /* Called several times a second from the calling thread. `best` may be NULL, as may this. */
    void (*progress)(void *context, const kl_protection *audited, bool last,
                     const kl_judgement *best);
    void *context;
} kl_harden_options;

extern const kl_option kl_harden_option_rows[];

/* Also reads `seed` and `key-prefix`. */
kl_harden_options kl_harden_options_of(const kl_values *values);

/* `earlier_key` is that of an original that is locked already, and otherwise NULL. That nothing
 * resists is no error; that nothing fits the limits is. The caller frees the hardening, also after
 * a failure. */
kl_status kl_harden(const kl_netlist *original, const uint8_t *earlier_key,
                    const kl_harden_options *options, const kl_budget *budget,
                    kl_hardening *hardening, kl_error *err);
void kl_hardening_free(kl_hardening *hardening);

static inline bool kl_hardening_holds(const kl_hardening *hardening)
{
    return hardening->tried.at[0].verdict == KL_RESISTED;
}

#endif
