/* The frame of an attack that gives each option of each site a likelihood. */
#ifndef KL_ATTACKS_SCORED_SITES_H
#define KL_ATTACKS_SCORED_SITES_H

#include "attacks/attack.h"
#include "sites/view.h"

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    kl_sites sites;
    kl_view view;
    float *scores; /* indexed as the sites' options are; negative until scored */
    size_t count_of[KL_SITE_KIND_COUNT];
} kl_scored_sites;

#define KL_SCORED_SITES(name) KL_AUTO(kl_scored_sites_free) kl_scored_sites name = {0}

kl_status kl_scored_sites_lift(const kl_netlist *locked, kl_scored_sites *scored, kl_error *err);
void kl_scored_sites_free(kl_scored_sites *scored);

/* Makes the best options the key, and abstains on the bits outside the scored sites. The outcome
 * is a time-out where fewer than `expected` sites were scored. */
kl_status kl_scored_sites_conclude(const kl_scored_sites *scored, size_t expected,
                                   kl_attack_result *result);

#endif
