#include "report/cone.h"

#include "draw/svg.h"

enum { MAX_NETS = 26, MAX_PINS = 6, MAX_READERS = 2, MAX_DEPTH = 4 };

/* A net's number in `part` is its place in the arrays. */
typedef struct {
    const kl_netlist *locked;
    const kl_sites *sites;
    kl_netlist part;
    kl_net nets[MAX_NETS];
    unsigned depths[MAX_NETS]; /* 1 for the root, 0 for its readers */
    kl_svg_label labels[MAX_NETS];
    size_t count;
} cone;

typedef struct {
    kl_net at[MAX_PINS];
    size_t count; /* may exceed MAX_PINS */
} pins;

static void cone_free(cone *c)
{
    kl_netlist_free(&c->part);
}

/* A site reads what it chooses among, and not its key inputs. */
static pins pins_of(const cone *c, kl_net net)
{
    const kl_site *site = kl_site_at(c->sites, net);
    const bool wire = site && site->kind == KL_SITE_WIRE;
    pins p = {.count = wire   ? site->option_count
                       : site ? site->pin_count
                              : c->locked->gates.at[net].width};
    for (size_t i = 0; i < KL_MIN(p.count, MAX_PINS); i++)
        p.at[i] = wire   ? c->sites->options.at[site->first_option + i].net
                  : site ? c->sites->pins.at[site->first_pin + i]
                         : kl_fanins(c->locked, net)[i];
    return p;
}

static kl_net add_part(cone *c, kl_net net, unsigned depth, const char *name)
{
    c->nets[c->count] = net;
    c->depths[c->count] = depth;
    c->labels[c->count].name = name;
    kl_netlist_add(&c->part, KL_INPUT, NULL, 0);
    return (kl_net)c->count++;
}

static kl_net add_label(cone *c, const char *name)
{
    return add_part(c, KL_NONE, MAX_DEPTH + 1, name);
}

/* A constant is drawn afresh at each pin, which saves a long wire. */
static kl_net add_source(cone *c, kl_net net, unsigned depth)
{
    const kl_kind kind = c->locked->gates.at[net].kind;
    if (kind == KL_CONST0 || kind == KL_CONST1)
        return add_label(c, kind == KL_CONST1 ? "1" : "0");
    return add_part(c, net, depth, kl_net_name(c->locked, net));
}

/* A bit for each place that `place` feeds, and for itself. */
static uint32_t downstream_of(const cone *c, kl_net place)
{
    uint32_t reached = 1U << place;
    for (size_t pass = 0; pass < c->count; pass++)
        for (kl_net reader = 0; reader < c->part.gates.count; reader++)
            for (uint32_t pin = 0; pin < c->part.gates.at[reader].width; pin++)
                reached |= (reached >> kl_fanins(&c->part, reader)[pin] & 1) << reader;
    return reached;
}

/* A wire that would close a loop starts from a second label of its net. */
static kl_net driver_for(cone *c, kl_net net, kl_net reader)
{
    for (kl_net known = 0; known < c->count; known++)
        if (c->nets[known] == net)
            return downstream_of(c, reader) >> known & 1 ? add_label(c, kl_net_name(c->locked, net))
                                                         : known;
    return add_source(c, net, c->depths[reader] + 1);
}

/* Turns a source into its gate, if there is room for the gate's drivers. */
static void open_up(cone *c, kl_net place)
{
    const kl_net net = c->nets[place];
    pins p = pins_of(c, net);
    const size_t width = KL_MIN(p.count, MAX_PINS), named = width - (p.count > width);
    if (!width || c->count + width > MAX_NETS)
        return;
    for (size_t i = 0; i < named; i++)
        p.at[i] = driver_for(c, p.at[i], place);
    if (named < width)
        p.at[named] = add_label(c, kl_pool_printf(&c->part.pool, "%zu more", p.count - named));
    const kl_site *site = kl_site_at(c->sites, net);
    const kl_kind kind = c->locked->gates.at[net].kind;
    static const char *const captions[] = {
        [KL_SITE_GATE] = "gate?", [KL_SITE_WIRE] = "wire?", [KL_SITE_POLARITY] = "NOT?"};
    c->labels[place].caption = site ? captions[site->kind] : kind == KL_LUT ? "LUT" : NULL;
    kl_netlist_define(&c->part, place, c->labels[place].caption ? KL_AND : kind, p.at, width);
}

static bool reads(const cone *c, kl_net reader, kl_net net)
{
    const pins p = pins_of(c, reader);
    for (size_t i = 0; p.count <= MAX_PINS && i < p.count; i++)
        if (p.at[i] == net)
            return true;
    return false;
}

static void gather(cone *c, kl_net root)
{
    const kl_ids *order = &c->locked->order;
    add_source(c, root, 1);
    c->labels[0].marked = true;
    open_up(c, 0);
    size_t readers = 0;
    for (size_t i = 0; i < order->count && readers < MAX_READERS; i++) {
        const kl_net net = order->at[i];
        if (net == root || c->sites->inner[net] || !reads(c, net, root) ||
            c->count + 1 + MAX_PINS > MAX_NETS)
            continue;
        const kl_net reader = add_source(c, net, 0);
        open_up(c, reader);
        kl_netlist_declare_output(&c->part, reader, KL_NONE);
        readers++;
    }
    if (!readers)
        kl_netlist_declare_output(&c->part, 0, KL_NONE);
    for (kl_net place = 1; place < c->count; place++)
        if (c->depths[place] > 1 && c->depths[place] <= MAX_DEPTH)
            open_up(c, place);
}

kl_status kl_cone_draw(kl_markup *m, const kl_netlist *locked, const kl_sites *sites, kl_net root,
                       const char *description, kl_error *err)
{
    KL_AUTO(cone_free) cone c = {.locked = locked, .sites = sites};
    gather(&c, root);
    for (kl_net place = 0; place < c.part.gates.count; place++)
        if (c.part.gates.at[place].kind == KL_INPUT)
            kl_netlist_declare_input(&c.part, place, KL_INPUT);
    KL_TRY(kl_netlist_finish(&c.part, err));
    return kl_svg_schematic(m, &c.part, c.labels, description, err);
}
