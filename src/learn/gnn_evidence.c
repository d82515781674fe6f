#include "learn/gnn_evidence.h"

#include <math.h>
#include <string.h>

#include "netlist/table.h"

/* The columns of a node's row. Trained weights depend on this layout and on the next. */
enum {
    /* The first columns are indexed by kl_kind, and hold the beliefs where the gate is hidden. */
    NODE_HIDDEN = KL_UNDRIVEN,
    NODE_POLARITY = KL_STATE,   /* flip-flops count as inputs */
    NODE_WIDTH = KL_KIND_COUNT, /* 1, 2, 3, more */
    NODE_LOG_WIDTH = NODE_WIDTH + 4,
    NODE_OUTPUT,
    NODE_JUNCTION,
    NODE_TABLE_BIAS,
    NODE_WIRES_HIDDEN,
    NODE_READERS, /* visible ones: 0, 1, 2 */
    NODE_LOG_READERS = NODE_READERS + 3,
    NODE_LOG_CANDIDATES,
    NODE_LOG_LOAD,
    NODE_UNREAD,
    NODE_READ_ONCE,
    NODE_LOG_LEVEL,
    NODE_LOG_HEIGHT,
    NODE_DEPTH_SHARE,
    NODE_BIAS,
    NODE_LOG_ODDS,
    NODE_TIES, /* low, high */
    /* Of the first two pins being 00, 11, and the rarer and the commoner of 01 and 10. */
    NODE_RARITY = NODE_TIES + 2,
    NODE_NEVER = NODE_RARITY + 4, /* the same */
    NODE_COLUMNS = NODE_NEVER + 4,
};

/* The columns of an edge's row, after its walks. */
enum {
    EDGE_BELIEF = KL_GNN_WALK_SHAPES,
    EDGE_LOG_BELIEF,
    EDGE_CANDIDATE,
    EDGE_TIE, /* low, high */
    EDGE_OTHER_TIES = EDGE_TIE + 2,
    EDGE_SLACK,
    EDGE_LEAD, /* of the source's level over that of the gate's next pin */
    EDGE_HEIGHT_SLACK,
    EDGE_ONLY_READER,
    EDGE_LOG_OTHER_LOAD,
    EDGE_RAISES, /* the pin of a multiplexer or LUT can raise the gate, and can lower it */
    EDGE_LOWERS,
    EDGE_RARITY, /* of the source and the next pin being 00, 01, 10, 11 */
    EDGE_DEPENDENCE = EDGE_RARITY + 4,
    EDGE_COLUMNS,
};

_Static_assert((int)NODE_COLUMNS == (int)KL_GNN_NODE_FEATURES, "node columns");
_Static_assert((int)EDGE_COLUMNS == (int)KL_GNN_EDGE_FEATURES, "edge columns");

/* Keeps the odds of a candidate finite. */
#define SUREST 0.999F

/* Where a node stands in the circuit, in expectation. */
typedef struct kl_gnn_standing {
    float level, height; /* gates from the inputs, and to the outputs */
    float load;          /* readers */
    float log_unread;    /* the log of the chance that no candidate reads it */
    float odds;          /* the sum of the odds of those candidates */
    float ties[2];       /* pins tied low and high */
    uint32_t readers;    /* visible ones, an output port among them */
} standing;

typedef struct {
    const kl_gnn_observer *observer;
    const kl_gnn_graph *graph;
    const float *beliefs;
    kl_gnn_evidence evidence;
    float depth;
} survey;

kl_status kl_gnn_observer_start(const kl_gnn_graph *graph, int threads, uint64_t seed,
                                kl_gnn_observer *observer, kl_error *err)
{
    observer->graph = graph;
    observer->random = kl_random_seeded(seed);
    observer->walks = kl_gnn_walks_new(graph, threads, &observer->pool);
    observer->standings = KL_NEW(&observer->pool, standing, graph->view.node_count);
    if (observer->pool.failed)
        return kl_no_memory(err);
    return kl_gnn_signals_start(graph, &observer->random, &observer->signals, err);
}

void kl_gnn_observer_free(kl_gnn_observer *observer)
{
    kl_gnn_signals_free(&observer->signals);
    kl_pool_free(&observer->pool);
    *observer = (kl_gnn_observer){0};
}

/* A quarter of log2(x), straight between the powers of two: all that a feature needs. */
KL_INLINE float scaled_log(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return ((float)bits * 0x1p-23F - 127) / 4;
}

KL_INLINE float signed_log(float x)
{
    return copysignf(scaled_log(1 + fabsf(x)), x);
}

