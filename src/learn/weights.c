#include "learn/weights.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "learn/shipped.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors is little-endian");

#define FORMAT "keylens"
#define FORMAT_VERSION "1"
#define LARGEST_HALF 65504.0F

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 16 << 20, MAX_NAME = 160, CHECKSUM_SIZE = 9 };

/* A checkpoint holds each tensor three times, under these prefixes. */
enum { BLOCKS = 3 };
static const char *const block_prefixes[BLOCKS] = {"", "adam.mean.", "adam.variance."};

static float *block_of(const kl_params *params, int block)
{
    return block == 0 ? params->values : block == 1 ? params->mean : params->variance;
}

/* Scaling by 2^112 lines the two exponent ranges up, the subnormal numbers too. */
static uint16_t to_half(float value)
{
    const float scaled = value * 0x1p-112F;
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return (uint16_t)((bits >> 16 & 0x8000) | ((bits & 0x7fffffff) + 0x1000) >> 13);
}

static float from_half(uint16_t half)
{
    const uint32_t bits = (half & 0x8000U) << 16 | (half & 0x7fffU) << 13;
    float scaled;
    memcpy(&scaled, &bits, sizeof scaled);
    return (half & 0x7c00) == 0x7c00 ? NAN : scaled * 0x1p112F;
}

/* Covers the recipe too, since it sizes the model. */
static void checksum_of(const char *recipe, const unsigned char *data, size_t size,
                        char text[CHECKSUM_SIZE])
{
    const uLong start = crc32_z(0, (const unsigned char *)recipe, strlen(recipe));
    snprintf(text, CHECKSUM_SIZE, "%08x", (unsigned)crc32_z(start, data, size));
}

typedef struct {
    json_t *header;
    unsigned char *data;
    size_t size;
} writer;

/* Tensors of one row are small and sensitive, so they keep their precision. */
static bool suits_half(const kl_tensor *tensor, const float *block)
{
    for (size_t i = 0; i < tensor->values.rows * tensor->values.cols; i++)
        if (!(fabsf(block[tensor->offset + i]) < LARGEST_HALF))
            return false;
    return tensor->values.rows > 1;
}

static bool add_tensor(writer *w, const char *prefix, const kl_tensor *tensor, const float *block,
                       bool half)
{
    const size_t count = tensor->values.rows * tensor->values.cols, start = w->size;
    const float *values = block + tensor->offset;
    if (half)
        for (size_t i = 0; i < count; i++)
            memcpy(w->data + start + 2 * i, &(uint16_t){to_half(values[i])}, 2);
    else
        memcpy(w->data + start, values, count * sizeof(float));
    w->size += count * (half ? 2 : 4);

    char name[MAX_NAME];
    snprintf(name, sizeof name, "%s%s", prefix, tensor->name);
    json_t *entry = json_pack("{ss s[II] s[II]}", "dtype", half ? "F16" : "F32", "shape",
                              (json_int_t)tensor->values.rows, (json_int_t)tensor->values.cols,
                              "data_offsets", (json_int_t)start, (json_int_t)w->size);
    return json_object_set_new(w->header, name, entry) == 0;
}

static bool add_metadata(writer *w, const char *kind, const char *recipe, json_t *steps)
{
    char checksum[CHECKSUM_SIZE];
    checksum_of(recipe, w->data, w->size, checksum);
    json_t *metadata =
        json_pack("{ss ss ss ss ss so*}", "format", FORMAT, "format_version", FORMAT_VERSION,
                  "kind", kind, "crc32", checksum, "recipe", recipe, "adam_steps", steps);
    return json_object_set_new(w->header, "__metadata__", metadata) == 0;
}

/* NULL where memory ran out. */
static char *json_text(kl_pool *pool, const json_t *value)
{
    const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(KL_RECIPE_DIGITS);
    const size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = size ? KL_NEW(pool, char, size + 1) : NULL;
    return text && json_dumpb(value, text, size, flags) == size ? text : NULL;
}

