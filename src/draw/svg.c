/* A wire that skips columns gets a row in each, so that it never runs through a gate. */
#include "draw/svg.h"

#include <math.h>

#include "draw/layout.h"

/* In pixels. */
#define GATE_WIDTH 40.0
#define GATE_HEIGHT 28.0
#define PIN_PITCH 8.0
#define LETTER_WIDTH 6.7
#define LINE_HEIGHT 13.0
#define COLUMN_GAP 38.0
#define MARGIN 10.0

enum { MAX_LETTERS = 26, SWEEPS = 9 };

typedef struct {
    kl_markup *m;
    kl_pool pool;
    const kl_svg_label *labels;
    size_t parts;      /* the nets from here on are pieces of wire */
    kl_netlist spaced; /* in which each wire spans one column */
    kl_layout layout;
    double *y;    /* by net: where its output is */
    double *left; /* by column, and one past the last */
    double height;
} drawing;

static void drawing_free(drawing *d)
{
    kl_netlist_free(&d->spaced);
    kl_pool_free(&d->pool);
}

static const kl_gate *gate_of(const drawing *d, kl_net net)
{
    return &d->spaced.gates.at[net];
}

static bool has_symbol(const drawing *d, kl_net net)
{
    return net < d->parts && gate_of(d, net)->width;
}

static double symbol_height(const drawing *d, kl_net net)
{
    return fmax(GATE_HEIGHT, PIN_PITCH * (gate_of(d, net)->width + 1));
}

static double room_below(const drawing *d, kl_net net)
{
    return has_symbol(d, net) ? symbol_height(d, net) / 2 + 4 : net < d->parts ? 8 : 5;
}

static double room_above(const drawing *d, kl_net net)
{
    return room_below(d, net) + (has_symbol(d, net) && d->labels[net].name ? LINE_HEIGHT : 0);
}

static kl_status lay_out(drawing *d, kl_error *err)
{
    const kl_layout_options options = {.columns = KL_COLUMNS_LATE, .inputs_near_readers = true};
    KL_TRY(kl_netlist_finish(&d->spaced, err));
    return kl_layout_make(&d->spaced, &options, &d->pool, &d->layout, err);
}

static kl_status space_wires(drawing *d, const kl_netlist *netlist, kl_error *err)
{
    KL_TRY(kl_netlist_copy(netlist, &d->spaced, err));
    KL_TRY(lay_out(d, err));
    const kl_spot *spots = d->layout.spots;
    /* For each net and column, the piece of wire that carries it there, or 0. */
    kl_net *pieces = KL_NEW(&d->pool, kl_net, d->parts * d->layout.columns);
    if (!pieces)
        return kl_no_memory(err);
    for (size_t i = 0; i < d->layout.count; i++) {
        const kl_net reader = d->layout.nets[i];
        for (uint32_t pin = 0; pin < gate_of(d, reader)->width; pin++) {
            const kl_net source = kl_fanins(netlist, reader)[pin];
            kl_net *own = pieces + source * d->layout.columns, last = source;
            for (uint32_t column = spots[source].column + 1; column < spots[reader].column;
                 last = own[column++])
                if (!own[column])
                    own[column] = KL_ADD_GATE(&d->spaced, KL_BUF, last);
            kl_fanins(&d->spaced, reader)[pin] = last;
        }
    }
    return lay_out(d, err);
}

/* Only a multiplexer's pins have an order; the others take that of their wires. */
static double pin_offset(const drawing *d, kl_net net, uint32_t pin)
{
    const kl_net *fanins = kl_fanins(&d->spaced, net);
    const uint32_t width = gate_of(d, net)->width;
    uint32_t place = 0;
    for (uint32_t other = 0; other < width; other++) {
        const uint32_t row = d->layout.spots[fanins[other]].row,
                       own = d->layout.spots[fanins[pin]].row;
        place += row < own || (row == own && other < pin);
    }
    if (gate_of(d, net)->kind == KL_MUX)
        place = pin;
    return (place - (width - 1) / 2.0) * (width == 2 ? 2 * PIN_PITCH : PIN_PITCH);
}

