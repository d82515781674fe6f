/* A structurally hashed and-inverter graph that also keeps XORs and multiplexers whole. */
#ifndef KL_LOGIC_AIG_H
#define KL_LOGIC_AIG_H

#include "base/memory.h"

/* Twice a node's number, plus 1 for its complement. Node 0 is the constant. */
typedef uint32_t kl_lit;
enum { KL_FALSE = 0, KL_TRUE = 1 };

typedef enum { KL_NODE_SOURCE, KL_NODE_AND, KL_NODE_XOR, KL_NODE_MUX } kl_node_kind;

typedef struct {
    kl_lit in[3]; /* lower nodes, KL_FALSE where unused; a MUX is `in[0] ? in[2] : in[1]` */
    uint8_t kind;
    uint8_t readers; /* nodes built on this one; saturates */
    uint16_t shape;  /* a hash of its cone that does not depend on the order of building */
} kl_node;

/* Starts as {0}. Running out of memory marks the pool, and calls then return KL_FALSE. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_node) nodes;
    kl_ids table;
} kl_aig;

#define KL_AIG(name) KL_AUTO(kl_aig_free) kl_aig name = {0}

void kl_aig_free(kl_aig *aig);

/* Makes the constant and `count` sources, nodes 1 to count, in an empty graph. */
void kl_aig_start(kl_aig *aig, size_t count);

kl_lit kl_aig_source(kl_aig *aig);
kl_lit kl_aig_and(kl_aig *aig, kl_lit a, kl_lit b);
kl_lit kl_aig_xor(kl_aig *aig, kl_lit a, kl_lit b);

/* `select ? high : low` */
kl_lit kl_aig_mux(kl_aig *aig, kl_lit select, kl_lit low, kl_lit high);

static inline kl_lit kl_aig_or(kl_aig *aig, kl_lit a, kl_lit b)
{
    return kl_aig_and(aig, a ^ 1, b ^ 1) ^ 1;
}

static inline uint32_t kl_node_of(kl_lit lit)
{
    return lit >> 1;
}

static inline kl_lit kl_lit_of(size_t node)
{
    return (kl_lit)node << 1;
}

/* The literal of the source numbered `index` from 0 by kl_aig_start. */
static inline kl_lit kl_source_lit(size_t index)
{
    return kl_lit_of(index + 1);
}

static inline unsigned kl_node_width(const kl_node *node)
{
    return node->kind == KL_NODE_MUX ? 3 : node->kind == KL_NODE_SOURCE ? 0 : 2;
}

static inline uint32_t kl_aig_shape(const kl_aig *aig, kl_lit lit)
{
    return 2U * aig->nodes.at[kl_node_of(lit)].shape + (lit & 1);
}

/* Follows `lit` through a map from nodes to literals. */
static inline kl_lit kl_lit_mapped(const kl_lit *map, kl_lit lit)
{
    return map[lit >> 1] ^ (lit & 1);
}

/* Builds a node of another graph in `aig`, on the images of its inputs under `map`. */
static inline kl_lit kl_aig_rebuild(kl_aig *aig, kl_node node, const kl_lit *map)
{
    const kl_lit a = kl_lit_mapped(map, node.in[0]), b = kl_lit_mapped(map, node.in[1]);
    if (node.kind == KL_NODE_AND)
        return kl_aig_and(aig, a, b);
    if (node.kind == KL_NODE_XOR)
        return kl_aig_xor(aig, a, b);
    return kl_aig_mux(aig, a, b, kl_lit_mapped(map, node.in[2]));
}

/* Extends `marks`, one for each node, to all that the marked nodes depend on. */
void kl_aig_mark_cones(const kl_aig *aig, bool *marks);

#endif
