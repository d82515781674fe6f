/* Cells described in Liberty's terms, which a library file and the built-in tables share. */
#ifndef KL_FORMATS_CELLS_CELL_TEXT_H
#define KL_FORMATS_CELLS_CELL_TEXT_H

#include "formats/scan.h"
#include "netlist/library.h"

typedef struct {
    kl_word name, function;
    kl_pin_role role;
} kl_pin_text;

/* A word with no text is absent. */
typedef struct {
    kl_word name;
    double area;
    KL_VECTOR(kl_pin_text) pins;
    kl_word state, inverse_state; /* what functions call the stored bit */
    kl_word controls[KL_CONTROL_COUNT];
    bool latch, avoid;
    const char *problem;
} kl_cell_text;

/* Adds a cell unless the library has one of that name. A function that cannot be understood
 * becomes the cell's `problem`. Running out of memory marks the library's pool. */
void kl_library_add(kl_library *library, const kl_cell_text *text);

#endif
