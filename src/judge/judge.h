/* Scores recovered circuits. The judge alone may open the original, and hands nothing back to an
 * attack. */
#ifndef KL_JUDGE_JUDGE_H
#define KL_JUDGE_JUDGE_H

#include "oracle/oracle.h"
#include "sat/solver.h"

enum { KL_JUDGED_PATTERNS = 1 << 16 };

typedef struct {
    kl_answer equivalent;
    double error_rate;       /* share of patterns with any wrong output */
    double hamming_distance; /* share of wrong output bits */
    double locked_distance;  /* the same over the outputs that a key input reaches */
    size_t patterns; /* fewer than KL_JUDGED_PATTERNS only where a slow oracle ran out of time */
    bool beyond_any_key; /* an output that no key input reaches is wrong */
} kl_judgement;

/* Serves one thread at a time. */
typedef struct {
    kl_pool pool;
    const kl_netlist *locked;
    kl_oracle *oracle;
    const kl_logic *original; /* NULL where the oracle is a command: the judge can only sample */
    uint64_t seed;
    bool *locked_outputs;
    size_t locked_output_count;
    kl_block *answers; /* a command's, kept so that it is asked once */
    size_t answered;
} kl_judge;

#define KL_JUDGE(name) KL_AUTO(kl_judge_free) kl_judge name = {0}

/* The arguments must outlive the judge. */
kl_status kl_judge_start(kl_judge *judge, const kl_netlist *locked, kl_oracle *oracle,
                         const kl_logic *original, uint64_t seed, kl_error *err);
void kl_judge_free(kl_judge *judge);

/* Has a command answer one more batch of the judge's patterns, and more while the budget lasts. A
 * judgement uses those answered so far. Does nothing where the oracle is a netlist. */
kl_status kl_judge_gather(kl_judge *judge, const kl_budget *budget, kl_error *err);

/* How many patterns a judgement would now use. */
size_t kl_judge_patterns(const kl_judge *judge);

/* Judges `netlist` under `key`: the locked netlist, or with a key of NULL a recovered one with the
 * same scan ports. A spent budget leaves equivalence undecided. */
kl_status kl_judge_circuit(kl_judge *judge, const kl_netlist *netlist, const uint8_t *key,
                           const kl_budget *budget, kl_judgement *judgement, kl_error *err);

typedef struct {
    double *shares;  /* the caller's zeroed room: for each output, how often it is wrong */
    size_t patterns; /* 0 where a command has answered none */
} kl_output_errors;

/* As above, output by output and with no proof. With a key of NULL, a locked netlist runs under
 * random keys. A spent budget ends the sampling after some thousand patterns. */
kl_status kl_judge_outputs(kl_judge *judge, const kl_netlist *netlist, const uint8_t *key,
                           const kl_budget *budget, kl_output_errors *errors, kl_error *err);

/* An equivalent circuit beats all others; then the lower Hamming distance wins. */
bool kl_judgement_better(const kl_judgement *candidate, const kl_judgement *best);

#endif
