#include "base/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { SMALLEST_CHUNK = 256, LARGEST_CHUNK = 1 << 20, FEWEST_SLOTS = 16 };

typedef struct kl_name_slot {
    uint32_t hash;
    uint32_t ordinal; /* the id plus 1, so that 0 is an empty slot */
} slot;

/* Tools number their nets, and use them roughly in that order. The last character is therefore
 * only added, so that n120 to n129 share cache lines. */
static uint32_t hash_of(const char *text, size_t length)
{
    const unsigned char last = length ? (unsigned char)text[--length] : 0;
    uint64_t hash = length, word;
    for (; length > sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = kl_mix(hash ^ word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*text++;
    return (uint32_t)kl_mix(hash * KL_RANDOM_STEP + word) + last;
}

/* Each text is stored after its length. */
static uint32_t length_of(const char *stored)
{
    uint32_t length;
    memcpy(&length, stored - sizeof length, sizeof length);
    return length;
}

static bool store(kl_names *names, const char *text, uint32_t length)
{
    const size_t bytes = sizeof length + length + 1;
    if (bytes > names->room_left) {
        const size_t usual = SMALLEST_CHUNK + 16 * names->texts.count;
        const size_t chunk = KL_MAX(bytes, KL_MIN(usual, (size_t)LARGEST_CHUNK));
        char *room = KL_NEW(&names->pool, char, chunk);
        if (!room)
            return false;
        names->room = room;
        names->room_left = chunk;
    }
    char *stored = names->room + sizeof length;
    memcpy(names->room, &length, sizeof length);
    memcpy(stored, text, length);
    names->room += bytes;
    names->room_left -= bytes;
    return KL_PUSH(&names->pool, names->texts, stored);
}

/* The slot that holds the string, or the empty one where it belongs. */
static slot *probe(const kl_names *names, uint32_t hash, const char *text, size_t length)
{
    for (size_t i = hash;; i++) {
        slot *found = &names->slots[i & (names->slot_count - 1)];
        if (!found->ordinal)
            return found;
        if (found->hash == hash) {
            const char *stored = names->texts.at[found->ordinal - 1];
            if (length_of(stored) == length && memcmp(stored, text, length) == 0)
                return found;
        }
    }
}

static bool grow(kl_names *names)
{
    const size_t count = KL_MAX(names->slot_count * 2, (size_t)FEWEST_SLOTS);
    slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < names->slot_count; old++) {
        if (!names->slots[old].ordinal)
            continue;
        size_t i = names->slots[old].hash;
        while (slots[i & (count - 1)].ordinal)
            i++;
        slots[i & (count - 1)] = names->slots[old];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

uint32_t kl_names_find(const kl_names *names, const char *text, size_t length)
{
    return names->slots ? probe(names, hash_of(text, length), text, length)->ordinal - 1 : KL_NONE;
}

uint32_t kl_names_intern(kl_names *names, const char *text, size_t length)
{
    if (names->texts.count * 2 >= names->slot_count && !grow(names))
        return KL_NONE;
    const uint32_t hash = hash_of(text, length);
    slot *found = probe(names, hash, text, length);
    if (!found->ordinal && store(names, text, (uint32_t)length))
        *found = (slot){hash, (uint32_t)names->texts.count};
    return found->ordinal - 1;
}

bool kl_names_copy(const kl_names *names, kl_names *copy)
{
    if (!names->slots)
        return true;
    for (size_t id = 0; id < names->texts.count; id++)
        if (!store(copy, names->texts.at[id], length_of(names->texts.at[id])))
            return false;
    copy->slots = malloc(names->slot_count * sizeof(slot));
    if (!copy->slots)
        return false;
    copy->slot_count = names->slot_count;
    memcpy(copy->slots, names->slots, names->slot_count * sizeof(slot));
    return true;
}

void kl_names_free(kl_names *names)
{
    free(names->slots);
    kl_pool_free(&names->pool);
    *names = (kl_names){0};
}
