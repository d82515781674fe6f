/* The format that a file's name states. */
#ifndef KL_FORMATS_SUFFIX_H
#define KL_FORMATS_SUFFIX_H

#include "formats/scan.h"

typedef enum { KL_BENCH, KL_VERILOG, KL_BLIF, KL_AIGER, KL_ASCII_AIGER, KL_NO_FORMAT } kl_format;

/* With its dot, and without any `.gz` after it; empty where there is none. */
kl_word kl_suffix_of(const char *path);

/* Ignores letter case. */
kl_format kl_format_named(const char *path);

#endif
