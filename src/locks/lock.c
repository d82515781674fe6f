#include "locks/lock.h"

#include <string.h>

#include "lock_table.h"
#include "synth/abc.h"

#define DECLARE(name) extern const kl_lock kl_lock_##name;
#define ADDRESS(name) &kl_lock_##name,
KL_LOCKS(DECLARE)
static const kl_lock *const locks[] = {KL_LOCKS(ADDRESS) NULL};

const kl_lock *kl_lock_at(size_t index)
{
    const kl_lock *const *lock = locks;
    for (; *lock && index; index--)
        lock++;
    return *lock;
}

const kl_lock *kl_lock_find(const char *name)
{
    const kl_lock *const *lock = locks;
    while (*lock && strcmp((*lock)->name, name) != 0)
        lock++;
    return *lock;
}

kl_status kl_locking_settle(kl_locking *locking, kl_error *err)
{
    KL_TRY(kl_netlist_finish(locking->netlist, err));
    if (!locking->params->resynthesize || locking->resynthesized)
        return KL_OK;
    KL_NETLIST(rebuilt);
    KL_TRY(kl_abc_run(locking->netlist, &(kl_abc_params){.gates = KL_GATES_LIBRARY},
                      locking->budget, &rebuilt, err));
    KL_SWAP(*locking->netlist, rebuilt);
    locking->resynthesized = true;
    return KL_OK;
}
