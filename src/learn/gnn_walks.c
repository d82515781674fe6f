/* Walks meet in the middle: up to three steps from the sink are tallied by the node where they
 * end, and up to two steps from the source read those tallies, all shapes in one vector. */
#include "learn/gnn_walks.h"

#include <string.h>

#include "base/simd.h"

/* A walk may end in a hub, but does not fan out of one: that bounds the work for each edge. */
enum { HUB = 24, LAST_STEP_HUB = 8 };
enum { DOWN, UP };

#define FAINT_EDGE 0.06F
#define FAINT_WALK 0.02F

/* Walks from the sink that start DOWN are tallied in the first half, the others in the second:
 * one step in slot 0, two in slots 1 and 2, three in slots 3 to 6. */
enum { HALF = 8, SLOTS = 2 * HALF };
typedef float tally __attribute__((vector_size(SLOTS * sizeof(float))));

typedef struct {
    uint32_t node, pin;
    float belief;
} step;

/* One thread's tallies, with the nodes at which each half is not zero. */
typedef struct {
    tally *tallies;
    uint32_t *touched[2];
    uint8_t *marks;
    size_t touched_count[2];
} board;

struct kl_gnn_walks {
    const kl_gnn_graph *graph;
    uint32_t *first; /* the steps from node n in direction d start at first[2 * n + d] */
    step *steps;
    board *boards;
    kl_matrix counts;
};

kl_gnn_walks *kl_gnn_walks_new(const kl_gnn_graph *graph, int threads, kl_pool *pool)
{
    const size_t nodes = graph->view.node_count;
    const kl_gnn_walks walks = {.graph = graph,
                                .first = KL_NEW(pool, uint32_t, 2 * nodes + 1),
                                .steps = KL_NEW(pool, step, 2 * graph->edge_count),
                                .boards = KL_NEW(pool, board, threads)};
    for (int thread = 0; thread < threads && !pool->failed; thread++)
        walks.boards[thread] = (board){
            .tallies = KL_NEW(pool, tally, nodes),
            .touched = {KL_NEW(pool, uint32_t, nodes + 1), KL_NEW(pool, uint32_t, nodes + 1)},
            .marks = KL_NEW(pool, uint8_t, nodes)};
    return pool->failed ? NULL : kl_pool_copy(pool, &walks, 1, sizeof walks);
}

static void list_steps(kl_gnn_walks *walks, const float *beliefs)
{
    const kl_gnn_graph *graph = walks->graph;
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->view.node_count; node++)
        for (int way = DOWN; way <= UP; way++) {
            const kl_gnn_incidence at = way == UP ? graph->in : graph->out;
            for (uint32_t i = at.first[node]; i < at.first[node + 1]; i++) {
                const kl_gnn_edge *edge = &graph->edges[at.edges[i]];
                const float belief = kl_gnn_belief(edge, beliefs);
                if (belief > FAINT_EDGE && !kl_gnn_is_tie(graph, edge->source))
                    walks->steps[count++] =
                        (step){way == UP ? edge->source : edge->sink, edge->pin, belief};
            }
            walks->first[2 * node + way + 1] = count;
        }
}

typedef struct {
    const step *at, *end;
} step_range;

KL_INLINE step_range steps_from(const kl_gnn_walks *walks, uint32_t node, int way, uint32_t most)
{
    const uint32_t first = walks->first[2 * node + way], end = walks->first[2 * node + way + 1];
    return (step_range){walks->steps + first, walks->steps + (end - first > most ? first : end)};
}

KL_INLINE void add_walk(board *b, int half, int slot, uint32_t node, float belief)
{
    b->tallies[node][half * HALF + slot] += belief;
    b->touched[half][b->touched_count[half]] = node;
    b->touched_count[half] += !(b->marks[node] >> half & 1);
    b->marks[node] |= (uint8_t)(1 << half);
}

KL_INLINE void clear_half(board *b, int half)
{
    for (size_t i = 0; i < b->touched_count[half]; i++) {
        const uint32_t node = b->touched[half][i];
        memset((float *)&b->tallies[node] + half * HALF, 0, HALF * sizeof(float));
        b->marks[node] &= (uint8_t) ~(1 << half);
    }
    b->touched_count[half] = 0;
}

