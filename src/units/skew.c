#include "units/skew.h"

/* Both literals are computed, since 1 - p loses a small p. */
double *kl_skew_chances(const kl_aig *aig, kl_pool *pool)
{
    double *p = KL_NEW(pool, double, 2 * aig->nodes.count);
    if (!p)
        return NULL;
    p[KL_TRUE] = 1;
    for (size_t index = 1; index < aig->nodes.count; index++) {
        const kl_node *node = &aig->nodes.at[index];
        const kl_lit a = node->in[0], b = node->in[1];
        const kl_lit c = node->kind == KL_NODE_XOR ? b ^ 1 : node->in[2];
        double one = 0.5, zero = 0.5;
        if (node->kind == KL_NODE_AND) {
            one = p[a] * p[b];
            zero = p[a ^ 1] + p[a] * p[b ^ 1];
        } else if (node->kind != KL_NODE_SOURCE) {
            one = p[a ^ 1] * p[b] + p[a] * p[c];
            zero = p[a ^ 1] * p[b ^ 1] + p[a] * p[c ^ 1];
        }
        p[kl_lit_of(index)] = one / (one + zero);
        p[kl_lit_of(index) + 1] = zero / (one + zero);
    }
    return p;
}

void kl_skew_keep_least(const double *keys, uint32_t item, uint32_t *best, size_t *count,
                        size_t room)
{
    size_t place = *count;
    *count += *count < room;
    for (; place && keys[best[place - 1]] > keys[item]; place--)
        if (place < room)
            best[place] = best[place - 1];
    if (place < room)
        best[place] = item;
}
