/* A batch of small graphs, and the work that a GIN has to do on it.
 *
 * Two nodes whose neighbourhoods hold the same multiset of states get the same next state, within
 * a graph or across graphs. Circuits repeat themselves, and so do the subgraphs around one gate's
 * candidate wires, so each layer computes a state once for all the nodes that share it. */
#ifndef KL_LEARN_GIN_PLAN_H
#define KL_LEARN_GIN_PLAN_H

#include "base/memory.h"

enum { KL_GIN_FEATURES = 64, KL_GIN_MAX_LAYERS = 6 };

/* List i is items[ends[i - 1]] to items[ends[i] - 1], and list 0 starts at 0. */
typedef struct {
    kl_ids ends, items;
} kl_lists;

static inline uint32_t kl_list_start(const kl_ids *ends, size_t list)
{
    return list ? ends->at[list - 1] : 0;
}

/* Undirected graphs whose nodes are numbered through. Starts as {0}; running out of memory marks
 * the pool. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(uint64_t) features; /* a node's, one bit each */
    kl_lists neighbours;          /* each edge stands at both its ends */
    kl_ids graph_ends;            /* the node after each graph's last */
} kl_graphs;

/* Empties the batch and keeps its memory. */
void kl_graphs_clear(kl_graphs *graphs);

/* The distinct states after some number of layers. */
typedef struct {
    KL_VECTOR(float) nodes; /* how many nodes are in each state */
    /* The states to add up: for each state of the next level, then for each graph's read-out. */
    kl_lists terms;
    kl_lists uses; /* for each state, the sums that it is a term of */
} kl_gin_level;

/* Starts as {0}, and keeps its memory from batch to batch. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(uint64_t) features; /* of each state of level 0 */
    kl_gin_level levels[KL_GIN_MAX_LAYERS + 1];

    kl_ids state_of_node, next_state_of_node, slots;
    KL_VECTOR(uint64_t) keys, tokens;
} kl_gin_plan;

/* `uses` are listed only for a backward pass. False where memory ran out. */
bool kl_gin_plan_make(kl_gin_plan *plan, const kl_graphs *graphs, size_t layers, bool backward);

#endif
