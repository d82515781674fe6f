#include "sites/sites.h"

void kl_sites_free(kl_sites *sites)
{
    kl_pool_free(&sites->pool);
    *sites = (kl_sites){0};
}

uint32_t kl_site_choice(const kl_sites *sites, size_t site, const uint8_t *key)
{
    const kl_site *s = &sites->sites.at[site];
    uint32_t code = 0;
    for (uint32_t bit = 0; bit < s->bit_count; bit++)
        code |= (uint32_t)key[sites->bits.at[s->first_bit + bit]] << bit;
    return sites->option_of_code.at[s->first_code + code];
}

void kl_site_choose(const kl_sites *sites, size_t site, uint32_t choice, uint8_t *key)
{
    const kl_site *s = &sites->sites.at[site];
    const uint32_t code = kl_site_options(sites, site)[choice].code;
    for (uint32_t bit = 0; bit < s->bit_count; bit++)
        key[sites->bits.at[s->first_bit + bit]] = code >> bit & 1;
}

void kl_sites_choose_best(const kl_sites *sites, const float *scores, uint8_t *key)
{
    for (size_t site = 0; site < sites->sites.count; site++) {
        const float *own = scores + sites->sites.at[site].first_option;
        uint32_t best = 0;
        for (uint32_t option = 1; option < sites->sites.at[site].option_count; option++)
            if (own[option] > own[best])
                best = option;
        kl_site_choose(sites, site, best, key);
    }
}

kl_precision kl_sites_precision(const kl_sites *sites, const uint8_t *key, const uint8_t *true_key)
{
    kl_precision precision = {.total = sites->sites.count};
    for (size_t site = 0; site < sites->sites.count; site++) {
        const kl_site_kind kind = sites->sites.at[site].kind;
        const bool right =
            kl_site_choice(sites, site, key) == kl_site_choice(sites, site, true_key);
        precision.right += right;
        precision.right_of[kind] += right;
        precision.total_of[kind]++;
    }
    return precision;
}

const char *kl_site_kind_name(kl_site_kind kind)
{
    static const char *const names[] = {
        [KL_SITE_GATE] = "gate", [KL_SITE_WIRE] = "wire", [KL_SITE_POLARITY] = "polarity"};
    return names[kind];
}
