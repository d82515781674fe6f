/* A schematic for people to read, as an <svg> element. The page's style sheet colours it. */
#ifndef KL_DRAW_SVG_H
#define KL_DRAW_SVG_H

#include "draw/markup.h"
#include "netlist/netlist.h"

/* Zero means a plain gate or input with no name. */
typedef struct {
    const char *name;
    const char *caption; /* the gate is drawn as a box that holds this word */
    bool marked;         /* it stands out */
} kl_svg_label;

/* `netlist` is finished, has no loops, and has some tens of gates. `labels` is indexed by net. */
kl_status kl_svg_schematic(kl_markup *m, const kl_netlist *netlist, const kl_svg_label *labels,
                           const char *description, kl_error *err);

#endif
