#include "locks/mixer.h"

#include "locks/key_gates.h"

enum {
    MAX_NODES = KL_MIXER_LANES + KL_MIXER_FULL_BITS,
    TAPPED_LAYERS = 2,
    MAX_CANDIDATES = TAPPED_LAYERS * KL_MIXER_LANES,
    ELIMINATIONS = 2000,
    /* Fewer taps would show which cells feed them alike. */
    LEAST_TAPS = 4,
    TAP_DEPTH = 5,
};

/* A lane's input, or a cell. */
typedef struct {
    uint32_t sum;                /* the inputs that it adds up under the right key, a bit each */
    uint32_t base, right, wrong; /* a cell is base ^ (right or wrong), all of them earlier nodes */
    bool live;
    kl_net net;
} node;

typedef struct {
    kl_locking *locking;
    kl_random random; /* for the search for taps, which are no secret */
    size_t width, count;
    node nodes[MAX_NODES];
    uint32_t candidates[MAX_CANDIDATES]; /* the nodes that may be tapped */
    size_t candidate_count;
    uint64_t taps[KL_MIXER_LANES]; /* for each exit, a bit for each candidate */
} mixer;

size_t kl_mixer_width(size_t bits)
{
    return KL_MIN(2 + (bits + KL_MIXER_LAYERS - 1) / KL_MIXER_LAYERS, KL_MIXER_LANES);
}

uint32_t kl_mixer_depth(size_t bits)
{
    return 2 * (uint32_t)KL_MIN(bits, KL_MIXER_LAYERS) + TAP_DEPTH;
}

static void offer_taps(mixer *m, const uint32_t *lanes)
{
    for (size_t lane = 0; lane < m->width; lane++) {
        bool known = false;
        for (size_t i = 0; i < m->candidate_count; i++)
            known |= m->candidates[i] == lanes[lane];
        if (!known)
            m->candidates[m->candidate_count++] = lanes[lane];
    }
}

/* A layer puts the lanes in a random order, and each takes in one of the two before it. That is
 * one to one under any key, so no key can drop a lane. */
static void draw_cells(mixer *m, size_t cells)
{
    uint32_t lanes[KL_MIXER_LANES] = {0};
    for (uint32_t lane = 0; lane < m->width; lane++)
        m->nodes[lanes[lane] = lane].sum = 1U << lane;
    m->count = m->width;
    kl_random *random = m->locking->random;
    for (size_t left = KL_MIXER_LAYERS; left-- > 0;) {
        kl_random_shuffle(random, lanes, m->width);
        for (size_t lane = m->width - 1; lane >= 2 && cells; lane--, cells--) {
            const bool side = kl_random_bit(random);
            node cell = {.base = lanes[lane],
                         .right = lanes[lane - 1 - side],
                         .wrong = lanes[lane - 2 + side]};
            cell.sum = m->nodes[cell.base].sum ^ m->nodes[cell.right].sum;
            m->nodes[lanes[lane] = (uint32_t)m->count++] = cell;
        }
        if (left < TAPPED_LAYERS)
            offer_taps(m, lanes);
    }
}

/* A sum of candidates, and which they are. */
typedef struct {
    uint32_t sum;
    uint64_t taps;
} equation;

/* Cancels the highest input for as long as the basis has an equation for it. */
static equation reduce(const equation *basis, equation e)
{
    while (e.sum && basis[__builtin_clz(e.sum)].sum) {
        const equation row = basis[__builtin_clz(e.sum)];
        e = (equation){e.sum ^ row.sum, e.taps ^ row.taps};
    }
    return e;
}

static int tap_cost(uint64_t taps)
{
    const int count = __builtin_popcountll(taps);
    return count >= LEAST_TAPS ? count : count ? MAX_CANDIDATES - count : MAX_CANDIDATES;
}

/* Gaussian elimination on the candidates in many random orders, keeping each exit's shortest sum.
 */
