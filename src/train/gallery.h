/* CoLA's data set: a study's netlists with their pictures, and what each candidate gave on them. */
#ifndef KL_TRAIN_GALLERY_H
#define KL_TRAIN_GALLERY_H

#include "base/budget.h"
#include "learn/cola.h"
#include "results/results.h"

enum { KL_SYNTHESES = 3 }; /* the netlist as written, and two by ABC */

typedef struct {
    bool pictures;  /* otherwise features alone */
    size_t layouts; /* pictures of each netlist; after each KL_PLACEMENTS comes a new synthesis */
    size_t locked;  /* the most locked netlists to take of each circuit */
    double largest; /* percent of the gates; a larger lock is no candidate */
    uint64_t seed;
} kl_gallery_options;

/* A netlist: a circuit's original, or a locked version of it. */
typedef struct {
    const kl_results *results;
    const kl_case *source;
    bool locked, holds;
    bool complete; /* nearly all candidates were tried on its circuit, so the best is known */
    uint32_t family;
    const kl_outlook *measured; /* by candidate, on the original; means over the seeds */
    float features[KL_COLA_FEATURES];
    kl_picture *pictures;
} kl_exhibit;

typedef struct {
    kl_pool pool;
    kl_gallery_options options;
    kl_names families;
    /* The locks and sizes that the study tried on at least half of the circuits that it locked. */
    kl_cola_candidates candidates;
    KL_VECTOR(kl_exhibit) exhibits;
} kl_gallery;

#define KL_GALLERY(name) KL_AUTO(kl_gallery_free) kl_gallery name = {0}

void kl_gallery_free(kl_gallery *gallery);

/* Chooses the netlists of a study, which must outlive the gallery. The first study added sets the
 * candidates. `path` is for messages. */
kl_status kl_gallery_add(kl_gallery *gallery, const kl_results *results, const char *path,
                         kl_error *err);

/* Measures and draws them all. `progress`, unless NULL, hears how many are done. Where the budget
 * runs out it fails as KL_UNAVAILABLE. */
kl_status kl_gallery_draw(kl_gallery *gallery, const kl_budget *budget,
                          void (*progress)(const void *context, size_t done), const void *context,
                          kl_error *err);

/* The candidate of least kl_outlook_cost among those tried on the exhibit's circuit. */
size_t kl_gallery_best(const kl_gallery *gallery, const kl_exhibit *exhibit,
                       const kl_outlook *outlooks, double alpha, bool verdict_first);

#endif
