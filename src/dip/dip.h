/* The loop that all attacks by distinguishing inputs (DIPs) share.
 *
 * It keeps one candidate key and one formula of the keys that fit the oracle's answers. Simulation
 * refutes the candidate where it can, since that is cheap. Only then is the solver asked for an
 * input on which the candidate and another fitting key differ. Where there is none, all fitting
 * keys act alike, and the right key is among them. */
#ifndef KL_DIP_DIP_H
#define KL_DIP_DIP_H

#include "dip/bank.h"
#include "dip/keyspace.h"

typedef struct {
    kl_pool pool;
    const kl_budget *budget;
    kl_logic logic;
    kl_keyspace space;
    kl_bank bank;
    uint8_t *key;          /* the candidate */
    uint64_t observations; /* patterns folded into the formula */
    uint64_t dips;         /* those of them that the solver found */
    uint64_t next_probe;   /* at this many DIPs, look again for key bits that are implied */
    bool fitted;           /* a candidate has fitted all outputs once */
    bool keeps_symmetry;   /* set before the start where keys are told apart by more than their
                              function */
    bool out_of_queries;

    float *cone_bits; /* about how many key bits reach each output */
    uint8_t *rival, *pattern, *answer;
    bool *chosen;
} kl_dip;

#define KL_DIP(name) KL_AUTO(kl_dip_free) kl_dip name = {0}

/* `key` holds the first candidate, and then each later one. */
kl_status kl_dip_start(kl_dip *dip, const kl_netlist *locked, kl_allowance allowance, uint64_t seed,
                       const kl_budget *budget, uint8_t *key, kl_error *err);
void kl_dip_free(kl_dip *dip);

/* Keeps the keys under which no loop is left. */
kl_status kl_dip_forbid_loops(kl_dip *dip, const kl_netlist *locked, kl_error *err);

/* Where `key` errs on the bank, at an output whose cone has at most that many key bits, rules it
 * out of the formula and returns true. */
bool kl_dip_refute(kl_dip *dip, const uint8_t *key, float cone_limit);

/* Changes the candidate until it fits the formula and the bank. KL_NO means that no key does. */
kl_answer kl_dip_fit(kl_dip *dip);

/* Asks the oracle about `dip->pattern` and adds its answer to the formula. */
kl_status kl_dip_ask(kl_dip *dip, bool *candidate_errs, kl_error *err);

/* Finds and asks about DIPs, up to `limit` of them or until one refutes the candidate, which must
 * fit. `*found` is KL_NO where there is none left. */
kl_status kl_dip_distinguish(kl_dip *dip, uint64_t limit, kl_answer *found, kl_error *err);

/* The same for one input that rules out at least two keys, whatever the oracle answers. */
kl_status kl_dip_distinguish_twice(kl_dip *dip, kl_answer *found, kl_error *err);

/* Settles the key bits on which all fitting keys agree with the candidate, which must fit. */
void kl_dip_probe_bits(kl_dip *dip, float cone_limit);

/* Fixes key bits whose effect other bits can undo. `logic` is the circuit under the settled bits.
 * The candidate may no longer fit afterwards. */
void kl_dip_break_symmetry(kl_dip *dip, const kl_logic *logic);

#endif
