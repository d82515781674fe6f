#include "attacks/rule.h"

#include <math.h>
#include <stdlib.h>

#include "sim/block.h"

/* A tree that leaves less of the impurity than this is not missing a parity. */
#define GOOD_FIT 0.25F

/* A run of `order`, with its best split. */
typedef struct {
    uint32_t *first, *end;
    float impurity, gain;
} branch;

static float impurity(float ones, float zeros)
{
    return ones * zeros / fmaxf(ones + zeros, 1e-9F);
}

KL_SIMD static void study(const kl_example *examples, branch *b, kl_rule_node *node)
{
    float all[2] = {0}, high[2][KL_RULE_SIGNALS] = {0};
    for (const uint32_t *at = b->first; at < b->end; at++) {
        const kl_example *example = &examples[*at];
        const float weight = fabsf(example->wish);
        float *sums = high[example->wish > 0];
        all[example->wish > 0] += weight;
        for (int signal = 0; signal < KL_RULE_SIGNALS; signal++)
            sums[signal] += weight * (float)example->signals[signal];
    }
    *node = (kl_rule_node){.value = all[1] > all[0]};
    b->impurity = impurity(all[1], all[0]);
    for (int signal = 0; signal < KL_RULE_SIGNALS; signal++) {
        const float gain = b->impurity - impurity(high[1][signal], high[0][signal]) -
                           impurity(all[1] - high[1][signal], all[0] - high[0][signal]);
        if (gain > b->gain) {
            b->gain = gain;
            node->signal = (uint8_t)signal;
        }
    }
}

/* Tries all triples on one batch of the examples. The place after the last signal is the zero. */
KL_SIMD static void find_terms(const kl_example *examples, size_t count, size_t signals,
                               uint8_t *terms)
{
    kl_block columns[KL_RULE_SIGNALS] = {0}, wanted = {0};
    const int lanes = (int)KL_MIN(count, KL_LANES);
    for (int lane = 0; lane < lanes; lane++) {
        kl_lane_set(&wanted, lane, examples[lane].wish > 0);
        for (size_t signal = 0; signal < signals; signal++)
            kl_lane_set(&columns[signal], lane, examples[lane].signals[signal]);
    }
    terms[0] = terms[1] = terms[2] = KL_RULE_ZERO;
    int best = 0;
    for (size_t a = 0; a < signals; a++)
        for (size_t b = a + 1; b < signals; b++)
            for (size_t c = b + 1; c <= signals; c++) {
                const kl_block misses = wanted ^ columns[a] ^ columns[b] ^ columns[c];
                const int bias = abs(2 * (int)kl_block_count(&misses) - lanes);
                if (bias <= best)
                    continue;
                best = bias;
                terms[0] = (uint8_t)a;
                terms[1] = (uint8_t)b;
                terms[2] = c < signals ? (uint8_t)c : KL_RULE_ZERO;
            }
}

/* Splits the leaf that gains most, until none gains or the tree is full. Returns the share of the
 * impurity that is left. */
static float grow(const kl_example *examples, size_t count, uint32_t *order, kl_rule *rule)
{
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    branch branches[KL_RULE_NODES] = {{order, order + count, 0, 0}};
    study(examples, &branches[0], &rule->nodes[0]);
    float left = branches[0].impurity;
    for (rule->count = 1; rule->count < KL_RULE_NODES;) {
        size_t best = 0;
        for (size_t i = 1; i < rule->count; i++)
            best = branches[i].gain > branches[best].gain ? i : best;
        branch *b = &branches[best];
        if (b->gain <= 0)
            break;
        left -= b->gain;
        uint32_t *middle = b->first;
        for (uint32_t *at = b->first; at < b->end; at++)
            if (!examples[*at].signals[rule->nodes[best].signal]) {
                KL_SWAP(*at, *middle);
                middle++;
            }
        b->gain = 0;
        rule->nodes[best].low = (uint8_t)rule->count;
        branches[rule->count] = (branch){b->first, middle, 0, 0};
        branches[rule->count + 1] = (branch){middle, b->end, 0, 0};
        for (int side = 0; side < 2; side++, rule->count++)
            study(examples, &branches[rule->count], &rule->nodes[rule->count]);
    }
    return left / fmaxf(branches[0].impurity, 1);
}

void kl_rule_fit(kl_example *examples, size_t count, size_t signals, uint32_t *order, kl_rule *rule)
{
    if (grow(examples, count, order, rule) < GOOD_FIT)
        return;
    find_terms(examples, count, signals, rule->terms);
    for (size_t i = 0; i < count; i++)
        for (int term = 0; term < KL_RULE_TERMS; term++)
            examples[i].signals[KL_RULE_SUM] ^= examples[i].signals[rule->terms[term]];
    grow(examples, count, order, rule);
}
