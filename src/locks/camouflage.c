#include "locks/camouflage.h"

#include <math.h>

#include "locks/camouflage_decoys.h"
#include "locks/place.h"
#include "sites/residue.h"

enum {
    MAX_LEAVES = 8,
    BITS_A_GATE = 3, /* about */
    ONE_INPUT_KINDS = 1 << KL_BUF | 1 << KL_NOT,
    WIDE_KINDS = (1 << (KL_XNOR + 1)) - (1 << KL_AND),
};

typedef struct {
    kl_locking *locking;
    kl_netlist *netlist;
    const bool *usable;
    uint32_t kinds;   /* a mask of what a hidden gate may be */
    unsigned dummies; /* for each hidden pin */
    size_t bits_left;
    kl_decoys decoys;
    const kl_twin *twins; /* by net; NULL where decoys are drawn at random */
    kl_net ties[2];
    kl_net *pins, *drawn; /* room for one gate's fan-ins and decoys */
} hider;

/* The kinds among which a gate can hide; 0 where it cannot. */
static uint32_t disguises(const hider *h, kl_net net)
{
    const uint32_t kinds =
        h->kinds & (h->netlist->gates.at[net].width == 1 ? ONE_INPUT_KINDS : WIDE_KINDS);
    const bool fits = kinds >> kl_plain_kind(h->netlist, net) & 1;
    return fits && __builtin_popcount(kinds) > 1 ? kinds : 0;
}

/* How many options a multiplexer may have, of those wanted, with the key bits that are left. */
static size_t affordable(const hider *h, size_t wanted)
{
    return h->bits_left < 3 ? KL_MIN(wanted, (size_t)1 << h->bits_left) : wanted;
}

/* Makes `root` a full multiplexer tree over the options, of which the first is the right one.
 * Spare leaves repeat options that are drawn without regard to which is right. */
static void define_choice(hider *h, kl_net root, const kl_net *options, size_t count)
{
    kl_random *random = h->locking->random;
    const unsigned bits = count > 4 ? 3 : count > 2 ? 2 : 1;
    size_t leaves = (size_t)1 << bits;
    kl_net level[MAX_LEAVES];
    for (size_t i = 0; i < count; i++)
        level[i] = options[i];
    kl_random_shuffle(random, level, count);
    for (size_t i = count; i < leaves; i++)
        level[i] = level[i - count];
    kl_random_shuffle(random, level, leaves);

    uint32_t code;
    do
        code = kl_random_below(random, leaves);
    while (level[code] != options[0]);
    for (unsigned bit = 0; bit < bits; bit++) {
        const kl_net key = kl_locking_add_key(h->locking, code >> bit & 1);
        leaves /= 2;
        if (leaves == 1)
            KL_DEFINE_GATE(h->netlist, root, KL_MUX, key, level[0], level[1]);
        for (size_t i = 0; leaves > 1 && i < leaves; i++)
            level[i] = KL_ADD_GATE(h->netlist, KL_MUX, key, level[2 * i], level[2 * i + 1]);
    }
    h->bits_left -= bits;
}

static uint32_t copy_pins(const hider *h, kl_net net)
{
    const uint32_t width = h->netlist->gates.at[net].width;
    for (uint32_t pin = 0; pin < width; pin++)
        h->pins[pin] = kl_fanins(h->netlist, net)[pin];
    return width;
}

static void hide_gate(hider *h, kl_net net)
{
    const uint32_t kinds = disguises(h, net), width = copy_pins(h, net);
    uint32_t options[MAX_LEAVES] = {kl_plain_kind(h->netlist, net)};
    size_t count = 1;
    for (kl_kind kind = KL_BUF; kind <= KL_XNOR; kind++)
        if (kinds >> kind & 1 && kind != options[0])
            options[count++] = kind;
    kl_random_shuffle(h->locking->random, options + 1, count - 1);
    kl_random_shuffle(h->locking->random, h->pins, width);
    count = affordable(h, count);
    if (count < 2)
        return;

    /* The alternatives are added in a random order, so that net numbers tell nothing. */
    const size_t start = kl_random_below(h->locking->random, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t *option = &options[(start + i) % count];
        *option = kl_netlist_add(h->netlist, (kl_kind)*option, h->pins, width);
    }
    define_choice(h, net, options, count);
}

