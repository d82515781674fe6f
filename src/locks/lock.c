#include "locks/lock.h"

#include <string.h>

#include "lock_table.h"

#define DECLARE(name) extern const kl_lock kl_lock_##name;
#define ADDRESS(name) &kl_lock_##name,
KL_LOCKS(DECLARE)
static const kl_lock *const locks[] = {KL_LOCKS(ADDRESS) NULL};

const kl_lock *kl_lock_at(size_t index)
{
    return index < KL_COUNT(locks) ? locks[index] : NULL;
}

const kl_lock *kl_lock_find(const char *name)
{
    const kl_lock *const *lock = locks;
    while (*lock && strcmp((*lock)->name, name) != 0)
        lock++;
    return *lock;
}
