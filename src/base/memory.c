#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* Heads each allocation. The newest has no link to its pool, which lets a pool move. */
typedef struct kl_allocation {
    struct kl_allocation *older, *newer;
} allocation;

static bool total_size(size_t count, size_t size, size_t extra, size_t *bytes)
{
    return !__builtin_mul_overflow(count, size, bytes) && *bytes < PTRDIFF_MAX / 2 &&
           !__builtin_add_overflow(*bytes, sizeof(allocation) + extra, bytes);
}

static void link_neighbours(kl_pool *pool, allocation *head)
{
    if (head->older)
        head->older->newer = head;
    if (head->newer)
        head->newer->older = head;
    else
        pool->newest = head;
}

void *kl_pool_take(kl_pool *pool, size_t count, size_t size)
{
    size_t bytes;
    allocation *head = total_size(count, size, ALIGNMENT, &bytes) ? calloc(1, bytes) : NULL;
    if (!head) {
        pool->failed = true;
        return NULL;
    }
    head->older = pool->newest;
    link_neighbours(pool, head);
    char *items = (char *)(head + 1);
    return items + (-(uintptr_t)items & (ALIGNMENT - 1));
}

void *kl_pool_copy(kl_pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = kl_pool_take(pool, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *kl_pool_printf(kl_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = KL_NEW(pool, char, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void *kl_pool_grow(kl_pool *pool, void *items, size_t *capacity, size_t wanted, size_t size)
{
    const size_t count = KL_MAX(wanted, *capacity * 2 + 8);
    allocation *old = items ? (allocation *)items - 1 : NULL;
    size_t bytes;
    allocation *head = total_size(count, size, 0, &bytes) ? realloc(old, bytes) : NULL;
    if (!head) {
        pool->failed = true;
        return items;
    }
    if (!items)
        *head = (allocation){.older = pool->newest};
    link_neighbours(pool, head);
    *capacity = count;
    return head + 1;
}

void kl_pool_free(kl_pool *pool)
{
    allocation *head = pool->newest;
    *pool = (kl_pool){0};
    while (head) {
        allocation *older = head->older;
        free(head);
        head = older;
    }
}
