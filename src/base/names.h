#ifndef KL_BASE_NAMES_H
#define KL_BASE_NAMES_H

#include "base/memory.h"

#define KL_NONE UINT32_MAX

/* Numbers distinct strings 0, 1, 2, ... in the order of their first appearance. A string may hold
 * any bytes. Starts as {0}. */
typedef struct {
    kl_pool pool;
    struct kl_name_slot *slots; /* open addressing, at most half full */
    size_t slot_count;
    KL_VECTOR(const char *) texts;
    char *room; /* the unused end of the newest chunk of texts */
    size_t room_left;
} kl_names;

/* The string's number, adding it where it is new; KL_NONE where memory ran out. */
uint32_t kl_names_intern(kl_names *names, const char *text, size_t length);

/* KL_NONE where the string is absent. */
uint32_t kl_names_find(const kl_names *names, const char *text, size_t length);

/* Valid until the table is freed. */
static inline const char *kl_names_text(const kl_names *names, uint32_t id)
{
    return names->texts.at[id];
}

/* `copy` must be empty. False where memory ran out. */
bool kl_names_copy(const kl_names *names, kl_names *copy);

void kl_names_free(kl_names *names);

#endif
