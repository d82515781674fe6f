#include "train/locked.h"

#include <math.h>

kl_status kl_locked_copy_make(const kl_netlist *circuit, const char *scheme,
                              const kl_lock_params *params, kl_random *random, kl_locked_copy *copy,
                              kl_error *err)
{
    KL_TRY(kl_netlist_copy(circuit, &copy->netlist, err));
    const kl_budget budget = kl_budget_of(INFINITY, 1);
    kl_locking locking = {.netlist = &copy->netlist,
                          .params = params,
                          .random = random,
                          .budget = &budget,
                          .pool = &copy->pool};
    KL_TRY(kl_lock_find(scheme)->apply(&locking, err));
    copy->key = locking.key.at;
    KL_TRY(kl_netlist_finish(&copy->netlist, err));
    KL_TRY(kl_sites_lift(&copy->netlist, &copy->sites, err));
    return kl_view_build(&copy->netlist, &copy->sites, &copy->pool, &copy->view, err);
}

void kl_locked_copy_free(kl_locked_copy *copy)
{
    kl_sites_free(&copy->sites);
    kl_netlist_free(&copy->netlist);
    kl_pool_free(&copy->pool);
}
