/* Finds sites. All paths from a site's key bit meet in its root, so each bit is followed to the
 * first such net. The gates on the way are then evaluated symbolically under every code; if each
 * leaves a single net, they are a multiplexer, however it is spelled. */
#include <string.h>

#include "netlist/graph.h"
#include "sites/form.h"
#include "sites/sites.h"

/* Room for the widest multiplexer in AND, OR and NOT gates. */
enum { MAX_REGION = 4 * KL_MAX_OPTIONS + 2 * KL_MAX_SITE_BITS };

/* Gates as ascending places in the netlist's `order`. */
typedef struct {
    uint32_t places[MAX_REGION];
    uint32_t count;
} region;

typedef struct {
    const kl_netlist *netlist;
    kl_sites *sites;
    kl_pool *scratch;
    kl_fanouts fanouts;
    uint32_t *place;     /* of each net in `order` */
    bool *observed;      /* the net is an output */
    bool *lone;          /* the net is a gate with one reader, and neither an output nor a root */
    bool *key_only;      /* the net is a function of key bits alone */
    kl_residue *values;  /* each net stands for itself, except during an evaluation */
    uint32_t *first_bit; /* for each place, a list of the key bits whose paths meet there */
    uint32_t *next_bit;
    kl_ids reaches;        /* the region of each key bit, ... */
    uint32_t *first_reach; /* ... from first_reach[bit] to first_reach[bit + 1] */
} lifter;

/* A site on trial. */
typedef struct {
    region gates; /* the root is the last */
    uint32_t bits[KL_MAX_SITE_BITS], bit_count;
    kl_site_option options[KL_MAX_OPTIONS];
    uint32_t option_count;
    uint8_t option_of_code[KL_MAX_OPTIONS];
} trial;

static bool region_add(region *gates, uint32_t place)
{
    uint32_t at = gates->count;
    while (at > 0 && gates->places[at - 1] > place)
        at--;
    if (at > 0 && gates->places[at - 1] == place)
        return true;
    if (gates->count == MAX_REGION)
        return false;
    for (uint32_t i = gates->count++; i > at; i--)
        gates->places[i] = gates->places[i - 1];
    gates->places[at] = place;
    return true;
}

/* Fails where `net` is seen from outside, or a reader lies before `earliest`, on a loop. */
static bool add_readers(const lifter *l, kl_net net, uint32_t earliest, region *gates)
{
    for (uint32_t i = l->fanouts.first[net]; i < l->fanouts.first[net + 1]; i++) {
        const uint32_t place = l->place[l->fanouts.sinks[i]];
        if (place < earliest || !region_add(gates, place))
            return false;
    }
    return !l->observed[net];
}

/* Collects the gates from `key` to the first net with data in it that all its paths cross. */
static bool follow_key(const lifter *l, kl_net key, region *gates)
{
    gates->count = 0;
    if (!add_readers(l, key, 0, gates))
        return false;
    for (uint32_t i = 0; i < gates->count; i++) {
        const kl_net net = l->netlist->order.at[gates->places[i]];
        if (i + 1 == gates->count && !l->key_only[net])
            return true;
        if (!add_readers(l, net, gates->places[i] + 1, gates))
            return false;
    }
    return false;
}

static void follow_keys(lifter *l)
{
    region gates;
    for (uint32_t bit = 0; bit < l->netlist->keys.count; bit++) {
        if (follow_key(l, l->netlist->keys.at[bit], &gates)) {
            const uint32_t root = gates.places[gates.count - 1];
            l->next_bit[bit] = l->first_bit[root];
            l->first_bit[root] = bit;
            for (uint32_t i = 0; i < gates.count; i++)
                KL_PUSH(l->scratch, l->reaches, gates.places[i]);
        }
        l->first_reach[bit + 1] = (uint32_t)l->reaches.count;
    }
}

/* Takes in the bits that meet at `root`, and those that meet anywhere within their regions, as in
 * a multiplexer tree that is not full. Gates are only ever added below the one in hand. */