static void solve_taps(mixer *m, size_t exits)
{
    uint32_t order[MAX_CANDIDATES] = {0};
    for (uint32_t i = 0; i < m->candidate_count; i++)
        order[i] = i;
    for (int round = 0; round < ELIMINATIONS; round++) {
        equation basis[32] = {0};
        kl_random_shuffle(&m->random, order, m->candidate_count);
        for (size_t i = 0; i < m->candidate_count; i++) {
            const equation e = reduce(
                basis, (equation){m->nodes[m->candidates[order[i]]].sum, (uint64_t)1 << order[i]});
            if (e.sum)
                basis[__builtin_clz(e.sum)] = e;
        }
        for (size_t lane = 0; lane < exits; lane++) {
            const uint64_t taps = reduce(basis, (equation){1U << lane, 0}).taps;
            if (tap_cost(taps) < tap_cost(m->taps[lane]))
                m->taps[lane] = taps;
        }
    }
}

/* Builds the cells that some tap depends on, and returns their number. */
static size_t build_cells(mixer *m, size_t exits)
{
    for (size_t lane = 0; lane < exits; lane++)
        for (uint64_t taps = m->taps[lane]; taps; taps &= taps - 1)
            m->nodes[m->candidates[__builtin_ctzll(taps)]].live = true;
    for (const node *cell = m->nodes + m->count; cell-- > m->nodes + m->width;)
        if (cell->live)
            m->nodes[cell->base].live = m->nodes[cell->right].live = m->nodes[cell->wrong].live =
                true;
    size_t built = 0;
    for (node *cell = m->nodes + m->width; cell < m->nodes + m->count; cell++) {
        if (!cell->live)
            continue;
        const kl_net choice =
            kl_add_choice(m->locking, m->nodes[cell->right].net, m->nodes[cell->wrong].net);
        cell->net = KL_ADD_GATE(m->locking->netlist, KL_XOR, m->nodes[cell->base].net, choice);
        built++;
    }
    return built;
}

/* Another net to tap; a lane's input where the candidate that is drawn was not built. */
static kl_net draw_false_tap(mixer *m, kl_net tap)
{
    kl_random *random = m->locking->random;
    const node *other = &m->nodes[m->candidates[kl_random_below(random, m->candidate_count)]];
    for (int draw = 0; draw < MAX_CANDIDATES && (!other->live || other->net == tap); draw++)
        other = &m->nodes[m->candidates[kl_random_below(random, m->candidate_count)]];
    return other->live && other->net != tap ? other->net : m->nodes[m->nodes[0].net == tap].net;
}

/* Sums the taps in a balanced tree, with `choices` key multiplexers among them. */
static void build_exit(mixer *m, kl_net net, uint64_t taps, size_t choices)
{
    kl_netlist *netlist = m->locking->netlist;
    kl_net terms[2 * MAX_CANDIDATES] = {0};
    size_t first = 0, end = 0;
    for (; taps; taps &= taps - 1)
        terms[end++] = m->nodes[m->candidates[__builtin_ctzll(taps)]].net;
    kl_random_shuffle(&m->random, terms, end);
    for (size_t i = 0, tap = 0; i < choices; i++, tap = tap + 1 < end ? tap + 1 : 0)
        terms[tap] = kl_add_choice(m->locking, terms[tap], draw_false_tap(m, terms[tap]));
    for (; end - first > 2; first += 2)
        terms[end++] = KL_ADD_GATE(netlist, KL_XOR, terms[first], terms[first + 1]);
    kl_netlist_define(netlist, net, end - first == 2 ? KL_XOR : KL_BUF, terms + first, end - first);
}

void kl_mixer_build(kl_locking *locking, const kl_net *lanes, size_t width, const kl_net *exits,
                    size_t count, size_t bits)
{
    mixer m = {.locking = locking,
               .random = kl_random_seeded(kl_random_next(locking->random)),
               .width = width};
    for (size_t lane = 0; lane < width; lane++)
        m.nodes[lane].net = lanes[lane];
    draw_cells(&m, bits);
    solve_taps(&m, count);
    const size_t spare = bits - build_cells(&m, count);
    for (size_t lane = 0; lane < count; lane++)
        build_exit(&m, exits[lane], m.taps[lane], (spare + lane) / count);
}
