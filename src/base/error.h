#ifndef KL_BASE_ERROR_H
#define KL_BASE_ERROR_H

#include <stddef.h>

typedef enum {
    KL_OK,
    KL_BAD_INPUT,   /* the user's file, key or options are at fault */
    KL_UNAVAILABLE, /* a tool or resource is missing, or a write failed */
    KL_NO_MEMORY,
    KL_INTERNAL,
} kl_status;

/* The library fills this in; only the command line prints it. */
typedef struct {
    char message[2048];
} kl_error;

#define KL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Writes `path:line: cause`, leaving out a line of 0 and a path of NULL. */
void kl_error_set(kl_error *err, const char *path, size_t line, const char *format, ...)
    KL_PRINTF(4);

/* Each evaluates to its status, so that a failure reads `return kl_fail(...)`. */
#define kl_fail(err, status, ...) (kl_error_set(err, NULL, 0, __VA_ARGS__), (status))
#define kl_fail_at(err, path, line, ...) (kl_error_set(err, path, line, __VA_ARGS__), KL_BAD_INPUT)
#define kl_no_memory(err) kl_fail(err, KL_NO_MEMORY, "out of memory")

#define KL_TRY(call)                    \
    do {                                \
        const kl_status tried = (call); \
        if (tried != KL_OK)             \
            return tried;               \
    } while (0)

#endif
