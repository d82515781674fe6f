/* The combinations of a gate's candidate wires, and the way back from them to single wires. */
#ifndef KL_LEARN_LINKS_H
#define KL_LEARN_LINKS_H

#include "learn/classifier.h"

enum { KL_NO_LINK, KL_LINK, KL_LINK_CLASSES };

/* Hidden pins of one gate that are asked about together. A combination is a number whose digits,
 * lowest first, are the options of the sites. */
typedef struct {
    uint32_t gate, count, sites[KL_MAX_LINKS];
    uint32_t combinations;
} kl_link_group;

typedef struct {
    const kl_sites *sites;
    const kl_view *view;
    const kl_circuit_graph *graph;
    KL_VECTOR(kl_link_group) groups;
} kl_links;

/* Groups each gate's hidden pins, at most `together` at a time. Running out of memory marks the
 * pool. */
kl_links kl_links_find(const kl_sites *sites, const kl_view *view, const kl_circuit_graph *graph,
                       unsigned together, kl_pool *pool);

kl_query kl_links_query(const kl_links *links, const kl_link_group *group, uint32_t combination);

/* The combination that `key` selects. */
uint32_t kl_links_selected(const kl_links *links, const kl_link_group *group, const uint8_t *key);

/* Gives each wire option its mean likelihood over the combinations that hold it and over the
 * classifiers. `scores` is indexed as the sites' options are; those that the budget did not reach
 * are left alone. */
kl_status kl_links_score(const kl_links *links, const kl_classifier *classifiers, size_t count,
                         const kl_budget *budget, float *scores, kl_error *err);

/* The node behind a wire site's best option; KL_NONE for another kind of site. */
uint32_t kl_likeliest_driver(const kl_sites *sites, const kl_view *view, size_t site,
                             const float *scores);

#endif