/* The expected level of a pin's driver, ties aside. */
static float pin_level(const survey *s, uint32_t pin)
{
    const kl_view_pin *own = &s->graph->view.pins[pin];
    if (own->site == KL_NONE)
        return s->observer->standings[own->source].level;
    const kl_site *site = &s->graph->sites->sites.at[own->site];
    float sum = 0, total = 1e-3F;
    for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++) {
        const uint32_t source = s->graph->view.node_of_option[k];
        if (!kl_gnn_is_tie(s->graph, source)) {
            sum += s->beliefs[k] * s->observer->standings[source].level;
            total += s->beliefs[k];
        }
    }
    return sum / total;
}

static void weigh_readers(const survey *s, uint32_t node)
{
    const kl_gnn_graph *graph = s->graph;
    standing *standings = s->observer->standings, *own = &standings[node];
    own->readers = graph->view.nodes[node].output;
    for (uint32_t i = graph->out.first[node]; i < graph->out.first[node + 1]; i++) {
        const kl_gnn_edge *edge = &graph->edges[graph->out.edges[i]];
        const float belief = kl_gnn_belief(edge, s->beliefs);
        if (kl_gnn_is_tie(graph, node)) {
            standings[edge->sink].ties[graph->view.nodes[node].kind == KL_CONST1] += belief;
            continue;
        }
        own->load += belief;
        own->height = KL_MAX(own->height, belief * (standings[edge->sink].height + 1));
        own->readers += edge->option == KL_NONE;
        if (edge->option != KL_NONE) {
            own->log_unread += logf(1 - SUREST * belief);
            own->odds += belief / (1 - SUREST * belief);
        }
    }
}

static void find_standings(survey *s)
{
    const kl_view *view = &s->graph->view;
    standing *standings = s->observer->standings;
    memset(standings, 0, view->node_count * sizeof *standings);
    for (uint32_t node = (uint32_t)view->node_count; node-- > 0;)
        weigh_readers(s, node);
    s->depth = 1;
    for (uint32_t node = 0; node < view->node_count; node++) {
        float level = 0;
        for (uint32_t pin = 0; pin < view->nodes[node].width; pin++) {
            const float reached = 1 + pin_level(s, view->nodes[node].first_pin + pin);
            level = KL_MAX(level, reached);
        }
        standings[node].level = level;
        s->depth = KL_MAX(s->depth, level);
    }
}

KL_INLINE kl_net net_at_pin(const kl_gnn_graph *graph, uint32_t pin)
{
    const kl_view_pin *own = &graph->view.pins[pin];
    return own->site == KL_NONE ? graph->view.nodes[own->source].net
                                : graph->sites->sites.at[own->site].root;
}

/* The patterns in which two nets are 00, 01, 10 and 11. */
KL_INLINE void count_pairs(const survey *s, kl_net first, kl_net second, float *counts)
{
    const kl_block a = kl_gnn_signal(&s->observer->signals, first);
    const kl_block b = kl_gnn_signal(&s->observer->signals, second), both = a & b;
    counts[3] = (float)kl_block_count(&both);
    counts[2] = (float)kl_block_count(&a) - counts[3];
    counts[1] = (float)kl_block_count(&b) - counts[3];
    counts[0] = KL_LANES - counts[1] - counts[2] - counts[3];
}

KL_INLINE float rarity(float count)
{
    return -scaled_log((count + 1) * 4 / KL_LANES);
}

KL_INLINE void describe_signals(const survey *s, const kl_view_node *node, float *row)
{
    const kl_block value = kl_gnn_signal(&s->observer->signals, node->net);
    const float ones = (float)kl_block_count(&value);
    row[NODE_BIAS] = 2 * ones / KL_LANES - 1;
    row[NODE_LOG_ODDS] = scaled_log((ones + 1) / (KL_LANES - ones + 1));
    if (node->width < 2)
        return;
    float pairs[4];
    count_pairs(s, net_at_pin(s->graph, node->first_pin), net_at_pin(s->graph, node->first_pin + 1),
                pairs);
    const float sorted[4] = {pairs[0], pairs[3], KL_MIN(pairs[1], pairs[2]),
                             KL_MAX(pairs[1], pairs[2])};
    for (int i = 0; i < 4; i++) {
        row[NODE_RARITY + i] = rarity(sorted[i]);
        row[NODE_NEVER + i] = sorted[i] == 0;
    }
}

