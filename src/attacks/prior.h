/* What the structure alone says about each site, for searches to start from. */
#ifndef KL_ATTACKS_PRIOR_H
#define KL_ATTACKS_PRIOR_H

#include "attacks/attack.h"
#include "sites/sites.h"

/* Writes a calibrated probability for each of the options of `sites`, which were lifted from
 * `problem->locked`; those of a site sum to 1, and none is 0. They are equal within a site of a
 * kind that the model was not trained on, and everywhere if the budget is spent at the start.
 *
 * The model is the problem's `gnn`. With `adapt_seconds` above 0 it first trains for at most that
 * long on the visible part of the netlist. */
kl_status kl_site_prior(const kl_problem *problem, const kl_sites *sites, double adapt_seconds,
                        const kl_budget *budget, float *probabilities, kl_error *err);

#endif
