#ifndef KL_BASE_MEMORY_H
#define KL_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Owns allocations and frees them together. A failure sticks in `failed`, so a run of
 * allocations needs one check. Starts as {0}, may be moved by value, and serves one thread. */
typedef struct {
    struct kl_allocation *newest;
    bool failed;
} kl_pool;

/* Zeroed and aligned to 64 bytes; NULL on failure. A count of 0 is fine. */
void *kl_pool_take(kl_pool *pool, size_t count, size_t size);
void *kl_pool_copy(kl_pool *pool, const void *items, size_t count, size_t size);
char *kl_pool_printf(kl_pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Leaves the pool empty and usable. */
void kl_pool_free(kl_pool *pool);

#define KL_NEW(pool, type, count) ((type *)kl_pool_take(pool, count, sizeof(type)))

/* Runs `release(&variable)` when the variable leaves scope, so that KL_TRY leaks nothing. */
#define KL_AUTO(release) __attribute__((cleanup(release)))
#define KL_SCRATCH(name) KL_AUTO(kl_pool_free) kl_pool name = {0}

/* A growing array whose items live in a pool: always pass the same one. Starts as {0}. */
#define KL_VECTOR(type)         \
    struct {                    \
        __typeof__(type) *at;   \
        size_t count, capacity; \
    }

typedef KL_VECTOR(uint32_t) kl_ids;

/* Returns the moved items with `*capacity` raised to `wanted` or more, or `items` on failure. */
void *kl_pool_grow(kl_pool *pool, void *items, size_t *capacity, size_t wanted, size_t size);

/* Each is false, and marks the pool, where memory ran out. Room is not zeroed, and the pushed
 * value is evaluated after the items have moved. */
#define KL_RESERVE(pool, vector, wanted)                                                \
    ((vector).capacity >= (wanted) ||                                                   \
     ((vector).at = kl_pool_grow(pool, (void *)(vector).at, &(vector).capacity, wanted, \
                                 sizeof(__typeof__(*(vector).at))),                     \
      (vector).capacity >= (wanted)))
#define KL_PUSH(pool, vector, ...)                            \
    kl_pushed(KL_RESERVE(pool, vector, (vector).count + 1) && \
              ((vector).at[(vector).count] = (__VA_ARGS__), ++(vector).count))

/* Lets KL_PUSH stand as a statement where the caller checks the pool later. */
static inline bool kl_pushed(bool pushed)
{
    return pushed;
}

#define KL_COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define KL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KL_SWAP(a, b)              \
    do {                           \
        __typeof__(a) swapped = a; \
        (a) = b;                   \
        (b) = swapped;             \
    } while (0)

#endif
