#include "base/workshop.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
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
    if (shop->folder)
        nftw(shop->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    kl_pool_free(&shop->pool);
    *shop = (kl_workshop){0};
}

const char *kl_workshop_path(kl_workshop *shop, const char *name)
{
    const char *path = kl_pool_printf(&shop->pool, "%s/%s", shop->folder, name);
    return path ? path : "";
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
    shop->code = started == KL_OK ? 0 : -1;
    KL_TRY(started);
    if (!kl_process_wait(&process, budget, &shop->code))
        return kl_fail(err, KL_UNAVAILABLE, "%s did not finish in time", argv[0]);
    return kl_file_read(log_path, &shop->pool, &shop->log, err);
}
