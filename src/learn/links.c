#include "learn/links.h"

/* Three pins with six dummy drivers each. */
enum { MAX_COMBINATIONS = 7 * 7 * 7 };

kl_links kl_links_find(const kl_sites *sites, const kl_view *view, const kl_circuit_graph *graph,
                       unsigned together, kl_pool *pool)
{
    kl_links links = {sites, view, graph, {0}};
    for (uint32_t gate = 0; gate < view->node_count; gate++) {
        kl_link_group *group = NULL;
        for (uint32_t pin = 0; pin < view->nodes[gate].width; pin++) {
            const uint32_t site = view->pins[view->nodes[gate].first_pin + pin].site;
            if (site == KL_NONE)
                continue;
            const uint32_t options = sites->sites.at[site].option_count;
            if (!group || group->count == together ||
                group->combinations * options > MAX_COMBINATIONS) {
                if (!KL_PUSH(pool, links.groups, (kl_link_group){gate, .combinations = 1}))
                    return links;
                group = &links.groups.at[links.groups.count - 1];
            }
            group->sites[group->count++] = site;
            group->combinations *= options;
        }
    }
    return links;
}

static void options_of(const kl_links *links, const kl_link_group *group, uint32_t combination,
                       uint32_t options[KL_MAX_LINKS])
{
    for (uint32_t i = 0; i < group->count; i++) {
        const kl_site *site = &links->sites->sites.at[group->sites[i]];
        options[i] = site->first_option + combination % site->option_count;
        combination /= site->option_count;
    }
}

kl_query kl_links_query(const kl_links *links, const kl_link_group *group, uint32_t combination)
{
    kl_query query = {links->graph, group->gate, .links = group->count};
    options_of(links, group, combination, query.drivers);
    for (uint32_t i = 0; i < group->count; i++)
        query.drivers[i] = links->view->node_of_option[query.drivers[i]];
    return query;
}

uint32_t kl_links_selected(const kl_links *links, const kl_link_group *group, const uint8_t *key)
{
    uint32_t combination = 0;
    for (uint32_t i = group->count; i-- > 0;)
        combination = combination * links->sites->sites.at[group->sites[i]].option_count +
                      kl_site_choice(links->sites, group->sites[i], key);
    return combination;
}

uint32_t kl_likeliest_driver(const kl_sites *sites, const kl_view *view, size_t site,
                             const float *scores)
{
    const kl_site *at = &sites->sites.at[site];
    return view
        ->node_of_option[at->first_option + kl_argmax(scores + at->first_option, at->option_count)];
}

typedef struct {
    float sum, count;
} mean;

static void add_likelihoods(const kl_links *links, kl_matrix probabilities, mean *means)
{
    const float *row = probabilities.at;
    for (size_t g = 0; g < links->groups.count; g++) {
        const kl_link_group *group = &links->groups.at[g];
        for (uint32_t combination = 0; combination < group->combinations; combination++) {
            uint32_t options[KL_MAX_LINKS];
            options_of(links, group, combination, options);
            for (uint32_t i = 0; i < group->count; i++) {
                means[options[i]].sum += row[KL_LINK];
                means[options[i]].count += row[KL_LINK] + row[KL_NO_LINK];
            }
            row += probabilities.stride;
        }
    }
}

kl_status kl_links_score(const kl_links *links, const kl_classifier *classifiers, size_t count,
                         const kl_budget *budget, float *scores, kl_error *err)
{
    KL_SCRATCH(pool);
    mean *means = KL_NEW(&pool, mean, links->sites->options.count);
    kl_queries queries = {0};
    for (size_t g = 0; g < links->groups.count; g++)
        for (uint32_t combination = 0; combination < links->groups.at[g].combinations;
             combination++)
            KL_PUSH(&pool, queries, kl_links_query(links, &links->groups.at[g], combination));
    if (pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        kl_matrix probabilities;
        KL_TRY(kl_classify(&classifiers[i], queries, budget, &pool, &probabilities, err));
        add_likelihoods(links, probabilities, means);
    }
    for (size_t option = 0; option < links->sites->options.count; option++)
        if (means[option].count > 0)
            scores[option] = means[option].sum / means[option].count;
    return KL_OK;
}
