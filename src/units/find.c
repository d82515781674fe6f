/* Two kinds of net are tried: those through which many compared key bits must pass (Limaye et al.,
 * TIFS 2022), and the most skewed (Yasin et al., ASP-DAC 2017). The second kind still serves where
 * synthesis has dissolved the unit's own output, since any branch of an AND tree silences it. */
#include "units/find.h"

#include <string.h>

#include "logic/flow.h"
#include "netlist/simplify.h"
#include "units/skew.h"

enum { NARROWS_TRIED = 6, SKEWED_TRIED = 10 };

/* Dense XOR locks throw up look-alikes of up to some 20 bits. A block below these sizes, and with
 * less than a quarter of the key, counts only if it is a clean comparator, and then as doubtful. */
enum { SURE_BITS = 24, DOUBTFUL_BITS = 8 };

#define MAX_SKEWED_CHANCE (1.0 / (1 << KL_MIN_UNIT_BITS))

typedef struct {
    kl_units *units;
    const kl_logic *logic;
    kl_pool *pool;
    size_t nodes, live_bits;
    const uint32_t *uses; /* by node: its readers and outputs; 0 for a dead one */
    uint32_t *anchors;    /* by node: for a key bit, a signal that it is compared with, or 0 */
    uint8_t *values;      /* in a trial: 0, 1 or KL_OPEN */
    bool *stays;          /* in a trial */
} search;

static uint32_t bit_of(const kl_logic *logic, kl_lit lit)
{
    const uint32_t bit = kl_node_of(lit) - kl_logic_key_node(logic, 0);
    return bit < logic->keys ? bit : KL_NONE;
}

/* A key bit is compared with a signal by an XOR, or by two ANDs that synthesis made of one. The
 * signal has another reader, unlike the one before a key gate that locks a net. */
static void find_partners(search *s)
{
    uint32_t *partners = s->units->partners;
    kl_lit *half = KL_NEW(s->pool, kl_lit, 2 * s->logic->keys); /* by key literal */
    for (size_t index = 0; half && index < s->nodes; index++) {
        const kl_node *node = &s->logic->aig.nodes.at[index];
        for (unsigned pin = 0; s->uses[index] && kl_node_width(node) == 2 && pin < 2; pin++) {
            const kl_lit key = node->in[pin], other = node->in[!pin];
            const uint32_t bit = bit_of(s->logic, key), both_halves = node->kind == KL_NODE_AND;
            if (bit == KL_NONE || partners[bit] || s->uses[kl_node_of(other)] < 2 + both_halves)
                continue;
            half[2 * bit + (key & 1)] = other;
            if (!both_halves || half[2 * bit + !(key & 1)] == (other ^ 1))
                partners[bit] = kl_node_of(other);
        }
    }
}

/* Synthesis regroups (x1 ^ k1) ^ (x2 ^ k2) at will, so a key bit with no partner still counts as
 * compared where it lies in one parity with inputs that are read elsewhere too. */
static size_t find_anchors(search *s)
{
    const kl_node *nodes = s->logic->aig.nodes.at;
    const uint32_t first_key = kl_logic_key_node(s->logic, 0), end = kl_logic_first_gate(s->logic);
    bool *parity = KL_NEW(s->pool, bool, s->nodes);
    for (uint32_t index = 1; parity && index < s->nodes; index++) {
        const uint32_t a = kl_node_of(nodes[index].in[0]), b = kl_node_of(nodes[index].in[1]);
        const bool shared_input = index < first_key && s->uses[index] > 1;
        parity[index] = index < end ? shared_input || index >= first_key
                                    : nodes[index].kind == KL_NODE_XOR && parity[a] && parity[b];
        s->anchors[index] = shared_input    ? index
                            : parity[index] ? KL_MAX(s->anchors[a], s->anchors[b])
                                            : 0;
    }
    for (size_t index = s->nodes; parity && index-- > end;)
        for (unsigned pin = 0; s->uses[index] && parity[index] && pin < 2; pin++)
            if (!s->anchors[kl_node_of(nodes[index].in[pin])])
                s->anchors[kl_node_of(nodes[index].in[pin])] = s->anchors[index];
    size_t count = 0;
    for (size_t bit = 0; bit < s->logic->keys; bit++) {
        uint32_t *anchor = &s->anchors[first_key + bit];
        const uint32_t partner = s->units->partners[bit];
        *anchor = partner && (partner < first_key || !*anchor) ? partner : *anchor;
        count += *anchor != 0;
    }
    return count;
}

