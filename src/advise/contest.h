/* Locks a circuit with each candidate and audits them in rounds, so that the time goes to those
 * that have held so far. */
#ifndef KL_ADVISE_CONTEST_H
#define KL_ADVISE_CONTEST_H

#include "advise/recommend.h"

typedef struct {
    kl_advice advice;
    const kl_lock *lock;
    double scale; /* from 0 to 1 */
    bool dropped; /* it does not fit the circuit, or comes out as another size of its scheme did */
    bool made;    /* it has been locked, and not dropped */
    unsigned audits;
    kl_locked locked;
    uint8_t *best_key; /* that an attack has found so far */
    char reason[512];
} kl_entrant;

typedef struct {
    const kl_netlist *original;
    const uint8_t *earlier_key;
    const kl_recommend_options *options;
    kl_entrant *entrants; /* in the order in which to try them */
    size_t count;
} kl_contest;

/* Leaves a locked netlist in the best entrant, and perhaps in others. */
kl_status kl_contest_run(kl_contest *contest, const kl_budget *budget, kl_error *err);

/* Frees the entrants' netlists. */
void kl_contest_free(kl_contest *contest);

/* Whether `a` ranks before `b`. */
bool kl_advice_beats(const kl_advice *a, const kl_advice *b);

/* NULL where none was measured. */
kl_entrant *kl_contest_leader(const kl_contest *contest);

#endif
