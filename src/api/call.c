#include "api/call.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/scan.h"
#include "version.h"

#define PROGRESS_PERIOD_SECONDS 0.1
#define CANCEL_PERIOD_SECONDS 0.05

struct keylens_context {
    keylens_callbacks callbacks;
    locale_t plain; /* "0.5" must mean the same in a program that has set a German locale */
    kl_error error;
};

const char *keylens_version(void)
{
    return KL_VERSION;
}

keylens_context *keylens_context_new(const keylens_callbacks *callbacks)
{
    keylens_context *context = calloc(1, sizeof *context);
    if (context && callbacks)
        context->callbacks = *callbacks;
    if (context && (context->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0)))
        return context;
    free(context);
    return NULL;
}

void keylens_context_free(keylens_context *context)
{
    if (context)
        freelocale(context->plain);
    free(context);
}

const char *keylens_error(const keylens_context *context)
{
    return context ? context->error.message : "out of memory";
}

static void tell(kl_call *call, void (*callback)(void *data, const char *text), const char *text)
{
    const locale_t ours = uselocale(call->callers_locale);
    if (callback)
        callback(call->context->callbacks.data, text);
    uselocale(ours);
}

static void pass_note(void *context, const char *text)
{
    kl_call *call = context;
    pthread_mutex_lock(&call->lock);
    tell(call, call->context->callbacks.note, text);
    pthread_mutex_unlock(&call->lock);
}

void kl_call_progress(kl_call *call, kl_line line)
{
    pthread_mutex_lock(&call->lock);
    if (kl_now() - call->progress_at >= PROGRESS_PERIOD_SECONDS) {
        call->progress_at = kl_now();
        tell(call, call->context->callbacks.progress, line.text);
    }
    pthread_mutex_unlock(&call->lock);
}

kl_error *kl_call_begin(kl_call *call, keylens_context *context, const char *name)
{
    *call = (kl_call){.context = context,
                      .name = name,
                      .format = {.notify = pass_note, .context = call},
                      .start = kl_now(),
                      .callers_locale = uselocale(context->plain),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .ended = PTHREAD_COND_INITIALIZER};
    return &context->error;
}

keylens_status kl_call_end(kl_call *call, kl_status status)
{
    static const keylens_status statuses[] = {
        [KL_OK] = KEYLENS_OK,
        [KL_BAD_INPUT] = KEYLENS_BAD_INPUT,
        [KL_UNAVAILABLE] = KEYLENS_UNAVAILABLE,
        [KL_NO_MEMORY] = KEYLENS_NO_MEMORY,
        [KL_INTERNAL] = KEYLENS_INTERNAL,
    };
    pthread_mutex_lock(&call->lock);
    call->over = true;
    pthread_cond_signal(&call->ended);
    pthread_mutex_unlock(&call->lock);
    if (call->watched)
        pthread_join(call->watcher, NULL);
    uselocale(call->callers_locale);
    kl_pool_free(&call->pool);
    kl_error *err = &call->context->error;
    if (status == KL_OK) {
        *err->message = '\0';
    } else if (call->cancelled) {
        const kl_error cause = *err;
        return kl_fail(err, KEYLENS_CANCELLED, "cancelled: %s", cause.message);
    }
    return statuses[status];
}

/* Jobs read a flag many times a second on all their threads, which a callback could not bear. */
static void *watch(void *context)
{
    kl_call *call = context;
    const keylens_callbacks *callbacks = &call->context->callbacks;
    pthread_mutex_lock(&call->lock);
    while (!call->over && !call->cancelled) {
        const double wake = kl_now() + CANCEL_PERIOD_SECONDS;
        const struct timespec until = {(time_t)wake, (long)(fmod(wake, 1) * 1e9)};
        pthread_cond_clockwait(&call->ended, &call->lock, CLOCK_MONOTONIC, &until);
        call->cancelled = !call->over && callbacks->cancel(callbacks->data);
    }
    pthread_mutex_unlock(&call->lock);
    return NULL;
}

kl_status kl_call_budget(kl_call *call, double default_seconds, kl_error *err)
{
    const keylens_callbacks *callbacks = &call->context->callbacks;
    call->budget = kl_values_budget(&call->values, default_seconds, call->start);
    call->budget.stop = &call->cancelled;
    if (!callbacks->cancel)
        return KL_OK;
    call->cancelled = callbacks->cancel(callbacks->data);
    if (call->cancelled)
        return kl_fail(err, KL_UNAVAILABLE, "the job did not start");
    const int failure = pthread_create(&call->watcher, NULL, watch, call);
    call->watched = !failure;
    return failure ? kl_fail(err, KL_UNAVAILABLE, "cannot start a thread: %s", strerror(failure))
                   : KL_OK;
}

const kl_option *kl_call_rows(kl_call *call, const kl_option *group, const char *names)
{
    KL_VECTOR(kl_option) rows = {0};
    const char *list = kl_pool_printf(&call->pool, " %s ", names);
    for (; list && group->name; group++)
        if (kl_word_in((kl_word){group->name, strlen(group->name)}, list))
            KL_PUSH(&call->pool, rows, *group);
    KL_PUSH(&call->pool, rows, (kl_option){0});
    return rows.at;
}

/* What follows the name may be a key, so it is not quoted. */
static kl_status refuse_option(const kl_call *call, const char *name,
                               const kl_option *const *groups, kl_error *err)
{
    char known[1024] = "";
    for (; *groups; groups++)
        for (const kl_option *option = *groups; option->name; option++) {
            const size_t used = strlen(known);
            snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", option->name);
        }
    return kl_fail(err, KL_BAD_INPUT, "%s has no option '%s'; it takes %s", call->name, name,
                   known);
}

static kl_status add_option(kl_call *call, const char *text, const kl_option *const *groups,
                            kl_error *err)
{
    const size_t length = strcspn(text, "= ");
    const char *name = kl_pool_printf(&call->pool, "%.*s", (int)length, text);
    if (!name)
        return kl_no_memory(err);
    const kl_option *option = NULL;
    for (size_t i = 0; !option && groups[i]; i++)
        option = kl_option_find(groups[i], name);
    if (!option)
        return refuse_option(call, name, groups, err);
    const bool flag = option->type == KL_OPT_FLAG;
    if (text[length] != (flag ? '\0' : '='))
        return kl_fail(err, KL_BAD_INPUT, "%s: write the option as \"%s%s%s\"", call->name, name,
                       flag ? "" : "=", flag ? "" : option->value);
    return kl_values_add(&call->values, &call->pool, option, text + length + !flag, err);
}

kl_status kl_call_options(kl_call *call, keylens_options options, const kl_option *const *groups,
                          kl_error *err)
{
    if (call->pool.failed)
        return kl_no_memory(err);
    for (; options && *options; options++)
        KL_TRY(add_option(call, *options, groups, err));
    for (; *groups; groups++)
        for (const kl_option *option = *groups; option->name; option++)
            if (option->required && !kl_values_has(&call->values, option->name))
                return kl_fail(err, KL_BAD_INPUT, "%s needs the option \"%s=%s\"", call->name,
                               option->name, option->value);
    KL_TRY(kl_format_options_read(&call->values, &call->pool, &call->format, err));
    call->format.notify = pass_note;
    call->format.context = call;
    return KL_OK;
}
