#ifndef KL_FORMATS_AIGER_H
#define KL_FORMATS_AIGER_H

#include "base/file.h"
#include "formats/spelling.h"

/* Reads ASCII or binary AIGER into `netlist`, and leaves finishing it to the caller. */
kl_status kl_aiger_parse(const kl_text *text, kl_netlist *netlist, kl_error *err);

kl_status kl_aiger_print(kl_draft *draft, bool binary, FILE *stream, kl_error *err);

#endif
