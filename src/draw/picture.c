#include "draw/picture.h"

#include <math.h>

#include "base/simd.h"
#include "draw/layout.h"

enum { SIDE = KL_PICTURE_SIDE, MARGIN = 2, LARGEST_SYMBOL = 9, SMALLEST_SHAPE = 4 };

/* A symbol counts as this many strokes for each of its pins. */
enum { PIN_STROKES = 3, PORT_STROKES = 8, DARKEST = 255 };

static const struct {
    kl_columns columns;
    bool inputs_near_readers;
    bool spread; /* each column fills the page's height, rather than all sharing one pitch */
} styles[KL_PLACEMENTS] = {
    {KL_COLUMNS_EARLY, false, false},  {KL_COLUMNS_LATE, true, false},
    {KL_COLUMNS_MIDDLE, false, false}, {KL_COLUMNS_EARLY, false, true},
    {KL_COLUMNS_LATE, false, true},
};

typedef struct {
    int x, y;
} point;

typedef struct {
    point centre;
    int trunk, top, bottom; /* the vertical wire from which its readers branch */
} site;

typedef struct {
    const kl_netlist *netlist;
    kl_layout layout;
    site *sites;       /* by net */
    int width, height; /* of a symbol */
    /* A stroke marks its four corners, so its cost does not grow with its length. */
    uint32_t (*corners)[SIDE + 1][KL_INKS];
} page;

static int on_page(int coordinate)
{
    return KL_MIN(KL_MAX(coordinate, 0), SIDE - 1);
}

static void stroke(page *p, point a, point b, int ink, uint32_t weight)
{
    const int left = on_page(KL_MIN(a.x, b.x)), right = on_page(KL_MAX(a.x, b.x)) + 1;
    const int top = on_page(KL_MIN(a.y, b.y)), bottom = on_page(KL_MAX(a.y, b.y)) + 1;
    p->corners[top][left][ink] += weight;
    p->corners[top][right][ink] -= weight;
    p->corners[bottom][left][ink] -= weight;
    p->corners[bottom][right][ink] += weight;
}

static int symbol_size(double room)
{
    return (int)KL_MIN(KL_MAX(room, 1), LARGEST_SYMBOL);
}

/* The page has one column more than the layout, for the outputs. */
static void find_sites(page *p, bool spread)
{
    const kl_layout *layout = &p->layout;
    const double room = SIDE - 2 * MARGIN, across = room / (double)(layout->columns + 1);
    const double least_pitch = room / (double)KL_MAX(layout->tallest, 1);
    p->width = symbol_size(across * 0.5);
    p->height = symbol_size(least_pitch * 0.75);
    const uint32_t tracks = (uint32_t)KL_MAX(across - p->width - 1, 1);
    for (size_t i = 0; i < layout->count; i++) {
        const kl_spot spot = layout->spots[layout->nets[i]];
        const double rows = kl_layout_rows(layout, spot.column);
        const double pitch = spread ? room / rows : least_pitch;
        const point centre = {(int)(MARGIN + (spot.column + 0.5) * across),
                              (int)(SIDE / 2.0 + (spot.row + 0.5 - rows / 2) * pitch)};
        const int trunk = centre.x + (p->width + 1) / 2 + (int)(spot.row % tracks);
        p->sites[layout->nets[i]] = (site){centre, trunk, centre.y, centre.y};
    }
}

static int wire_ink(const page *p, kl_net net)
{
    return p->netlist->gates.at[net].kind == KL_KEY ? KL_INK_KEY : KL_INK_WIRE;
}

static void draw_branch(page *p, kl_net net, point pin)
{
    site *from = &p->sites[net];
    from->top = KL_MIN(from->top, pin.y);
    from->bottom = KL_MAX(from->bottom, pin.y);
    stroke(p, (point){from->trunk, pin.y}, pin, wire_ink(p, net), 1);
}

static void draw_trunk(page *p, kl_net net)
{
    const site s = p->sites[net];
    stroke(p, s.centre, (point){s.trunk, s.centre.y}, wire_ink(p, net), 1);
    stroke(p, (point){s.trunk, s.top}, (point){s.trunk, s.bottom}, wire_ink(p, net), 1);
}

typedef struct {
    double left, right; /* in symbol widths */
} span;

/* One row of a symbol, at `v` from -1 at its top to 1 at its bottom. */
static span outline(kl_kind kind, double v)
{
    switch (kind) {
    case KL_BUF:
    case KL_NOT:
        return (span){0, 1 - fabs(v)};
    case KL_AND:
    case KL_NAND:
        return (span){0, 0.5 + 0.5 * sqrt(1 - v * v)};
    case KL_OR:
    case KL_NOR:
    case KL_XOR:
    case KL_XNOR:
        return (span){0.3 * (1 - v * v), 1 - 0.6 * v * v};
    case KL_MUX:
        return (span){0, fmin(1, 2 - 2 * fabs(v))};
    default:
        return (span){0, 1};
    }
}