static kl_net tie(hider *h, bool value)
{
    if (h->ties[value] == KL_NONE)
        h->ties[value] = kl_netlist_add(h->netlist, value ? KL_CONST1 : KL_CONST0, NULL, 0);
    return h->ties[value];
}

/* Rewrites an inverter or buffer as a two-input gate with one pin tied, so that ties are not
 * always wrong. */
static void tie_up(hider *h, kl_net net, uint32_t allowed)
{
    static const struct {
        kl_kind kind;
        bool tie;
    } forms[2][4] = {{{KL_AND, 1}, {KL_OR, 0}, {KL_XOR, 0}, {KL_XNOR, 1}},
                     {{KL_NAND, 1}, {KL_NOR, 0}, {KL_XOR, 1}, {KL_XNOR, 0}}};
    const kl_kind kind = kl_plain_kind(h->netlist, net);
    if ((kind != KL_BUF && kind != KL_NOT) || kl_random_bit(h->locking->random))
        return;
    const uint32_t form = kl_random_below(h->locking->random, 4);
    const kl_net source = kl_fanins(h->netlist, net)[0];
    if (allowed >> forms[kind == KL_NOT][form].kind & 1)
        KL_DEFINE_GATE(h->netlist, net, forms[kind == KL_NOT][form].kind, source,
                       tie(h, forms[kind == KL_NOT][form].tie));
}

/* Lists the true driver, one that a twin lends, the ties, and decoys from the end of `drawn`;
 * returns their number. */
static size_t list_drivers(hider *h, kl_net source, kl_net lent, size_t *decoys_left,
                           kl_net *options)
{
    size_t count = 0;
    options[count++] = source;
    if (lent != KL_NONE)
        options[count++] = lent;
    for (int value = 0; value < 2; value++)
        if (h->netlist->gates.at[source].kind != (value ? KL_CONST1 : KL_CONST0))
            options[count++] = tie(h, value);
    while (count <= h->dummies && *decoys_left > 0)
        if (h->drawn[--*decoys_left] != lent)
            options[count++] = h->drawn[*decoys_left];
    kl_random_shuffle(h->locking->random, options + 1, count - 1);
    return affordable(h, count);
}

static void hide_pins(hider *h, kl_net net, uint32_t tied_kinds)
{
    const kl_twin *twin = h->twins && h->twins[net].paired ? &h->twins[net] : NULL;
    if (h->bits_left >= 6 && !twin) /* enough to hide both pins */
        tie_up(h, net, tied_kinds);
    if (h->netlist->pool.failed)
        return;
    const uint32_t width = copy_pins(h, net);
    const kl_kind kind = h->netlist->gates.at[net].kind;
    if (kind != KL_MUX && kind != KL_LUT)
        kl_random_shuffle(h->locking->random, h->pins, width);

    size_t decoys = kl_decoys_draw(&h->decoys, net, h->drawn, (size_t)width * (h->dummies - 1));
    kl_random_shuffle(h->locking->random, h->drawn, decoys);
    for (uint32_t pin = 0; pin < width && !h->netlist->pool.failed; pin++) {
        kl_net options[MAX_LEAVES];
        const size_t count = list_drivers(
            h, h->pins[pin], twin ? kl_twin_lends(twin, h->pins[pin]) : KL_NONE, &decoys, options);
        if (count > 1) {
            h->pins[pin] = kl_netlist_add(h->netlist, KL_CONST0, NULL, 0);
            define_choice(h, h->pins[pin], options, count);
        }
        kl_fanins(h->netlist, net)[pin] = h->pins[pin];
    }
}

/* The gates to hide, in the order in which to take them. An earlier lock's key gates are left out.
 */
