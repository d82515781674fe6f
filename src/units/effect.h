/* What a unit does to a circuit whose other key bits are known, and the search for its own bits. */
#ifndef KL_UNITS_EFFECT_H
#define KL_UNITS_EFFECT_H

#include "sat/solver.h"
#include "units/find.h"

enum { KL_NO_HINT = 2, KL_UNIT_CONFLICTS = 20 * 1000 };

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    const kl_units *units;
    const kl_unit *unit;
    kl_logic stripped; /* the circuit without the unit; it has no key inputs */
    kl_logic change;   /* one output, which is 1 where the unit alters any output of that circuit */
    kl_aig aig;        /* its sources are the key bits */
    kl_solver solver;  /* holds what is known of them */
    kl_lit *map;       /* by node of `change` */
    uint8_t *hints;    /* by key bit: a value to try first, or KL_NO_HINT */
} kl_effect;

#define KL_EFFECT(name) KL_AUTO(kl_effect_free) kl_effect name = {0}

/* Reads the bits of `key` that lie outside the unit. The netlist has no loops. */
kl_status kl_effect_start(const kl_units *units, const kl_unit *unit, const uint8_t *key,
                          const kl_budget *budget, kl_effect *effect, kl_error *err);
void kl_effect_free(kl_effect *effect);

/* Drops all facts and hints. */
void kl_effect_forget(kl_effect *effect);

/* Adds the fact that, under the right key, the unit does or does not act on this input. */
void kl_effect_require(kl_effect *effect, const uint8_t *pattern, bool acts);

/* The same for an input that depends on the key: literals of `effect->aig`. */
void kl_effect_require_at(kl_effect *effect, const kl_lit *inputs, bool acts);

/* Sets the unit's bits of `key` to fit the facts. With `insist` it takes all the hints or fails;
 * otherwise it drops those that stand in the way. */
bool kl_effect_solve(kl_effect *effect, bool insist, uint8_t *key);

/* Whether the unit acts on any input under `key`, and if so on which. */
kl_status kl_effect_find_input(kl_effect *effect, const uint8_t *key, kl_answer *acts,
                               uint8_t *pattern, kl_error *err);

/* Looks for a key under which the unit never acts, as SARLock and Anti-SAT have. */
kl_status kl_effect_silence(kl_effect *effect, uint8_t *key, bool *found, kl_error *err);

#endif
