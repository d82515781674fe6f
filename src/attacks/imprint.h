/* What synthesis would make of a netlist with one key bit at 1, less what it would make of it with
 * the bit at 0. Constants are propagated and dead logic is dropped only as far as the bit reaches,
 * so a bit costs microseconds where two runs of a synthesis tool would cost seconds. */
#ifndef KL_ATTACKS_IMPRINT_H
#define KL_ATTACKS_IMPRINT_H

#include "attacks/attack.h"

typedef enum {
    KL_IMPRINT_GATES,     /* that are left; all the others count what is lost */
    KL_IMPRINT_CONSTANTS, /* gates that turn constant */
    KL_IMPRINT_DANGLING,  /* gates that nothing reads any more */
    KL_IMPRINT_INPUTS,    /* inputs and key bits that nothing reads any more */
    KL_IMPRINT_WIRES,     /* gates that turn into a wire or an inverter */
    KL_IMPRINT_INVERTERS, /* inverted pins that those save */
    KL_IMPRINT_DEPTH,     /* levels that those save */
    KL_IMPRINT_FANOUT,    /* the readers of the nets that lose one */
    KL_IMPRINT_SIZE,
} kl_imprint_part;

/* Each part is compressed by a signed logarithm, so that a few large cones do not drown the rest.
 */
typedef struct {
    float parts[KL_IMPRINT_SIZE];
} kl_imprint;

/* Sets `*imprints` to one for each key bit. Those that the budget did not reach are zero. */
kl_status kl_imprints_take(const kl_netlist *locked, const kl_budget *budget, kl_pool *pool,
                           kl_imprint **imprints, kl_error *err);

/* Above 0 where the bit looks like a 1. */
float kl_imprint_score(const kl_imprint *imprint, const kl_imprint *weights);

/* Concludes an attack that has set `key` and `undecided` bit by bit. */
kl_status kl_conclude_bitwise(const kl_problem *problem, const kl_budget *budget,
                              kl_attack_result *result);

#endif
