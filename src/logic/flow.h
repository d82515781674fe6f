/* Following a change through a graph: who reads a node, and what constants make of it. */
#ifndef KL_LOGIC_FLOW_H
#define KL_LOGIC_FLOW_H

#include "logic/logic.h"

/* The readers of node n, among those that an output depends on, are nodes[first[n]] to
 * nodes[first[n + 1] - 1]. */
typedef struct {
    uint32_t *first, *nodes;
    uint32_t *uses; /* by node: those readers and the outputs; 0 for a dead node */
} kl_readers;

/* Where memory runs out, the pool is marked. */
kl_readers kl_logic_readers(const kl_logic *logic, kl_pool *pool);

/* Three-valued logic, with a byte for each node: 0, 1 or this. */
enum { KL_OPEN = 2 };

static inline uint8_t kl_lit_ternary(const uint8_t *values, kl_lit lit)
{
    const uint8_t value = values[kl_node_of(lit)];
    return value == KL_OPEN ? KL_OPEN : value ^ (lit & 1);
}

uint8_t kl_node_ternary(const uint8_t *values, const kl_node *node);

/* Whether a node that is not constant still depends on that input. */
static inline bool kl_node_needs(const uint8_t *values, const kl_node *node, unsigned pin)
{
    const uint8_t select =
        node->kind == KL_NODE_MUX ? kl_lit_ternary(values, node->in[0]) : KL_OPEN;
    return values[kl_node_of(node->in[pin])] == KL_OPEN &&
           (select == KL_OPEN || pin == 1U + select);
}

#endif
