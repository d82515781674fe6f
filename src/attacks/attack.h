/* An attack is one file in attacks/table/, NAME.c, that defines `const kl_attack kl_attack_NAME`.
 * The build writes its row into the table, which lookup, help, the audit and the common tests
 * walk. */
#ifndef KL_ATTACKS_ATTACK_H
#define KL_ATTACKS_ATTACK_H

#include "base/budget.h"
#include "netlist/netlist.h"

typedef struct kl_oracle kl_oracle;

/* All that an attacker has. It holds no original netlist and no true key. A key is an array of
 * 0s and 1s in the order of `locked->keys`. */
typedef struct {
    const kl_netlist *locked;
    kl_oracle *oracle;               /* NULL where there is none */
    const uint8_t *start_key;        /* may be NULL */
    const kl_netlist *start_circuit; /* one that an attack recovered with no key; may be NULL */
    const char *model_path;          /* NULL for the shipped weights */
    uint64_t seed;
    bool patient;         /* the user named a time, so an attack may spend it on small gains */
    uint64_t max_queries; /* 0 for no limit */
    /* Takes a promising key before the attack ends, and tells it nothing. May be NULL. */
    void (*offer)(void *context, const uint8_t *key);
    void *context;
} kl_problem;

enum { KL_FIRST_SEARCH_RANK = 50 };

/* Of an audit's time. The rest lets a late `sat` notice an oracle that no key fits. */
#define KL_SEARCH_SHARE 0.97

/* The cause to give, as bad input, where the oracle's answers rule out every key. */
#define KL_NO_KEY_FITS                                                                          \
    "no key makes it agree with the oracle; check that the two belong together, and how their " \
    "ports are paired"

typedef enum {
    KL_FAILED,         /* ran to its end and found nothing */
    KL_NOT_APPLICABLE, /* `note` says why */
    KL_TIMEOUT,
    KL_GUESSED,     /* a key with no oracle behind it */
    KL_APPROXIMATE, /* agrees with the oracle as far as it was asked */
    KL_PROVED,      /* a solver showed that every key that fits the answers acts as this one */
} kl_outcome;

typedef struct {
    kl_pool pool;
    kl_outcome outcome;
    uint8_t *key;       /* zeroed room for a key, provided by kl_attack_run */
    bool has_key;       /* `key` is the best so far, also after a time-out */
    bool *undecided;    /* zeroed; marks key bits on which an oracle-less attack abstains */
    float *confidence;  /* NULL, or for each key bit the calibrated chance that its site is right */
    kl_netlist circuit; /* recovered with no key, if it has outputs; scan ports as in `locked` */
    uint64_t queries;   /* patterns put to the oracle */
    uint64_t iterations;
    double seconds;
    char note[256]; /* one line for the user, which never holds key bits */
} kl_attack_result;

typedef struct {
    const char *name, *summary;
    bool needs_oracle;
    /* The audit starts attacks by rising rank, and gives each at most this share of its core
     * time. It leaves out rank 0. Quick looks rank below KL_FIRST_SEARCH_RANK. */
    unsigned audit_rank;
    double audit_share;
    size_t audit_max_bits; /* with a longer key it comes after all others; 0 for no limit */
    bool last_resort;      /* where there is an oracle it comes after all others */
    bool parallel;         /* the audit gives it every core that no other search holds */
    /* Of rank 0, but follows the searches of an audit that is not yet `unsafe`, from their key. */
    bool closing;
    /* Running out of budget is an outcome, not an error. Uses at most `budget->threads` threads,
     * and may run beside other attacks. */
    kl_status (*run)(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err);
} kl_attack;

/* In alphabetical order; NULL past the end. */
const kl_attack *kl_attack_at(size_t index);

/* NULL for an unknown name. */
const kl_attack *kl_attack_find(const char *name);

/* Runs and times one attack. `result` starts as {0}; free it also after a failure. */
kl_status kl_attack_run(const kl_attack *attack, const kl_problem *problem, const kl_budget *budget,
                        kl_attack_result *result, kl_error *err);
void kl_attack_result_free(kl_attack_result *result);

/* Sets the outcome and the note, and returns KL_OK. */
kl_status kl_attack_conclude(kl_attack_result *result, kl_outcome outcome, const char *format, ...)
    KL_PRINTF(3);

const char *kl_outcome_name(kl_outcome outcome);

#endif