static bool gather(const lifter *l, uint32_t root, trial *t)
{
    t->gates.places[0] = root;
    t->gates.count = 1;
    t->bit_count = 0;
    for (uint32_t done = 0; done < t->gates.count; done++) {
        const uint32_t place = t->gates.places[t->gates.count - 1 - done];
        for (uint32_t bit = l->first_bit[place]; bit != KL_NONE; bit = l->next_bit[bit]) {
            if (t->bit_count == KL_MAX_SITE_BITS)
                return false;
            t->bits[t->bit_count++] = bit;
            for (uint32_t i = l->first_reach[bit]; i < l->first_reach[bit + 1]; i++)
                if (!region_add(&t->gates, l->reaches.at[i]))
                    return false;
        }
    }
    return true;
}

static kl_residue root_under_code(const lifter *l, const trial *t, uint32_t code)
{
    const kl_netlist *netlist = l->netlist;
    for (uint32_t i = 0; i < t->bit_count; i++)
        l->values[netlist->keys.at[t->bits[i]]] = code >> i & 1;
    kl_residue value = KL_RESIDUE_COMPLEX;
    for (uint32_t i = 0; i < t->gates.count; i++) {
        const kl_net net = netlist->order.at[t->gates.places[i]];
        value = kl_gate_residue(netlist, net, l->values);
        if (i + 1 < t->gates.count)
            l->values[net] = value;
    }
    return value;
}

static void forget_values(const lifter *l, const trial *t)
{
    for (uint32_t i = 0; i < t->bit_count; i++) {
        const kl_net key = l->netlist->keys.at[t->bits[i]];
        l->values[key] = kl_residue_of_net(key);
    }
    for (uint32_t i = 0; i < t->gates.count; i++) {
        const kl_net net = l->netlist->order.at[t->gates.places[i]];
        l->values[net] = kl_residue_of_net(net);
    }
}

static bool list_options(const lifter *l, trial *t)
{
    t->option_count = 0;
    for (uint32_t code = 0; code < 1U << t->bit_count; code++) {
        const kl_residue value = root_under_code(l, t, code);
        if (value < KL_RESIDUE_FIRST_NET)
            return false;
        const kl_site_option found = {kl_residue_net(value), value & 1 ? KL_NOT : KL_BUF, value & 1,
                                      (uint8_t)code};
        uint32_t i = 0;
        while (i < t->option_count &&
               (t->options[i].net != found.net || t->options[i].inverted != found.inverted))
            i++;
        if (i == t->option_count)
            t->options[t->option_count++] = found;
        t->option_of_code[code] = (uint8_t)i;
    }
    return t->option_count > 1;
}

/* A library whose multiplexer inverts needs an inverter after it, which is then the root. */
static void take_in_inverter(const lifter *l, trial *t)
{
    const kl_net root = l->netlist->order.at[t->gates.places[t->gates.count - 1]];
    if (l->observed[root] || l->fanouts.first[root + 1] - l->fanouts.first[root] != 1)
        return;
    const kl_net reader = l->fanouts.sinks[l->fanouts.first[root]];
    bool fits = kl_plain_kind(l->netlist, reader) == KL_NOT && l->place[reader] > l->place[root] &&
                !l->sites->inner[reader];
    for (uint32_t i = 0; i < t->option_count; i++)
        fits &= t->options[i].inverted;
    if (!fits || !region_add(&t->gates, l->place[reader]))
        return;
    for (uint32_t i = 0; i < t->option_count; i++) {
        t->options[i].inverted = false;
        t->options[i].kind = KL_BUF;
    }
}

/* Whether `net` is a gate that only the trial's gates read. */
static bool is_private_gate(const lifter *l, const trial *t, kl_net net)
{
    if (l->netlist->gates.at[net].width == 0 || l->observed[net] ||
        l->first_bit[l->place[net]] != KL_NONE)
        return false;
    for (uint32_t i = l->fanouts.first[net]; i < l->fanouts.first[net + 1]; i++) {
        uint32_t at = 0;
        while (at < t->gates.count && t->gates.places[at] != l->place[l->fanouts.sinks[i]])
            at++;
        if (at == t->gates.count)
            return false;
    }
    return true;
}

/* Where the options are different gates over the same pins, reads them into `forms` and returns one
 * of those; else NULL. A buffer may have been written as a bare wire, a form with no gates. */
