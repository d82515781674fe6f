#include "learn/subgraph.h"

#include <string.h>

/* A vertex's features: its type, then distance labels. For wires those are its distances to the
 * gate and to each driver; for a gate, its signed distance to it and the gate's arity. */
enum {
    TYPE_HIDDEN = KL_XNOR - KL_CONST0 + 1, /* after the ties and the eight gates */
    TYPE_INPUT,
    TYPE_OUTPUT,
    TYPE_OTHER,
    FIRST_LABEL,
    FAR = 10,
    LABELS = FAR + 1,
    WIDE_TARGET = FIRST_LABEL + 2 * KL_MAX_HOPS + 1,
    KEY_FLAG = KL_GIN_FEATURES - 1,
};
_Static_assert(FIRST_LABEL + (KL_MAX_LINKS + 1) * LABELS <= KEY_FLAG, "the labels must fit");

/* A clock-like net would otherwise put the whole circuit into each of its readers' subgraphs. */
enum { MAX_MEMBERS = 2048 };

kl_kind kl_tied_kind(kl_kind kind, kl_tied_pins pins)
{
    if (pins.ties[0] + pins.ties[1] == 0 || kind > KL_XNOR)
        return kind;
    if (kind == KL_UNDRIVEN)
        return pins.free_pins ? kind : KL_CONST0;
    bool inverted = kl_is_inverting(kind);
    const kl_kind plain = (kl_kind)(kind - inverted);
    if (plain == KL_AND ? pins.ties[0] : plain == KL_OR && pins.ties[1])
        return (kl_kind)(KL_CONST0 + ((plain == KL_OR) ^ inverted));
    if (plain == KL_XOR || plain == KL_BUF)
        inverted ^= pins.ties[1] & 1;
    if (pins.free_pins == 0)
        return (kl_kind)(KL_CONST0 + ((plain == KL_AND) ^ inverted));
    return (kl_kind)((pins.free_pins == 1 ? KL_BUF : plain) + inverted);
}

/* Whether the pin reads a tie, which is then noted. */
static bool note_tie(kl_tied_pins *pins, kl_kind driver)
{
    if (kl_is_tie(driver)) {
        pins->ties[driver - KL_CONST0]++;
        pins->free_pins--;
    }
    return kl_is_tie(driver);
}

typedef struct {
    uint32_t driver, sink;
} edge;

static size_t list_edges(const kl_view *view, const uint32_t *drivers, kl_circuit_graph *graph,
                         edge *edges)
{
    size_t count = 0;
    for (uint32_t sink = 0; sink < view->node_count; sink++) {
        const kl_view_node *node = &view->nodes[sink];
        kl_vertex *vertex = &graph->vertices[sink];
        *vertex = (kl_vertex){.kind = node->kind, .pins.free_pins = node->width};
        for (uint32_t i = 0; i < node->width; i++) {
            const kl_view_pin pin = view->pins[node->first_pin + i];
            const uint32_t driver =
                pin.source == KL_NONE && drivers ? drivers[pin.site] : pin.source;
            if (driver != KL_NONE && !note_tie(&vertex->pins, view->nodes[driver].kind))
                edges[count++] = (edge){driver, sink};
        }
        if (node->output) {
            graph->vertices[graph->count].kind = KL_KIND_COUNT;
            edges[count++] = (edge){sink, (uint32_t)graph->count++};
        }
    }
    return count;
}

kl_circuit_graph kl_circuit_graph_build(const kl_view *view, const uint32_t *drivers, kl_pool *pool)
{
    KL_SCRATCH(scratch);
    const size_t most_edges = view->pin_count + view->node_count;
    edge *edges = KL_NEW(&scratch, edge, most_edges);
    kl_circuit_graph graph = {view->node_count, KL_NEW(pool, kl_vertex, 2 * view->node_count),
                              KL_NEW(pool, uint32_t, 2 * most_edges)};
    pool->failed |= scratch.failed;
    if (pool->failed)
        return graph;

    const size_t count = list_edges(view, drivers, &graph, edges);
    kl_vertex *at = graph.vertices;
    for (size_t i = 0; i < count; i++) {
        at[edges[i].sink].degree++;
        at[edges[i].driver].degree++;
    }
    for (uint32_t vertex = 0, first = 0; vertex < graph.count; vertex++) {
        at[vertex].first = first;
        first += at[vertex].degree;
        at[vertex].degree = 0;
    }
    for (const edge *e = edges; e < edges + count; e++) {
        graph.neighbours[at[e->sink].first + at[e->sink].degree++] = e->driver;
        at[e->sink].drivers++;
    }
    for (const edge *e = edges; e < edges + count; e++)
        graph.neighbours[at[e->driver].first + at[e->driver].degree++] = e->sink;
    return graph;
}

