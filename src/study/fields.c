#include "study/fields.h"

#include <string.h>

kl_status kl_plan_blame(const kl_plan_reader *reader, const char *token, kl_error *err)
{
    KL_SCRATCH(scratch);
    const char *quoted = kl_pool_printf(&scratch, "\"%s\"", token);
    const char *found = quoted ? strstr(reader->text.bytes, quoted) : NULL;
    found = found ? found : strstr(reader->text.bytes, token);
    size_t line = found != NULL;
    for (const char *c = reader->text.bytes; found && c < found; c++)
        line += *c == '\n';
    const kl_error cause = *err;
    /* The checks speak of flags, and a plan has fields. */
    return kl_fail_at(err, reader->plan->path, line, "%s",
                      cause.message + strspn(cause.message, "-"));
}

const char *kl_plan_scalar(const kl_plan_reader *reader, const json_t *value)
{
    kl_pool *pool = &reader->plan->pool;
    return json_is_string(value)    ? kl_pool_printf(pool, "%s", json_string_value(value))
           : json_is_integer(value) ? kl_pool_printf(pool, "%lld", json_integer_value(value))
           : json_is_real(value)    ? kl_pool_printf(pool, "%.15g", json_real_value(value))
                                    : NULL;
}

kl_status kl_plan_add_text(const kl_plan_reader *reader, const kl_option *option, const char *text,
                           kl_values *values, kl_error *err)
{
    if (reader->plan->pool.failed)
        return kl_no_memory(err);
    if (!text)
        return kl_plan_fail(reader, option->name, err, "%s takes a text or a number", option->name);
    const kl_status status = kl_values_add(values, &reader->plan->pool, option, text, err);
    return status == KL_BAD_INPUT ? kl_plan_blame(reader, *text ? text : option->name, err)
                                  : status;
}

static kl_status add_field(const kl_plan_reader *reader, const kl_option *option, json_t *value,
                           kl_values *values, kl_error *err)
{
    if (option->type == KL_OPT_FLAG && !json_is_boolean(value))
        return kl_plan_fail(reader, option->name, err, "%s takes true or false", option->name);
    if (option->type == KL_OPT_FLAG)
        return json_is_true(value) ? kl_plan_add_text(reader, option, "", values, err) : KL_OK;
    if (option->type != KL_OPT_INPUT)
        return kl_plan_add_text(reader, option, kl_plan_scalar(reader, value), values, err);
    for (size_t i = 0; i < kl_list_size(value); i++)
        KL_TRY(kl_plan_add_text(reader, option, kl_plan_scalar(reader, kl_list_at(value, i)),
                                values, err));
    return KL_OK;
}

kl_status kl_plan_add_entry(const kl_plan_reader *reader, json_t *entry,
                            const kl_option *const *groups, kl_values *values, kl_error *err)
{
    const kl_option *first = groups[0];
    if (!json_is_object(entry))
        return add_field(reader, first, entry, values, err);
    if (first->required && !json_object_get(entry, first->name))
        return kl_plan_fail(
            reader, json_object_size(entry) ? json_object_iter_key(json_object_iter(entry)) : "{}",
            err, "this entry needs the field '%s'", first->name);
    for (void *field = json_object_iter(entry); field;
         field = json_object_iter_next(entry, field)) {
        const char *name = json_object_iter_key(field);
        const kl_option *option = NULL;
        for (const kl_option *const *group = groups; *group && !option; group++)
            option = kl_option_find(*group, name);
        if (!option)
            return kl_plan_fail(reader, name, err, "'%s' is not a field here", name);
        KL_TRY(add_field(reader, option, json_object_iter_value(field), values, err));
    }
    return KL_OK;
}
