/* Every recipe gets a short audit, and the best ones are drawn again. The finalists get a longer
 * audit, and the winner the longest, under a seed that the search never saw. */
#include "advise/harden.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "advise/ceiling.h"
#include "locks/settings.h"

/* Where the steps end, as shares of the time. The last audit so outlasts every earlier one. */
#define SURVEY_END 0.3
#define REDRAW_END 0.4
#define PLAYOFF_END 0.64
#define CEILING_SHARE 0.05

enum { LEADERS = 2, FINALISTS = 3, REDRAWS = 4, MAX_ENTRIES = KL_RECIPE_COUNT + REDRAWS };

const kl_option kl_harden_option_rows[] = {
    {"max-overhead", KL_OPT_NUMBER, "PERCENT", "let the area grow by at most this",
     .required = true, .min = 0.0001, .max = 1e4},
    {"max-depth-overhead", KL_OPT_NUMBER, "PERCENT", "let the longest path grow by at most this",
     .min = 0, .max = 1e4},
    {"time", KL_OPT_NUMBER, "S",
     "wall-clock seconds for the search and the last audit (default: 180)", .min = 0.001,
     .max = 1e9},
    {0},
};

kl_harden_options kl_harden_options_of(const kl_values *values)
{
    return (kl_harden_options){
        .limits = {.area = kl_values_number(values, "max-overhead", 0) / 100,
                   .limit_depth = kl_values_has(values, "max-depth-overhead"),
                   .depth = kl_values_number(values, "max-depth-overhead", 0) / 100},
        .random = kl_lock_random(values),
        .key_prefix = kl_values_text(values, "key-prefix")};
}

typedef struct {
    kl_protection protection;
    kl_locked locked;
    kl_audit audit; /* the one that gave the verdict */
    bool played_off;
} entry;

typedef struct {
    const kl_netlist *original;
    const uint8_t *earlier_key;
    kl_harden_options options;
    const kl_budget *budget;
    double start, seconds, least_seconds;
    entry entries[MAX_ENTRIES]; /* the best first */
    size_t count, refusals;
    uint64_t audits;
    const entry *audited;
    bool last, timed_out; /* the latter: a recipe's time ended before it was built */
} search;

static void search_free(search *s)
{
    for (size_t i = 0; i < s->count; i++) {
        kl_locked_free(&s->entries[i].locked);
        kl_audit_free(&s->entries[i].audit);
    }
}

static bool holds_better(const entry *a, const entry *b)
{
    return kl_protection_holds_better(&a->protection, &b->protection);
}

static bool opened(const entry *e)
{
    return kl_protection_opened(&e->protection);
}

static bool is_finalist(const entry *e)
{
    return e->played_off && e->protection.verdict != KL_UNJUDGED && !opened(e);
}

/* The others' shorter audits flatter them. */
static bool finalists_first(const entry *a, const entry *b)
{
    return is_finalist(a) != is_finalist(b) ? is_finalist(a) : holds_better(a, b);
}

static void rank_entries(search *s, bool (*precedes)(const entry *, const entry *))
{
    for (size_t i = 1; i < s->count; i++)
        for (entry *e = &s->entries[i]; e > s->entries && precedes(e, e - 1); e--)
            KL_SWAP(e[0], e[-1]);
}

static void pass_progress(void *context, const char *running, const kl_judgement *best)
{
    (void)running;
    const search *s = context;
    if (s->options.progress)
        s->options.progress(s->options.context, &s->audited->protection, s->last, best);
}

static kl_status audit_entry(search *s, entry *e, double seconds, kl_error *err)
{
    const kl_budget budget = kl_budget_part(s->budget, fmax(seconds, s->least_seconds));
    const kl_audit_options how = {.goal = s->last ? KL_UNTIL_PROVED : KL_UNTIL_WORKING_KEY,
                                  .progress = pass_progress,
                                  .context = s};
    s->audited = e;
    KL_TARGET(target, &e->locked.netlist, s->last ? kl_random_from_system() >> 32 : ++s->audits);
    KL_AUDIT(audit);
    KL_TRY(kl_target_use_key(&target, e->locked.key, &budget, err));
    KL_TRY(kl_target_audit(&target, &how, &budget, &audit, err));
    if (kl_protection_take_audit(&e->protection, &audit))
        KL_SWAP(e->audit, audit);
    return KL_OK;
}

