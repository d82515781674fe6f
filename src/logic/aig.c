#include "logic/aig.h"

#include <string.h>

#include "base/random.h"

enum { FIRST_TABLE_SIZE = 1 << 10, MAX_NODES = 1 << 30 };

void kl_aig_free(kl_aig *aig)
{
    kl_pool_free(&aig->pool);
    *aig = (kl_aig){0};
}

void kl_aig_start(kl_aig *aig, size_t count)
{
    for (size_t node = 0; node <= count; node++)
        kl_aig_source(aig);
}

kl_lit kl_aig_source(kl_aig *aig)
{
    if (!KL_PUSH(&aig->pool, aig->nodes,
                 (kl_node){.kind = KL_NODE_SOURCE, .shape = (uint16_t)kl_mix(aig->nodes.count)}))
        return KL_FALSE;
    return kl_lit_of(aig->nodes.count - 1);
}

/* The slot that holds an equal node, or the empty one where it belongs. */
static uint32_t *find_slot(const kl_aig *aig, const kl_node *node)
{
    const uint64_t hash = (node->in[0] + ((uint64_t)node->in[1] << 32)) * 0x9e3779b97f4a7c15U +
                          (node->in[2] + node->kind) * 0xbf58476d1ce4e5b9U;
    for (size_t slot = hash >> (__builtin_clzll(aig->table.count) + 1);; slot++) {
        uint32_t *entry = &aig->table.at[slot & (aig->table.count - 1)];
        const kl_node *other = &aig->nodes.at[*entry];
        if (!*entry || (other->in[0] == node->in[0] && other->in[1] == node->in[1] &&
                        other->in[2] == node->in[2] && other->kind == node->kind))
            return entry;
    }
}

static bool make_room(kl_aig *aig)
{
    aig->pool.failed |= aig->nodes.count >= MAX_NODES;
    if (aig->pool.failed)
        return false;
    if (aig->nodes.count * 2 < aig->table.count)
        return true;
    size_t size = FIRST_TABLE_SIZE;
    while (size < aig->nodes.count * 4)
        size *= 2;
    if (!KL_RESERVE(&aig->pool, aig->table, size))
        return false;
    aig->table.count = size;
    memset(aig->table.at, 0, size * sizeof *aig->table.at);
    for (uint32_t node = 1; node < aig->nodes.count; node++)
        if (aig->nodes.at[node].kind != KL_NODE_SOURCE)
            *find_slot(aig, &aig->nodes.at[node]) = node;
    return true;
}

static kl_lit intern(kl_aig *aig, kl_node node)
{
    if (!make_room(aig))
        return KL_FALSE;
    uint32_t *slot = find_slot(aig, &node);
    if (*slot)
        return kl_lit_of(*slot);
    uint64_t shape = node.kind;
    for (unsigned pin = 0; pin < kl_node_width(&node); pin++) {
        uint8_t *readers = &aig->nodes.at[kl_node_of(node.in[pin])].readers;
        *readers = (uint8_t)(*readers + (*readers < UINT8_MAX));
        shape += kl_mix(kl_aig_shape(aig, node.in[pin]) + 1);
    }
    node.shape = (uint16_t)shape;
    if (KL_PUSH(&aig->pool, aig->nodes, node))
        *slot = (uint32_t)aig->nodes.count - 1;
    return kl_lit_of(*slot);
}

/* Simplifies `gate & other` where `other` also feeds `gate`, an AND or its complement. */
static bool absorb(kl_aig *aig, kl_lit gate, kl_lit *other, kl_lit *partner)
{
    const kl_node *node = &aig->nodes.at[kl_node_of(gate)];
    for (unsigned pin = 0; node->kind == KL_NODE_AND && pin < 2; pin++) {
        if (kl_node_of(node->in[pin]) != kl_node_of(*other))
            continue;
        const bool same = node->in[pin] == *other;
        if (gate & 1)
            *partner = same ? node->in[!pin] ^ 1 : KL_TRUE;
        else
            *other = same ? KL_TRUE : KL_FALSE;
        return true;
    }
    return false;
}

/* Recognises `!(s & x) & !(!s & y)`, which is how gates spell a multiplexer or an XOR. */
static bool find_mux(kl_aig *aig, kl_lit a, kl_lit b, kl_lit *result)
{
    const kl_node p = aig->nodes.at[kl_node_of(a)], q = aig->nodes.at[kl_node_of(b)];
    if (!(a & b & 1) || p.kind != KL_NODE_AND || q.kind != KL_NODE_AND)
        return false;
    for (unsigned i = 0; i < 2; i++)
        for (unsigned j = 0; j < 2; j++)
            if (p.in[i] == (q.in[j] ^ 1)) {
                *result = kl_aig_mux(aig, p.in[i], q.in[!j], p.in[!i]) ^ 1;
                return true;
            }
    return false;
}

kl_lit kl_aig_and(kl_aig *aig, kl_lit a, kl_lit b)
{
    do {
        if (a > b)
            KL_SWAP(a, b);
        if (a == KL_FALSE || a == (b ^ 1))
            return KL_FALSE;
        if (a == KL_TRUE || a == b)
            return b;
    } while (absorb(aig, b, &a, &b));
    kl_lit mux;
    if (find_mux(aig, a, b, &mux))
        return mux;
    return intern(aig, (kl_node){{a, b, KL_FALSE}, .kind = KL_NODE_AND});
}

kl_lit kl_aig_xor(kl_aig *aig, kl_lit a, kl_lit b)
{
    const kl_lit flip = (a ^ b) & 1;
    a &= ~1U;
    b &= ~1U;
    if (a > b)
        KL_SWAP(a, b);
    if (a == KL_FALSE)
        return b ^ flip;
    if (a == b)
        return flip;
    const kl_node *upper = &aig->nodes.at[kl_node_of(b)];
    if (upper->kind == KL_NODE_XOR && (upper->in[0] == a || upper->in[1] == a))
        return upper->in[0] ^ upper->in[1] ^ a ^ flip;
    return intern(aig, (kl_node){{a, b, KL_FALSE}, .kind = KL_NODE_XOR}) ^ flip;
}

kl_lit kl_aig_mux(kl_aig *aig, kl_lit select, kl_lit low, kl_lit high)
{
    if (select & 1) {
        select ^= 1;
        KL_SWAP(low, high);
    }
    if (select == KL_FALSE || low == high)
        return low;
    if (low == (high ^ 1))
        return kl_aig_xor(aig, select, low);
    if (low == KL_FALSE || low == select)
        return kl_aig_and(aig, select, high);
    if (low == KL_TRUE || low == (select ^ 1))
        return kl_aig_or(aig, select ^ 1, high);
    if (high == KL_FALSE || high == (select ^ 1))
        return kl_aig_and(aig, select ^ 1, low);
    if (high == KL_TRUE || high == select)
        return kl_aig_or(aig, select, low);
    const kl_lit flip = low & 1;
    return intern(aig, (kl_node){{select, low ^ flip, high ^ flip}, .kind = KL_NODE_MUX}) ^ flip;
}

void kl_aig_mark_cones(const kl_aig *aig, bool *marks)
{
    for (size_t index = aig->nodes.count; index-- > 1;) {
        const kl_node *node = &aig->nodes.at[index];
        for (unsigned pin = 0; marks[index] && pin < kl_node_width(node); pin++)
            marks[kl_node_of(node->in[pin])] = true;
    }
}
