#include "netlist/simplify.h"

#include <string.h>

#include "netlist/library.h"
#include "netlist/renumber.h"
#include "netlist/table.h"

typedef struct {
    kl_netlist *netlist; /* edited in place */
    kl_pool *pool;
    kl_net *same;  /* for a dropped gate, the net that replaces it; else the net itself */
    bool *present; /* by net: among `kept` */
    kl_ids kept;   /* the fan-ins that the gate in hand still needs */
    bool changed;
} simplifier;

static kl_net resolve(simplifier *s, kl_net net)
{
    while (s->same[net] != net)
        net = s->same[net] = s->same[s->same[net]];
    return net;
}

/* 0 or 1 for a constant, else -1. */
static int value_of(const simplifier *s, kl_net net)
{
    const kl_kind kind = s->netlist->gates.at[net].kind;
    return kind == KL_CONST0 ? 0 : kind == KL_CONST1 ? 1 : -1;
}

static void redefine(simplifier *s, kl_net net, kl_kind kind, const kl_net *fanins, size_t width)
{
    kl_netlist_define(s->netlist, net, kind, fanins, width);
    s->changed = true;
}

static void make_constant(simplifier *s, kl_net net, bool value)
{
    redefine(s, net, value ? KL_CONST1 : KL_CONST0, NULL, 0);
}

/* Gathers the fan-ins of a BUF to XNOR gate that are not constant and not repeated. Returns
 * whether the constants decide an AND or OR, or invert an XOR. */
static bool gather(simplifier *s, kl_net net, kl_kind plain)
{
    bool hit = false;
    s->kept.count = 0;
    for (uint32_t pin = 0; pin < s->netlist->gates.at[net].width; pin++) {
        const kl_net source = kl_fanins(s->netlist, net)[pin];
        const int value = value_of(s, source);
        if (value >= 0)
            hit = plain == KL_XOR ? hit != value : hit || value == (plain == KL_OR);
        else if (KL_PUSH(s->pool, s->kept, source))
            s->present[source] = plain != KL_XOR || !s->present[source];
    }
    size_t count = 0;
    for (size_t i = 0; i < s->kept.count; i++)
        if (s->present[s->kept.at[i]])
            s->present[s->kept.at[count++] = s->kept.at[i]] = false;
    s->kept.count = count;
    return hit;
}

static void simplify_plain(simplifier *s, kl_net net)
{
    const kl_gate gate = s->netlist->gates.at[net];
    bool inverted = kl_is_inverting(gate.kind);
    const kl_kind plain = gate.kind <= KL_NOT ? KL_XOR : gate.kind - inverted;
    const bool hit = gather(s, net, plain);
    if (plain == KL_XOR)
        inverted ^= hit;
    if (hit && plain != KL_XOR)
        make_constant(s, net, (plain == KL_OR) != inverted);
    else if (!s->kept.count)
        make_constant(s, net, (plain == KL_AND) != inverted);
    else if (s->kept.count == 1 && gate.kind > KL_NOT)
        redefine(s, net, KL_BUF + inverted, s->kept.at, 1);
    else if (s->kept.count < gate.width)
        redefine(s, net, plain + inverted, s->kept.at, s->kept.count);
}

static bool reads(simplifier *s, kl_net gate, kl_net net)
{
    for (uint32_t pin = 0; pin < s->netlist->gates.at[gate].width; pin++)
        if (resolve(s, kl_fanins(s->netlist, gate)[pin]) == net)
            return true;
    return false;
}

/* Opens a loop such as x = (g ^ x) ^ x, in which a net cancels itself out. */
static void cancel_loop(simplifier *s, kl_net net)
{
    enum { MOST_PINS = 32 };
    kl_net pending[MOST_PINS] = {net}, leaves[MOST_PINS];
    size_t count = 1, leaf_count = 0, returns = 0;
    bool inverted = false;
    for (size_t i = 0; i < count; i++) {
        const kl_net next = pending[i];
        const kl_gate *gate = &s->netlist->gates.at[next];
        const bool linear = gate->kind == KL_NOT || gate->kind == KL_XOR || gate->kind == KL_XNOR;
        if (i && next == net) {
            returns++;
        } else if (linear && (!i || reads(s, next, net)) && count + gate->width <= MOST_PINS) {
            inverted ^= kl_is_inverting(gate->kind);
            for (uint32_t pin = 0; pin < gate->width; pin++)
                pending[count++] = resolve(s, kl_fanins(s->netlist, next)[pin]);
        } else {
            leaves[leaf_count++] = next;
        }
    }
    if (returns && returns % 2 == 0 && leaf_count)
        redefine(s, net, KL_XOR + inverted, leaves, leaf_count);
}