static kl_status draw_gates(hider *h, kl_hiding hiding, kl_ids *drawn, kl_error *err)
{
    const kl_netlist *netlist = h->netlist;
    kl_ids gates = {0};
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_net net = netlist->order.at[i];
        bool fits = hiding == KL_HIDE_GATES ? disguises(h, net) : netlist->gates.at[net].width;
        fits &= h->usable[net];
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            fits &= netlist->gates.at[kl_fanins(netlist, net)[pin]].kind != KL_KEY;
        if (fits)
            KL_PUSH(h->locking->pool, gates, net);
    }
    kl_random_shuffle(h->locking->random, gates.at, gates.count);
    const kl_lock_params *params = h->locking->params;
    if (params->scorer)
        KL_TRY(kl_places_sort(h->locking, params->scorer, gates, err));
    const double scale = params->bits ? 1 : params->scale > 0 ? params->scale : KL_DEFAULT_SCALE;
    const size_t share = (size_t)fmax(1, round(scale * (double)gates.count));
    const size_t wanted =
        KL_MIN(params->bits ? params->bits / BITS_A_GATE + 1 : share, gates.count);
    if (params->attack_aware && hiding == KL_HIDE_GATES)
        KL_TRY(kl_rank_obscure_gates(h->locking, gates, wanted, err));
    if (params->attack_aware && hiding == KL_HIDE_WIRES)
        KL_TRY(kl_pair_twins(h->locking, gates, wanted, &h->twins, err));
    *drawn = gates;
    drawn->count = KL_MIN(share, gates.count);
    return KL_OK;
}

static void hide_all(hider *h, kl_ids gates, kl_ids wired)
{
    /* A fixed key is shared as equal numbers of gates would use it: 3 bits a gate, 4 for pins. */
    const size_t bits = h->locking->params->bits;
    const size_t kept = gates.count && wired.count ? bits * 3 / 7 : 0;
    /* An inverter that is hidden as well must stay hidden in its tied form. */
    const uint32_t wide = gates.count ? h->kinds & WIDE_KINDS : WIDE_KINDS;
    const uint32_t tied_kinds = __builtin_popcount(wide) > 1 ? wide : 0;
    h->bits_left = (bits ? bits : SIZE_MAX) - kept;
    for (size_t i = 0; i < wired.count && h->bits_left > 0; i++)
        hide_pins(h, wired.at[i], tied_kinds);
    h->bits_left += kept;
    for (size_t i = 0; i < gates.count && !h->netlist->pool.failed; i++)
        hide_gate(h, gates.at[i]);
}

/* Deals the new key bits out again, so that their order tells nothing of the sites. */
static void shuffle_keys(const hider *h, size_t first_port, size_t first_bit)
{
    kl_netlist *netlist = h->netlist;
    kl_pool *pool = h->locking->pool;
    const size_t count = h->locking->key.count - first_bit;
    const kl_net *keys = netlist->input_ports.at + first_port;
    uint8_t *values = h->locking->key.at + first_bit;
    const uint8_t *old_values = kl_pool_copy(pool, values, count, 1);
    uint32_t *places = KL_NEW(pool, uint32_t, count);
    kl_net *renamed = KL_NEW(pool, kl_net, netlist->gates.count);
    if (pool->failed)
        return;
    for (uint32_t i = 0; i < count; i++)
        places[i] = i;
    kl_random_shuffle(h->locking->random, places, count);
    for (kl_net net = 0; net < netlist->gates.count; net++)
        renamed[net] = net;
    for (size_t i = 0; i < count; i++) {
        renamed[keys[i]] = keys[places[i]];
        values[places[i]] = old_values[i];
    }
    for (size_t i = 0; i < netlist->fanins.count; i++)
        netlist->fanins.at[i] = renamed[netlist->fanins.at[i]];
}

