/* Settles what each instance of a design is, and checks that flattening it stays within limits. */
#ifndef KL_FORMATS_LINK_H
#define KL_FORMATS_LINK_H

#include "formats/design.h"

/* What a name means as the type of an instance. A camouflaged cell may have a cell or a module
 * too, for its pins. */
typedef struct {
    const kl_cell *cell;
    uint32_t mark; /* for the cell's gates */
    kl_module *module;
    kl_camo_cell *camo;

    enum { KL_TYPE_UNSEEN, KL_TYPE_OPEN, KL_TYPE_CHECKED } visit;
    bool used;
    double size, name_bytes; /* of a module once flat */
    size_t height;
} kl_type;

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    kl_type *types; /* by word */
    kl_module *top;
    kl_library *nangate45, *yosys;
    kl_library *marked; /* the library that marks refer to; not a reference of its own */
} kl_link;

kl_status kl_link_design(kl_link *link, kl_design *design, kl_error *err);
void kl_link_free(kl_link *link);

#endif
