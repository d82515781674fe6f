#include "train/gallery.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "synth/abc.h"

#define COMPLETE_SHARE 0.8

/* The cases of one circuit. */
typedef struct {
    const kl_case *first, *end;
} case_range;

/* Steps to the next circuit, from {0}; false after the last. */
static bool next_circuit(const kl_results *results, case_range *range)
{
    if (!results->cases.at)
        return false;
    const kl_case *end = results->cases.at + results->cases.count;
    range->first = range->end = range->end ? range->end : results->cases.at;
    while (range->end < end && strcmp(range->end->circuit, range->first->circuit) == 0)
        range->end++;
    return range->first < end;
}

static size_t find_candidate(kl_cola_candidates candidates, const kl_case *c)
{
    size_t i = 0;
    while (i < candidates.count && (strcmp(candidates.at[i].lock, c->lock) != 0 ||
                                    strcmp(candidates.at[i].size, c->size) != 0))
        i++;
    return i;
}

/* A file that came locked has its name for a size. */
static bool may_be_candidate(const kl_gallery *gallery, const kl_case *c)
{
    char *unit;
    const double size = strtod(c->size, &unit);
    return size > 0 && (!*unit || (strcmp(unit, "%") == 0 && size <= gallery->options.largest));
}

static kl_status find_candidates(kl_gallery *gallery, const kl_results *results, const char *path,
                                 kl_error *err)
{
    KL_SCRATCH(pool);
    kl_cola_candidates tried = {0};
    size_t *circuits_of = KL_NEW(&pool, size_t, results->cases.count), circuits = 0;
    for (case_range range = {0}; !pool.failed && next_circuit(results, &range);) {
        size_t last = SIZE_MAX;
        for (const kl_case *c = range.first; c < range.end; c++) {
            if (!may_be_candidate(gallery, c))
                continue;
            const size_t found = find_candidate(tried, c);
            if (found == tried.count)
                KL_PUSH(&pool, tried, (kl_cola_candidate){c->lock, c->scheme, c->size});
            circuits_of[found] += found != last;
            last = found;
        }
        circuits += last != SIZE_MAX;
    }
    for (size_t i = 0; i < tried.count; i++)
        if (2 * circuits_of[i] >= circuits)
            KL_PUSH(&gallery->pool, gallery->candidates, tried.at[i]);
    if (pool.failed || gallery->pool.failed)
        return kl_no_memory(err);
    if (gallery->candidates.count < 2 || gallery->candidates.count > KL_COLA_MAX_CANDIDATES)
        return kl_fail_at(err, path, 0,
                          "cola needs from 2 to %d locks or sizes that were tried on at least half "
                          "of the circuits, and this study has %zu",
                          KL_COLA_MAX_CANDIDATES, gallery->candidates.count);
    return KL_OK;
}

/* A case that crashed is unjudged, so it says nothing of its verdict. */
static kl_outlook outlook_of(const kl_case *c)
{
    const bool refused = c->run_count && c->runs[0].status == KL_JOB_REFUSED;
    return (kl_outlook){{
        [KL_COLA_FITS] = !isnan(c->key_bits) ? 1
                         : refused           ? 0
                                             : NAN,
        [KL_COLA_HOLDS] = c->verdict == KL_UNJUDGED ? NAN : (float)(c->verdict == KL_RESISTED),
        [KL_COLA_KCV] = (float)c->kcv,
        [KL_COLA_OVERHEAD] = (float)c->area_overhead,
        [KL_COLA_KEY_BITS] = (float)c->key_bits,
    }};
}

static bool was_tried(const kl_outlook *measured)
{
    return measured->of[KL_COLA_FITS] < 0.5F || !isnan(measured->of[KL_COLA_KCV]);
}

/* NULL where memory ran out. */
static kl_outlook *average_cases(kl_gallery *gallery, case_range range)
{
    const size_t count = gallery->candidates.count;
    kl_outlook *means = KL_NEW(&gallery->pool, kl_outlook, count);
    kl_outlook *seeds = KL_NEW(&gallery->pool, kl_outlook, count);
    if (!means || !seeds)
        return NULL;
    for (const kl_case *c = range.first; c < range.end; c++) {
        const size_t found = find_candidate(gallery->candidates, c);
        const kl_outlook one = outlook_of(c);
        for (size_t q = 0; found < count && q < KL_COLA_QUANTITIES; q++) {
            means[found].of[q] += isnan(one.of[q]) ? 0 : one.of[q];
            seeds[found].of[q] += isnan(one.of[q]) ? 0 : 1;
        }
    }
    for (size_t i = 0; i < count; i++)
        for (size_t q = 0; q < KL_COLA_QUANTITIES; q++)
            means[i].of[q] = seeds[i].of[q] > 0 ? means[i].of[q] / seeds[i].of[q] : NAN;
    return means;
}

/* Locks that hold are rare, so they get up to half of the places. */
static void add_locked(kl_gallery *gallery, kl_exhibit exhibit, case_range range, kl_random *random)
{
    const size_t count = (size_t)(range.end - range.first), places = gallery->options.locked;
    uint32_t *order = KL_NEW(&gallery->pool, uint32_t, count);
    if (!order)
        return;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    kl_random_shuffle(random, order, count);
    exhibit.locked = true;
    size_t taken = 0;
    for (int holds = 1; holds >= 0; holds--) {
        for (size_t i = 0; i < count && taken < (holds ? (places + 1) / 2 : places); i++) {
            exhibit.source = range.first + order[i];
            exhibit.holds = exhibit.source->verdict == KL_RESISTED;
            if (exhibit.source->verdict != KL_UNJUDGED && exhibit.holds == holds)
                taken += KL_PUSH(&gallery->pool, gallery->exhibits, exhibit);
        }
    }
}

