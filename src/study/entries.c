#include "study/entries.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "audit/settings.h"
#include "locks/settings.h"

#define DEFAULT_MEGABYTES 4096

static const char *goal_name(size_t index)
{
    return (const char *[]){"proved", "working", "unsafe", NULL}[index];
}

static const char *attack_name(size_t index)
{
    return index == 0                ? KL_WHOLE_AUDIT
           : kl_attack_at(index - 1) ? kl_attack_at(index - 1)->name
                                     : NULL;
}

static const kl_option limit_fields[] = {
    {"time", KL_OPT_NUMBER, .min = 0.001, .max = 1e9},
    {"memory", KL_OPT_NUMBER, .min = 1, .max = 1e9},
    {"threads", KL_OPT_INTEGER, .min = 1, .max = 1024},
    {"until", KL_OPT_TEXT, .choice = goal_name},
    {0},
};

static const kl_option format_fields[] = {
    {"liberty", .type = KL_OPT_INPUT},
    {"include", .type = KL_OPT_INPUT},
    {"top", .type = KL_OPT_TEXT},
    {0},
};

static const kl_option circuit_fields[] = {
    {"file", KL_OPT_TEXT, .required = true},
    {"name", .type = KL_OPT_TEXT},
    {"family", .type = KL_OPT_TEXT},
    {0},
};

static const kl_option locked_fields[] = {
    {"oracle", .type = KL_OPT_TEXT},
    {"lock", .type = KL_OPT_TEXT},
    {"key-prefix", .type = KL_OPT_TEXT},
    {"match-ports", KL_OPT_TEXT, .choice = kl_port_match_name},
    {"camo", .type = KL_OPT_INPUT} /* no file, but a list as those may be */,
    {0},
};

#define GROUPS(...) ((const kl_option *const[]){__VA_ARGS__, NULL})

kl_status kl_plan_read_defaults(kl_plan_reader *reader, json_t *settings, kl_error *err)
{
    reader->defaults = (kl_values){0};
    return kl_plan_add_entry(reader, settings, GROUPS(limit_fields, format_fields),
                             &reader->defaults, err);
}

static kl_status read_over_defaults(const kl_plan_reader *reader, json_t *entry,
                                    const kl_option *const *groups, kl_values *values,
                                    kl_error *err)
{
    for (size_t i = 0; i < reader->defaults.count; i++)
        KL_PUSH(&reader->plan->pool, *values, reader->defaults.at[i]);
    return kl_plan_add_entry(reader, entry, groups, values, err);
}

static const char *text_or(const kl_values *values, const char *name, const char *fallback)
{
    const char *text = kl_values_text(values, name);
    return text ? text : fallback;
}

