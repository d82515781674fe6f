/* What the structure alone says about each site: the `gnn` attack's answer, and where searches
 * start from. */
#ifndef KL_ATTACKS_PRIOR_H
#define KL_ATTACKS_PRIOR_H

#include "attacks/attack.h"
#include "sites/sites.h"

typedef struct {
    bool known[KL_SITE_KIND_COUNT]; /* the model was trained on such sites */
    bool complete;                  /* the budget let the network run all its rounds */
    uint64_t adaptation_steps;
} kl_prior_report;

/* Writes a calibrated probability for each of the options of `sites`, which were lifted from
 * `problem->locked`; those of a site sum to 1, and none is 0. They are equal within a site of a
 * kind that the model does not know, and everywhere if the budget is spent at the start.
 *
 * The model is the `gnn` at `problem->model_path`. Where `adapt_seconds` and the budget leave room
 * for it to help, the model first trains on the visible part of the netlist, for at most that
 * long. `report` may be NULL. */
kl_status kl_site_prior(const kl_problem *problem, const kl_sites *sites, double adapt_seconds,
                        const kl_budget *budget, float *probabilities, kl_prior_report *report,
                        kl_error *err);

#endif