/* Tallies the walks that leave `sink` by the step `one`. Leaving a pin by the pin that it was
 * entered by would be a step back, or use two of its candidates. */
KL_INLINE void tally_from(const kl_gnn_walks *walks, board *b, uint32_t sink, int half, step one)
{
    add_walk(b, half, 0, one.node, one.belief);
    for (int second = DOWN; second <= UP; second++)
        for (step_range two = steps_from(walks, one.node, second, HUB); two.at < two.end;
             two.at++) {
            const float belief = one.belief * two.at->belief;
            if (two.at->pin == one.pin || two.at->node == sink)
                continue;
            add_walk(b, half, 1 + second, two.at->node, belief);
            for (int third = DOWN; third <= UP && belief > 3 * FAINT_WALK; third++)
                for (step_range three = steps_from(walks, two.at->node, third, LAST_STEP_HUB);
                     three.at < three.end; three.at++)
                    if (three.at->pin != two.at->pin && three.at->node != sink)
                        add_walk(b, half, 3 + 2 * second + third, three.at->node,
                                 belief * three.at->belief);
        }
}

/* Copies slots `first` to 6 of both halves, squashed; returns the end of what it wrote. */
KL_INLINE float *write_counts(float *row, const tally *counts, int first)
{
    const tally squashed = 2 * *counts / (1 + *counts);
    const size_t length = HALF - 1 - first;
    memcpy(row, (const float *)&squashed + first, length * sizeof *row);
    memcpy(row + length, (const float *)&squashed + HALF + first, length * sizeof *row);
    return row + 2 * length;
}

KL_INLINE void meet(const kl_gnn_walks *walks, const board *b, const kl_gnn_edge *edge, float *row)
{
    row = write_counts(row, &b->tallies[edge->source], 0);
    for (int first = DOWN; first <= UP; first++) {
        tally sums[2] = {{0}, {0}};
        for (step_range one = steps_from(walks, edge->source, first, HUB); one.at < one.end;
             one.at++)
            for (int second = DOWN; second <= UP && one.at->node != edge->sink; second++) {
                tally sum = {0};
                for (step_range two = steps_from(walks, one.at->node, second, HUB);
                     two.at < two.end; two.at++)
                    sum += b->tallies[two.at->node] *
                           (two.at->pin == one.at->pin ? 0 : two.at->belief);
                sums[second] += sum * one.at->belief;
            }
        row = write_counts(write_counts(row, &sums[DOWN], 1), &sums[UP], 1);
    }
}

KL_SIMD static void count_at_sinks(const void *job, kl_share share)
{
    const kl_gnn_walks *walks = job;
    const kl_gnn_graph *graph = walks->graph;
    board b = walks->boards[share.thread];
    for (uint32_t sink = (uint32_t)share.first; sink < share.first + share.count; sink++) {
        if (graph->view.nodes[sink].width == 0)
            continue;
        for (step_range one = steps_from(walks, sink, DOWN, HUB); one.at < one.end; one.at++)
            tally_from(walks, &b, sink, DOWN, *one.at);
        for (uint32_t i = graph->in.first[sink], end = graph->in.first[sink + 1]; i < end;) {
            const uint32_t pin = graph->edges[graph->in.edges[i]].pin;
            for (step_range one = steps_from(walks, sink, UP, HUB); one.at < one.end; one.at++)
                if (one.at->pin != pin)
                    tally_from(walks, &b, sink, UP, *one.at);
            for (; i < end && graph->edges[graph->in.edges[i]].pin == pin; i++) {
                const uint32_t edge = graph->in.edges[i];
                meet(walks, &b, &graph->edges[edge], kl_row(walks->counts, edge));
            }
            clear_half(&b, UP);
        }
        clear_half(&b, DOWN);
    }
}

void kl_gnn_walks_count(kl_gnn_walks *walks, kl_compute *compute, const float *beliefs,
                        kl_matrix counts)
{
    list_steps(walks, beliefs);
    walks->counts = counts;
    kl_compute_rows(compute, walks->graph->view.node_count, count_at_sinks, walks);
}