/* Paths count from the plan's folder, whose own name is no pattern. */
static kl_status add_inputs(const kl_plan_reader *reader, const char *pattern, kl_error *err)
{
    kl_plan *plan = reader->plan;
    const char *slash = *pattern == '/' ? NULL : strrchr(plan->path, '/');
    const int folder = slash ? (int)(slash + 1 - plan->path) : 0;
    const char *literal = kl_glob_literal(plan->path, (size_t)folder, &plan->pool);
    const char *escaped = literal ? kl_pool_printf(&plan->pool, "%s%s", literal, pattern) : NULL;
    if (!escaped)
        return kl_no_memory(err);
    KL_AUTO(globfree) glob_t found = {0};
    const int failure = glob(escaped, 0, NULL, &found);
    if (failure == GLOB_NOMATCH)
        return kl_plan_fail(reader, pattern, err, "there is no file %.*s%s", folder, plan->path,
                            pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        KL_PUSH(&plan->pool, plan->inputs, kl_pool_printf(&plan->pool, "%s", found.gl_pathv[i]));
    return failure || plan->pool.failed ? kl_no_memory(err) : KL_OK;
}

static kl_status expand(const kl_plan_reader *reader, const kl_values *values, const char *name,
                        kl_strings *paths, kl_error *err)
{
    kl_plan *plan = reader->plan;
    const size_t first = plan->inputs.count;
    for (size_t i = 0; kl_values_text_at(values, name, i); i++)
        KL_TRY(add_inputs(reader, kl_values_text_at(values, name, i), err));
    const size_t count = plan->inputs.count - first;
    *paths = (kl_strings){
        count ? kl_pool_copy(&plan->pool, plan->inputs.at + first, count, sizeof(char *)) : NULL,
        count};
    return plan->pool.failed ? kl_no_memory(err) : KL_OK;
}

/* The file's name without its folder and its suffixes. */
static const char *stem_of(const char *path, kl_pool *pool)
{
    const char *name = basename(path);
    const size_t length = strlen(name) - (kl_has_suffix(name, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(name, '.', length);
    return kl_pool_printf(pool, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : length),
                          name);
}

/* Adds a case for each original that the field `source` matches. */
static kl_status add_originals(const kl_plan_reader *reader, const kl_values *values,
                               const char *source, kl_plan_cases *cases, kl_error *err)
{
    kl_pool *pool = &reader->plan->pool;
    kl_plan_file file = {.format.top = kl_values_text(values, "top")};
    kl_strings paths;
    KL_TRY(expand(reader, values, "liberty", &file.format.liberty, err));
    KL_TRY(expand(reader, values, "include", &file.format.includes, err));
    KL_TRY(expand(reader, values, source, &paths, err));
    for (size_t i = 0; i < paths.count; i++) {
        file.path = paths.at[i];
        const char *name = text_or(values, "name", stem_of(file.path, pool));
        KL_PUSH(pool, *cases,
                (kl_plan_case){.row = {.circuit = name, .family = text_or(values, "family", name)},
                               .original = kl_pool_copy(pool, &file, 1, sizeof file)});
    }
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_plan_read_circuits(const kl_plan_reader *reader, json_t *entry, kl_plan_cases *cases,
                                kl_error *err)
{
    kl_values values = {0};
    KL_TRY(read_over_defaults(reader, entry, GROUPS(circuit_fields, format_fields), &values, err));
    return add_originals(reader, &values, "file", cases, err);
}

kl_status kl_plan_read_locked(const kl_plan_reader *reader, json_t *entry, kl_plan_cases *cases,
                              kl_error *err)
{
    kl_pool *pool = &reader->plan->pool;
    kl_values values = {0};
    kl_plan_cases originals = {0};
    kl_strings paths;
    KL_TRY(read_over_defaults(reader, entry, GROUPS(circuit_fields, locked_fields, format_fields),
                              &values, err));
    KL_TRY(add_originals(reader, &values, "oracle", &originals, err));
    const char *pattern = kl_values_text(&values, "file");
    if (originals.count != 1)
        return kl_plan_fail(reader, pattern, err, "%s needs one file as its 'oracle'", pattern);
    KL_TRY(expand(reader, &values, "file", &paths, err));
    kl_plan_case c = originals.at[0];
    c.row.lock = text_or(&values, "lock", "given");
    c.row.scheme = kl_pool_printf(pool, "%.*s", (int)strcspn(c.row.lock, " "), c.row.lock);
    c.match = kl_port_match_named(kl_values_text(&values, "match-ports"));
    kl_plan_file file = *c.original;
    file.format.key_prefix = kl_values_text(&values, "key-prefix");
    file.format.expect_key = true;
    KL_VECTOR(const char *) cells = {0};
    for (size_t i = 0; kl_values_text_at(&values, "camo", i); i++)
        KL_PUSH(pool, cells, kl_values_text_at(&values, "camo", i));
    file.format.camo = (kl_strings){cells.at, cells.count};
    for (size_t i = 0; i < paths.count; i++) {
        file.path = paths.at[i];
        c.locked = kl_pool_copy(pool, &file, 1, sizeof file);
        c.row.size = stem_of(file.path, pool);
        KL_PUSH(pool, *cases, c);
    }
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

/* The scheme, then its options in alphabetical order, so that one lock has one name. */
static const char *name_lock(const kl_lock *lock, const kl_values *values, kl_pool *pool)
{
    const char *name = lock->name;
    for (const kl_value *last = NULL, *next; name; last = next) {
        next = NULL;
        for (const kl_value *v = values->at; v < values->at + values->count; v++)
            if (v->option != kl_lock_options &&
                (!last || strcmp(v->option->name, last->option->name) > 0) &&
                (!next || strcmp(v->option->name, next->option->name) < 0))
                next = v;
        if (!next)
            break;
        name = kl_pool_printf(pool, "%s %s%s%s", name, next->option->name, *next->text ? "=" : "",
                              next->text);
    }
    return name;
}

kl_status kl_plan_read_lock(const kl_plan_reader *reader, json_t *entry, json_t *size,
                            kl_plan_case *c, kl_error *err)
{
    kl_pool *pool = &reader->plan->pool;
    kl_values values = {0};
    KL_TRY(kl_plan_add_entry(reader, entry, GROUPS(kl_lock_options), &values, err));
    if (kl_values_text(&values, "bits") || kl_values_text(&values, "scale"))
        return kl_plan_fail(reader, kl_values_text(&values, "bits") ? "bits" : "scale", err,
                            "give a lock's size in 'sizes', as in [64, \"10%%\"]");
    c->lock = kl_lock_find(kl_values_text(&values, "scheme"));
    c->row.scheme = c->lock->name;
    c->row.lock = name_lock(c->lock, &values, pool);
    const char *text = kl_plan_scalar(reader, size);
    const bool share = text && kl_has_suffix(text, "%");
    KL_TRY(kl_plan_add_text(
        reader, kl_option_find(kl_lock_options, share ? "scale" : "bits"),
        share ? kl_pool_printf(pool, "%.*s", (int)strcspn(text, " %"), text) : text, &values, err));
    c->row.size = kl_pool_printf(
        pool, "%.15g%s", kl_values_number(&values, share ? "scale" : "bits", 0), share ? "%" : "");
    kl_lock_params *params = KL_NEW(pool, kl_lock_params, 1);
    c->params = params;
    if (pool->failed)
        return kl_no_memory(err);
    return kl_lock_params_read(&values, params, err) == KL_OK
               ? KL_OK
               : kl_plan_blame(reader, c->lock->name, err);
}

kl_status kl_plan_read_seed(const kl_plan_reader *reader, json_t *entry, uint64_t *seed,
                            kl_error *err)
{
    static const kl_option field = {"seeds", .type = KL_OPT_SEED};
    kl_values values = {0};
    KL_TRY(kl_plan_add_text(reader, &field, kl_plan_scalar(reader, entry), &values, err));
    *seed = strtoull(kl_values_text(&values, field.name), NULL, 10);
    return KL_OK;
}

kl_status kl_plan_read_job(const kl_plan_reader *reader, json_t *entry, kl_plan_job *job,
                           kl_error *err)
{
    static const kl_option fields[] = {
        {"attack", KL_OPT_TEXT, .required = true, .choice = attack_name}, {0}};
    kl_values values = {0};
    KL_TRY(read_over_defaults(reader, entry, GROUPS(fields, limit_fields), &values, err));
    *job = (kl_plan_job){
        .row = {.attack = kl_values_text(&values, "attack"),
                .time_limit = kl_values_number(&values, "time", KL_AUDIT_DEFAULT_SECONDS),
                .threads = (int)kl_values_number(&values, "threads", 1),
                .until = text_or(&values, "until", goal_name(KL_UNTIL_PROVED))},
        .megabytes = kl_values_number(&values, "memory", DEFAULT_MEGABYTES)};
    job->attack = kl_attack_find(job->row.attack);
    while (strcmp(goal_name(job->goal), job->row.until) != 0)
        job->goal++;
    return KL_OK;
}
