#include "audit/leaks.h"

#include <string.h>

#define NETWORK "gnn"
#define NETWORK_SECONDS 3

/* A round of the network cannot be cut short, and takes about that long on this many gates. */
enum { MAX_NETWORK_GATES = 150 * 1000 };

double kl_confidence_floor(size_t band)
{
    static const double floors[KL_CONFIDENCE_BANDS] = {0.99, 0.9, 0.75, 0.6, 0};
    return floors[band];
}

void kl_leaks_free(kl_leaks *leaks)
{
    kl_sites_free(&leaks->sites);
    kl_attack_result_free(&leaks->network);
}

static const uint8_t *reference_key(const kl_target *target, const kl_audit *audit)
{
    const kl_trial *trial = audit->best_key;
    const bool proved = trial && !trial->circuit_is_best && trial->result.outcome == KL_PROVED;
    return target->key ? target->key : proved ? audit->key : NULL;
}

static void add_guesser(kl_leaks *leaks, const kl_attack *attack, const kl_attack_result *result)
{
    if (result->has_key && leaks->guesser_count < KL_MAX_GUESSERS)
        leaks->guessers[leaks->guesser_count++] = (kl_guesser){attack, result, {0}};
}

/* An audit ends at the first proved key, which may be before the network has had its say. */
static kl_status add_network(const kl_target *target, const kl_audit *audit, kl_leaks *leaks,
                             kl_error *err)
{
    const kl_attack *network = kl_attack_find(NETWORK);
    const kl_trial *trial = audit->trials, *end = trial + audit->trial_count;
    while (trial < end && trial->attack != network)
        trial++;
    const bool may_run = !audit->interrupted && target->locked->order.count <= MAX_NETWORK_GATES;
    if (trial < end && (trial->result.outcome != KL_TIMEOUT || !may_run)) {
        add_guesser(leaks, network, &trial->result);
    } else if (may_run) {
        const kl_problem problem = {
            .locked = target->locked, .model_path = audit->model_path, .seed = audit->seed};
        const kl_budget budget = kl_budget_of(NETWORK_SECONDS, audit->threads);
        KL_TRY(kl_attack_run(network, &problem, &budget, &leaks->network, err));
        add_guesser(leaks, network, &leaks->network);
    }
    return KL_OK;
}

static bool guesses_from_structure(const kl_trial *trial)
{
    const kl_attack *attack = trial->attack;
    return !attack->needs_oracle && !trial->result.queries && strcmp(attack->name, "random") != 0 &&
           strcmp(attack->name, NETWORK) != 0;
}

static bool decides(const kl_attack_result *result, const kl_sites *sites, const kl_site *site)
{
    for (uint32_t bit = 0; bit < site->bit_count; bit++)
        if (result->undecided[sites->bits.at[site->first_bit + bit]])
            return false;
    return true;
}

static void count_guess(kl_guesses *guesses, const kl_site *site, bool right)
{
    guesses->sites++;
    guesses->right += right;
    guesses->right_by_chance += 1.0 / site->option_count;
}

/* The first guesser that decides the site names the choice, and the others may second it. */
static kl_leak examine(kl_leaks *leaks, uint32_t index)
{
    const kl_sites *sites = &leaks->sites;
    const kl_site *site = &sites->sites.at[index];
    kl_leak leak = {.site = index};
    for (size_t i = 0; i < leaks->guesser_count; i++) {
        const kl_attack_result *result = leaks->guessers[i].result;
        if (!decides(result, sites, site))
            continue;
        const uint32_t choice = kl_site_choice(sites, index, result->key);
        const bool right =
            leaks->reference && choice == kl_site_choice(sites, index, leaks->reference);
        count_guess(&leaks->guessers[i].guesses, site, right);
        leak.choice = leak.guessers ? leak.choice : choice;
        leak.guessers |= (uint32_t)(choice == leak.choice) << i;
        if (i || !result->confidence)
            continue;
        leak.confidence = result->confidence[sites->bits.at[site->first_bit]];
        size_t band = 0;
        while (leak.confidence < kl_confidence_floor(band))
            band++;
        count_guess(&leaks->bands[band], site, right);
    }
    return leak;
}

static bool is_worse(const kl_leak *a, const kl_leak *b)
{
    return a->confidence != b->confidence
               ? a->confidence > b->confidence
               : __builtin_popcount(a->guessers) > __builtin_popcount(b->guessers);
}

static void keep_if_worst(kl_leaks *leaks, kl_leak leak)
{
    for (size_t i = 0; i < leaks->worst_count; i++)
        if (is_worse(&leak, &leaks->worst[i]))
            KL_SWAP(leak, leaks->worst[i]);
    if (leaks->worst_count < KL_WORST_LEAKS)
        leaks->worst[leaks->worst_count++] = leak;
}

kl_status kl_leaks_find(const kl_target *target, const kl_audit *audit, kl_leaks *leaks,
                        kl_error *err)
{
    KL_TRY(kl_sites_lift(target->locked, &leaks->sites, err));
    leaks->reference = reference_key(target, audit);
    if (!leaks->sites.sites.count)
        return KL_OK;
    KL_TRY(add_network(target, audit, leaks, err));
    for (const kl_trial *trial = audit->trials; trial < audit->trials + audit->trial_count; trial++)
        if (guesses_from_structure(trial))
            add_guesser(leaks, trial->attack, &trial->result);
    for (uint32_t site = 0; site < leaks->sites.sites.count; site++) {
        const kl_leak leak = examine(leaks, site);
        if (leak.guessers)
            keep_if_worst(leaks, leak);
    }
    return KL_OK;
}
