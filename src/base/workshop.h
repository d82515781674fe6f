/* A private temporary folder in which to run a tool on files that we name ourselves. */
#ifndef KL_BASE_WORKSHOP_H
#define KL_BASE_WORKSHOP_H

#include "base/budget.h"
#include "base/file.h"

/* Declare it as `KL_AUTO(kl_workshop_close) kl_workshop shop = {0}`. */
typedef struct {
    kl_pool pool;
    const char *folder;
    kl_janitor janitor;
    int code;    /* the last tool's exit code, or -1 where it is not installed */
    kl_text log; /* and what it printed */
} kl_workshop;

kl_status kl_workshop_open(kl_workshop *shop, kl_error *err);

/* Removes the folder with all in it. */
void kl_workshop_close(kl_workshop *shop);

/* Valid until the workshop closes. Empty where memory ran out. */
const char *kl_workshop_path(kl_workshop *shop, const char *name);

/* Fails only where the tool cannot start, or runs out of time, memory or disk space. */
kl_status kl_workshop_run(kl_workshop *shop, const char *const *argv, const kl_budget *budget,
                          kl_error *err);

#endif
