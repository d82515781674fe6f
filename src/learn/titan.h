/* Titan (Mankali et al., IEEE TIFS 2022): a GIN for gates, and one for wires at each hop size. */
#ifndef KL_LEARN_TITAN_H
#define KL_LEARN_TITAN_H

#include "learn/links.h"

enum { KL_TITAN_LEAST_HOPS = 2, KL_TITAN_NETWORKS = 1 + KL_MAX_HOPS - KL_TITAN_LEAST_HOPS + 1 };

/* A gate's class is its kind, counted from KL_BUF. */
enum { KL_GATE_CLASSES = KL_XNOR - KL_BUF + 1 };

/* Starts as {0}. */
typedef struct {
    kl_params params;
    unsigned links; /* how many of a gate's pins are asked about together */
    size_t count;
    kl_classifier networks[KL_TITAN_NETWORKS]; /* gates, then wires by rising hop size */
    size_t ends[KL_TITAN_NETWORKS];            /* of each network's values in `params` */
} kl_titan;

#define KL_TITAN(name) KL_AUTO(kl_titan_free) kl_titan name = {0}

/* An untrained model, whose largest hop size is `hops`. */
kl_status kl_titan_new(unsigned hops, unsigned links, uint64_t seed, kl_titan *model,
                       kl_error *err);

/* A path of NULL means the shipped weights. */
kl_status kl_titan_read(const char *path, kl_titan *model, kl_error *err);
void kl_titan_free(kl_titan *model);

/* The class of a hidden gate under one option; KL_GATE_CLASSES or more where it has none. */
size_t kl_gate_class(const kl_vertex *gate, const kl_site_option *option);

/* Gives each option of the gate and polarity sites the likelihood of its class. Options that the
 * budget did not reach are left alone. */
kl_status kl_gates_score(const kl_classifier *classifier, const kl_sites *sites,
                         const kl_view *view, const kl_circuit_graph *graph,
                         const kl_budget *budget, float *scores, kl_error *err);

/* Scores the wires, then the gates with the likeliest wires in place, in the same way. */
kl_status kl_titan_score(const kl_titan *model, const kl_sites *sites, const kl_view *view,
                         const kl_budget *budget, float *scores, kl_error *err);

#endif
