/* A netlist set up for measuring: its logic, simulated on one batch of patterns. */
#ifndef KL_LEARN_FEATURES_RIG_H
#define KL_LEARN_FEATURES_RIG_H

#include "learn/features/features.h"
#include "sim/sim.h"

/* The `exhaustive` attack reads the truth table of an output with up to so many inputs. */
enum { KL_TABLE_INPUTS = 20 };

/* An output that the key reaches. */
typedef struct {
    kl_lit lit;
    uint32_t shape;
    float keys;   /* the key bits in its cone */
    float series; /* the most key gates on a path to it */
    float peel;   /* the most key bits that it or an output with fewer of them adds to the rest */
    bool wide;    /* it depends on too many inputs to read its truth table from an oracle */
} kl_locked_output;

typedef struct {
    kl_pool pool;
    kl_random random;
    /* Its sources are numbered by their place in the structure, not as the file declares them. Its
     * loops are cut, and `returns` holds the signal that each loop state stands for. */
    kl_logic logic;
    kl_lit *returns;
    kl_ids gates,
        keyed;      /* the nodes that outputs need, and of those the ones that the key reaches */
    bool *is_keyed; /* by node */
    KL_VECTOR(kl_locked_output) locked;
    kl_block *values, *keys; /* by node; `keys` points at those of the key bits */
    kl_block *traces;        /* by node: see kl_rig_trace */
} kl_rig;

kl_status kl_rig_build(const kl_netlist *netlist, kl_rig *rig, kl_error *err);
void kl_rig_free(kl_rig *rig);

/* Evaluates `nodes`, which is `gates` or, where only the key has changed, `keyed`. */
void kl_rig_simulate(kl_rig *rig, const kl_ids *nodes);

/* Works back through `nodes` to the lanes in which inverting each node inverts an output. Paths are
 * followed one at a time, so reconvergence may be misjudged. */
void kl_rig_trace(kl_rig *rig, const kl_ids *nodes);

/* A loop's signal is carried round at most twice. */
static inline size_t kl_rig_passes(const kl_rig *rig)
{
    return 1 + KL_MIN(rig->logic.states, 2);
}

/* 0 where there is nothing to divide by. */
static inline float kl_ratio(double part, double whole)
{
    return whole > 0 ? (float)(part / whole) : 0;
}

/* The groups of features, in the order in which they must run. Each may mark the rig's pool. */
void kl_measure_shape(kl_rig *rig, float *features);
void kl_measure_signals(kl_rig *rig, float *features);
void kl_measure_key_effects(kl_rig *rig, float *features);

#endif