/* Ties `flip` to 0 and marks what the outputs still depend on. */
static void mark_survivors(search *s, kl_lit flip)
{
    const kl_node *nodes = s->logic->aig.nodes.at;
    memset(s->values + 1, KL_OPEN, s->nodes - 1);
    s->values[kl_node_of(flip)] = flip & 1;
    for (size_t index = kl_node_of(flip) + 1; index < s->nodes; index++)
        s->values[index] = kl_node_ternary(s->values, &nodes[index]);
    memset(s->stays, 0, s->nodes);
    for (size_t i = 0; i < s->logic->outputs.count; i++)
        s->stays[kl_node_of(s->logic->outputs.at[i])] = true;
    for (size_t index = s->nodes; index-- > 0;) {
        const kl_node *node = &nodes[index];
        s->stays[index] &= s->values[index] == KL_OPEN;
        for (unsigned pin = 0; s->stays[index] && pin < kl_node_width(node); pin++)
            s->stays[kl_node_of(node->in[pin])] |= kl_node_needs(s->values, node, pin);
    }
}

static bool likelier(const kl_unit *a, const kl_unit *b)
{
    return a->compared != b->compared ? a->compared > b->compared : a->gates < b->gates;
}

static void keep(kl_units *units, kl_unit unit)
{
    for (size_t i = 0; i < units->count; i++)
        if (unit.flip == units->at[i].flip)
            return;
    size_t place = units->count;
    units->count += units->count < KL_MAX_UNITS;
    for (; place && likelier(&unit, &units->at[place - 1]); place--)
        if (place < KL_MAX_UNITS)
            units->at[place] = units->at[place - 1];
    if (place < KL_MAX_UNITS)
        units->at[place] = unit;
}

static void try_flip(search *s, kl_lit flip, double chance)
{
    kl_unit unit = {flip, .bits = KL_NEW(&s->units->probe.logic.aig.pool, bool, s->logic->keys)};
    if (!unit.bits)
        return;
    mark_survivors(s, flip);
    size_t freed = 0;
    for (size_t bit = 0; bit < s->logic->keys; bit++) {
        const uint32_t node = kl_logic_key_node(s->logic, bit), anchor = s->anchors[node];
        freed += unit.bits[bit] = s->uses[node] && !s->stays[node];
        unit.compared += unit.bits[bit] && anchor && s->stays[anchor];
    }
    for (size_t index = kl_logic_first_gate(s->logic); index < s->nodes; index++)
        unit.gates += s->uses[index] && !s->stays[index];
    unit.doubtful = unit.compared < SURE_BITS && 4 * unit.compared < s->live_bits;
    if (unit.doubtful ? unit.compared >= DOUBTFUL_BITS && unit.compared == freed &&
                            chance <= MAX_SKEWED_CHANCE
                      : unit.compared >= KL_MIN_UNIT_BITS && 2 * unit.compared > freed)
        keep(s->units, unit);
}

/* For each live node, the nearest node that all its paths to the outputs cross, or `s->nodes`. */
static uint32_t *find_dominators(const search *s)
{
    uint32_t *dominators = KL_NEW(s->pool, uint32_t, s->nodes);
    if (!dominators)
        return NULL;
    for (size_t i = 0; i < s->logic->outputs.count; i++)
        dominators[kl_node_of(s->logic->outputs.at[i])] = (uint32_t)s->nodes;
    for (uint32_t index = (uint32_t)s->nodes; index-- > 0;) {
        const kl_node *node = &s->logic->aig.nodes.at[index];
        for (unsigned pin = 0; s->uses[index] && pin < kl_node_width(node); pin++) {
            uint32_t *known = &dominators[kl_node_of(node->in[pin])], other = index;
            while (*known && *known != other && *known != s->nodes)
                if (*known < other)
                    *known = dominators[*known];
                else
                    other = dominators[other];
            *known = *known ? *known : index;
        }
    }
    return dominators;
}

/* Tries the nodes at which the most compared key bits first come together. Returns whether enough
 * do so anywhere. */
static bool try_narrows(search *s, const double *chances)
{
    const uint32_t *dominators = find_dominators(s);
    double *minus_bits = KL_NEW(s->pool, double, s->nodes + 1);
    double *largest_part = KL_NEW(s->pool, double, s->nodes + 1);
    if (s->pool->failed)
        return false;
    const size_t enough = KL_MAX(KL_MIN(s->live_bits / 4, DOUBTFUL_BITS), KL_MIN_UNIT_BITS);
    for (size_t key = kl_logic_key_node(s->logic, 0); key < kl_logic_first_gate(s->logic); key++)
        minus_bits[key] = s->anchors[key] ? -1 : 0;
    uint32_t best[NARROWS_TRIED];
    size_t count = 0;
    for (uint32_t index = 1; index < s->nodes; index++) {
        const double bits = -minus_bits[index];
        if (bits >= (double)enough && bits > largest_part[index] && s->units->has_net[index])
            kl_skew_keep_least(minus_bits, index, best, &count, NARROWS_TRIED);
        minus_bits[dominators[index]] -= bits;
        if (s->units->has_net[index])
            largest_part[dominators[index]] = KL_MAX(largest_part[dominators[index]], bits);
    }
    for (size_t i = 0; i < count; i++) {
        const kl_lit rare = kl_skew_rare(chances, best[i]);
        try_flip(s, rare, chances[rare]);
        if (chances[rare] > MAX_SKEWED_CHANCE)
            try_flip(s, rare ^ 1, chances[rare ^ 1]);
    }
    return count > 0;
}