kl_status kl_weights_write(const char *path, const char *kind, const json_t *recipe,
                           const kl_params *params, kl_weights_form form, kl_error *err)
{
    KL_SCRATCH(pool);
    const bool checkpoint = form == KL_WEIGHTS_CHECKPOINT;
    const int blocks = checkpoint ? BLOCKS : 1;
    json_auto_t *header = json_object();
    writer w = {header, kl_pool_take(&pool, blocks * params->count, sizeof(float)), 0};
    const char *recipe_text = recipe ? json_text(&pool, recipe) : "{}";
    bool made = header && w.data && recipe_text;
    for (int b = 0; b < blocks; b++)
        for (size_t t = 0; made && t < params->tensors.count; t++)
            made = add_tensor(&w, block_prefixes[b], params->tensors.at[t], block_of(params, b),
                              form == KL_WEIGHTS_HALF &&
                                  suits_half(params->tensors.at[t], params->values));
    made = made && add_metadata(&w, kind, recipe_text,
                                checkpoint ? json_sprintf("%zu", (size_t)params->steps) : NULL);
    const char *text = made ? json_text(&pool, header) : NULL;
    if (!text)
        return kl_no_memory(err);

    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_PUBLIC, err));
    const uint64_t padded = (strlen(text) + LENGTH_BYTES - 1) / LENGTH_BYTES * LENGTH_BYTES;
    fwrite(&padded, LENGTH_BYTES, 1, out.stream);
    fprintf(out.stream, "%-*s", (int)padded, text);
    fwrite(w.data, 1, w.size, out.stream);
    return kl_output_commit(&out, err);
}

/* "" where the field is absent. */
static const char *metadata_field(const kl_weights *weights, const char *name)
{
    const json_t *metadata = json_object_get(weights->header, "__metadata__");
    const char *text = json_string_value(json_object_get(metadata, name));
    return text ? text : "";
}

static kl_status parse_header(kl_weights *weights, const unsigned char *bytes, size_t size,
                              kl_error *err)
{
    uint64_t length = UINT64_MAX;
    if (size > LENGTH_BYTES && bytes[LENGTH_BYTES] == '{')
        memcpy(&length, bytes, LENGTH_BYTES);
    if (length > MAX_HEADER_BYTES)
        return kl_fail_at(err, weights->path, 0, "not a safetensors weight file");
    if (length > size - LENGTH_BYTES)
        return kl_fail_at(err, weights->path, 0, "the weight file is truncated inside its header");
    errno = 0; /* jansson does not tell a failed allocation from bad text, but malloc does */
    weights->header = json_loadb((const char *)bytes + LENGTH_BYTES, length, 0, NULL);
    if (!weights->header && errno == ENOMEM)
        return kl_no_memory(err);
    if (!weights->header)
        return kl_fail_at(err, weights->path, 0, "the weight file's header is damaged");
    weights->data = bytes + LENGTH_BYTES + length;
    weights->data_size = size - LENGTH_BYTES - length;
    return KL_OK;
}

static kl_status check_identity(const kl_weights *weights, const char *kind, kl_error *err)
{
    if (strcmp(metadata_field(weights, "format"), FORMAT) != 0)
        return kl_fail_at(err, weights->path, 0, "these weights were not written by keylens");
    const char *version = metadata_field(weights, "format_version");
    if (strcmp(version, FORMAT_VERSION) != 0)
        return kl_fail_at(err, weights->path, 0,
                          "the weights have format version '%.20s', but this keylens reads "
                          "version " FORMAT_VERSION,
                          version);
    if (strcmp(metadata_field(weights, "kind"), kind) != 0)
        return kl_fail_at(err, weights->path, 0,
                          "holds a '%.40s' model, where a '%s' model is needed",
                          metadata_field(weights, "kind"), kind);
    return KL_OK;
}

/* One of the two numbers of a shape or a range; a negative one turns out too large. */
static size_t pair_item(const json_t *entry, const char *field, size_t index)
{
    return (size_t)json_integer_value(json_array_get(json_object_get(entry, field), index));
}

static kl_status check_data(const kl_weights *weights, kl_error *err)
{
    json_t *header = weights->header;
    for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at))
        if (pair_item(json_object_iter_value(at), "data_offsets", 1) > weights->data_size)
            return kl_fail_at(err, weights->path, 0,
                              "the weight file is truncated: it ends before tensor '%.80s' does",
                              json_object_iter_key(at));
    char checksum[CHECKSUM_SIZE];
    checksum_of(metadata_field(weights, "recipe"), weights->data, weights->data_size, checksum);
    if (strcmp(checksum, metadata_field(weights, "crc32")) != 0)
        return kl_fail_at(err, weights->path, 0,
                          "the weight file is damaged: its checksum differs");
    return KL_OK;
}