/* The height at which a net's wires to its drivers, or to its readers, would be level. */
static double level_height(const drawing *d, kl_net net, bool by_readers)
{
    double sum = 0, wires = 0;
    for (size_t i = 0; i < d->layout.count; i++) {
        const kl_net reader = d->layout.nets[i];
        for (uint32_t pin = 0; pin < gate_of(d, reader)->width; pin++) {
            const kl_net source = kl_fanins(&d->spaced, reader)[pin];
            if ((by_readers ? source : reader) != net)
                continue;
            sum += by_readers ? d->y[reader] + pin_offset(d, reader, pin)
                              : d->y[source] - pin_offset(d, reader, pin);
            wires++;
        }
    }
    return wires > 0 ? sum / wires : d->y[net];
}

/* Nets that would overlap move as one block, to the mean of where they want to be. */
static void settle_column(drawing *d, size_t column, bool by_readers)
{
    const kl_net *nets = d->layout.nets + d->layout.first[column];
    for (uint32_t row = 0; row < kl_layout_rows(&d->layout, column); row++) {
        d->y[nets[row]] = level_height(d, nets[row], by_readers);
        for (uint32_t top = row; top; top--) {
            const double overlap = d->y[nets[top - 1]] + room_below(d, nets[top - 1]) +
                                   room_above(d, nets[top]) - d->y[nets[top]];
            if (overlap <= 0)
                break;
            const double share = (row - top + 1.0) / (row - top + 2.0);
            d->y[nets[top - 1]] -= overlap * share;
            for (uint32_t moved = top; moved <= row; moved++)
                d->y[nets[moved]] += overlap * (1 - share);
        }
    }
}

static double label_width(const drawing *d, kl_net net)
{
    const char *name = net < d->parts ? d->labels[net].name : NULL;
    return name ? LETTER_WIDTH * (double)KL_MIN(kl_letter_count(name), MAX_LETTERS) + 4 : 0;
}

static kl_status place(drawing *d, kl_error *err)
{
    const kl_layout *layout = &d->layout;
    d->y = KL_NEW(&d->pool, double, d->spaced.gates.count);
    d->left = KL_NEW(&d->pool, double, layout->columns + 1);
    if (d->pool.failed)
        return kl_no_memory(err);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < layout->columns; i++)
            settle_column(d, sweep % 2 ? i : layout->columns - 1 - i, sweep % 2 == 0);
    double top = INFINITY, bottom = -INFINITY;
    d->left[0] = MARGIN;
    for (size_t i = 0; i < layout->count; i++) {
        const kl_net net = layout->nets[i];
        double *left = d->left + layout->spots[net].column;
        left[1] = fmax(left[1], left[0] + fmax(GATE_WIDTH, label_width(d, net)) + COLUMN_GAP);
        top = fmin(top, d->y[net] - room_above(d, net));
        bottom = fmax(bottom, d->y[net] + room_below(d, net));
    }
    for (size_t i = 0; i < layout->count; i++)
        d->y[layout->nets[i]] += MARGIN - top;
    d->height = bottom - top + 2 * MARGIN;
    return KL_OK;
}

static double left_of(const drawing *d, kl_net net)
{
    return d->left[d->layout.spots[net].column];
}

static double right_of(const drawing *d, kl_net net)
{
    return d->left[d->layout.spots[net].column + 1] - COLUMN_GAP;
}

static double middle_of(const drawing *d, kl_net net)
{
    return (left_of(d, net) + right_of(d, net)) / 2;
}

