/* The circuit behind the key logic, as a plain graph for learners: visible gates, hidden gates
 * and candidate wires. Multiplexers and the key inputs of sites are gone. */
#ifndef KL_SITES_VIEW_H
#define KL_SITES_VIEW_H

#include "sites/sites.h"

/* A node stands for an input, a plain key bit, a tie, a visible gate, or the root of a gate or
 * polarity site. A wire site is just a pin, unless it drives an output, several pins or another
 * wire site, or inverts: then it gets a one-pin "junction" node of its own. */
typedef struct {
    kl_net net;
    kl_kind kind;  /* KL_UNDRIVEN where hidden; a LUT that spells a plain gate has that kind */
    uint32_t site; /* the gate or polarity site that hides its function, or KL_NONE */
    uint32_t first_pin, width;
    bool output, junction;
} kl_view_node;

/* Exactly one of the two is KL_NONE. */
typedef struct {
    uint32_t source; /* the node that visibly drives it */
    uint32_t site;   /* the wire site that chooses its driver */
} kl_view_pin;

/* Inputs come first, then the gates in the netlist's `order`: without loops, each node follows
 * all its candidate drivers. */
typedef struct {
    size_t node_count, pin_count;
    kl_view_node *nodes;
    kl_view_pin *pins;
    uint32_t *node_of_net;    /* KL_NONE for a net that has none */
    uint32_t *node_of_site;   /* the hidden node, or the node whose pin a wire site drives */
    uint32_t *node_of_option; /* a wire option's driver; KL_NONE for the options of other sites */
} kl_view;

/* The arrays live in `pool`. */
kl_status kl_view_build(const kl_netlist *locked, const kl_sites *sites, kl_pool *pool,
                        kl_view *view, kl_error *err);

#endif
