#include "attacks/scored_sites.h"

kl_status kl_scored_sites_lift(const kl_netlist *locked, kl_scored_sites *scored, kl_error *err)
{
    const kl_sites *sites = &scored->sites;
    KL_TRY(kl_sites_lift(locked, &scored->sites, err));
    scored->scores = KL_NEW(&scored->pool, float, sites->options.count);
    if (!scored->scores)
        return kl_no_memory(err);
    for (size_t option = 0; option < sites->options.count; option++)
        scored->scores[option] = -1;
    for (size_t site = 0; site < sites->sites.count; site++)
        scored->count_of[sites->sites.at[site].kind]++;
    return kl_view_build(locked, sites, &scored->pool, &scored->view, err);
}

void kl_scored_sites_free(kl_scored_sites *scored)
{
    kl_sites_free(&scored->sites);
    kl_pool_free(&scored->pool);
}

static bool is_scored(const kl_scored_sites *scored, uint32_t site)
{
    return site != KL_NONE && scored->scores[scored->sites.sites.at[site].first_option] >= 0;
}

kl_status kl_scored_sites_conclude(const kl_scored_sites *scored, size_t expected,
                                   kl_attack_result *result)
{
    const kl_sites *sites = &scored->sites;
    size_t decided = 0;
    for (uint32_t site = 0; site < sites->sites.count; site++)
        decided += is_scored(scored, site);
    for (size_t bit = 0; bit < sites->key_count; bit++)
        result->undecided[bit] = !is_scored(scored, sites->site_of_bit[bit]);
    kl_sites_choose_best(sites, scored->scores, result->key);
    result->has_key = true;
    return kl_attack_conclude(result, decided < expected ? KL_TIMEOUT : KL_GUESSED,
                              "guessed %zu of %zu sites", decided, sites->sites.count);
}
