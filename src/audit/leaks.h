/* What the netlist alone tells of each site, by the attacks that asked no oracle. */
#ifndef KL_AUDIT_LEAKS_H
#define KL_AUDIT_LEAKS_H

#include "audit/target.h"
#include "sites/sites.h"

enum { KL_MAX_GUESSERS = 16, KL_WORST_LEAKS = 10, KL_CONFIDENCE_BANDS = 5 };

/* A number of guessed sites. `right` counts only where there is a reference key. */
typedef struct {
    size_t sites, right;
    double right_by_chance;
} kl_guesses;

typedef struct {
    const kl_attack *attack;
    const kl_attack_result *result;
    kl_guesses guesses;
} kl_guesser;

/* Follows from the locked netlist alone, so it confirms nothing of the key. */
typedef struct {
    uint32_t site, choice;
    float confidence;  /* the network's, in that choice; 0 where it made none */
    uint32_t guessers; /* a bit for each that made that choice */
} kl_leak;

/* Starts as {0}, must not move, and refers to the audit and the target. */
typedef struct {
    kl_sites sites;
    const uint8_t *reference; /* the designer's key, else a proved one, else NULL */
    kl_guesser guessers[KL_MAX_GUESSERS];
    size_t guesser_count;
    kl_guesses bands[KL_CONFIDENCE_BANDS]; /* the network's guesses, the surest first */
    kl_leak worst[KL_WORST_LEAKS];         /* likewise */
    size_t worst_count;
    kl_attack_result network; /* its run, where the audit had ended before it */
} kl_leaks;

#define KL_LEAKS(name) KL_AUTO(kl_leaks_free) kl_leaks name = {0}

kl_status kl_leaks_find(const kl_target *target, const kl_audit *audit, kl_leaks *leaks,
                        kl_error *err);
void kl_leaks_free(kl_leaks *leaks);

/* The least confidence in a band. */
double kl_confidence_floor(size_t band);

#endif