kl_status kl_gallery_add(kl_gallery *gallery, const kl_results *results, const char *path,
                         kl_error *err)
{
    if (!gallery->candidates.count)
        KL_TRY(find_candidates(gallery, results, path, err));
    kl_random random = kl_random_seeded(gallery->options.seed);
    size_t complete = 0;
    for (case_range range = {0}; next_circuit(results, &range);) {
        const char *family = range.first->family;
        kl_exhibit exhibit = {.results = results,
                              .source = range.first,
                              .family = kl_names_intern(&gallery->families, family, strlen(family)),
                              .measured = average_cases(gallery, range)};
        if (!exhibit.measured || exhibit.family == KL_NONE)
            return kl_no_memory(err);
        size_t tried = 0, judged = 0;
        for (size_t i = 0; i < gallery->candidates.count; i++) {
            tried += was_tried(&exhibit.measured[i]);
            judged += !isnan(exhibit.measured[i].of[KL_COLA_KCV]);
        }
        exhibit.complete =
            judged && (double)tried >= COMPLETE_SHARE * (double)gallery->candidates.count;
        complete += exhibit.complete;
        if (judged)
            KL_PUSH(&gallery->pool, gallery->exhibits, exhibit);
        add_locked(gallery, exhibit, range, &random);
    }
    if (gallery->pool.failed)
        return kl_no_memory(err);
    if (!complete)
        return kl_fail_at(err, path, 0, "holds no circuit with a verdict on most of the %zu locks",
                          gallery->candidates.count);
    return KL_OK;
}

static kl_status draw_synthesis(const kl_gallery *gallery, const kl_netlist *netlist, size_t index,
                                const kl_budget *budget, kl_picture *pictures, kl_error *err)
{
    static const kl_abc_params recipes[KL_SYNTHESES - 1] = {
        {.recipe = "strash; balance; rewrite", .gates = KL_GATES_TITAN},
        {.recipe = "strash", .gates = KL_GATES_RICH},
    };
    KL_NETLIST(rebuilt);
    if (index)
        KL_TRY(kl_abc_run(netlist, &recipes[index - 1], budget, &rebuilt, err));
    const size_t end = KL_MIN((index + 1) * KL_PLACEMENTS, gallery->options.layouts);
    for (size_t i = index * KL_PLACEMENTS; i < end; i++)
        KL_TRY(kl_picture_draw(index ? &rebuilt : netlist, (unsigned)i, &pictures[i], err));
    return KL_OK;
}

static kl_status draw_exhibit(const kl_gallery *gallery, kl_exhibit *exhibit,
                              const kl_budget *budget, kl_error *err)
{
    if (kl_budget_spent(budget))
        return kl_fail(err, KL_UNAVAILABLE, "stopped before the training data was ready");
    KL_NETLIST(netlist);
    KL_TRY((exhibit->locked ? kl_results_locked : kl_results_original)(
        exhibit->results, exhibit->source, &netlist, err));
    KL_TRY(kl_cola_measure(&netlist, exhibit->features, err));
    for (size_t i = 0; exhibit->pictures && i * KL_PLACEMENTS < gallery->options.layouts; i++)
        KL_TRY(draw_synthesis(gallery, &netlist, i, budget, exhibit->pictures, err));
    return KL_OK;
}

static kl_status make_room(kl_gallery *gallery, kl_error *err)
{
    const size_t count = gallery->exhibits.count, layouts = gallery->options.layouts;
    const double bytes = (double)(count * layouts) * sizeof(kl_picture);
    if (bytes > 0.75 * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE))
        return kl_fail(err, KL_NO_MEMORY,
                       "the pictures would take %.1f GB; lower the setting `locked` or `layouts`",
                       bytes / 1e9);
    for (size_t i = 0; i < count; i++)
        gallery->exhibits.at[i].pictures = KL_NEW(&gallery->pool, kl_picture, layouts);
    return gallery->pool.failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_gallery_draw(kl_gallery *gallery, const kl_budget *budget,
                          void (*progress)(const void *context, size_t done), const void *context,
                          kl_error *err)
{
    if (gallery->options.pictures)
        KL_TRY(make_room(gallery, err));
    _Atomic(kl_status) status = KL_OK;
#pragma omp parallel for num_threads(budget->threads) schedule(dynamic)
    for (size_t i = 0; i < gallery->exhibits.count; i++) {
        if (status != KL_OK)
            continue;
        kl_error own;
        kl_status first = KL_OK;
        const kl_status drawn = draw_exhibit(gallery, &gallery->exhibits.at[i], budget, &own);
        if (drawn != KL_OK && atomic_compare_exchange_strong(&status, &first, drawn))
            *err = own;
        if (progress && omp_get_thread_num() == 0)
            progress(context, i + 1);
    }
    return status;
}

size_t kl_gallery_best(const kl_gallery *gallery, const kl_exhibit *exhibit,
                       const kl_outlook *outlooks, double alpha, bool verdict_first)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < gallery->candidates.count; i++) {
        const double cost = kl_outlook_cost(&outlooks[i], alpha, verdict_first);
        if (was_tried(&exhibit->measured[i]) && cost < least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

void kl_gallery_free(kl_gallery *gallery)
{
    kl_names_free(&gallery->families);
    kl_pool_free(&gallery->pool);
    *gallery = (kl_gallery){0};
}
