#include "learn/gnn_messages.h"

#include <string.h>

#include "base/simd.h"

enum { IN, OUT };

/* The operands of a pass; each pass uses those that it needs. */
typedef struct {
    kl_gnn_links links;
    kl_matrix nodes, edges, sums, dnodes, dedges;
    kl_store store;
} pass;

KL_INLINE kl_gnn_incidence edges_on(const pass *p, int side)
{
    return side == IN ? p->links.graph->in : p->links.graph->out;
}

KL_INLINE uint32_t far_end(const pass *p, uint32_t edge, int side)
{
    return side == IN ? p->links.graph->edges[edge].source : p->links.graph->edges[edge].sink;
}

/* to += weight * a * b, where b may be NULL for 1. Runs of a fixed length leave the compiler no
 * remainder to handle, which would cost more than such short rows do. */
KL_INLINE void add_product(float *restrict to, float weight, const float *a, const float *b,
                           size_t width)
{
    for (size_t run = 0; run < width; run += KL_GNN_LANES)
#pragma omp simd simdlen(KL_GNN_LANES)
        for (size_t i = 0; i < KL_GNN_LANES; i++)
            to[run + i] += weight * a[run + i] * (b ? b[run + i] : 1);
}

KL_SIMD static void pool_rows(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t width = p.edges.cols;
    for (size_t node = share.first; node < share.first + share.count; node++) {
        float *sums = memset(kl_row(p.sums, node), 0, 2 * width * sizeof *sums);
        for (int side = IN; side <= OUT; side++) {
            const kl_gnn_incidence at = edges_on(&p, side);
            for (uint32_t i = at.first[node]; i < at.first[node + 1]; i++)
                add_product(sums + side * width, kl_row(p.links.weights, at.edges[i])[side],
                            kl_row(p.edges, at.edges[i]), NULL, width);
        }
    }
}

void kl_gnn_pool_forward(kl_gnn_links links, kl_matrix values, kl_matrix sums)
{
    kl_compute_rows(links.compute, sums.rows, pool_rows,
                    &(pass){.links = links, .edges = values, .sums = sums});
}

KL_SIMD static void pool_rows_backward(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t width = p.dedges.cols;
    for (uint32_t edge = (uint32_t)share.first; edge < share.first + share.count; edge++)
        for (int side = IN; side <= OUT; side++)
            add_product(kl_row(p.dedges, edge), kl_row(p.links.weights, edge)[side],
                        kl_row(p.sums, far_end(&p, edge, !side)) + side * width, NULL, width);
}

void kl_gnn_pool_backward(kl_gnn_links links, kl_matrix dsums, kl_matrix dvalues)
{
    kl_compute_rows(links.compute, dvalues.rows, pool_rows_backward,
                    &(pass){.links = links, .sums = dsums, .dedges = dvalues});
}

KL_SIMD static void send_rows(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t width = p.nodes.cols;
    for (size_t node = share.first; node < share.first + share.count; node++) {
        float *sums = memset(kl_row(p.sums, node), 0, 2 * width * sizeof *sums);
        for (int side = IN; side <= OUT; side++) {
            const kl_gnn_incidence at = edges_on(&p, side);
            for (uint32_t i = at.first[node]; i < at.first[node + 1]; i++) {
                const uint32_t edge = at.edges[i];
                add_product(sums + side * width, kl_row(p.links.weights, edge)[side],
                            kl_row(p.nodes, far_end(&p, edge, side)),
                            kl_row(p.edges, edge) + side * width, width);
            }
        }
    }
}

void kl_gnn_send_forward(kl_gnn_links links, kl_matrix x, kl_matrix filters, kl_matrix sums)
{
    kl_compute_rows(links.compute, x.rows, send_rows,
                    &(pass){.links = links, .nodes = x, .edges = filters, .sums = sums});
}

/* What a node sent along an edge on one side of it arrived on the other side of the far end. */
KL_SIMD static void send_rows_backward(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t width = p.nodes.cols;
    for (size_t node = share.first; node < share.first + share.count; node++)
        for (int side = IN; side <= OUT; side++) {
            const kl_gnn_incidence at = edges_on(&p, side);
            const size_t half = !side * width;
            for (uint32_t i = at.first[node]; i < at.first[node + 1]; i++) {
                const uint32_t edge = at.edges[i];
                const float weight = kl_row(p.links.weights, edge)[!side];
                const float *dsum = kl_row(p.sums, far_end(&p, edge, side)) + half;
                float *dfilter = kl_row(p.dedges, edge) + half;
                if (p.store == KL_SET)
                    memset(dfilter, 0, width * sizeof *dfilter);
                add_product(kl_row(p.dnodes, node), weight, dsum, kl_row(p.edges, edge) + half,
                            width);
                add_product(dfilter, weight, dsum, kl_row(p.nodes, node), width);
            }
        }
}

void kl_gnn_send_backward(kl_gnn_links links, kl_matrix x, kl_matrix filters, kl_matrix dsums,
                          kl_matrix dx, kl_matrix dfilters, kl_store store)
{
    kl_compute_rows(links.compute, x.rows, send_rows_backward,
                    &(pass){links, x, filters, dsums, dx, dfilters, store});
}

KL_SIMD static void pair_rows(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t width = p.edges.cols;
    for (uint32_t edge = (uint32_t)share.first; edge < share.first + share.count; edge++) {
        const float *source = kl_row(p.nodes, far_end(&p, edge, IN));
        const float *sink = kl_row(p.nodes, far_end(&p, edge, OUT)) + 2 * width;
        float *pair = kl_row(p.edges, edge);
#pragma omp simd
        for (size_t i = 0; i < width; i++) {
            const float sum = pair[i] + source[i] + sink[i] + source[width + i] * sink[width + i];
            pair[i] = sum > 0 ? sum : 0;
        }
    }
}

void kl_gnn_pair_forward(kl_gnn_links links, kl_matrix ends, kl_matrix pairs)
{
    kl_compute_rows(links.compute, pairs.rows, pair_rows,
                    &(pass){.links = links, .nodes = ends, .edges = pairs});
}

KL_SIMD static void pair_rows_backward(const void *job, kl_share share)
{
    const pass p = *(const pass *)job;
    const size_t width = p.dedges.cols;
    for (size_t node = share.first; node < share.first + share.count; node++) {
        float *dends = memset(kl_row(p.dnodes, node), 0, 4 * width * sizeof *dends);
        for (int side = IN; side <= OUT; side++) {
            const kl_gnn_incidence at = edges_on(&p, side);
            const size_t own = side == IN ? 2 * width : 0, other = 2 * width - own;
            for (uint32_t i = at.first[node]; i < at.first[node + 1]; i++) {
                const uint32_t edge = at.edges[i];
                if (edge >= p.dedges.rows)
                    continue;
                const float *factor = kl_row(p.nodes, far_end(&p, edge, side)) + other + width;
                add_product(dends + own, 1, kl_row(p.dedges, edge), NULL, width);
                add_product(dends + own + width, 1, kl_row(p.dedges, edge), factor, width);
            }
        }
    }
}

void kl_gnn_pair_backward(kl_gnn_links links, kl_matrix ends, kl_matrix dpairs, kl_matrix dends)
{
    kl_compute_rows(links.compute, ends.rows, pair_rows_backward,
                    &(pass){.links = links, .nodes = ends, .dnodes = dends, .dedges = dpairs});
}