static double seconds_until(const search *s, double share)
{
    return kl_budget_spent(s->budget) ? 0 : s->start + share * s->seconds - kl_now();
}

/* Builds a recipe and audits it, as one of `waiting` that are to be done by the share `end` of the
 * time. The first to be built may take longer, though not so long that no other gets a turn. */
static kl_status enter(search *s, const kl_recipe *recipe, double end, size_t waiting,
                       kl_error *err)
{
    if (kl_budget_spent(s->budget) || (s->count && seconds_until(s, end) < s->least_seconds))
        return KL_OK;
    const kl_budget budget =
        kl_budget_part(s->budget, s->count ? seconds_until(s, end) : kl_budget_left(s->budget) / 2);
    KL_LOCKED(locked);
    const kl_status status = kl_recipe_build(recipe, s->original, s->earlier_key, s->options.limits,
                                             &s->options.random, &budget, &locked, err);
    s->timed_out |= kl_budget_spent(&budget);
    /* Where every recipe is refused, the fault is the netlist's, and the last message stands. */
    if (status == KL_BAD_INPUT && (s->count || ++s->refusals < KL_RECIPE_COUNT))
        return KL_OK;
    if (status != KL_OK || !locked.key)
        return status;
    KL_TRY(kl_locked_name_keys(&locked, s->options.key_prefix, err));
    entry *e = &s->entries[s->count++];
    e->protection = (kl_protection){recipe, locked.netlist.keys.count, locked.area_overhead,
                                    locked.depth_overhead, .verdict = KL_UNJUDGED};
    KL_SWAP(e->locked, locked);
    KL_TRY(audit_entry(s, e, seconds_until(s, end) / (double)waiting, err));
    rank_entries(s, holds_better);
    return KL_OK;
}

/* The best get a longer audit in turn. A lock that falls early leaves its time to the next. */
static kl_status play_off(search *s, kl_error *err)
{
    const double seconds = fmin(seconds_until(s, PLAYOFF_END), s->seconds / 3) / FINALISTS;
    for (entry *e = s->entries; s->count > 1 && e < s->entries + s->count; e++) {
        if (opened(e) || seconds_until(s, PLAYOFF_END) <= seconds / 2)
            break;
        e->played_off = true;
        if (seconds > e->protection.seconds)
            KL_TRY(audit_entry(s, e, seconds, err));
    }
    rank_entries(s, finalists_first);
    return KL_OK;
}

static kl_status measure_ceiling(const search *s, entry *e, kl_judgement *ceiling, kl_error *err)
{
    if (kl_budget_spent(s->budget))
        return KL_OK;
    const kl_budget budget = kl_budget_part(s->budget, CEILING_SHARE * s->seconds);
    KL_TARGET(target, &e->locked.netlist, 0);
    KL_TRY(kl_target_use_key(&target, e->locked.key, &budget, err));
    return kl_ceiling_measure(&target, &budget, ceiling, err);
}

/* Where the winner loses its key soon enough, the next in line gets the rest of the time. */
static kl_status audit_winner(search *s, kl_judgement *ceiling, kl_error *err)
{
    entry *winner = &s->entries[0], *next = &s->entries[1];
    for (s->last = true;; rank_entries(s, finalists_first)) {
        KL_TRY(measure_ceiling(s, winner, ceiling, err));
        KL_TRY(audit_entry(s, winner, seconds_until(s, 1), err));
        if (ceiling->patterns)
            kl_protection_take_circuit(&winner->protection, "mimic", ceiling);
        if (s->count < 2 || !opened(winner) || opened(next) ||
            seconds_until(s, 1) <= fmax(next->protection.seconds, s->least_seconds))
            return KL_OK;
    }
}

static kl_status run_search(search *s, kl_error *err)
{
    for (size_t i = 0; i < KL_RECIPE_COUNT; i++)
        KL_TRY(enter(s, &kl_recipes[i], SURVEY_END, KL_RECIPE_COUNT - i, err));
    if (!s->count && (s->timed_out || kl_budget_spent(s->budget)))
        return kl_fail(err, KL_UNAVAILABLE, "stopped before any lock was built; allow more time");
    if (!s->count)
        return kl_fail_at(err, s->original->path, 0,
                          "no lock fits into %g%% more area%s; allow a larger overhead",
                          100 * s->options.limits.area,
                          s->options.limits.limit_depth ? " within that depth" : "");
    const kl_recipe *leaders[LEADERS];
    for (size_t i = 0; i < LEADERS; i++)
        leaders[i] = s->entries[KL_MIN(i, s->count - 1)].protection.recipe;
    for (size_t i = 0; i < REDRAWS; i++)
        KL_TRY(enter(s, leaders[i % LEADERS], REDRAW_END, REDRAWS - i, err));
    return play_off(s, err);
}