static kl_status open_bytes(const unsigned char *bytes, size_t size, const char *kind,
                            kl_weights *weights, kl_error *err)
{
    KL_TRY(parse_header(weights, bytes, size, err));
    KL_TRY(check_identity(weights, kind, err));
    KL_TRY(check_data(weights, err));
    weights->checkpoint = *metadata_field(weights, "adam_steps") != '\0';
    errno = 0;
    weights->recipe = json_loads(metadata_field(weights, "recipe"), 0, NULL);
    if (!weights->recipe && errno == ENOMEM)
        return kl_no_memory(err);
    if (!json_is_object(weights->recipe))
        return kl_fail_at(err, weights->path, 0, "the weight file's recipe is damaged");
    return KL_OK;
}

kl_status kl_weights_open_shipped(const char *name, const char *kind, kl_weights *weights,
                                  kl_error *err)
{
    weights->path = "the shipped model";
    for (const kl_shipped_model *model = kl_shipped_models; model->name; model++)
        if (strcmp(model->name, name) == 0)
            return open_bytes(model->start, (size_t)(model->end - model->start), kind, weights,
                              err);
    return kl_fail(err, KL_UNAVAILABLE,
                   "this build holds no %s model: train one, and name it with --model", name);
}

kl_status kl_weights_open(const char *path, const char *kind, kl_weights *weights, kl_error *err)
{
    if (!path)
        return kl_weights_open_shipped(kind, kind, weights, err);
    kl_text file;
    weights->path = path;
    KL_TRY(kl_file_read(path, &weights->pool, &file, err));
    return open_bytes((const unsigned char *)file.bytes, file.size, kind, weights, err);
}

void kl_weights_close(kl_weights *weights)
{
    json_decref(weights->recipe);
    json_decref(weights->header);
    kl_pool_free(&weights->pool);
    *weights = (kl_weights){0};
}

static kl_status load_tensor(const kl_weights *weights, const char *prefix, const kl_tensor *tensor,
                             float *block, kl_error *err)
{
    char name[MAX_NAME];
    snprintf(name, sizeof name, "%s%s", prefix, tensor->name);
    const json_t *entry = json_object_get(weights->header, name);
    const size_t rows = tensor->values.rows, cols = tensor->values.cols;
    if (pair_item(entry, "shape", 0) != rows || pair_item(entry, "shape", 1) != cols)
        return kl_fail_at(
            err, weights->path, 0,
            "the weights do not fit this model, which needs a tensor '%s' of %zu x %zu", name, rows,
            cols);

    const char *type = json_string_value(json_object_get(entry, "dtype"));
    const size_t size = !type ? 0 : !strcmp(type, "F16") ? 2 : !strcmp(type, "F32") ? 4 : 0;
    const size_t start = pair_item(entry, "data_offsets", 0),
                 end = pair_item(entry, "data_offsets", 1);
    if (!size || start > end || end - start != rows * cols * size)
        return kl_fail_at(err, weights->path, 0, "tensor '%s' has a damaged type or size", name);

    float *values = block + tensor->offset;
    for (size_t i = 0; i < rows * cols; i++) {
        const unsigned char *bytes = weights->data + start + i * size;
        if (size == 2)
            values[i] = from_half((uint16_t)(bytes[0] | bytes[1] << 8));
        else
            memcpy(&values[i], bytes, sizeof(float));
        if (!isfinite(values[i]))
            return kl_fail_at(err, weights->path, 0, "tensor '%s' holds a value that is not finite",
                              name);
    }
    return KL_OK;
}

kl_status kl_weights_load(const kl_weights *weights, kl_params *params, kl_error *err)
{
    for (int b = 0; b < (weights->checkpoint ? BLOCKS : 1); b++)
        for (size_t t = 0; t < params->tensors.count; t++)
            KL_TRY(load_tensor(weights, block_prefixes[b], params->tensors.at[t],
                               block_of(params, b), err));
    params->steps = strtoull(metadata_field(weights, "adam_steps"), NULL, 10);
    return KL_OK;
}

kl_status kl_weights_read(const char *path, const char *kind, kl_params *params, kl_error *err)
{
    KL_WEIGHTS(weights);
    KL_TRY(kl_weights_open(path, kind, &weights, err));
    return kl_weights_load(&weights, params, err);
}
