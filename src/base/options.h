/* Tables of named options, and values checked against them. The command line, study plans and the
 * library's callers all set options this way. */
#ifndef KL_BASE_OPTIONS_H
#define KL_BASE_OPTIONS_H

#include "base/error.h"
#include "base/memory.h"

typedef enum {
    KL_OPT_FLAG,
    KL_OPT_TEXT,
    KL_OPT_INTEGER, /* from `min` to `max` */
    KL_OPT_NUMBER,  /* likewise */
    KL_OPT_SEED,    /* any 64-bit unsigned integer */
    KL_OPT_KEY,     /* BITS or @FILE */
    KL_OPT_INPUT,   /* a file to read */
    KL_OPT_OUTPUT,  /* a file to write, which may be no input and no other output */
} kl_option_type;

/* A group of options is an array of these that ends with {0}. */
typedef struct {
    const char *name;
    kl_option_type type;
    const char *value; /* as help shows it */
    const char *help;
    char letter;
    bool required;
    double min, max;
    const char *(*choice)(size_t index); /* the allowed texts, then NULL; NULL allows any */
} kl_option;

/* NULL for an unknown name. */
const kl_option *kl_option_find(const kl_option *group, const char *name);

/* The allowed texts with commas between them, cut to `size` bytes. */
void kl_option_list_choices(const kl_option *option, char *text, size_t size);

typedef struct {
    const kl_option *option;
    const char *text; /* empty for a flag */
} kl_value;

/* As given, repeats included. */
typedef KL_VECTOR(kl_value) kl_values;

/* Checks `text`, which must outlive `values`. */
kl_status kl_values_add(kl_values *values, kl_pool *pool, const kl_option *option, const char *text,
                        kl_error *err);

/* The last value given; NULL or the fallback where the option is absent. */
const char *kl_values_text(const kl_values *values, const char *name);
double kl_values_number(const kl_values *values, const char *name, double fallback);

/* The value of the `index`th use of a repeatable option; NULL past the last. */
const char *kl_values_text_at(const kl_values *values, const char *name, size_t index);

#endif