static void try_skewed(search *s, const double *chances)
{
    bool *compares = KL_NEW(s->pool, bool, s->nodes);
    if (!compares)
        return;
    for (size_t key = kl_logic_key_node(s->logic, 0); key < kl_logic_first_gate(s->logic); key++)
        compares[key] = s->anchors[key];
    kl_lit best[SKEWED_TRIED];
    size_t count = 0;
    for (size_t index = kl_logic_first_gate(s->logic); index < s->nodes; index++) {
        for (unsigned pin = 0; pin < 3; pin++)
            compares[index] |= compares[kl_node_of(s->logic->aig.nodes.at[index].in[pin])];
        const kl_lit rare = kl_skew_rare(chances, index);
        if (compares[index] && s->uses[index] && s->units->has_net[index] &&
            chances[rare] <= MAX_SKEWED_CHANCE)
            kl_skew_keep_least(chances, rare, best, &count, SKEWED_TRIED);
    }
    for (size_t i = 0; i < count; i++)
        try_flip(s, best[i], chances[best[i]]);
}

kl_status kl_units_find(const kl_netlist *locked, kl_units *units, kl_error *err)
{
    KL_TRY(kl_probe_build(locked, &units->probe, err));
    KL_SCRATCH(scratch);
    kl_logic *logic = &units->probe.logic;
    const size_t nodes = logic->aig.nodes.count;
    units->partners = KL_NEW(&logic->aig.pool, uint32_t, logic->keys);
    units->has_net = KL_NEW(&logic->aig.pool, bool, nodes);
    search s = {.units = units,
                .logic = logic,
                .pool = &scratch,
                .nodes = nodes,
                .uses = kl_logic_readers(logic, &scratch).uses,
                .anchors = KL_NEW(&scratch, uint32_t, nodes),
                .values = KL_NEW(&scratch, uint8_t, nodes),
                .stays = KL_NEW(&scratch, bool, nodes)};
    if (scratch.failed || logic->aig.pool.failed)
        return kl_no_memory(err);

    for (size_t bit = 0; bit < logic->keys; bit++)
        s.live_bits += s.uses[kl_logic_key_node(logic, bit)] > 0;
    find_partners(&s);
    const double *chances =
        find_anchors(&s) >= KL_MIN_UNIT_BITS ? kl_skew_chances(&logic->aig, &scratch) : NULL;
    if (chances) {
        for (size_t i = 0; i < locked->order.count; i++)
            units->has_net[kl_node_of(units->probe.lits[locked->order.at[i]])] = true;
        if (try_narrows(&s, chances))
            try_skewed(&s, chances);
    }
    /* A reading that leaves most of the best one's key bits in place is only a part of it. */
    while (units->count && 2 * units->at[units->count - 1].compared <= units->at[0].compared)
        units->count--;
    return scratch.failed || logic->aig.pool.failed ? kl_no_memory(err) : KL_OK;
}

void kl_units_free(kl_units *units)
{
    kl_probe_free(&units->probe);
    *units = (kl_units){0};
}

kl_status kl_unit_remove(const kl_netlist *locked, const kl_units *units, const kl_unit *unit,
                         kl_netlist *stripped, kl_error *err)
{
    KL_NETLIST(tied);
    KL_TRY(kl_netlist_copy(locked, &tied, err));
    for (size_t i = 0; i < locked->order.count; i++) {
        const kl_net net = locked->order.at[i];
        const kl_lit lit = units->probe.lits[net];
        if ((lit ^ unit->flip) <= 1)
            kl_netlist_define(&tied, net, KL_CONST0 + (lit ^ unit->flip), NULL, 0);
        if (unit->perturb && (lit ^ unit->perturb) <= 1)
            kl_netlist_define(&tied, net, KL_CONST0 + (lit ^ unit->perturb), NULL, 0);
    }
    return kl_netlist_apply_key(&tied, NULL, stripped, err);
}