/* A LUT is described by its first word, which holds all of a library cell's table. */
static uint64_t first_rows(const kl_gnn_graph *graph, const kl_view_node *node)
{
    const uint64_t rows =
        node->kind == KL_MUX ? KL_MUX_TABLE : *kl_table(graph->netlist, node->net);
    return rows & kl_table_mask(node->width);
}

static void describe_function(const survey *s, const kl_view_node *node, float *row)
{
    const kl_sites *sites = s->graph->sites;
    if (node->site != KL_NONE) {
        const kl_site *site = &sites->sites.at[node->site];
        row[site->kind == KL_SITE_POLARITY ? NODE_POLARITY : NODE_HIDDEN] = 1;
        for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++)
            row[sites->options.at[k].kind] = s->beliefs[k];
    } else if (node->kind >= KL_MUX) {
        const float ones = (float)__builtin_popcountll(first_rows(s->graph, node));
        row[NODE_TABLE_BIAS] =
            4 * ones / (float)__builtin_popcountll(kl_table_mask(node->width)) - 2;
        row[KL_LUT] = 1;
    } else {
        row[node->kind == KL_STATE ? KL_INPUT : node->kind] = 1;
    }
    if (node->width > 0) {
        row[NODE_WIDTH + KL_MIN(node->width, 4) - 1] = 1;
        row[NODE_LOG_WIDTH] = scaled_log((float)node->width);
        row[NODE_WIRES_HIDDEN] = s->graph->view.pins[node->first_pin].site != KL_NONE;
    }
    row[NODE_OUTPUT] = node->output;
    row[NODE_JUNCTION] = node->junction;
}

static void describe_standing(const survey *s, uint32_t node, float *row)
{
    const standing *own = &s->observer->standings[node];
    const uint32_t edges = s->graph->out.first[node + 1] - s->graph->out.first[node];
    const uint32_t candidates = edges + s->graph->view.nodes[node].output - own->readers;
    const float unread = expf(own->log_unread);
    if (own->readers < 3)
        row[NODE_READERS + own->readers] = 1;
    row[NODE_LOG_READERS] = scaled_log(1 + (float)own->readers);
    row[NODE_LOG_CANDIDATES] = scaled_log(1 + (float)candidates);
    row[NODE_LOG_LOAD] = scaled_log(1 + own->load);
    row[NODE_UNREAD] = own->readers == 0 ? unread : 0;
    row[NODE_READ_ONCE] = own->readers == 0 ? unread * own->odds : own->readers == 1 ? unread : 0;
    row[NODE_LOG_LEVEL] = scaled_log(1 + own->level);
    row[NODE_LOG_HEIGHT] = scaled_log(1 + own->height);
    row[NODE_DEPTH_SHARE] = own->level / s->depth;
    row[NODE_TIES] = KL_MIN(own->ties[0], 2);
    row[NODE_TIES + 1] = KL_MIN(own->ties[1], 2);
}

static void describe_pin_of_table(const survey *s, const kl_view_node *node, uint32_t pin,
                                  float *row)
{
    if (pin >= 6)
        return;
    const uint64_t low = first_rows(s->graph, node), high = low >> (1 << pin);
    row[EDGE_RAISES] = (~low & high & ~kl_table_of_pin(pin, 0)) != 0;
    row[EDGE_LOWERS] = (low & ~high & ~kl_table_of_pin(pin, 0)) != 0;
}

KL_INLINE void compare_with_next_pin(const survey *s, const kl_gnn_edge *edge, float *row)
{
    const kl_view_node *sink = &s->graph->view.nodes[edge->sink];
    const uint32_t next =
        edge->pin + 1 < sink->first_pin + sink->width ? edge->pin + 1 : sink->first_pin;
    float pairs[4];
    count_pairs(s, s->graph->view.nodes[edge->source].net, net_at_pin(s->graph, next), pairs);
    for (int i = 0; i < 4; i++)
        row[EDGE_RARITY + i] = rarity(pairs[i]);
    row[EDGE_DEPENDENCE] = fabsf(row[EDGE_RARITY] + row[EDGE_RARITY + 3] - row[EDGE_RARITY + 1] -
                                 row[EDGE_RARITY + 2]);
    row[EDGE_LEAD] = signed_log(s->observer->standings[edge->source].level - pin_level(s, next));
}