static uint64_t type_feature(kl_kind kind)
{
    const int type = kind == KL_UNDRIVEN     ? TYPE_HIDDEN
                     : !kl_is_gate(kind)     ? TYPE_INPUT
                     : kind == KL_KIND_COUNT ? TYPE_OUTPUT
                     : kind > KL_XNOR        ? TYPE_OTHER
                                             : (int)kind - KL_CONST0;
    return (uint64_t)1 << type | (uint64_t)(kind == KL_KEY) << KEY_FLAG;
}

/* One subgraph in the making. Its members are numbered from 0, the targets first. */
typedef struct {
    kl_extractor *scratch;
    const kl_circuit_graph *graph;
    kl_graphs *graphs;
    uint32_t base;    /* the batch's number for member 0 */
    uint32_t targets; /* distinct ones */
    uint64_t *features;
    uint32_t gate, withheld;
} subgraph;

static bool is_withheld(const subgraph *s, uint32_t from, uint32_t to)
{
    return (from == s->gate && to == s->withheld) || (to == s->gate && from == s->withheld);
}

static void enlist(kl_extractor *scratch, uint32_t vertex)
{
    if (!scratch->place_of_vertex.at[vertex] && scratch->members.count < MAX_MEMBERS) {
        scratch->members.at[scratch->members.count++] = vertex;
        scratch->place_of_vertex.at[vertex] = (uint32_t)scratch->members.count;
    }
}

static void gather_members(const subgraph *s, unsigned hops)
{
    const kl_ids *members = &s->scratch->members;
    for (size_t hop = 0, next = 0; hop < hops; hop++)
        for (const size_t end = members->count; next < end; next++) {
            const kl_vertex *vertex = &s->graph->vertices[members->at[next]];
            for (uint32_t i = 0; i < vertex->degree; i++)
                if (!is_withheld(s, members->at[next], s->graph->neighbours[vertex->first + i]))
                    enlist(s->scratch, s->graph->neighbours[vertex->first + i]);
        }
}

static bool copy_members(subgraph *s)
{
    const kl_ids *members = &s->scratch->members;
    kl_pool *pool = &s->graphs->pool;
    kl_lists *lists = &s->graphs->neighbours;
    const size_t total = s->base + members->count;
    if (!KL_RESERVE(pool, s->graphs->features, total) || !KL_RESERVE(pool, lists->ends, total))
        return false;
    s->features = s->graphs->features.at + s->base;
    for (uint32_t member = 0; member < members->count; member++) {
        const kl_vertex *vertex = &s->graph->vertices[members->at[member]];
        if (!KL_RESERVE(pool, lists->items, lists->items.count + vertex->degree + 1))
            return false;
        for (uint32_t i = 0; i < vertex->degree; i++) {
            const uint32_t other = s->graph->neighbours[vertex->first + i];
            const uint32_t place = s->scratch->place_of_vertex.at[other];
            const bool in_question =
                member == 0 ? place > 1 && place <= s->targets : place == 1 && member < s->targets;
            lists->items.at[lists->items.count] = s->base + place - 1;
            lists->items.count +=
                place && !in_question && !is_withheld(s, members->at[member], other);
        }
        lists->ends.at[s->base + member] = (uint32_t)lists->items.count;
        s->features[member] = type_feature(kl_tied_kind(vertex->kind, vertex->pins));
    }
    s->graphs->features.count = lists->ends.count = total;
    return KL_PUSH(pool, s->graphs->graph_ends, (uint32_t)total);
}

/* Distances within the subgraph, up to FAR. */
static const uint32_t *distances_from(const subgraph *s, uint32_t source)
{
    const kl_lists *lists = &s->graphs->neighbours;
    uint32_t *distances = s->scratch->distances.at, *queue = s->scratch->queue.at;
    for (size_t member = 0; member < s->scratch->members.count; member++)
        distances[member] = FAR;
    distances[queue[0] = source] = 0;
    for (size_t next = 0, count = 1; next < count && distances[queue[next]] < FAR - 1; next++) {
        const uint32_t node = s->base + queue[next], distance = distances[queue[next]] + 1;
        for (uint32_t i = kl_list_start(&lists->ends, node); i < lists->ends.at[node]; i++) {
            const uint32_t other = lists->items.at[i] - s->base;
            if (distances[other] == FAR)
                distances[queue[count++] = other] = distance;
        }
    }
    return distances;
}

