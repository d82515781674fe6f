/* What a decision tree knows of a netlist: a row of numbers, measured in linear time with no oracle
 * and no key. Names do not enter, and neither does the order of lines where there is no loop. */
#ifndef KL_LEARN_FEATURES_FEATURES_H
#define KL_LEARN_FEATURES_FEATURES_H

#include "netlist/netlist.h"

typedef enum {
#define KL_FEATURE(id, name, unit, meaning) KL_F_##id,
#include "learn/features/list.h"
#undef KL_FEATURE
    KL_FEATURE_COUNT,

    /* MADELINE's own features are the first so many. */
    KL_PAPER_FEATURES = KL_F_KEY_BITS + 1,
    /* Those from here on do not depend on the kinds of gates that spell the logic. */
    KL_FIRST_FUNCTIONAL_FEATURE = KL_F_INPUTS,
    /* The first so many describe any circuit. The rest are 0 where there is no key. */
    KL_CIRCUIT_FEATURES = KL_F_LOOPS + 1,
} kl_feature_id;

typedef struct {
    const char *name, *meaning;
    bool share; /* from 0 to 1; otherwise a count or a mean of counts */
} kl_feature;

extern const kl_feature kl_features[KL_FEATURE_COUNT];

/* Every value is finite, and the same at each call. */
kl_status kl_features_measure(const kl_netlist *netlist, float features[KL_FEATURE_COUNT],
                              kl_error *err);

#endif
