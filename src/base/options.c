#include "base/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static kl_status check_choice(const kl_option *option, const char *text, kl_error *err)
{
    for (size_t i = 0; option->choice(i); i++)
        if (strcmp(option->choice(i), text) == 0)
            return KL_OK;
    char choices[512];
    kl_option_list_choices(option, choices, sizeof choices);
    return kl_fail(err, KL_BAD_INPUT, "--%s takes one of %s; not '%s'", option->name, choices,
                   text);
}

static kl_status check_value(const kl_option *option, const char *text, kl_error *err)
{
    char *end;
    if (option->choice)
        return check_choice(option, text, err);
    if (option->type == KL_OPT_SEED) {
        errno = 0;
        strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || *end || errno)
            return kl_fail(err, KL_BAD_INPUT,
                           "--%s takes a whole number from 0 to 2^64-1, not '%s'", option->name,
                           text);
    } else if (option->type == KL_OPT_INTEGER || option->type == KL_OPT_NUMBER) {
        const bool whole = option->type == KL_OPT_INTEGER;
        const double value = whole ? (double)strtoll(text, &end, 10) : strtod(text, &end);
        if (end == text || *end || !(value >= option->min && value <= option->max))
            return kl_fail(err, KL_BAD_INPUT, "--%s takes a %snumber from %.10g to %.10g, not '%s'",
                           option->name, whole ? "whole " : "", option->min, option->max, text);
    } else if (option->type != KL_OPT_FLAG && !*text) {
        return kl_fail(err, KL_BAD_INPUT, "--%s is empty", option->name);
    }
    return KL_OK;
}

kl_status kl_values_add(kl_values *values, kl_pool *pool, const kl_option *option, const char *text,
                        kl_error *err)
{
    KL_TRY(check_value(option, text, err));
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
