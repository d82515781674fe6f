#ifndef KL_REPORT_DUMP_H
#define KL_REPORT_DUMP_H

#include <jansson.h>

#include "base/memory.h"

/* The text of --json, without its last newline. NULL where memory ran out, or `object` is NULL. */
const char *kl_json_dump(const json_t *object, kl_pool *pool);

#endif
