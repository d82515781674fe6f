/* Alaql, Forte and Bhunia, AsianHOST 2019. Weighs each part of a key bit's imprint by what it says
 * in locks with known keys. Those are made here, by locking a guess at the original in the way that
 * each bit's site suggests. */
#include <math.h>

#include "attacks/imprint.h"
#include "locks/run.h"
#include "netlist/simplify.h"
#include "sites/sites.h"

enum { SAMPLES = 2000, MAX_DRAFTS = 32, STEPS = 100 };

#define DECAY 0.01F
#define MARGIN 0.1F /* in log-odds; the attack abstains within it */

typedef enum { POLARITY, TWO_WIRES, MANY_WIRES, GATE, PLAIN, FAMILY_COUNT } family;

typedef KL_VECTOR(kl_imprint) samples; /* each signed so that the right answer is 1 */

static family family_of(const kl_sites *sites, size_t bit)
{
    if (sites->site_of_bit[bit] == KL_NONE)
        return PLAIN;
    const kl_site *site = &sites->sites.at[sites->site_of_bit[bit]];
    if (site->kind == KL_SITE_WIRE)
        return site->option_count == 2 ? TWO_WIRES : MANY_WIRES;
    return site->kind == KL_SITE_GATE ? GATE : POLARITY;
}

static kl_status add_samples(const kl_locked *locked, const kl_budget *budget, kl_pool *pool,
                             samples *known, kl_error *err)
{
    kl_imprint *imprints;
    KL_TRY(kl_imprints_take(&locked->netlist, budget, pool, &imprints, err));
    for (size_t bit = 0; bit < locked->added_bits && known->count < SAMPLES; bit++) {
        for (size_t part = 0; !locked->key[bit] && part < KL_IMPRINT_SIZE; part++)
            imprints[bit].parts[part] *= -1;
        KL_PUSH(pool, *known, imprints[bit]);
    }
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

/* Logistic regression through the origin. */
static kl_imprint fit(samples known)
{
    kl_imprint weights = {0}, scale = {0};
    for (size_t i = 0; i < known.count; i++)
        for (size_t part = 0; part < KL_IMPRINT_SIZE; part++)
            scale.parts[part] += known.at[i].parts[part] * known.at[i].parts[part];
    for (int step = 0; step < STEPS && known.count; step++) {
        kl_imprint slope = {0};
        for (size_t i = 0; i < known.count; i++) {
            const float miss = 1 / (1 + expf(kl_imprint_score(&known.at[i], &weights)));
            for (size_t part = 0; part < KL_IMPRINT_SIZE; part++)
                slope.parts[part] += miss * known.at[i].parts[part];
        }
        for (size_t part = 0; part < KL_IMPRINT_SIZE; part++)
            weights.parts[part] +=
                slope.parts[part] / (scale.parts[part] + 1) - DECAY * weights.parts[part];
    }
    return weights;
}

/* A scheme that does not fit the circuit leaves the weights at 0. */
static kl_status learn(const kl_netlist *guess, const char *scheme, size_t bits, kl_random *random,
                       const kl_budget *budget, kl_imprint *weights, kl_error *err)
{
    KL_SCRATCH(scratch);
    const double share = (double)bits / (double)KL_MAX(guess->order.count, 1);
    const kl_lock_params params = {.scale = fmin(fmax(share, 0.1), 0.3)};
    samples known = {0};
    for (int draft = 0; draft < MAX_DRAFTS && known.count < SAMPLES && !kl_budget_spent(budget);
         draft++) {
        KL_LOCKED(locked);
        const kl_status status =
            kl_lock_draft(kl_lock_find(scheme), guess, NULL, &params, random, budget, &locked, err);
        if (status == KL_BAD_INPUT)
            break;
        KL_TRY(status);
        KL_TRY(add_samples(&locked, budget, &scratch, &known, err));
    }
    *weights = fit(known);
    return KL_OK;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_SITES(sites);
    KL_NETLIST(guess);
    const size_t bits = problem->locked->keys.count;
    kl_imprint *imprints, weights[FAMILY_COUNT] = {0};
    KL_TRY(kl_imprints_take(problem->locked, budget, &scratch, &imprints, err));
    KL_TRY(kl_sites_lift(problem->locked, &sites, err));
    size_t members[FAMILY_COUNT] = {0}, dangling = 0;
    for (size_t bit = 0; bit < bits; bit++) {
        result->key[bit] = imprints[bit].parts[KL_IMPRINT_GATES] > 0;
        members[family_of(&sites, bit)]++;
        dangling +=
            family_of(&sites, bit) == TWO_WIRES && imprints[bit].parts[KL_IMPRINT_DANGLING] != 0;
    }
    KL_TRY(kl_netlist_apply_key(problem->locked, result->key, &guess, err));

    /* Multiplexers that hardly ever leave logic unread were placed with care. */
    const char *const schemes[FAMILY_COUNT] = {"xor",
                                               dangling < members[TWO_WIRES] / 10 ? "dmux" : "mux",
                                               "camo-wire", "camo-gate", "and-or"};
    /* A stream of its own: `lock` may have drawn the target from the same seed. */
    kl_random random = kl_random_seeded(kl_mix(problem->seed) + 2);
    for (family kind = 0; kind < FAMILY_COUNT; kind++)
        if (members[kind])
            KL_TRY(
                learn(&guess, schemes[kind], members[kind], &random, budget, &weights[kind], err));
    for (size_t bit = 0; bit < bits; bit++) {
        const float score = kl_imprint_score(&imprints[bit], &weights[family_of(&sites, bit)]);
        result->key[bit] = score > 0;
        result->undecided[bit] = fabsf(score) < MARGIN;
    }
    return kl_conclude_bitwise(problem, budget, result);
}

const kl_attack kl_attack_sweep = {
    .name = "sweep",
    .summary = "learn from fresh locks what synthesis makes of a right key bit",
    .audit_rank = 4,
    .audit_share = 0.005,
    .last_resort = true,
    .run = run,
};