static const kl_form *read_forms(const lifter *l, const trial *t, kl_form *forms)
{
    const kl_form *model = NULL;
    for (uint32_t i = 0; i < t->option_count; i++) {
        const kl_net net = t->options[i].net;
        forms[i] = (kl_form){.kind = KL_BUF};
        if (!is_private_gate(l, t, net) && t->option_count == 2)
            continue;
        if (!is_private_gate(l, t, net) ||
            !kl_form_read(l->netlist, net, l->lone, l->values, &forms[i]))
            return NULL;
        model = &forms[i];
    }
    uint32_t seen = 0;
    for (uint32_t i = 0; model && i < t->option_count; i++) {
        kl_form *form = &forms[i];
        const bool fits =
            form->gate_count
                ? kl_forms_share_pins(l->netlist, form, model)
                : model->width == 1 && t->options[i].net == *kl_form_pins(l->netlist, model);
        if (t->options[i].inverted)
            form->kind = kl_is_inverting(form->kind) ? form->kind - 1 : form->kind + 1;
        if (!fits || seen >> form->kind & 1)
            return NULL;
        seen |= 1U << form->kind;
    }
    return model;
}

/* An XOR that is spelled in several gates reads a net and its inverter. Says so in the options. */
static void see_through_inverter(const lifter *l, trial *t)
{
    for (uint32_t i = 0; i < 2 && t->option_count == 2 && t->gates.count > 1; i++) {
        kl_site_option *option = &t->options[i];
        const kl_site_option *other = &t->options[1 - i];
        if (kl_plain_kind(l->netlist, option->net) != KL_NOT ||
            kl_fanins(l->netlist, option->net)[0] != other->net ||
            option->inverted != other->inverted)
            continue;
        l->sites->inner[option->net] = is_private_gate(l, t, option->net);
        *option = (kl_site_option){other->net, other->inverted ? KL_BUF : KL_NOT, !other->inverted,
                                   option->code};
    }
}

/* Sets the site's kind and pins. */
static void classify(const lifter *l, trial *t, kl_site *site)
{
    kl_sites *sites = l->sites;
    site->kind = KL_SITE_WIRE;
    see_through_inverter(l, t);
    if (t->option_count == 2 && t->options[0].net == t->options[1].net) {
        site->kind = KL_SITE_POLARITY;
        site->pin_count = 1;
        KL_PUSH(&sites->pool, sites->pins, t->options[0].net);
        return;
    }
    kl_form forms[KL_MAX_OPTIONS];
    const kl_form *model = read_forms(l, t, forms);
    if (!model)
        return;
    site->kind = KL_SITE_GATE;
    site->pin_count = model->width;
    for (uint32_t pin = 0; pin < site->pin_count; pin++)
        KL_PUSH(&sites->pool, sites->pins, kl_form_pins(l->netlist, model)[pin]);
    for (uint32_t i = 0; i < t->option_count; i++) {
        t->options[i].kind = forms[i].kind;
        for (uint32_t gate = 0; gate < forms[i].gate_count; gate++)
            sites->inner[forms[i].gates[gate]] = true;
    }
}

static void record(const lifter *l, trial *t)
{
    kl_sites *sites = l->sites;
    const kl_net *order = l->netlist->order.at;
    kl_site site = {.root = order[t->gates.places[t->gates.count - 1]],
                    .first_bit = (uint32_t)sites->bits.count,
                    .bit_count = t->bit_count,
                    .first_option = (uint32_t)sites->options.count,
                    .option_count = t->option_count,
                    .first_code = (uint32_t)sites->option_of_code.count,
                    .first_pin = (uint32_t)sites->pins.count};
    classify(l, t, &site);
    KL_PUSH(&sites->pool, sites->sites, site);
    for (uint32_t i = 0; i < t->bit_count; i++) {
        KL_PUSH(&sites->pool, sites->bits, t->bits[i]);
        sites->inner[l->netlist->keys.at[t->bits[i]]] = true;
    }
    for (uint32_t i = 0; i < t->option_count; i++)
        KL_PUSH(&sites->pool, sites->options, t->options[i]);
    for (uint32_t code = 0; code < 1U << t->bit_count; code++)
        KL_PUSH(&sites->pool, sites->option_of_code, t->option_of_code[code]);
    for (uint32_t i = 0; i + 1 < t->gates.count; i++)
        sites->inner[order[t->gates.places[i]]] = true;
}

