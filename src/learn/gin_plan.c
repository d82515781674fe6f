#include "learn/gin_plan.h"

#include <string.h>

#include "base/names.h"
#include "base/random.h"

void kl_graphs_clear(kl_graphs *graphs)
{
    graphs->features.count = graphs->graph_ends.count = 0;
    graphs->neighbours.ends.count = graphs->neighbours.items.count = 0;
}

static bool reserve(kl_gin_plan *plan, const kl_graphs *graphs, size_t layers)
{
    kl_pool *pool = &plan->pool;
    const size_t nodes = graphs->features.count + 1;
    const size_t terms = graphs->neighbours.items.count + 2 * nodes;
    for (plan->slots.count = 64; plan->slots.count < 2 * nodes;)
        plan->slots.count *= 2;
    bool fits = KL_RESERVE(pool, plan->slots, plan->slots.count) &&
                KL_RESERVE(pool, plan->features, nodes) && KL_RESERVE(pool, plan->keys, nodes) &&
                KL_RESERVE(pool, plan->tokens, nodes) &&
                KL_RESERVE(pool, plan->state_of_node, nodes) &&
                KL_RESERVE(pool, plan->next_state_of_node, nodes);
    for (kl_gin_level *level = plan->levels; fits && level <= plan->levels + layers; level++) {
        level->nodes.count = level->terms.ends.count = level->terms.items.count = 0;
        fits = KL_RESERVE(pool, level->nodes, nodes) &&
               KL_RESERVE(pool, level->terms.ends, nodes + graphs->graph_ends.count) &&
               KL_RESERVE(pool, level->terms.items, terms);
    }
    return fits;
}

/* Puts a node into the state that has the well-mixed `key`. True where that state is new. */
static inline bool enter_state(kl_gin_plan *plan, kl_gin_level *level, uint32_t node, uint64_t key)
{
    const size_t mask = plan->slots.count - 1;
    size_t slot = key & mask;
    while (plan->slots.at[slot] != KL_NONE && plan->keys.at[plan->slots.at[slot]] != key)
        slot = (slot + 1) & mask;
    const bool fresh = plan->slots.at[slot] == KL_NONE;
    if (fresh) {
        plan->slots.at[slot] = (uint32_t)level->nodes.count;
        plan->keys.at[level->nodes.count] = key;
        level->nodes.at[level->nodes.count++] = 0;
    }
    plan->next_state_of_node.at[node] = plan->slots.at[slot];
    level->nodes.at[plan->slots.at[slot]]++;
    return fresh;
}

static void forget_states(kl_gin_plan *plan)
{
    memset(plan->slots.at, 0xff, plan->slots.count * sizeof *plan->slots.at);
}

static void find_first_states(kl_gin_plan *plan, const kl_graphs *graphs)
{
    forget_states(plan);
    plan->features.count = 0;
    for (uint32_t node = 0; node < graphs->features.count; node++)
        if (enter_state(plan, plan->levels, node, kl_mix(graphs->features.at[node])))
            plan->features.at[plan->features.count++] = graphs->features.at[node];
}

/* A multiset's key is the sum of its members' 64-bit tokens. Even in a batch of a million nodes,
 * two of them collide less than once in ten million times. */
static void find_next_states(kl_gin_plan *plan, const kl_graphs *graphs, kl_gin_level *level)
{
    const uint32_t *states = plan->state_of_node.at, *neighbours = graphs->neighbours.items.at;
    uint64_t *tokens = plan->tokens.at;
    kl_lists *terms = &level->terms;
    forget_states(plan);
    for (size_t node = 0; node < graphs->features.count; node++)
        tokens[node] = kl_mix((states[node] + 1) * KL_RANDOM_STEP);
    for (uint32_t node = 0, start = 0; node < graphs->features.count; node++) {
        const uint32_t end = graphs->neighbours.ends.at[node];
        uint32_t *list = terms->items.at + terms->items.count;
        uint64_t key = tokens[node];
        *list++ = states[node];
        for (; start < end; start++) {
            key += tokens[neighbours[start]];
            *list++ = states[neighbours[start]];
        }
        if (enter_state(plan, level + 1, node, key)) {
            terms->items.count = (size_t)(list - terms->items.at);
            terms->ends.at[terms->ends.count++] = (uint32_t)terms->items.count;
        }
    }
}

static void list_read_outs(const kl_gin_plan *plan, const kl_graphs *graphs, kl_lists *terms)
{
    memcpy(terms->items.at + terms->items.count, plan->state_of_node.at,
           graphs->features.count * sizeof(uint32_t));
    for (size_t graph = 0; graph < graphs->graph_ends.count; graph++)
        terms->ends.at[terms->ends.count++] =
            (uint32_t)terms->items.count + graphs->graph_ends.at[graph];
    terms->items.count += graphs->features.count;
}

static bool list_uses(kl_pool *pool, kl_gin_level *level)
{
    const kl_lists *terms = &level->terms;
    kl_lists *uses = &level->uses;
    uses->ends.count = level->nodes.count;
    uses->items.count = terms->items.count;
    if (!KL_RESERVE(pool, uses->ends, uses->ends.count + 1) ||
        !KL_RESERVE(pool, uses->items, uses->items.count))
        return false;
    uint32_t *next = memset(uses->ends.at, 0, (uses->ends.count + 1) * sizeof *next);
    for (size_t i = 0; i < terms->items.count; i++)
        next[terms->items.at[i] + 1]++;
    for (size_t state = 1; state < uses->ends.count; state++)
        next[state] += next[state - 1];
    for (uint32_t sum = 0, i = 0; sum < terms->ends.count; sum++)
        for (; i < terms->ends.at[sum]; i++)
            uses->items.at[next[terms->items.at[i]]++] = sum;
    return true;
}

bool kl_gin_plan_make(kl_gin_plan *plan, const kl_graphs *graphs, size_t layers, bool backward)
{
    if (graphs->pool.failed || !reserve(plan, graphs, layers))
        return false;
    find_first_states(plan, graphs);
    for (size_t depth = 0; depth <= layers; depth++) {
        kl_gin_level *level = &plan->levels[depth];
        KL_SWAP(plan->state_of_node, plan->next_state_of_node);
        if (depth < layers)
            find_next_states(plan, graphs, level);
        list_read_outs(plan, graphs, &level->terms);
        if (backward && depth > 0 && !list_uses(&plan->pool, level))
            return false;
    }
    return true;
}
