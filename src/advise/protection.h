/* A locked netlist that `harden` tried, with the worst that any audit of it showed. */
#ifndef KL_ADVISE_PROTECTION_H
#define KL_ADVISE_PROTECTION_H

#include "advise/recipes.h"
#include "audit/audit.h"

typedef struct {
    const kl_recipe *recipe;
    size_t key_bits;
    double area_overhead, depth_overhead;
    kl_verdict verdict;
    kl_judgement judgement; /* of the best circuit, where `attack` is not NULL */
    const char *attack;     /* that found it */
    kl_judgement best_key;  /* of no patterns where no key was judged */
    double seconds;         /* of its longest audit */
    /* The circuit that the verdict rests on. The best one is nearer, but may err more often. */
    kl_judgement decisive;
    const char *decisive_attack;
} kl_protection;

/* What an earlier audit recovered stays recovered, but its `resisted` does not stand in for this
 * one's. Returns whether the verdict is now this audit's. */
bool kl_protection_take_audit(kl_protection *p, const kl_audit *audit);

/* The same for a circuit that an attack recovered outside an audit. */
void kl_protection_take_circuit(kl_protection *p, const char *attack, const kl_judgement *circuit);

/* Whether an attack found a working key. */
bool kl_protection_opened(const kl_protection *p);

bool kl_protection_holds_better(const kl_protection *a, const kl_protection *b);

#endif
