#include "logic/flow.h"

kl_readers kl_logic_readers(const kl_logic *logic, kl_pool *pool)
{
    const kl_node *nodes = logic->aig.nodes.at;
    const uint32_t count = (uint32_t)logic->aig.nodes.count;
    kl_readers readers = {KL_NEW(pool, uint32_t, count + 1), .uses = KL_NEW(pool, uint32_t, count)};
    if (pool->failed)
        return readers;
    for (size_t i = 0; i < logic->outputs.count; i++)
        readers.uses[kl_node_of(logic->outputs.at[i])]++;
    for (uint32_t node = count; node-- > 0;)
        for (unsigned pin = 0; readers.uses[node] && pin < kl_node_width(&nodes[node]); pin++) {
            readers.uses[kl_node_of(nodes[node].in[pin])]++;
            readers.first[kl_node_of(nodes[node].in[pin])]++;
        }
    for (uint32_t node = 0; node < count; node++)
        readers.first[node + 1] += readers.first[node];
    readers.nodes = KL_NEW(pool, uint32_t, readers.first[count]);
    for (uint32_t node = count; readers.nodes && node-- > 0;)
        for (unsigned pin = 0; readers.uses[node] && pin < kl_node_width(&nodes[node]); pin++)
            readers.nodes[--readers.first[kl_node_of(nodes[node].in[pin])]] = node;
    return readers;
}

uint8_t kl_node_ternary(const uint8_t *values, const kl_node *node)
{
    const uint8_t a = kl_lit_ternary(values, node->in[0]), b = kl_lit_ternary(values, node->in[1]);
    if (node->kind == KL_NODE_AND)
        return !a || !b ? 0 : KL_MAX(a, b);
    if (node->kind == KL_NODE_XOR)
        return a == KL_OPEN || b == KL_OPEN ? KL_OPEN : a ^ b;
    const uint8_t c = kl_lit_ternary(values, node->in[2]);
    return a != KL_OPEN ? (a ? c : b) : b == c ? b : KL_OPEN;
}
