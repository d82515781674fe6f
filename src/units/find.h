/* Finds point-function locks by structure. A unit is a block of logic that compares key bits with
 * signals of the circuit, and that falls away, key bits and all, once one net is tied off. */
#ifndef KL_UNITS_FIND_H
#define KL_UNITS_FIND_H

#include "sim/probe.h"

enum { KL_MIN_UNIT_BITS = 4, KL_MAX_UNITS = 4 };

typedef struct {
    kl_lit flip;     /* in the probe; tied to 0, it removes the unit */
    kl_lit perturb;  /* tied to 0 as well unless it is KL_FALSE, as it is at first */
    bool *bits;      /* by key bit: whether it falls away */
    size_t compared; /* those of them that are compared with a signal that stays */
    size_t gates;    /* that fall away */
    bool doubtful;   /* so small that it may be an honest decoder behind key gates */
} kl_unit;

/* Starts as {0}. */
typedef struct {
    kl_probe probe;
    uint32_t *partners;       /* by key bit: the node that it is compared with, or 0 */
    bool *has_net;            /* by node: whether a gate of the netlist computes it */
    kl_unit at[KL_MAX_UNITS]; /* rival readings of the netlist, the likeliest first */
    size_t count;
} kl_units;

/* Takes linear time. Finding none is no error. */
kl_status kl_units_find(const kl_netlist *locked, kl_units *units, kl_error *err);
void kl_units_free(kl_units *units);

/* Looks for the comparator that strips what the unit restores: a seldom active net over the same
 * inputs. `*perturb` is KL_FALSE where there is none, and `*keyed` tells if key bits reach it. */
kl_status kl_unit_find_perturb(const kl_units *units, const kl_unit *unit, kl_lit *perturb,
                               bool *keyed, kl_error *err);

/* Fills the empty `stripped` with the netlist without the unit. It keeps all key inputs. */
kl_status kl_unit_remove(const kl_netlist *locked, const kl_units *units, const kl_unit *unit,
                         kl_netlist *stripped, kl_error *err);

#endif
