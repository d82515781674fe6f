#include "report/dump.h"

/* Into room of the right size: where a growing buffer fails, jansson can drop a key unnoticed. */
const char *kl_json_dump(const json_t *object, kl_pool *pool)
{
    const size_t style = JSON_INDENT(2) | JSON_REAL_PRECISION(9);
    const size_t size = json_dumpb(object, NULL, 0, style);
    char *text = size ? KL_NEW(pool, char, size + 1) : NULL;
    return text && json_dumpb(object, text, size, style) == size ? text : NULL;
}
