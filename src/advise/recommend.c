#include "advise/recommend.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "advise/contest.h"

const kl_option kl_recommend_option_rows[] = {
    {"alpha", KL_OPT_NUMBER, "A", "the weight of area against security in the LSL (default: 0.5)",
     .min = 0, .max = 1},
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds for all candidates (default: 60)",
     .min = 0.001, .max = 1e9},
    {"estimate", KL_OPT_FLAG, .help = "answer at once from a model, and measure nothing"},
    {"model", KL_OPT_INPUT, "NAME|FILE",
     .help = "the estimator: cola, features, or a file from `train cola`"},
    {"picture", KL_OPT_OUTPUT, "FILE.png",
     .help = "write the schematic that cola reads, with what swayed it overlaid"},
    {"fp32", KL_OPT_FLAG, .help = "run cola in floats, not in int8"},
    {0},
};

kl_recommend_options kl_recommend_options_of(const kl_values *values)
{
    return (kl_recommend_options){
        .estimate_only = kl_values_has(values, "estimate"),
        .estimate = {.alpha = kl_values_number(values, "alpha", KL_DEFAULT_ALPHA),
                     .model = kl_values_text(values, "model"),
                     .picture_path = kl_values_text(values, "picture"),
                     .fp32 = kl_values_has(values, "fp32")},
        .seeded = kl_values_has(values, "seed"),
        .seed = kl_values_seed(values, 1)};
}

static kl_advice advice_of(const kl_estimated_lock *guess)
{
    return (kl_advice){guess->lock,
                       guess->scheme,
                       guess->size,
                       .key_bits = round(guess->key_bits),
                       .area_overhead = guess->area_overhead,
                       .depth_overhead = NAN,
                       .kcv = guess->kcv,
                       .lsl = guess->lsl,
                       .holds = guess->holds,
                       .verdict = KL_UNJUDGED};
}

static kl_status list_estimates(kl_recommendation *r, kl_error *err)
{
    const kl_estimate *estimate = &r->estimate;
    for (size_t i = 0; i < estimate->ranking.count; i++)
        KL_PUSH(&r->pool, r->ranking, advice_of(&estimate->ranking.at[i]));
    if (r->pool.failed || !r->ranking.count)
        return kl_no_memory(err);
    const kl_advice *best = r->ranking.at;
    if (!estimate->needs_lock)
        snprintf(r->summary, sizeof r->summary,
                 "This netlist needs no further lock: the chance that its own holds is put at "
                 "%.0f%%. That is an estimate; `audit` measures",
                 100 * estimate->holds);
    else
        snprintf(r->summary, sizeof r->summary,
                 "%s %.100s at %.20s. That is an estimate; without --estimate it is measured",
                 best->holds > 0.5 ? "The best lock is likely to be"
                                   : "No candidate is likely to hold. The lowest LSL is that of",
                 best->lock, best->size);
    return KL_OK;
}

/* The place of a candidate in the estimate, or past its end. */
static size_t estimated_place(const kl_estimate *estimate, const kl_advice *advice)
{
    size_t place = 0;
    while (place < estimate->ranking.count &&
           (strcmp(estimate->ranking.at[place].lock, advice->lock) != 0 ||
            strcmp(estimate->ranking.at[place].size, advice->size) != 0))
        place++;
    return place;
}

static kl_status list_entrants(kl_recommendation *r, kl_contest *contest, kl_error *err)
{
    static const int scales[] = KL_CANDIDATE_SCALES;
    const kl_estimate *estimate = &r->estimate;
    KL_VECTOR(kl_entrant) entrants = {0};
    for (size_t i = 0; kl_lock_at(i / KL_COUNT(scales)); i++) {
        const kl_lock *lock = kl_lock_at(i / KL_COUNT(scales));
        const int scale = scales[i % KL_COUNT(scales)];
        const kl_estimated_lock unknown = {
            lock->name, lock->name, kl_pool_printf(&r->pool, "%d%%", scale), NAN, NAN, NAN,
            NAN,        NAN};
        if (!KL_RESERVE(&r->pool, entrants, i + 1) || r->pool.failed)
            return kl_no_memory(err);
        kl_entrant e = {advice_of(&unknown), lock, .scale = scale / 100.0};
        const size_t place = estimated_place(estimate, &e.advice);
        if (place < estimate->ranking.count)
            e.advice = advice_of(&estimate->ranking.at[place]);
        size_t at = entrants.count++;
        for (; at && estimated_place(estimate, &entrants.at[at - 1].advice) > place; at--)
            entrants.at[at] = entrants.at[at - 1];
        entrants.at[at] = e;
    }
    contest->entrants = entrants.at;
    contest->count = entrants.count;
    return KL_OK;
}

