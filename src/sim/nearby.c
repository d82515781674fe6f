#include "sim/nearby.h"

#include "sim/sim.h"

enum { MAX_LEAVES = 9, MAX_NODES = 48 }; /* a block holds the rows of that many leaves */

/* The nodes rise. Those that are not `inner` are the leaves. */
typedef struct {
    uint32_t nodes[MAX_NODES];
    bool inner[MAX_NODES];
    size_t count, leaves;
} window;

/* Where the node is, or would go. */
static size_t place_of(const window *w, uint32_t node)
{
    size_t place = 0;
    while (place < w->count && w->nodes[place] < node)
        place++;
    return place;
}

static bool holds(const window *w, uint32_t node)
{
    const size_t place = place_of(w, node);
    return place < w->count && w->nodes[place] == node;
}

static void add_leaf(window *w, uint32_t node)
{
    if (holds(w, node))
        return;
    const size_t place = place_of(w, node);
    for (size_t i = w->count++; i > place; i--) {
        w->nodes[i] = w->nodes[i - 1];
        w->inner[i] = w->inner[i - 1];
    }
    w->nodes[place] = node;
    w->inner[place] = false;
    w->leaves++;
}

/* Takes in the leaf that brings the fewest new ones, and of those the latest. */
static bool widen(const kl_aig *aig, window *w)
{
    size_t best = 0, fewest = MAX_NODES;
    for (size_t i = 0; i < w->count; i++) {
        const kl_node *node = &aig->nodes.at[w->nodes[i]];
        if (w->inner[i] || !kl_node_width(node))
            continue;
        size_t added = 0;
        for (unsigned pin = 0; pin < kl_node_width(node); pin++)
            added += !holds(w, kl_node_of(node->in[pin]));
        best = added <= fewest ? i : best;
        fewest = KL_MIN(fewest, added);
    }
    if (w->leaves + fewest > MAX_LEAVES + 1 || w->count + fewest > MAX_NODES)
        return false;
    const kl_node *node = &aig->nodes.at[w->nodes[best]];
    w->inner[best] = true;
    w->leaves--;
    for (unsigned pin = 0; pin < kl_node_width(node); pin++)
        add_leaf(w, kl_node_of(node->in[pin]));
    return true;
}

static kl_lit local_lit(const window *w, kl_lit lit)
{
    return kl_lit_of(place_of(w, kl_node_of(lit))) | (lit & 1);
}

bool kl_equal_nearby(const kl_aig *aig, kl_lit a, kl_lit b)
{
    window w = {0};
    add_leaf(&w, kl_node_of(a));
    add_leaf(&w, kl_node_of(b));
    while (widen(aig, &w))
        continue;
    kl_block values[MAX_NODES] = {0};
    for (size_t i = 0, leaf = 0; i < w.count; i++) {
        kl_node node = aig->nodes.at[w.nodes[i]];
        for (unsigned pin = 0; w.inner[i] && pin < kl_node_width(&node); pin++)
            node.in[pin] = local_lit(&w, node.in[pin]);
        if (w.inner[i])
            values[i] = kl_node_value(values, &node);
        else if (w.nodes[i])
            values[i] = kl_block_counting(leaf++);
    }
    const kl_block differ =
        kl_lit_value(values, local_lit(&w, a)) ^ kl_lit_value(values, local_lit(&w, b));
    return !kl_block_any(&differ);
}
