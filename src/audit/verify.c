#include "audit/verify.h"

#include <math.h>

#include "formats/key.h"

const kl_option kl_verify_options[] = {
    {"true-key", KL_OPT_KEY, "BITS|@FILE", .help = "the designer's key, for precision and KPA"},
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds for the proof (default: 600)", .min = 0.001,
     .max = 1e9},
    {0},
};

static kl_status compare_keys(const kl_netlist *locked, const uint8_t *key, const uint8_t *truth,
                              kl_verification *found, kl_error *err)
{
    KL_SITES(sites);
    KL_TRY(kl_sites_lift(locked, &sites, err));
    size_t right = 0;
    for (size_t bit = 0; bit < locked->keys.count; bit++)
        right += key[bit] == truth[bit];
    found->precision = kl_sites_precision(&sites, key, truth);
    found->kpa = (double)right / (double)locked->keys.count;
    return KL_OK;
}

kl_status kl_verify(kl_target *target, const char *key, const char *true_key,
                    const kl_budget *budget, kl_verification *found, kl_error *err)
{
    *found = (kl_verification){.kpa = NAN};
    if (!target->oracle && !true_key)
        return kl_fail(err, KL_BAD_INPUT,
                       "verify needs --oracle, --oracle-key, --oracle-cmd or --true-key");
    KL_SCRATCH(scratch);
    const kl_netlist *locked = target->locked;
    uint8_t *bits, *truth;
    KL_TRY(kl_key_read(key, locked->keys.count, &scratch, &bits, err));
    if (true_key) {
        KL_TRY(kl_key_read(true_key, locked->keys.count, &scratch, &truth, err));
        KL_TRY(compare_keys(locked, bits, truth, found, err));
        if (!target->oracle)
            KL_TRY(kl_target_use_key(target, truth, budget, err));
    }
    KL_TRY(kl_judge_gather(&target->judge, budget, err));
    return kl_judge_circuit(&target->judge, locked, bits, budget, &found->judgement, err);
}
