/* Cells that published netlists use without shipping a library. Running out of memory marks the
 * library's pool. */
#ifndef KL_FORMATS_CELLS_BUILTIN_H
#define KL_FORMATS_CELLS_BUILTIN_H

#include "netlist/library.h"

/* Adds a cell from one line such as "A B Y=!(A&B)" or "D CK Q=IQ :next=D :clock=CK": its pins in
 * order, outputs with their functions, then what drives the stored bit `IQ`. A latch has `:enable`
 * in place of `:clock`; `:clear` and `:preset` are optional. */
void kl_library_add_line(kl_library *library, const char *name, double area, const char *line);

void kl_library_add_nangate45(kl_library *library);
void kl_library_add_yosys(kl_library *library);

#endif
