#include "base/workshop.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/process.h"

kl_status kl_workshop_open(kl_workshop *shop, kl_error *err)
{
    const char *parent = getenv("TMPDIR");
    char *folder =
        kl_pool_printf(&shop->pool, "%s/keylens-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!folder)
        return kl_no_memory(err);
    shop->folder = mkdtemp(folder);
    if (!shop->folder)
        return kl_fail(err, KL_UNAVAILABLE, "cannot make %s: %s", folder, strerror(errno));
    kl_janitor_watch_path(&shop->janitor, folder);
    return KL_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
    (void)facts, (void)type, (void)place;
    remove(path);
    return 0;
}

void kl_workshop_close(kl_workshop *shop)
{
    enum { OPEN_FOLDERS = 8 };
    /* Walking the folder takes memory, which may be what ran out. */
    if (shop->folder && rmdir(shop->folder) != 0 &&
        nftw(shop->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        kl_janitor_summon(&shop->janitor);
    kl_janitor_dismiss(&shop->janitor);
    kl_pool_free(&shop->pool);
    *shop = (kl_workshop){0};
}

const char *kl_workshop_path(kl_workshop *shop, const char *name)
{
    const char *path = kl_pool_printf(&shop->pool, "%s/%s", shop->folder, name);
    return path ? path : "";
}

/* ABC and Yosys ignore a failed write, and their failed allocations look like any other crash. */
static kl_status check_resources(kl_workshop *shop, const char *tool, kl_error *err)
{
    struct statvfs disk;
    const bool full = statvfs(shop->folder, &disk) == 0 && disk.f_blocks &&
                      !(geteuid() ? disk.f_bavail : disk.f_bfree);
    if (full || shop->code == 128 + SIGXFSZ)
        return kl_fail(err, KL_UNAVAILABLE, "%s: %s cannot write: %s", shop->folder, tool,
                       strerror(full ? ENOSPC : EFBIG));
    static const char *const signs[] = {"bad_alloc", "out of memory", "failed to map segment",
                                        "cannot map zero-fill", "annot allocate"};
    for (size_t i = 0; shop->code && i < KL_COUNT(signs); i++)
        if (strstr(shop->log.bytes, signs[i]))
            return kl_fail(err, KL_NO_MEMORY, "%s ran out of memory", tool);
    return KL_OK;
}

kl_status kl_workshop_run(kl_workshop *shop, const char *const *argv, const kl_budget *budget,
                          kl_error *err)
{
    const char *log_path = kl_workshop_path(shop, "log");
    const int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, KL_MODE_SECRET);
    if (log < 0)
        return kl_fail(err, KL_UNAVAILABLE, "%s: cannot write: %s", log_path, strerror(errno));
    KL_AUTO(kl_process_stop) kl_process process = {0};
    const kl_status started =
        kl_process_start(&process, &(kl_command){argv, shop->folder, -1, log, log}, err);
    close(log);
    shop->code = started == KL_UNAVAILABLE ? -1 : 0;
    KL_TRY(started);
    if (!kl_process_wait(&process, budget, &shop->code))
        return kl_fail(err, KL_UNAVAILABLE, "%s did not finish in time", argv[0]);
    KL_TRY(kl_file_read(log_path, &shop->pool, &shop->log, err));
    return check_resources(shop, argv[0], err);
}