/* Tries outer roots first, so that those within get their turn where the outer one is no site. */
static void try_roots(const lifter *l)
{
    trial t;
    for (uint32_t place = (uint32_t)l->netlist->order.count; place-- > 0;) {
        if (l->first_bit[place] == KL_NONE || l->sites->inner[l->netlist->order.at[place]] ||
            !gather(l, place, &t))
            continue;
        const bool selects = list_options(l, &t);
        forget_values(l, &t);
        if (selects) {
            take_in_inverter(l, &t);
            record(l, &t);
        }
    }
}

static void describe_nets(const lifter *l)
{
    const kl_netlist *netlist = l->netlist;
    for (kl_net net = 0; net < netlist->gates.count; net++) {
        l->values[net] = kl_residue_of_net(net);
        l->key_only[net] = netlist->gates.at[net].kind == KL_KEY;
    }
    kl_net ties[2] = {KL_NONE, KL_NONE};
    for (uint32_t place = 0; place < netlist->order.count; place++) {
        const kl_net net = netlist->order.at[place];
        const uint32_t width = netlist->gates.at[net].width;
        l->place[net] = place;
        l->first_bit[place] = KL_NONE;
        uint32_t pin = 0;
        while (pin < width && l->key_only[kl_fanins(netlist, net)[pin]])
            pin++;
        l->key_only[net] = width > 0 && pin == width;
        if (width == 0) { /* all ties of one value are one option */
            kl_net *tie = &ties[kl_plain_kind(netlist, net) == KL_CONST1];
            *tie = KL_MIN(*tie, net);
            l->values[net] = kl_residue_of_net(*tie);
        }
    }
    for (size_t i = 0; i < netlist->outputs.count; i++)
        l->observed[netlist->outputs.at[i]] = true;
}

static void mark_lone_gates(const lifter *l)
{
    for (uint32_t place = 0; place < l->netlist->order.count; place++) {
        const kl_net net = l->netlist->order.at[place];
        l->lone[net] = l->fanouts.first[net + 1] - l->fanouts.first[net] == 1 &&
                       !l->observed[net] && l->netlist->gates.at[net].width > 0 &&
                       l->first_bit[place] == KL_NONE;
    }
}

static void index_sites(kl_sites *sites, size_t net_count)
{
    kl_site *list = sites->sites.at;
    for (size_t i = 0; i < sites->sites.count / 2; i++)
        KL_SWAP(list[i], list[sites->sites.count - 1 - i]);
    memset(sites->site_of_bit, 0xff, sites->key_count * sizeof *sites->site_of_bit);
    memset(sites->site_of_net, 0xff, net_count * sizeof *sites->site_of_net);
    for (uint32_t i = 0; i < sites->sites.count; i++) {
        sites->site_of_net[list[i].root] = i;
        for (uint32_t bit = 0; bit < list[i].bit_count; bit++)
            sites->site_of_bit[sites->bits.at[list[i].first_bit + bit]] = i;
    }
}

kl_status kl_sites_lift(const kl_netlist *locked, kl_sites *sites, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t nets = locked->gates.count, keys = locked->keys.count;
    sites->key_count = keys;
    sites->site_of_bit = KL_NEW(&sites->pool, uint32_t, keys);
    sites->site_of_net = KL_NEW(&sites->pool, uint32_t, nets);
    sites->inner = KL_NEW(&sites->pool, bool, nets);
    lifter l = {.netlist = locked,
                .sites = sites,
                .scratch = &scratch,
                .fanouts = kl_netlist_fanouts(locked, &scratch),
                .place = KL_NEW(&scratch, uint32_t, nets),
                .observed = KL_NEW(&scratch, bool, nets),
                .lone = KL_NEW(&scratch, bool, nets),
                .key_only = KL_NEW(&scratch, bool, nets),
                .values = KL_NEW(&scratch, kl_residue, nets),
                .first_bit = KL_NEW(&scratch, uint32_t, locked->order.count),
                .next_bit = KL_NEW(&scratch, uint32_t, keys),
                .first_reach = KL_NEW(&scratch, uint32_t, keys + 1)};
    if (scratch.failed || sites->pool.failed)
        return kl_no_memory(err);
    describe_nets(&l);
    follow_keys(&l);
    if (scratch.failed)
        return kl_no_memory(err);
    mark_lone_gates(&l);
    try_roots(&l);
    if (sites->pool.failed)
        return kl_no_memory(err);
    index_sites(sites, nets);
    return KL_OK;
}
