#include "base/headroom.h"

#include <stddef.h>
#include <sys/mman.h>

enum { HEADROOM_BYTES = 24 << 20 };

bool kl_has_headroom(void)
{
    void *room =
        mmap(NULL, HEADROOM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, HEADROOM_BYTES) == 0;
}
