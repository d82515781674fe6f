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

/* Leaves the netlist as it was before the scrubbing in `edited`. */
static kl_status edit(const kl_lock *lock, const kl_netlist *original, const uint8_t *earlier_key,
                      const kl_lock_params *params, kl_random *random, const kl_budget *budget,
                      kl_netlist *edited, kl_locked *locked, kl_error *err)
{
    const size_t earlier_bits = original->keys.count;
    if (earlier_bits && !earlier_key)
        return kl_fail_at(err, original->path, 0,
                          "is locked already; give the key to its %zu key inputs", earlier_bits);
    KL_SCRATCH(scratch);
    KL_TRY(kl_netlist_copy(original, edited, err));
    kl_locking locking = {
        .netlist = edited, .params = params, .random = random, .budget = budget, .pool = &scratch};
    KL_TRY(lock->apply(&locking, err));
    KL_TRY(join_keys(&locking, earlier_key, earlier_bits, locked, err));
    KL_TRY(kl_locking_settle(&locking, err));
    return kl_netlist_scrub(edited, random, &locked->netlist, err);
}

kl_status kl_lock_draft(const kl_lock *lock, const kl_netlist *original, const uint8_t *earlier_key,
                        const kl_lock_params *params, kl_random *random, const kl_budget *budget,
                        kl_locked *locked, kl_error *err)
{
    KL_NETLIST(edited);
    return edit(lock, original, earlier_key, params, random, budget, &edited, locked, err);
}

static double overhead(double before, double after)
{
    return after / fmax(before, 1e-9) - 1;
}

/* A netlist with loops has no longest path, so there the key's multiplexers keep their delay and
 * only the wire that they select. */
static kl_status depth_of(const kl_netlist *netlist, const uint8_t *key, uint32_t *depth,
                          kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(opened);
    if (netlist->feedback.count) {
        KL_TRY(kl_netlist_copy(netlist, &opened, err));
        uint8_t *selects = KL_NEW(&scratch, uint8_t, netlist->gates.count); /* a pin, by key net */
        for (size_t bit = 0; selects && bit < netlist->keys.count; bit++)
            selects[netlist->keys.at[bit]] = 1 + key[bit];
        for (kl_net net = 0; selects && net < netlist->gates.count; net++) {
            const kl_net *pins = kl_fanins(netlist, net);
            if (netlist->gates.at[net].kind == KL_MUX && selects[pins[0]])
                KL_DEFINE_GATE(&opened, net, KL_BUF, pins[selects[pins[0]]]);
        }
        KL_TRY(kl_netlist_finish(&opened, err));
        netlist = &opened;
    }
    *depth = kl_netlist_depth(netlist, &scratch);
    return scratch.failed ? kl_no_memory(err) : KL_OK;
}

static kl_status measure(const kl_netlist *original, const kl_lock_params *params,
                         kl_locked *locked, kl_error *err)
{
    uint32_t before, after;
    KL_TRY(depth_of(original, locked->key, &before, err));
    KL_TRY(depth_of(&locked->netlist, locked->key, &after, err));
    locked->depth_overhead = overhead(KL_MAX(before, 1), after);
    locked->area_overhead = overhead(kl_netlist_area(original), kl_netlist_area(&locked->netlist));
    if (isnan(locked->area_overhead))
        return kl_no_memory(err);
    if (after > kl_depth_limit(params, before))
        return kl_fail_at(err, original->path, 0,
                          "this lock takes the depth from %u to %u gates, which needs a depth "
                          "overhead of %.0f%%",
                          before, after, ceil(100 * locked->depth_overhead));
    return KL_OK;
}

static kl_status prove(const kl_netlist *original, const uint8_t *earlier_key,
                       const kl_netlist *edited, const uint8_t *key, const kl_budget *budget,
                       kl_error *err)
{
    KL_LOGIC(before);
    KL_LOGIC(after);
    KL_TRY(kl_logic_from_netlist(original, earlier_key, &before, err));
    KL_TRY(kl_logic_from_netlist(edited, key, &after, err));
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
    KL_NETLIST(edited);
    KL_TRY(edit(lock, original, earlier_key, params, random, budget, &edited, locked, err));
    KL_TRY(measure(original, params, locked, err));
    /* Scrubbing only renames and reorders, and would keep untouched gates from hashing alike. */
    return prove(original, earlier_key, &edited, locked->key, budget, err);
}
