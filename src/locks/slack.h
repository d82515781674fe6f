/* Keeps a lock's gates off the longest paths. It follows the nets that the netlist had at the
 * start, each of which grows slower as gates are put next to it. */
#ifndef KL_LOCKS_SLACK_H
#define KL_LOCKS_SLACK_H

#include "locks/lock.h"

typedef struct {
    kl_net net;
    uint32_t next; /* in `links`, plus 1 */
} kl_slack_link;

/* One direction of travel: with the signals, or against them. */
typedef struct {
    uint32_t *lengths; /* of the longest path that ends in each net, its own delay included */
    uint32_t *heads;   /* each net's list of the nets that come next, in `links`, plus 1 */
} kl_slack_side;

typedef struct {
    kl_pool *pool;
    uint32_t limit; /* KL_NONE for none, which makes every call below free */
    uint32_t *delays;
    kl_slack_side forward, backward;
    KL_VECTOR(kl_slack_link) links;
    uint32_t *buckets, *queued; /* lists of the nets that wait for an update, by their length */
} kl_slack;

/* The greatest depth that `params` allows for a netlist of `depth`; KL_NONE for any. */
uint32_t kl_depth_limit(const kl_lock_params *params, uint32_t depth);

/* Call it before any edit. Where memory runs out, the locking's pool is marked. */
kl_slack kl_slack_new(const kl_locking *locking);

/* Whether `net` may take `gates` more in series, and read `decoy` too unless that is KL_NONE. */
bool kl_slack_allows(const kl_slack *slack, kl_net net, uint32_t gates, kl_net decoy);

/* Records such an edit if it is allowed. The decoy must not depend on `net`. */
bool kl_slack_take(kl_slack *slack, kl_net net, uint32_t gates, kl_net decoy);

#endif
