#ifndef KL_FORMATS_BENCH_H
#define KL_FORMATS_BENCH_H

#include "base/file.h"
#include "formats/camo.h"
#include "formats/spelling.h"

/* Adds what `text` declares to `netlist`, and leaves finishing it to the caller. */
kl_status kl_bench_parse(const kl_text *text, kl_camo *camo, kl_netlist *netlist, kl_error *err);

kl_status kl_bench_print(kl_draft *draft, FILE *stream, kl_error *err);

#endif
