#include "base/options.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

const kl_option kl_compute_options[] = {
    {"threads", KL_OPT_INTEGER, "N", "threads to use (default: all cores)", .min = 1, .max = 1024},
    {"seed", KL_OPT_SEED, "N", .help = "seed for the random choices"},
    {0},
};

const kl_option *kl_option_find(const kl_option *group, const char *name)
{
    for (; group->name; group++)
        if (strcmp(group->name, name) == 0)
            return group;
    return NULL;
}

void kl_option_list_choices(const kl_option *option, char *text, size_t size)
{
    *text = '\0';
    for (size_t i = 0; option->choice(i); i++) {
        const size_t used = strlen(text);
        snprintf(text + used, size - used, "%s%s", i ? ", " : "", option->choice(i));
    }
}

/* Letter case does not count, and `*text` becomes the table's spelling. */
static kl_status check_choice(const kl_option *option, const char **text, kl_error *err)
{
    for (size_t i = 0; option->choice(i); i++)
        if (strcasecmp(option->choice(i), *text) == 0) {
            *text = option->choice(i);
            return KL_OK;
        }
    char choices[512];
    kl_option_list_choices(option, choices, sizeof choices);
    return kl_fail(err, KL_BAD_INPUT, "--%s takes one of %s; not '%s'", option->name, choices,
                   *text);
}

kl_status kl_option_check_number(const kl_option *option, const char *dashes, const char *text,
                                 kl_error *err)
{
    char *end;
    const bool whole = option->type == KL_OPT_INTEGER;
    const double value = strtod(text, &end);
    end += end > text && *end == '%' && option->value && strcmp(option->value, "PERCENT") == 0;
    if (end == text || *end || !(value >= option->min && value <= option->max) ||
        (whole && value != floor(value)))
        return kl_fail(err, KL_BAD_INPUT, "%s%s takes a %snumber from %.10g to %.10g, not '%s'",
                       dashes, option->name, whole ? "whole " : "", option->min, option->max, text);
    return KL_OK;
}

static kl_status check_value(const kl_option *option, const char *text, kl_error *err)
{
    if (option->type == KL_OPT_SEED) {
        char *end;
        errno = 0;
        strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || *end || errno)
            return kl_fail(err, KL_BAD_INPUT,
                           "--%s takes a whole number from 0 to 2^64-1, not '%s'", option->name,
                           text);
    } else if (option->type == KL_OPT_INTEGER || option->type == KL_OPT_NUMBER) {
        return kl_option_check_number(option, "--", text, err);
    } else if (option->type != KL_OPT_FLAG && !*text) {
        return kl_fail(err, KL_BAD_INPUT, "--%s is empty", option->name);
    }
    return KL_OK;
}

kl_status kl_values_add(kl_values *values, kl_pool *pool, const kl_option *option, const char *text,
                        kl_error *err)
{
    KL_TRY(option->choice ? check_choice(option, &text, err) : check_value(option, text, err));
    return KL_PUSH(pool, *values, (kl_value){option, text}) ? KL_OK : kl_no_memory(err);
}

const char *kl_values_text_at(const kl_values *values, const char *name, size_t index)
{
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(values->at[i].option->name, name) == 0 && index-- == 0)
            return values->at[i].text;
    return NULL;
}

const char *kl_values_text(const kl_values *values, const char *name)
{
    for (size_t i = values->count; i--;)
        if (strcmp(values->at[i].option->name, name) == 0)
            return values->at[i].text;
    return NULL;
}

double kl_values_number(const kl_values *values, const char *name, double fallback)
{
    const char *text = kl_values_text(values, name);
    return text ? strtod(text, NULL) : fallback;
}

uint64_t kl_values_seed(const kl_values *values, uint64_t fallback)
{
    const char *text = kl_values_text(values, "seed");
    return text ? strtoull(text, NULL, 10) : fallback;
}

kl_budget kl_values_budget(const kl_values *values, double default_seconds, double start)
{
    return kl_budget_of(kl_values_number(values, "time", default_seconds) - (kl_now() - start),
                        (int)kl_values_number(values, "threads", 0));
}

static const char *file_of(const kl_value *value)
{
    if (value->option->type == KL_OPT_KEY)
        return *value->text == '@' ? value->text + 1 : NULL;
    return value->option->type >= KL_OPT_INPUT ? value->text : NULL;
}

kl_status kl_values_check_output(const kl_values *values, const char *const *inputs, size_t count,
                                 const char *path, kl_error *err)
{
    for (size_t i = 0; i < count + values->count; i++) {
        const char *other = i < count ? inputs[i] : file_of(&values->at[i - count]);
        if (other && other != path && kl_same_file(path, other))
            return kl_fail_at(err, path, 0,
                              "this command also reads or writes that file; choose another name");
    }
    return kl_output_check(path, err);
}

kl_status kl_values_check_outputs(const kl_values *values, const char *const *inputs, size_t count,
                                  kl_error *err)
{
    for (size_t i = 0; i < values->count; i++)
        if (values->at[i].option->type == KL_OPT_OUTPUT)
            KL_TRY(kl_values_check_output(values, inputs, count, values->at[i].text, err));
    return KL_OK;
}
