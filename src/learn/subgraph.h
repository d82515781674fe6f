/* A locked circuit as Titan sees it, an undirected graph without its hidden wires, and the
 * labelled subgraphs that enclose a hidden gate or some candidate wires. */
#ifndef KL_LEARN_SUBGRAPH_H
#define KL_LEARN_SUBGRAPH_H

#include "learn/gin_plan.h"
#include "sites/view.h"

enum { KL_MAX_LINKS = 3, KL_MAX_HOPS = 4 };

/* A gate with its tied pins folded in: NAND(a, 1) is NOT, and NAND(a, 0) is CONST1. A hidden
 * gate's kind stays KL_UNDRIVEN as long as one pin is free. */
typedef struct {
    uint32_t free_pins, ties[2];
} kl_tied_pins;

kl_kind kl_tied_kind(kl_kind kind, kl_tied_pins pins);

static inline bool kl_is_tie(kl_kind kind)
{
    return kind == KL_CONST0 || kind == KL_CONST1;
}

typedef struct {
    kl_kind kind;                    /* before the folding; KL_KIND_COUNT for an output pin */
    kl_tied_pins pins;               /* a hidden pin counts as free */
    uint32_t first, drivers, degree; /* its neighbours, of which the drivers come first */
} kl_vertex;

/* The view's nodes under their own numbers, then a vertex for each output. Ties have no edges. */
typedef struct {
    size_t count;
    kl_vertex *vertices;
    uint32_t *neighbours;
} kl_circuit_graph;

/* A hidden wire is present where `drivers`, which may be NULL, names a node for its site rather
 * than KL_NONE. Running out of memory marks the pool, which owns the arrays. */
kl_circuit_graph kl_circuit_graph_build(const kl_view *view, const uint32_t *drivers,
                                        kl_pool *pool);

/* A gate, and for a question about wires the drivers that some of its pins might have. */
typedef struct {
    const kl_circuit_graph *graph;
    uint32_t gate;
    uint32_t links; /* 0 asks for the gate's type */
    uint32_t drivers[KL_MAX_LINKS];
    uint32_t
        withheld; /* 1 + a visible driver whose wire to the gate counts as hidden; 0 for none */
    bool masked;  /* the gate's type counts as hidden */
} kl_query;

static inline bool kl_query_is_tied(kl_query query)
{
    bool tied = false;
    for (uint32_t link = 0; link < query.links; link++)
        tied |= kl_is_tie(query.graph->vertices[query.drivers[link]].kind);
    return tied;
}

/* One thread's scratch memory. Starts as {0}; free its pool. */
typedef struct {
    kl_pool pool;
    kl_ids place_of_vertex, members, queue, distances;
} kl_extractor;

/* Adds to `graphs` the vertices within `hops` of the query's, and the edges among them but for the
 * links in question. Running out of memory marks the pool of `graphs`. */
void kl_subgraph_add(kl_extractor *extractor, kl_query query, unsigned hops, kl_graphs *graphs);

#endif