static void draw_symbol(page *p, point centre, kl_kind kind, int ink, uint32_t weight)
{
    const int left = centre.x - p->width / 2, top = centre.y - p->height / 2;
    const int last = p->width - 1;
    if (p->width < SMALLEST_SHAPE || p->height < SMALLEST_SHAPE) {
        stroke(p, (point){left, top}, (point){left + last, top + p->height - 1}, ink, weight);
        return;
    }
    for (int row = 0; row < p->height; row++) {
        const span filled = outline(kind, (2.0 * row + 1) / p->height - 1);
        stroke(p, (point){left + (int)lround(filled.left * last), top + row},
               (point){left + (int)lround(filled.right * last), top + row}, ink, weight);
    }
    if (kl_is_inverting(kind))
        stroke(p, (point){left + last + 1, centre.y - 1}, (point){left + last + 2, centre.y + 1},
               ink, weight);
}

static void draw_port(page *p, point centre)
{
    draw_symbol(p, centre, KL_INPUT, KL_INK_GATE, PORT_STROKES);
    draw_symbol(p, centre, KL_INPUT, KL_INK_SWITCH, PORT_STROKES);
}

/* A gate's wires all end at its centre line, so that the order of its fan-ins does not show. */
static void draw_gate(page *p, kl_net net)
{
    const kl_gate *gate = &p->netlist->gates.at[net];
    const point centre = p->sites[net].centre;
    bool keyed = false;
    for (uint32_t pin = 0; pin < gate->width; pin++) {
        const kl_net driver = kl_fanins(p->netlist, net)[pin];
        keyed |= p->netlist->gates.at[driver].kind == KL_KEY;
        draw_branch(p, driver, (point){centre.x - p->width / 2, centre.y});
    }
    const uint32_t weight = PIN_STROKES * (gate->width + 1);
    draw_symbol(p, centre, gate->kind, gate->kind >= KL_XOR ? KL_INK_SWITCH : KL_INK_GATE, weight);
    if (keyed)
        draw_symbol(p, centre, gate->kind, KL_INK_KEY, weight);
}

static void draw_all(page *p)
{
    const kl_netlist *netlist = p->netlist;
    for (size_t i = 0; i < p->layout.count; i++) {
        const kl_net net = p->layout.nets[i];
        const kl_kind kind = netlist->gates.at[net].kind;
        if (kl_is_gate(kind))
            draw_gate(p, net);
        else if (kind == KL_KEY)
            draw_symbol(p, p->sites[net].centre, kind, KL_INK_KEY, PORT_STROKES);
        else
            draw_port(p, p->sites[net].centre);
    }
    for (size_t i = 0; i < netlist->outputs.count; i++) {
        const kl_net net = netlist->outputs.at[i];
        const point port = {SIDE - MARGIN - p->width / 2 - 1, p->sites[net].centre.y};
        draw_branch(p, net, port);
        draw_port(p, port);
    }
    for (size_t i = 0; i < p->layout.count; i++)
        draw_trunk(p, p->layout.nets[i]);
}

/* Sums the corners down and across, which counts the strokes on each pixel. */
KL_SIMD static void develop(const page *p, kl_picture *picture)
{
    uint8_t tones[DARKEST + 1];
    for (int strokes = 0; strokes <= DARKEST; strokes++)
        tones[strokes] = (uint8_t)(DARKEST * log2(strokes + 1) / log2(DARKEST + 1));
    uint32_t above[SIDE][KL_INKS] = {0};
    for (int y = 0; y < SIDE; y++) {
        uint32_t strokes[KL_INKS] = {0};
        for (int x = 0; x < SIDE; x++) {
            for (int ink = 0; ink < KL_INKS; ink++)
                strokes[ink] += above[x][ink] += p->corners[y][x][ink];
            for (int ink = 0; ink < KL_INKS; ink++)
                picture->inks[y][x][ink] = tones[KL_MIN(strokes[ink], DARKEST)];
        }
    }
}

kl_status kl_picture_draw(const kl_netlist *netlist, unsigned placement, kl_picture *picture,
                          kl_error *err)
{
    KL_SCRATCH(pool);
    const unsigned style = placement % KL_PLACEMENTS;
    const kl_layout_options options = {.columns = styles[style].columns,
                                       .inputs_near_readers = styles[style].inputs_near_readers,
                                       .seed = placement};
    page p = {.netlist = netlist,
              .sites = KL_NEW(&pool, site, netlist->gates.count),
              .corners = kl_pool_take(&pool, SIDE + 1, sizeof *p.corners)};
    KL_TRY(kl_layout_make(netlist, &options, &pool, &p.layout, err));
    find_sites(&p, styles[style].spread);
    draw_all(&p);
    develop(&p, picture);
    return KL_OK;
}
