/* Weight files: safetensors, whose metadata holds a format version, the model's kind, a checksum
 * and the recipe, a JSON object in which a trainer says what the model is and how it was made. */
#ifndef KL_LEARN_WEIGHTS_H
#define KL_LEARN_WEIGHTS_H

#include <jansson.h>

#include "learn/params.h"

/* A recipe's real numbers are stored to this many digits. */
enum { KL_RECIPE_DIGITS = 9 };

typedef enum {
    KL_WEIGHTS_HALF,       /* 16-bit floats */
    KL_WEIGHTS_FULL,       /* 32-bit floats */
    KL_WEIGHTS_CHECKPOINT, /* 32-bit floats, with Adam's moments and step count */
} kl_weights_form;

/* Writes the file whole or not at all. */
kl_status kl_weights_write(const char *path, const char *kind, const json_t *recipe,
                           const kl_params *params, kl_weights_form form, kl_error *err);

/* An open file. Its recipe can size the model before the tensors are loaded. */
typedef struct {
    kl_pool pool;
    const char *path; /* for messages */
    json_t *recipe;
    bool checkpoint;

    json_t *header;
    const unsigned char *data;
    size_t data_size;
} kl_weights;

#define KL_WEIGHTS(name) KL_AUTO(kl_weights_close) kl_weights name = {0}

/* Opens `path`, or where that is NULL the models/KIND.safetensors built into the library.
 * Refuses a file that is damaged, cut short, foreign or of another kind. */
kl_status kl_weights_open(const char *path, const char *kind, kl_weights *weights, kl_error *err);

/* The same for models/NAME.safetensors, where several models are of one kind. */
kl_status kl_weights_open_shipped(const char *name, const char *kind, kl_weights *weights,
                                  kl_error *err);
void kl_weights_close(kl_weights *weights);

/* Fills each tensor of the allocated `params` by name, and from a checkpoint Adam's state too. */
kl_status kl_weights_load(const kl_weights *weights, kl_params *params, kl_error *err);

/* Opens, loads and closes, for a model of fixed shape. */
kl_status kl_weights_read(const char *path, const char *kind, kl_params *params, kl_error *err);

#endif
