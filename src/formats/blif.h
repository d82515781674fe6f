#ifndef KL_FORMATS_BLIF_H
#define KL_FORMATS_BLIF_H

#include "base/file.h"
#include "formats/design.h"
#include "formats/spelling.h"

/* Adds the file's models to `design`. */
kl_status kl_blif_parse(const kl_text *text, const char *path, kl_design *design, kl_error *err);

kl_status kl_blif_print(kl_draft *draft, FILE *stream, kl_error *err);

#endif
