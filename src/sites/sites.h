/* A locked netlist seen as choices. A site is a place where a few key bits, which act nowhere
 * else, decide which net a root net repeats. Sites are found by structure alone. */
#ifndef KL_SITES_SITES_H
#define KL_SITES_SITES_H

#include "netlist/netlist.h"

enum { KL_MAX_SITE_BITS = 6, KL_MAX_OPTIONS = 1 << KL_MAX_SITE_BITS };

typedef enum {
    KL_SITE_GATE,     /* the options are different gates over the same pins */
    KL_SITE_WIRE,     /* the options are drivers: a camouflaged pin, or a MUX lock */
    KL_SITE_POLARITY, /* one net and its complement: an XOR or XNOR key gate */
    KL_SITE_KIND_COUNT,
} kl_site_kind;

/* Under this option the root equals `net ^ inverted`, in every kind of site. A tie is a net of
 * kind KL_CONST0 or KL_CONST1. */
typedef struct {
    kl_net net;
    kl_kind kind; /* the root's function of the site's pins; KL_BUF or KL_NOT in a wire site */
    bool inverted;
    uint8_t code; /* selects it: bit i is the value of the site's key bit i */
} kl_site_option;

typedef struct {
    kl_site_kind kind;
    kl_net root;
    uint32_t first_bit, bit_count;       /* in `bits` */
    uint32_t first_option, option_count; /* in `options`; two or more, all distinct */
    uint32_t first_code;                 /* in `option_of_code`, which has 1 << bit_count entries */
    uint32_t first_pin, pin_count;       /* in `pins`: what a gate or polarity site reads */
} kl_site;

/* Starts as {0}. Sites follow the netlist's `order` of their roots. */
typedef struct {
    kl_pool pool;
    size_t key_count;
    KL_VECTOR(kl_site) sites;
    KL_VECTOR(kl_site_option) options;
    kl_ids bits; /* places in the key */
    kl_ids pins;
    KL_VECTOR(uint8_t) option_of_code;
    uint32_t *site_of_bit; /* for each key bit; KL_NONE for a plain one, which fits no site */
    uint32_t *site_of_net; /* for each net, the site whose root it is, or KL_NONE */
    /* For each net, whether only a site's root needs it: the site's key inputs, the rest of its
     * multiplexer, and the alternative gates of a gate site. */
    bool *inner;
} kl_sites;

#define KL_SITES(name) KL_AUTO(kl_sites_free) kl_sites name = {0}

/* Takes linear time, and accepts loops. Finding no site is no error. */
kl_status kl_sites_lift(const kl_netlist *locked, kl_sites *sites, kl_error *err);
void kl_sites_free(kl_sites *sites);

static inline const kl_site_option *kl_site_options(const kl_sites *sites, size_t site)
{
    return sites->options.at + sites->sites.at[site].first_option;
}

/* The site whose root `net` is, or NULL. */
static inline const kl_site *kl_site_at(const kl_sites *sites, kl_net net)
{
    const uint32_t site = sites->site_of_net[net];
    return site == KL_NONE ? NULL : &sites->sites.at[site];
}

/* The option, counted from 0 within the site, that `key` selects. */
uint32_t kl_site_choice(const kl_sites *sites, size_t site, const uint8_t *key);

/* Sets the site's bits of `key` so that they select `choice`. */
void kl_site_choose(const kl_sites *sites, size_t site, uint32_t choice, uint8_t *key);

/* Chooses in each site the option of highest score; `scores` is indexed as `options` is. */
void kl_sites_choose_best(const kl_sites *sites, const float *scores, uint8_t *key);

/* Precision is right / total. Two codes that select one option count as the same choice. */
typedef struct {
    size_t right, total;
    size_t right_of[KL_SITE_KIND_COUNT], total_of[KL_SITE_KIND_COUNT];
} kl_precision;

kl_precision kl_sites_precision(const kl_sites *sites, const uint8_t *key, const uint8_t *true_key);

/* "gate", "wire" or "polarity". */
const char *kl_site_kind_name(kl_site_kind kind);

#endif