static void summarise(kl_recommendation *r)
{
    const kl_advice *best = r->ranking.at;
    size_t measured = 0;
    while (measured < r->ranking.count && r->ranking.at[measured].measured)
        measured++;
    char untried[80] = "";
    if (measured < r->ranking.count)
        snprintf(untried, sizeof untried, ". The time ran out before %zu more were measured",
                 r->ranking.count - measured);
    if (!measured)
        snprintf(r->summary, sizeof r->summary, "The time ran out before any lock was measured");
    else if (best->verdict == KL_RESISTED)
        snprintf(
            r->summary, sizeof r->summary,
            "%s at %s is the best lock that held, through an audit of %.0f core-seconds. Audit "
            "it for longer before relying on it%s",
            best->lock, best->size, best->seconds, untried);
    else if (best->verdict == KL_UNSAFE)
        snprintf(r->summary, sizeof r->summary,
                 "Every %scandidate is unsafe, and the first only has the lowest LSL. "
                 "`harden` searches for a stronger protection%s",
                 *untried ? "measured " : "", untried);
    else
        snprintf(r->summary, sizeof r->summary,
                 "No candidate held; the best, %s at %s, is %s. `harden` searches for a stronger "
                 "protection%s",
                 best->lock, best->size, kl_verdict_name(best->verdict), untried);
}

static kl_status rank(kl_recommendation *r, kl_contest *contest, kl_error *err)
{
    for (kl_entrant *e = contest->entrants; e < contest->entrants + contest->count; e++) {
        e->advice.reason = *e->reason ? e->reason : NULL;
        if (e->dropped)
            continue;
        if (!KL_PUSH(&r->pool, r->ranking, e->advice))
            return kl_no_memory(err);
        for (size_t at = r->ranking.count - 1;
             at && kl_advice_beats(&r->ranking.at[at], &r->ranking.at[at - 1]); at--)
            KL_SWAP(r->ranking.at[at], r->ranking.at[at - 1]);
    }
    if (!r->ranking.count)
        return kl_fail(err, KL_BAD_INPUT, "%s", contest->entrants[0].reason);
    kl_entrant *leader = kl_contest_leader(contest);
    if (leader)
        KL_SWAP(r->winner, leader->locked);
    summarise(r);
    return KL_OK;
}

kl_status kl_recommend(const kl_netlist *original, const uint8_t *earlier_key,
                       const kl_recommend_options *options, const kl_budget *budget,
                       kl_recommendation *r, kl_error *err)
{
    const double start = kl_now();
    KL_AUTO(kl_contest_free) kl_contest contest = {original, earlier_key, .options = options};
    r->alpha = options->estimate.alpha;
    KL_TRY(kl_estimate_locks(original, &options->estimate, &r->estimate, err));
    if (options->estimate_only) {
        KL_TRY(list_estimates(r, err));
    } else {
        KL_TRY(list_entrants(r, &contest, err));
        KL_TRY(kl_contest_run(&contest, budget, err));
        KL_TRY(rank(r, &contest, err));
    }
    r->seconds = kl_now() - start;
    return KL_OK;
}

void kl_recommendation_free(kl_recommendation *recommendation)
{
    kl_locked_free(&recommendation->winner);
    kl_estimate_free(&recommendation->estimate);
    kl_pool_free(&recommendation->pool);
    *recommendation = (kl_recommendation){0};
}