/* A circuit that was learned with no key is a near copy; it does not unlock a chip. */
static void add_consolation(kl_hardening *h)
{
    const kl_protection *p = &h->tried.at[0];
    const size_t used = strlen(h->summary);
    if (p->best_key.patterns && !kl_protection_opened(p) && !h->audit.interrupted)
        snprintf(h->summary + used, sizeof h->summary - used,
                 ". What it does buy: in %.0f s no attack found a working key, and the best errs "
                 "on %.3g%% of the patterns and on %.3g%% of all output bits",
                 p->seconds, 100 * p->best_key.error_rate, 100 * p->best_key.hamming_distance);
}

static void add_ceiling(kl_hardening *h)
{
    const size_t used = strlen(h->summary);
    if (h->ceiling.patterns)
        snprintf(
            h->summary + used, sizeof h->summary - used,
            ". While the scan chain is open, no lock of any size keeps an attacker further off "
            "than %.3g%% of all output bits: the chip's answers alone lead that near",
            100 * h->ceiling.hamming_distance);
}

static void summarise(kl_hardening *h, double limit)
{
    const kl_protection *p = &h->tried.at[0];
    if (p->verdict == KL_RESISTED || p->verdict == KL_UNJUDGED)
        snprintf(h->summary, sizeof h->summary, "%s is %s: %s", p->recipe->scheme,
                 p->verdict == KL_RESISTED ? "the strongest found, and resisted"
                                           : "the best found, but is unjudged",
                 h->audit.reason);
    else if (p->judgement.equivalent == KL_YES)
        snprintf(h->summary, sizeof h->summary,
                 "No lock within %g%% more area was shown to resist. Even the best, %s, is unsafe: "
                 "%s recovered the exact circuit",
                 100 * limit, p->recipe->scheme, p->attack);
    else
        snprintf(h->summary, sizeof h->summary,
                 "No lock within %g%% more area was shown to resist. The best, %s, is %s: %s "
                 "recovered a circuit that errs on %.3g%% of the patterns and on %.3g%% of the "
                 "locked output bits",
                 100 * limit, p->recipe->scheme, kl_verdict_name(p->verdict), p->decisive_attack,
                 100 * p->decisive.error_rate, 100 * p->decisive.locked_distance);
    if (p->verdict < KL_UNJUDGED) {
        add_consolation(h);
        add_ceiling(h);
    }
}

kl_status kl_harden(const kl_netlist *original, const uint8_t *earlier_key,
                    const kl_harden_options *options, const kl_budget *budget,
                    kl_hardening *hardening, kl_error *err)
{
    if (!original->order.count)
        return kl_fail_at(err, original->path, 0, "has no gates to lock");
    const double left = kl_budget_left(budget);
    KL_AUTO(search_free)
    search s = {.original = original,
                .earlier_key = earlier_key,
                .options = *options,
                .budget = budget,
                .start = kl_now(),
                .seconds = isfinite(left) ? left : KL_HARDEN_SECONDS,
                .least_seconds = kl_audit_least_seconds(original)};
    KL_TRY(run_search(&s, err));
    KL_TRY(audit_winner(&s, &hardening->ceiling, err));
    for (size_t i = 0; i < s.count; i++)
        if (!KL_PUSH(&hardening->pool, hardening->tried, s.entries[i].protection))
            return kl_no_memory(err);
    KL_SWAP(hardening->locked, s.entries[0].locked);
    KL_SWAP(hardening->audit, s.entries[0].audit);
    hardening->seconds = kl_now() - s.start;
    summarise(hardening, options->limits.area);
    return KL_OK;
}

void kl_hardening_free(kl_hardening *hardening)
{
    kl_audit_free(&hardening->audit);
    kl_locked_free(&hardening->locked);
    kl_pool_free(&hardening->pool);
    *hardening = (kl_hardening){0};
}
