/* A decision tree over signals, fitted to patterns that each want a 0 or a 1 more or less badly. */
#ifndef KL_ATTACKS_RULE_H
#define KL_ATTACKS_RULE_H

#include "base/memory.h"

enum { KL_RULE_SIGNALS = 192, KL_RULE_NODES = 255 };

/* Two signals that the caller leaves at 0. A tree cannot find a parity one split at a time, so the
 * first becomes the sum of the three signals that tells most; the second lets that be a pair. */
enum { KL_RULE_SUM = KL_RULE_SIGNALS - 2, KL_RULE_ZERO = KL_RULE_SIGNALS - 1, KL_RULE_TERMS = 3 };

typedef struct {
    float wish; /* the errors that a 1 saves over a 0 */
    uint8_t signals[KL_RULE_SIGNALS];
} kl_example;

/* A leaf has no `low`. Otherwise it goes on at `low` where the signal is 0, and at `low + 1`. */
typedef struct {
    uint8_t signal, low;
    bool value;
} kl_rule_node;

typedef struct {
    kl_rule_node nodes[KL_RULE_NODES]; /* the root first, and each before its branches */
    size_t count;
    uint8_t terms[KL_RULE_TERMS]; /* of KL_RULE_SUM */
} kl_rule;

/* The examples use the first `signals` signals. `order` is room for `count` numbers. */
void kl_rule_fit(kl_example *examples, size_t count, size_t signals, uint32_t *order,
                 kl_rule *rule);

#endif