static kl_status check_request(const hider *h, kl_hiding hiding, kl_error *err)
{
    if (h->dummies < KL_MIN_DUMMIES || h->dummies > KL_MAX_DUMMIES)
        return kl_fail(err, KL_BAD_INPUT, "a hidden pin has %d to %d dummy drivers, not %u",
                       KL_MIN_DUMMIES, KL_MAX_DUMMIES, h->dummies);
    if (h->kinds & ~(uint32_t)(ONE_INPUT_KINDS | WIDE_KINDS))
        return kl_fail(err, KL_BAD_INPUT,
                       "a hidden gate can only be BUF, NOT, AND, NAND, OR, NOR, XOR or XNOR");
    if (hiding & KL_HIDE_WIRES && h->netlist->feedback.count > 0)
        return kl_fail_at(err, h->netlist->path, 0, "cannot hide wires in a netlist with loops");
    return KL_OK;
}

static void prepare(hider *h, kl_hiding hiding)
{
    kl_pool *pool = h->locking->pool;
    size_t widest = 2;
    for (size_t i = 0; i < h->netlist->order.count; i++) {
        const kl_net net = h->netlist->order.at[i];
        const kl_gate *gate = &h->netlist->gates.at[net];
        widest = KL_MAX(widest, gate->width);
        if (gate->kind == KL_CONST0 || gate->kind == KL_CONST1)
            h->ties[gate->kind == KL_CONST1] = net;
    }
    h->pins = KL_NEW(pool, kl_net, widest);
    h->drawn = KL_NEW(pool, kl_net, widest * KL_MAX_DUMMIES);
    if (hiding & KL_HIDE_WIRES)
        h->decoys = kl_decoys_new(h->locking);
}

static hider hider_of(kl_locking *locking)
{
    const kl_lock_params *params = locking->params;
    return (hider){.locking = locking,
                   .netlist = locking->netlist,
                   .usable = kl_lock_usable_nets(locking->netlist, locking->pool),
                   .kinds = params->gate_kinds ? params->gate_kinds : ONE_INPUT_KINDS | WIDE_KINDS,
                   .dummies = params->options ? params->options : KL_MIN_DUMMIES,
                   .ties = {KL_NONE, KL_NONE}};
}

kl_status kl_camouflage_these(kl_locking *locking, kl_ids gates, kl_ids wired, const kl_twin *twins,
                              kl_error *err)
{
    hider h = hider_of(locking);
    h.twins = twins;
    prepare(&h, wired.count ? KL_HIDE_BOTH : KL_HIDE_GATES);
    if (locking->pool->failed)
        return kl_no_memory(err);
    hide_all(&h, gates, wired);
    return locking->pool->failed ? kl_no_memory(err) : kl_netlist_finish(locking->netlist, err);
}

kl_status kl_camouflage(kl_locking *locking, kl_hiding hiding, kl_error *err)
{
    const kl_lock_params *params = locking->params;
    kl_netlist *netlist = locking->netlist;
    hider h = hider_of(locking);
    KL_TRY(check_request(&h, hiding, err));
    if (!h.usable)
        return kl_no_memory(err);
    kl_ids gates = {0}, wired = {0};
    if (hiding & KL_HIDE_GATES)
        KL_TRY(draw_gates(&h, KL_HIDE_GATES, &gates, err));
    if (hiding & KL_HIDE_WIRES)
        KL_TRY(draw_gates(&h, KL_HIDE_WIRES, &wired, err));
    prepare(&h, hiding);
    if (locking->pool->failed)
        return kl_no_memory(err);
    if (hiding == KL_HIDE_WIRES && wired.count == 0)
        return kl_fail_at(err, netlist->path, 0, "has no gate whose wires could be hidden");
    if (hiding & KL_HIDE_GATES && gates.count == 0)
        return kl_fail_at(err, netlist->path, 0,
                          "no gate can be hidden: that takes one of the chosen kinds, and a second "
                          "kind with as many inputs");

    const size_t first_port = netlist->input_ports.count, first_bit = locking->key.count;
    hide_all(&h, gates, wired);
    if (netlist->pool.failed || locking->pool->failed)
        return kl_no_memory(err);
    if (params->bits && h.bits_left > 0)
        return kl_lock_refuse_size(locking, params->bits - h.bits_left, err);
    shuffle_keys(&h, first_port, first_bit);
    return locking->pool->failed ? kl_no_memory(err) : KL_OK;
}