/* Wires run to a symbol's middle, and it is drawn over them. */
static void draw_wires(const drawing *d, kl_net net)
{
    const double left = left_of(d, net), bend = left - COLUMN_GAP / 2;
    const bool is_last = d->layout.spots[net].column + 1 == d->layout.columns;
    kl_put(d->m, "<path class=\"wire\" d=\"");
    for (uint32_t pin = 0; pin < gate_of(d, net)->width; pin++) {
        const double from = d->y[kl_fanins(&d->spaced, net)[pin]],
                     to = d->y[net] + pin_offset(d, net, pin);
        kl_put(d->m, "M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0fH%.0f", left - COLUMN_GAP, from, bend,
               from, bend, to, left, to, middle_of(d, net) - (has_symbol(d, net) ? 8 : 0));
    }
    kl_put(d->m, "M%.0f %.0fH%.0f\"/>", middle_of(d, net), d->y[net],
           right_of(d, net) + (is_last ? COLUMN_GAP / 2 : 0));
}

/* Around the origin, GATE_WIDTH wide with its bubble, and GATE_HEIGHT high. */
static const char *outline_of(kl_kind kind)
{
    switch (kind - kl_is_inverting(kind)) {
    case KL_BUF:
        return "M-10-11L13 0L-10 11Z";
    case KL_AND:
        return "M-18-14H-1A14 14 0 0 1-1 14H-18Z";
    case KL_OR:
        return "M-19-14Q3-14 13 0Q3 14-19 14Q-10 0-19-14Z";
    case KL_XOR:
        return "M-15-14Q4-14 13 0Q4 14-15 14Q-6 0-15-14ZM-20-14Q-11 0-20 14Q-11 0-20-14Z";
    default:
        return "M-20-14H20V14H-20Z";
    }
}

static void draw_symbol(const drawing *d, kl_net net)
{
    const kl_kind kind = gate_of(d, net)->kind;
    const char *caption = d->labels[net].caption ? d->labels[net].caption
                          : kind >= KL_MUX       ? kl_kind_name(kind)
                                                 : NULL;
    kl_put(d->m, "<path d=\"%s\" transform=\"scale(1 %.2f)\"/>",
           outline_of(caption ? KL_LUT : kind), symbol_height(d, net) / GATE_HEIGHT);
    if (caption)
        kl_put(d->m, "<text class=\"caption\" y=\"4\">%s</text>", kl_escape(d->m, caption));
    else if (kl_is_inverting(kind))
        kl_put(d->m, "<circle cx=\"16.5\" r=\"3.5\"/>");
}

static void draw_part(const drawing *d, kl_net net)
{
    const kl_svg_label *label = &d->labels[net];
    const bool symbol = has_symbol(d, net);
    kl_put(d->m, "<g class=\"%s%s\" transform=\"translate(%.0f %.0f)\">",
           symbol ? "gate" : "source", label->marked ? " marked" : "",
           symbol ? middle_of(d, net) : right_of(d, net) - 3, d->y[net]);
    if (symbol)
        draw_symbol(d, net);
    if (label->name)
        kl_put(d->m, "<text y=\"%.0f\">%s</text>", symbol ? -symbol_height(d, net) / 2 - 4 : 4,
               kl_escape_short(d->m, label->name, MAX_LETTERS));
    kl_put(d->m, "</g>\n");
}

kl_status kl_svg_schematic(kl_markup *m, const kl_netlist *netlist, const kl_svg_label *labels,
                           const char *description, kl_error *err)
{
    KL_AUTO(drawing_free) drawing d = {.m = m, .labels = labels, .parts = netlist->gates.count};
    KL_TRY(space_wires(&d, netlist, err));
    KL_TRY(place(&d, err));
    const double width = d.left[d.layout.columns] - COLUMN_GAP / 2 + MARGIN;
    kl_put(m,
           "<svg class=\"schematic\" role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %.0f %.0f\" "
           "width=\"%.0f\" style=\"--width:%.0fpx\">\n",
           kl_escape(m, description), width, d.height, width, width);
    for (size_t i = 0; i < d.layout.count; i++)
        if (gate_of(&d, d.layout.nets[i])->width)
            draw_wires(&d, d.layout.nets[i]);
    for (size_t i = 0; i < d.layout.count; i++)
        if (d.layout.nets[i] < d.parts)
            draw_part(&d, d.layout.nets[i]);
    kl_put(m, "</svg>\n");
    return KL_OK;
}
