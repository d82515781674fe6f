/* Modules as Verilog and BLIF files define them, before their instances are resolved. */
#ifndef KL_FORMATS_DESIGN_H
#define KL_FORMATS_DESIGN_H

#include "formats/camo.h"
#include "netlist/library.h"

/* A port of a module, or what an instance connects to one. */
typedef struct {
    uint32_t name;         /* in the design's `words`; KL_NONE for a connection by position */
    uint32_t first, width; /* in the module's `bits`, lowest first; a width of 0 is left open */
} kl_bundle;

typedef struct {
    kl_word name; /* in the file's text; may be empty */
    uint32_t type, line;
    uint32_t first, count; /* in the module's `connections` */
    uint32_t copy, copies; /* its place in an array of instances, from the right; else 0 and 1 */
} kl_instance;

typedef struct {
    uint32_t name;
    size_t line;
    bool included;       /* from a further file, and so never the top unless named */
    const char *problem; /* the message, where it could not be read; it matters only once used */
    bool behavioural;    /* the problem is one that Yosys may solve */
    kl_netlist body;     /* its own ports, gates and flip-flops; not finished */
    kl_ids bits;
    kl_ids inouts;
    kl_ids starts_at[2];        /* the nets whose initial value is 0, and 1 */
    KL_VECTOR(kl_bundle) ports; /* in the order of the header */
    KL_VECTOR(kl_bundle) connections;
    KL_VECTOR(kl_instance) instances;
} kl_module;

/* Starts as {options}. A module's vectors live in its body's pool. The files' texts must outlive
 * the design. */
typedef struct {
    const kl_format_options *options;
    kl_library *library; /* the user's, or NULL */
    kl_camo *camo;
    kl_pool pool;
    kl_names words; /* the names of modules, cells and pins */
    KL_VECTOR(kl_module *) modules;
    bool including;   /* whether the file being parsed is a further one */
    bool behavioural; /* the last failure was over Verilog that Yosys may understand */
} kl_design;

void kl_design_free(kl_design *design);

/* KL_NONE where memory ran out, which also marks the design's pool. */
uint32_t kl_design_word(kl_design *design, kl_word word);

kl_status kl_design_add_module(kl_design *design, kl_word name, const char *path, size_t line,
                               kl_module **module, kl_error *err);

/* Moves the top module into the empty `netlist` with all its instances expanded, and leaves
 * finishing it to the caller. */
kl_status kl_design_flatten(kl_design *design, kl_netlist *netlist, kl_error *err);

#endif