static void label_links(const subgraph *s, kl_query query)
{
    for (uint32_t slot = 0; slot <= query.links; slot++) {
        const uint32_t source =
            slot ? s->scratch->place_of_vertex.at[query.drivers[slot - 1]] - 1 : 0;
        const uint32_t *distances = distances_from(s, source);
        for (uint32_t member = 0; member < s->scratch->members.count; member++)
            s->features[member] |= (uint64_t)1 << (FIRST_LABEL + slot * LABELS +
                                                   (member < s->targets ? 0 : distances[member]));
    }
}

/* A distance is negative where a shortest path leaves the gate through one of its inputs. */
static void label_gate(const subgraph *s, const kl_vertex *gate)
{
    const kl_lists *lists = &s->graphs->neighbours;
    const uint32_t *distances = distances_from(s, 0);
    const size_t count = s->scratch->members.count;
    uint32_t *upstream = memset(s->scratch->queue.at, 0, count * sizeof *upstream);
    for (uint32_t i = 0; i < gate->drivers; i++) {
        const uint32_t place =
            s->scratch->place_of_vertex.at[s->graph->neighbours[gate->first + i]];
        if (place > 1)
            upstream[place - 1] = true;
    }
    for (uint32_t member = 0; member < count; member++) { /* they stand in order of distance */
        const uint32_t node = s->base + member, distance = distances[member];
        for (uint32_t i = kl_list_start(&lists->ends, node); i < lists->ends.at[node]; i++)
            if (distances[lists->items.at[i] - s->base] > distance)
                upstream[lists->items.at[i] - s->base] |= upstream[member];
        const uint32_t label = upstream[member] ? KL_MAX_HOPS - distance : KL_MAX_HOPS + distance;
        s->features[member] |= (uint64_t)1 << (FIRST_LABEL + label) |
                               (uint64_t)(gate->pins.free_pins > 1) << WIDE_TARGET;
    }
}

/* The TIE transformation: a tie says nothing of structure, so it changes the gate's type instead
 * of being a target. A gate that turns constant reads nothing at all. */
static kl_kind fold_ties(kl_query *query)
{
    const kl_circuit_graph *graph = query->graph;
    kl_vertex gate = graph->vertices[query->gate];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < query->links; i++)
        if (!note_tie(&gate.pins, graph->vertices[query->drivers[i]].kind))
            query->drivers[kept++] = query->drivers[i];
    const kl_kind kind = kl_tied_kind(gate.kind, gate.pins);
    query->links = kl_is_tie(kind) ? 0 : kept;
    return kind;
}

static bool make_room(kl_extractor *scratch, size_t vertices)
{
    kl_pool *pool = &scratch->pool;
    kl_ids *places = &scratch->place_of_vertex;
    if (!KL_RESERVE(pool, *places, vertices))
        return false;
    while (places->count < vertices)
        places->at[places->count++] = 0;
    return KL_RESERVE(pool, scratch->members, MAX_MEMBERS) &&
           KL_RESERVE(pool, scratch->queue, MAX_MEMBERS) &&
           KL_RESERVE(pool, scratch->distances, MAX_MEMBERS);
}

void kl_subgraph_add(kl_extractor *extractor, kl_query query, unsigned hops, kl_graphs *graphs)
{
    const kl_circuit_graph *graph = query.graph;
    graphs->pool.failed |= !make_room(extractor, graph->count);
    if (graphs->pool.failed)
        return;
    const bool about_wires = query.links > 0;
    const kl_kind kind = fold_ties(&query);
    enlist(extractor, query.gate);
    for (uint32_t i = 0; i < query.links; i++)
        enlist(extractor, query.drivers[i]);
    subgraph s = {extractor,
                  graph,
                  graphs,
                  (uint32_t)graphs->features.count,
                  (uint32_t)extractor->members.count,
                  NULL,
                  query.gate,
                  query.withheld - 1};
    gather_members(&s, hops);
    if (copy_members(&s)) {
        s.features[0] = type_feature(query.masked ? KL_UNDRIVEN : kind);
        if (about_wires)
            label_links(&s, query);
        else
            label_gate(&s, &graph->vertices[query.gate]);
    }
    while (extractor->members.count)
        extractor->place_of_vertex.at[extractor->members.at[--extractor->members.count]] = 0;
}
