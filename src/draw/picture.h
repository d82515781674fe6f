/* A netlist as a schematic of fixed size, which is what CoLA reads. */
#ifndef KL_DRAW_PICTURE_H
#define KL_DRAW_PICTURE_H

#include "netlist/netlist.h"

enum { KL_PICTURE_SIDE = 250, KL_PLACEMENTS = 5 };

/* A port is drawn in both inks for gates. */
enum {
    KL_INK_WIRE,
    KL_INK_GATE,   /* buffers, inverters, AND, OR and their inverses */
    KL_INK_SWITCH, /* XOR, XNOR, MUX and tables */
    KL_INK_KEY,    /* key inputs, their wires and the gates that read them */
    KL_INKS,
};

/* 0 is blank paper. Where strokes overlap, a value grows with the logarithm of their number, so
 * that a large circuit comes out darker rather than solid. */
typedef struct {
    uint8_t inks[KL_PICTURE_SIDE][KL_PICTURE_SIDE][KL_INKS];
} kl_picture;

/* Each `placement` arranges the gates differently; they cycle through KL_PLACEMENTS styles. */
kl_status kl_picture_draw(const kl_netlist *netlist, unsigned placement, kl_picture *picture,
                          kl_error *err);

/* How much each pixel mattered, in any unit, none negative. */
typedef struct {
    float at[KL_PICTURE_SIDE][KL_PICTURE_SIDE];
} kl_saliency;

/* Writes a PNG in colour, whole or not at all, with `saliency` (unless NULL) as a yellow glow. */
kl_status kl_picture_write(const kl_picture *picture, const kl_saliency *saliency, const char *path,
                           kl_error *err);

#endif
