#ifndef KL_REPORT_LOCK_H
#define KL_REPORT_LOCK_H

#include "locks/run.h"
#include "report/json.h"

/* What `lock` prints, which never holds the key. `key_path` may be NULL. */
json_t *kl_json_lock(const char *scheme, const kl_locked *locked, const char *key_path);

#endif
