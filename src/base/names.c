#include "base/names.h"

#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

enum { CHUNK_BYTES = 1 << 16 };

typedef struct kl_name_entry {
    UT_hash_handle hh;
    uint32_t id;
    char text[];
} entry;

static entry *new_entry(kl_names *names, size_t length)
{
    const size_t bytes = (sizeof(entry) + length + _Alignof(entry)) & ~(_Alignof(entry) - 1);
    if (bytes > names->room_left) {
        const size_t chunk = KL_MAX(bytes, (size_t)CHUNK_BYTES);
        char *room = KL_NEW(&names->pool, char, chunk);
        if (!room)
            return NULL;
        names->room = room;
        names->room_left = chunk;
    }
    entry *fresh = (entry *)names->room;
    names->room += bytes;
    names->room_left -= bytes;
    return fresh;
}

uint32_t kl_names_find(const kl_names *names, const char *text, size_t length)
{
    entry *found;
    HASH_FIND(hh, names->table, text, length, found);
    return found ? found->id : KL_NONE;
}

uint32_t kl_names_intern(kl_names *names, const char *text, size_t length)
{
    const uint32_t known = kl_names_find(names, text, length);
    if (known != KL_NONE)
        return known;
    entry *fresh = new_entry(names, length);
    if (!fresh || !KL_PUSH(&names->pool, names->texts, fresh->text))
        return KL_NONE;
    memcpy(fresh->text, text, length);
    fresh->id = (uint32_t)names->texts.count - 1;
    HASH_ADD_KEYPTR(hh, names->table, fresh->text, length, fresh);
    return fresh->hh.tbl ? fresh->id : KL_NONE;
}

void kl_names_free(kl_names *names)
{
    HASH_CLEAR(hh, names->table);
    kl_pool_free(&names->pool);
    *names = (kl_names){0};
}
