/* Tables of named options, and values checked against them. The command line, study plans and the
 * library's callers all set options this way. */
#ifndef KL_BASE_OPTIONS_H
#define KL_BASE_OPTIONS_H

#include "base/budget.h"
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

/* Whether `text` is a number of the option's type and range. A message puts `dashes` before its
 * name. */
kl_status kl_option_check_number(const kl_option *option, const char *dashes, const char *text,
                                 kl_error *err);

/* Checks `text`, which must outlive `values`. */
kl_status kl_values_add(kl_values *values, kl_pool *pool, const kl_option *option, const char *text,
                        kl_error *err);

/* The last value given; NULL or the fallback where the option is absent. */
const char *kl_values_text(const kl_values *values, const char *name);
double kl_values_number(const kl_values *values, const char *name, double fallback);

/* The value of the `index`th use of a repeatable option; NULL past the last. */
const char *kl_values_text_at(const kl_values *values, const char *name, size_t index);

static inline bool kl_values_has(const kl_values *values, const char *name)
{
    return kl_values_text(values, name) != NULL;
}

/* `threads` and `seed`, for jobs that compute. */
extern const kl_option kl_compute_options[];

uint64_t kl_values_seed(const kl_values *values, uint64_t fallback);

/* The budget that `time` and `threads` give, counted from `start` on kl_now()'s clock. */
kl_budget kl_values_budget(const kl_values *values, double default_seconds, double start);

/* Refuses to write `path` where that is one of `inputs`, some of which may be NULL, or a file that
 * another of the values names, or where it cannot be written. */
kl_status kl_values_check_output(const kl_values *values, const char *const *inputs, size_t count,
                                 const char *path, kl_error *err);

/* The same for each KL_OPT_OUTPUT among the values. */
kl_status kl_values_check_outputs(const kl_values *values, const char *const *inputs, size_t count,
                                  kl_error *err);

#endif
