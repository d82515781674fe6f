#include "locks/run.h"

#include <math.h>

#include "locks/slack.h"
#include "netlist/area.h"
#include "netlist/graph.h"
#include "netlist/scrub.h"
#include "sat/equivalence.h"

void kl_locked_free(kl_locked *locked)
{
    kl_netlist_free(&locked->netlist);
    kl_pool_free(&locked->pool);
    *locked = (kl_locked){0};
}

static kl_status join_keys(const kl_locking *locking, const uint8_t *earlier_key,
                           size_t earlier_bits, kl_locked *locked, kl_error *err)
{
    locked->added_bits = locking->key.count;
    locked->key = KL_NEW(&locked->pool, uint8_t, earlier_bits + locked->added_bits);
    if (locked->pool.failed || locking->pool->failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < earlier_bits; i++)
        locked->key[i] = earlier_key[i];
    for (size_t i = 0; i < locked->added_bits; i++)
        locked->key[earlier_bits + i] = locking->key.at[i];
    return KL_OK;
}

kl_status kl_lock_draft(const kl_lock *lock, const kl_netlist *original, const uint8_t *earlier_key,
                        const kl_lock_params *params, kl_random *random, const kl_budget *budget,
                        kl_locked *locked, kl_error *err)
{
    const size_t earlier_bits = original->keys.count;
    if (earlier_bits && !earlier_key)
        return kl_fail_at(err, original->path, 0,
                          "is locked already; give the key to its %zu key inputs", earlier_bits);
    KL_SCRATCH(scratch);
    KL_NETLIST(edited);
    KL_TRY(kl_netlist_copy(original, &edited, err));
    kl_locking locking = {
        .netlist = &edited, .params = params, .random = random, .budget = budget, .pool = &scratch};
    KL_TRY(lock->apply(&locking, err));
    KL_TRY(join_keys(&locking, earlier_key, earlier_bits, locked, err));
    KL_TRY(kl_locking_settle(&locking, err));
    return kl_netlist_scrub(&edited, random, &locked->netlist, err);
}

static double overhead(double before, double after)
{
    return after / fmax(before, 1e-9) - 1;
}

static kl_status measure(const kl_netlist *original, const kl_lock_params *params,
                         kl_locked *locked, kl_error *err)
{
    KL_SCRATCH(scratch);
    const uint32_t before = kl_netlist_depth(original, &scratch);
    const uint32_t after = kl_netlist_depth(&locked->netlist, &scratch);
    locked->depth_overhead = overhead(KL_MAX(before, 1), after);
    locked->area_overhead = overhead(kl_netlist_area(original), kl_netlist_area(&locked->netlist));
    if (scratch.failed || isnan(locked->area_overhead))
        return kl_no_memory(err);
    if (after > kl_depth_limit(params, before))
        return kl_fail_at(err, original->path, 0,
                          "this lock takes the depth from %u to %u gates, which needs a depth "
                          "overhead of %.0f%%",
                          before, after, ceil(100 * locked->depth_overhead));
    return KL_OK;
}

static kl_status prove(const kl_netlist *original, const uint8_t *earlier_key,
                       const kl_locked *locked, const kl_budget *budget, kl_error *err)
{
    KL_LOGIC(before);
    KL_LOGIC(after);
    KL_TRY(kl_logic_from_netlist(original, earlier_key, &before, err));
    KL_TRY(kl_logic_from_netlist(&locked->netlist, locked->key, &after, err));
    kl_answer equivalent;
    KL_TRY(kl_equivalent(&before, &after, budget, &equivalent, NULL, err));
    if (equivalent == KL_UNDECIDED)
        return kl_fail(err, KL_UNAVAILABLE, "stopped before the key was proved; allow more time");
    if (equivalent == KL_NO && before.states)
        return kl_fail_at(err, original->path, 0,
                          "an output depends on the state of a loop%s, so no key can be proved",
                          earlier_key ? " under the key given" : "");
    if (equivalent == KL_NO)
        return kl_fail(err, KL_INTERNAL, "internal error: the key does not restore the circuit");
    return KL_OK;
}

kl_status kl_lock_run(const kl_lock *lock, const kl_netlist *original, const uint8_t *earlier_key,
                      const kl_lock_params *params, kl_random *random, const kl_budget *budget,
                      kl_locked *locked, kl_error *err)
{
    KL_TRY(kl_lock_draft(lock, original, earlier_key, params, random, budget, locked, err));
    KL_TRY(measure(original, params, locked, err));
    return prove(original, earlier_key, locked, budget, err);
}
