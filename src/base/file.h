#ifndef KL_BASE_FILE_H
#define KL_BASE_FILE_H

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/janitor.h"
#include "base/memory.h"

#define KL_MAX_FILE_BYTES ((size_t)2 << 30)

typedef struct {
    char *bytes; /* followed by a NUL */
    size_t size;
} kl_text;

/* Reads a whole file, plain or gzipped, into `pool`. */
kl_status kl_file_read(const char *path, kl_pool *pool, kl_text *text, kl_error *err);

/* Drops a byte-order mark, and refuses an empty file and one that is not text. */
kl_status kl_text_check(kl_text *text, const char *path, kl_error *err);

/* A file that appears whole or not at all. Write to `stream`, then commit; a name that ends in
 * `.gz` is compressed. Declare it as `KL_AUTO(kl_output_discard) kl_output out = {0}`. */
typedef struct {
    FILE *stream;
    const char *path;
    char *target;    /* where a link at `path` leads */
    char *temporary; /* NULL for a device, a pipe or a stream, which is written in place */
    int nameless;    /* a descriptor above 2 while the file has no name at all, else 0 */
    kl_janitor janitor;
} kl_output;

enum { KL_MODE_PUBLIC = 0666, KL_MODE_SECRET = 0600 };

kl_status kl_output_open(kl_output *out, const char *path, mode_t mode, kl_error *err);

/* Refuses a path that cannot be written, so that a long job can ask before it starts. */
kl_status kl_output_check(const char *path, kl_error *err);

/* Completes the writing but leaves `path` untouched, so that several files can land together. */
kl_status kl_output_close(kl_output *out, kl_error *err);
kl_status kl_output_commit(kl_output *out, kl_error *err);

/* Removes what was written, unless it was committed. */
void kl_output_discard(kl_output *out);

/* Whether two paths name one file, which need not exist yet. */
bool kl_same_file(const char *first, const char *second);

/* Ignores letter case. */
bool kl_has_suffix(const char *text, const char *suffix);

#endif