KL_INLINE void describe_wire(const survey *s, const kl_gnn_edge *edge, float belief, float *row)
{
    const standing *source = &s->observer->standings[edge->source];
    const standing *sink = &s->observer->standings[edge->sink];
    const bool visible = edge->option == KL_NONE;
    if (source->readers == visible)
        row[EDGE_ONLY_READER] = expf(source->log_unread) / (visible ? 1 : 1 - SUREST * belief);
    row[EDGE_LOG_OTHER_LOAD] = scaled_log(1 + fabsf(source->load - belief));
    row[EDGE_SLACK] = signed_log(sink->level - source->level - 1);
    row[EDGE_HEIGHT_SLACK] = signed_log(source->height - sink->height - 1);
    if (s->graph->view.nodes[edge->sink].width > 1)
        compare_with_next_pin(s, edge, row);
}

/* The expected number of the sink's other pins that are tied. */
static float other_ties(const survey *s, const kl_gnn_edge *edge)
{
    const kl_gnn_graph *graph = s->graph;
    const kl_site *site = &graph->sites->sites.at[graph->view.pins[edge->pin].site];
    const standing *sink = &s->observer->standings[edge->sink];
    float ties = sink->ties[0] + sink->ties[1];
    for (uint32_t k = site->first_option; k < site->first_option + site->option_count; k++)
        ties -= kl_gnn_is_tie(graph, graph->view.node_of_option[k]) ? s->beliefs[k] : 0;
    return KL_MIN(ties, 2);
}

KL_SIMD static void describe_edges(const void *job, kl_share share)
{
    const survey *s = job;
    for (size_t index = share.first; index < share.first + share.count; index++) {
        const kl_gnn_edge *edge = &s->graph->edges[index];
        const kl_view_node *sink = &s->graph->view.nodes[edge->sink];
        const float belief = kl_gnn_belief(edge, s->beliefs);
        const float load = s->observer->standings[edge->source].load;
        const bool tie = kl_gnn_is_tie(s->graph, edge->source);
        float *row = kl_row(s->evidence.edges, index),
              *weights = kl_row(s->evidence.weights, index);
        weights[0] = belief * 2 / (float)(1 + sink->width);
        weights[1] = tie ? 0 : belief * 2 / (1 + KL_MAX(load, 1));

        memset(row + EDGE_BELIEF, 0, (EDGE_COLUMNS - EDGE_BELIEF) * sizeof *row);
        if (edge->option != KL_NONE) {
            row[EDGE_CANDIDATE] = 1;
            row[EDGE_BELIEF] = belief;
            row[EDGE_LOG_BELIEF] = scaled_log(belief + 0.004F);
            row[EDGE_OTHER_TIES] = other_ties(s, edge);
        }
        if (tie)
            row[EDGE_TIE + (s->graph->view.nodes[edge->source].kind == KL_CONST1)] = 1;
        else
            describe_wire(s, edge, belief, row);
        if (sink->kind >= KL_MUX)
            describe_pin_of_table(s, sink, edge->pin - sink->first_pin, row);
    }
}

KL_SIMD static void describe_nodes(const void *job, kl_share share)
{
    const survey *s = job;
    for (uint32_t node = (uint32_t)share.first; node < share.first + share.count; node++) {
        float *row = memset(kl_row(s->evidence.nodes, node), 0, NODE_COLUMNS * sizeof *row);
        describe_function(s, &s->graph->view.nodes[node], row);
        if (!kl_gnn_is_tie(s->graph, node)) {
            describe_standing(s, node, row);
            describe_signals(s, &s->graph->view.nodes[node], row);
        }
    }
}

/* Without candidate wires the walks never change. */
static void count_walks(kl_gnn_observer *observer, kl_compute *compute, const float *beliefs,
                        kl_matrix counts)
{
    if (observer->graph->candidate_count > 0 || !observer->counted.at)
        kl_gnn_walks_count(observer->walks, compute, beliefs, counts);
    else if (counts.at != observer->counted.at)
        for (size_t edge = 0; edge < counts.rows; edge++)
            memcpy(kl_row(counts, edge), kl_row(observer->counted, edge),
                   counts.cols * sizeof(float));
    observer->counted = counts;
}

void kl_gnn_observe(kl_gnn_observer *observer, kl_compute *compute, const float *beliefs,
                    kl_gnn_evidence evidence)
{
    const kl_gnn_graph *graph = observer->graph;
    survey s = {observer, graph, beliefs, evidence, 0};
    find_standings(&s);
    kl_gnn_signals_run(&observer->signals, graph, beliefs, &observer->random);
    count_walks(observer, compute, beliefs, kl_matrix_cols(evidence.edges, 0, KL_GNN_WALK_SHAPES));
    kl_compute_rows(compute, graph->view.node_count, describe_nodes, &s);
    kl_compute_rows(compute, graph->edge_count, describe_edges, &s);
}
