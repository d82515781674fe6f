/* A lock is one file in locks/table/, NAME.c, that defines `const kl_lock kl_lock_NAME`. The
 * build writes its row into the table, which lookup, help and the common tests walk. */
#ifndef KL_LOCKS_LOCK_H
#define KL_LOCKS_LOCK_H

#include "base/budget.h"
#include "base/random.h"
#include "netlist/netlist.h"

struct kl_locking;

/* Rates each of `gates` as a place for a key gate, in the zeroed `scores`; the highest is best. */
typedef kl_status kl_place_scorer(const struct kl_locking *locking, kl_ids gates, double *scores,
                                  kl_error *err);

/* The share of the gates to lock where neither `bits` nor `scale` is given. */
#define KL_DEFAULT_SCALE 0.1

/* Zero means the default in every field. */
typedef struct {
    size_t bits;  /* key bits to add; the scheme derives them from `scale` where 0 */
    double scale; /* the share of the gates to lock, from 0 to 1 */

    kl_place_scorer *scorer; /* NULL for the scheme's own placement, which is mostly random */
    bool
        attack_aware; /* camouflage, mux and dmux: go where the gnn cannot tell the options apart */
    bool limit_depth;
    double max_depth_overhead; /* a fraction; counts only with `limit_depth` */
    bool resynthesize;

    unsigned distance;    /* sfll-hd: how far the protected patterns lie from the key */
    unsigned patterns;    /* cac: protected patterns, each with its own row of key bits */
    unsigned loop_length; /* rnd-cycle: the gates in each loop */

    uint32_t gate_kinds; /* camouflage: a mask of 1 << kl_kind that a hidden gate may be */
    unsigned options;    /* camouflage: a hidden pin's dummy drivers, ties included, 3 to 6 */
    bool near;           /* draw decoys from nearby nets */
} kl_lock_params;

/* A netlist being locked, and the key bits added so far. */
typedef struct kl_locking {
    kl_netlist *netlist; /* a finished copy of the original, edited in place */
    const kl_lock_params *params;
    kl_random *random;
    const kl_budget *budget;
    kl_pool *pool;          /* owns `key`, and serves as scratch memory */
    KL_VECTOR(uint8_t) key; /* the right value of each new key input, as declared */
    bool resynthesized;
} kl_locking;

/* Declares the next key input, whose right value is `value`. */
static inline kl_net kl_locking_add_key(kl_locking *locking, bool value)
{
    KL_PUSH(locking->pool, locking->key, value);
    return kl_netlist_add_key(locking->netlist);
}

/* Finishes the netlist and, once only and where the parameters ask for it, has ABC rebuild it. That
 * changes all net numbers. */
kl_status kl_locking_settle(kl_locking *locking, kl_error *err);

typedef struct {
    const char *name, *summary;
    /* Edits the netlist. The caller finishes it, proves the key, and hides names and order. */
    kl_status (*apply)(kl_locking *locking, kl_error *err);
} kl_lock;

/* In alphabetical order; NULL past the end. */
const kl_lock *kl_lock_at(size_t index);

/* NULL for an unknown name. */
const kl_lock *kl_lock_find(const char *name);

#endif