static void simplify_table(simplifier *s, kl_net net)
{
    static const uint64_t mux = KL_MUX_TABLE;
    const kl_gate gate = s->netlist->gates.at[net];
    uint64_t table[KL_MAX_TABLE_WORDS];
    kl_net fanins[KL_MAX_LUT_WIDTH] = {0};
    size_t width = gate.width;
    memcpy(fanins, kl_fanins(s->netlist, net), width * sizeof *fanins);
    if (gate.kind == KL_MUX && fanins[1] == fanins[2]) {
        redefine(s, net, KL_BUF, &fanins[1], 1);
        return;
    }
    memcpy(table, gate.kind == KL_MUX ? &mux : kl_table(s->netlist, net),
           kl_table_words(width) * sizeof *table);
    for (size_t pin = width; pin-- > 0;) {
        const int value = value_of(s, fanins[pin]);
        if (value >= 0) {
            kl_table_fix(table, width--, pin, value);
            memmove(fanins + pin, fanins + pin + 1, (width - pin) * sizeof *fanins);
        }
    }
    if (width < gate.width) {
        kl_netlist_define_table(s->netlist, net, table, fanins, width);
        s->changed = true;
    }
}

/* Drops a buffer, or the second of two inverters, unless it is a loop of its own. */
static void bypass(simplifier *s, kl_net net)
{
    const kl_gate *gates = s->netlist->gates.at;
    if (gates[net].kind != KL_BUF && gates[net].kind != KL_NOT)
        return;
    kl_net source = kl_fanins(s->netlist, net)[0];
    if (gates[net].kind == KL_NOT) {
        if (gates[source].kind != KL_NOT || source == net)
            return;
        source = resolve(s, kl_fanins(s->netlist, source)[0]);
    }
    if (source != net) {
        s->same[net] = source;
        s->changed = true;
    }
}

static void simplify_gate(simplifier *s, kl_net net)
{
    const kl_gate *gate = &s->netlist->gates.at[net];
    if (s->same[net] != net || gate->kind < KL_BUF)
        return;
    kl_net *fanins = kl_fanins(s->netlist, net);
    for (uint32_t pin = 0; pin < gate->width; pin++)
        fanins[pin] = resolve(s, fanins[pin]);
    if (gate->kind <= KL_XNOR)
        simplify_plain(s, net);
    else
        simplify_table(s, net);
    bypass(s, net);
}

static void reconnect_ports(simplifier *s)
{
    kl_netlist *netlist = s->netlist;
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        netlist->output_ports.at[i].net = resolve(s, netlist->output_ports.at[i].net);
    for (size_t i = 0; i < netlist->flops.count; i++)
        for (kl_control control = 0; control < KL_CONTROL_COUNT; control++) {
            kl_net *net = kl_flop_control(&netlist->flops.at[i], control);
            *net = *net == KL_NONE ? KL_NONE : resolve(s, *net);
        }
}

/* All live gates, each after its fan-ins but for loops: clocks and resets count as outputs here. */
static kl_status order_gates(simplifier *s, kl_error *err)
{
    kl_netlist *netlist = s->netlist;
    const size_t ports = netlist->output_ports.count;
    for (size_t i = 0; i < netlist->flops.count; i++)
        for (kl_control control = KL_CLOCK; control < KL_CONTROL_COUNT; control++) {
            const kl_net net = *kl_flop_control(&netlist->flops.at[i], control);
            if (net != KL_NONE)
                kl_netlist_declare_output(netlist, net, KL_NONE);
        }
    const kl_status status = kl_netlist_finish(netlist, err);
    netlist->output_ports.count = ports;
    return status;
}

static void tie_key(kl_netlist *netlist, const uint8_t *key)
{
    size_t kept = 0;
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        const kl_net net = netlist->input_ports.at[i];
        if (netlist->gates.at[net].kind == KL_KEY)
            kl_netlist_define(netlist, net, *key++ ? KL_CONST1 : KL_CONST0, NULL, 0);
        else
            netlist->input_ports.at[kept++] = net;
    }
    netlist->input_ports.count = kept;
}

kl_status kl_netlist_apply_key(const kl_netlist *locked, const uint8_t *key, kl_netlist *unlocked,
                               kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(work);
    KL_TRY(kl_netlist_copy(locked, &work, err));
    simplifier s = {.netlist = &work,
                    .pool = &scratch,
                    .same = KL_NEW(&scratch, kl_net, work.gates.count),
                    .present = KL_NEW(&scratch, bool, work.gates.count)};
    if (scratch.failed)
        return kl_no_memory(err);
    for (kl_net net = 0; net < work.gates.count; net++)
        s.same[net] = net;
    if (key)
        tie_key(&work, key);
    /* One pass does it without loops. With them, each pass opens some and orders the rest anew. */
    do {
        KL_TRY(order_gates(&s, err));
        s.changed = false;
        for (size_t i = 0; i < work.order.count; i++) {
            if (work.feedback.count)
                cancel_loop(&s, work.order.at[i]);
            simplify_gate(&s, work.order.at[i]);
        }
        reconnect_ports(&s);
    } while (s.changed && work.feedback.count);

    const kl_ids live = kl_netlist_live_gates(&work, &scratch);
    if (scratch.failed)
        return kl_no_memory(err);
    return kl_netlist_renumber(&work, live, true, unlocked, err);
}
