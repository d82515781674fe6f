#ifndef KL_FORMATS_VERILOG_VERILOG_H
#define KL_FORMATS_VERILOG_VERILOG_H

#include "formats/design.h"
#include "formats/spelling.h"

typedef struct {
    kl_text text;
    const char *path;
} kl_source;

/* Adds the file's modules to `design`. Where it is not structural, the module or else the failure
 * says so in `behavioural`. */
kl_status kl_verilog_parse(const kl_text *text, const char *path, kl_design *design, kl_error *err);

/* Replaces the design's modules with what Yosys makes of the sources. `err` arrives holding the
 * reason why they are not structural. The new text lives in `pool`. */
kl_status kl_verilog_synthesise(const kl_source *sources, size_t count, kl_pool *pool,
                                kl_design *design, kl_error *err);

kl_status kl_verilog_print(kl_draft *draft, FILE *stream, kl_error *err);

#endif
