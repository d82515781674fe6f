#include "base/random.h"

#include <stdlib.h>

#include "base/memory.h"

uint64_t kl_random_from_system(void)
{
    uint64_t word;
    arc4random_buf(&word, sizeof word);
    return word;
}

void kl_random_shuffle(kl_random *random, uint32_t *items, size_t count)
{
    for (; count > 1; count--) {
        const uint32_t other = kl_random_below(random, count);
        KL_SWAP(items[count - 1], items[other]);
    }
}
