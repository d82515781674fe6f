/* What every public function shares: its options, callbacks, budget and status. */
#ifndef KL_API_CALL_H
#define KL_API_CALL_H

#include <keylens/keylens.h>
#include <locale.h>
#include <pthread.h>

#include "formats/settings.h"
#include "report/progress.h"

typedef struct {
    keylens_context *context;
    const char *name; /* of the public function */
    kl_pool pool;
    kl_values values;
    kl_format_options format; /* its notes go to the caller */
    kl_budget budget;
    double start, progress_at;
    locale_t callers_locale;
    pthread_mutex_t lock; /* held around each callback; guards `over` and `progress_at` */
    pthread_cond_t ended;
    pthread_t watcher; /* asks whether to cancel */
    bool watched, over;
    atomic_bool cancelled;
} kl_call;

/* The body of a public function: evaluates `work`, a kl_status that may use `call` and `err`. */
#define KL_CALL(the_context, work)                                  \
    do {                                                            \
        if (!(the_context))                                         \
            return KEYLENS_NO_MEMORY;                               \
        kl_call the_call, *const call = &the_call;                  \
        kl_error *err = kl_call_begin(call, the_context, __func__); \
        return kl_call_end(call, work);                             \
    } while (0)

/* Returns where the call's failure goes. */
kl_error *kl_call_begin(kl_call *call, keylens_context *context, const char *name);
keylens_status kl_call_end(kl_call *call, kl_status status);

/* Refuses an argument of NULL. */
#define KL_NEED(argument)                                                               \
    do {                                                                                \
        if (!(argument))                                                                \
            return kl_fail(err, KL_BAD_INPUT, "%s: " #argument " is NULL", call->name); \
    } while (0)

/* The same for where a new handle goes, which it clears. */
#define KL_NEED_ROOM(out) \
    do {                  \
        KL_NEED(out);     \
        *(out) = NULL;    \
    } while (0)

#define KL_GROUPS(...) ((const kl_option *const[]){__VA_ARGS__, NULL})

/* The group's rows of these names, which have spaces between them. */
const kl_option *kl_call_rows(kl_call *call, const kl_option *group, const char *names);

/* Checks the options against the groups, and sets `values` and `format`. */
kl_status kl_call_options(kl_call *call, keylens_options options, const kl_option *const *groups,
                          kl_error *err);

/* Sets `budget`, which the caller's cancel callback can spend. */
kl_status kl_call_budget(kl_call *call, double default_seconds, kl_error *err);

/* Any thread may call it. */
void kl_call_progress(kl_call *call, kl_line line);

#endif
