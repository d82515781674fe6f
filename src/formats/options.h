#ifndef KL_FORMATS_OPTIONS_H
#define KL_FORMATS_OPTIONS_H

#include <stdbool.h>

#include "base/error.h"

typedef struct {
    const char *const *at;
    size_t count;
} kl_strings;

/* Zero means the default in every field. */
typedef struct {
    const char *key_prefix; /* inputs that start with it are the key; NULL finds the usual names */
    bool expect_key;        /* where no usual name is found, take those like `key[0]` too */
    const char *top;        /* the module to read; NULL takes the one that no other uses */
    kl_strings liberty;     /* cell libraries */
    kl_strings includes;    /* files that define further modules */
    kl_strings camo;        /* camouflaged cells, each as CELL=NAND,NOR,XOR */
    bool no_yosys;          /* refuse behavioural Verilog rather than start Yosys */
    bool plain_gates;       /* write BENCH without MUX, which ABC reads the other way round */

    /* Hears what the user should know of how a file was read or written. May be NULL. */
    void (*notify)(void *context, const char *message);
    void *context;
} kl_format_options;

/* Tells `options->notify` of `path: message`. */
void kl_notify(const kl_format_options *options, const char *path, const char *format, ...)
    KL_PRINTF(3);

#endif
