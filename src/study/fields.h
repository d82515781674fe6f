/* A plan's JSON fields as checked option values. */
#ifndef KL_STUDY_FIELDS_H
#define KL_STUDY_FIELDS_H

#include <jansson.h>

#include "base/file.h"
#include "base/options.h"
#include "study/plan.h"

typedef struct {
    kl_plan *plan;
    kl_text text;
    kl_values defaults; /* of the part in hand */
} kl_plan_reader;

/* Puts the plan's name, and the first line that holds `token`, before the message in `err`. */
kl_status kl_plan_blame(const kl_plan_reader *reader, const char *token, kl_error *err);

#define kl_plan_fail(reader, token, err, ...) \
    (kl_error_set(err, NULL, 0, __VA_ARGS__), kl_plan_blame(reader, token, err), KL_BAD_INPUT)

/* A lone value stands for a list of one, and an absent one for an empty list. */
static inline size_t kl_list_size(const json_t *list)
{
    return json_is_array(list) ? json_array_size(list) : list != NULL;
}

static inline json_t *kl_list_at(json_t *list, size_t index)
{
    return json_is_array(list) ? json_array_get(list, index) : list;
}

/* A string or number as text in the plan's pool; NULL for anything else. */
const char *kl_plan_scalar(const kl_plan_reader *reader, const json_t *value);

kl_status kl_plan_add_text(const kl_plan_reader *reader, const kl_option *option, const char *text,
                           kl_values *values, kl_error *err);

/* Adds an object's fields, which `groups` must know; that list ends with NULL. Any other entry is
 * the value of the very first option. */
kl_status kl_plan_add_entry(const kl_plan_reader *reader, json_t *entry,
                            const kl_option *const *groups, kl_values *values, kl_error *err);

#endif
