#include "attacks/rule.h"

#include <math.h>
#include <stdlib.h>

#include "sim/block.h"

/* A tree that leaves less of the impurity than this is not missing a parity. */
#define GOOD_FIT 0.25F

/* The best of all signals reaches about this by chance. */
#define LEAST_CHI_SQUARE 8

/* The weights of some examples that want a 0 and a 1: in all, and where each signal is 1. */
typedef struct {
    float all[2], high[2][KL_RULE_SIGNALS];
} tally;

/* A run of `order`, with its best split. */
typedef struct {
    uint32_t *first, *end;
    float impurity, gain;
    tally *weights;
} branch;

static float impurity(float ones, float zeros)
{
    return ones * zeros / (ones + zeros + 1e-9F);
}

KL_SIMD static void weigh(const kl_example *examples, const branch *b)
{
    tally t = {0};
    for (const uint32_t *at = b->first; at < b->end; at++) {
        const kl_example *example = &examples[*at];
        const float weight = fabsf(example->wish);
        float *sums = t.high[example->wish > 0];
        t.all[example->wish > 0] += weight;
        for (int signal = 0; signal < KL_RULE_SIGNALS; signal++)
            sums[signal] += weight * (float)example->signals[signal];
    }
    *b->weights = t;
}

static void take_away(tally *whole, const tally *part)
{
    for (int side = 0; side < 2; side++) {
        whole->all[side] -= part->all[side];
        for (int signal = 0; signal < KL_RULE_SIGNALS; signal++)
            whole->high[side][signal] -= part->high[side][signal];
    }
}

KL_SIMD static void choose_split(branch *b, kl_rule_node *node)
{
    const tally *t = b->weights;
    *node = (kl_rule_node){.value = t->all[1] > t->all[0]};
    b->impurity = impurity(t->all[1], t->all[0]);
    float left[KL_RULE_SIGNALS];
    for (int signal = 0; signal < KL_RULE_SIGNALS; signal++)
        left[signal] = impurity(t->high[1][signal], t->high[0][signal]) +
                       impurity(t->all[1] - t->high[1][signal], t->all[0] - t->high[0][signal]);
    for (int signal = 0; signal < KL_RULE_SIGNALS; signal++)
        if (b->impurity - left[signal] > b->gain) {
            b->gain = b->impurity - left[signal];
            node->signal = (uint8_t)signal;
        }
    if (b->gain * (float)(b->end - b->first) < LEAST_CHI_SQUARE * b->impurity)
        b->gain = 0;
}

/* Only the smaller half is weighed, into `spare`: the other is what that leaves of the whole. */
static void split(const kl_example *examples, const branch *b, uint8_t signal, tally *spare,
                  branch *halves)
{
    uint32_t *middle = b->first;
    for (uint32_t *at = b->first; at < b->end; at++) {
        const bool low = !examples[*at].signals[signal];
        KL_SWAP(*at, *middle);
        middle += low;
    }
    halves[0] = (branch){b->first, middle, .weights = b->weights};
    halves[1] = (branch){middle, b->end, .weights = b->weights};
    branch *smaller = &halves[middle - b->first > b->end - middle];
    smaller->weights = spare;
    weigh(examples, smaller);
    take_away(b->weights, spare);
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
    tally tallies[KL_RULE_NODES / 2 + 1];
    branch branches[KL_RULE_NODES] = {{order, order + count, .weights = tallies}};
    weigh(examples, &branches[0]);
    choose_split(&branches[0], &rule->nodes[0]);
    float left = branches[0].impurity;
    for (rule->count = 1; rule->count < KL_RULE_NODES;) {
        size_t best = 0;
        for (size_t i = 1; i < rule->count; i++)
            best = branches[i].gain > branches[best].gain ? i : best;
        branch *b = &branches[best];
        if (b->gain <= 0)
            break;
        left -= b->gain;
        b->gain = 0;
        rule->nodes[best].low = (uint8_t)rule->count;
        split(examples, b, rule->nodes[best].signal, &tallies[rule->count / 2 + 1],
              &branches[rule->count]);
        for (int side = 0; side < 2; side++, rule->count++)
            choose_split(&branches[rule->count], &rule->nodes[rule->count]);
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
