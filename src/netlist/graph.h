/* Facts derived from a finished netlist. Arrays are indexed by net and live in the caller's pool;
 * where memory runs out the pool is marked and the result must not be used. */
#ifndef KL_NETLIST_GRAPH_H
#define KL_NETLIST_GRAPH_H

#include "netlist/netlist.h"

/* The readers of net n among the gates in `order` are sinks[first[n]] to sinks[first[n + 1] - 1],
 * in that order, once for each pin. */
typedef struct {
    uint32_t *first;
    kl_net *sinks;
} kl_fanouts;

kl_fanouts kl_netlist_fanouts(const kl_netlist *netlist, kl_pool *pool);

/* Gates on the longest path to each net, with loops cut at the feedback nets. */
uint32_t *kl_netlist_levels(const kl_netlist *netlist, kl_pool *pool);
uint32_t kl_netlist_depth(const kl_netlist *netlist, kl_pool *pool);

/* Whether a key input reaches each net. */
bool *kl_netlist_key_reach(const kl_netlist *netlist, kl_pool *pool);

/* Whether each net is one of `roots` or feeds one through gates. A root of KL_NONE is skipped. */
bool *kl_netlist_cone(const kl_netlist *netlist, const kl_net *roots, size_t count, kl_pool *pool);

/* All gates as written, dead ones too, without flip-flops. */
size_t kl_netlist_gate_count(const kl_netlist *netlist);

#endif
