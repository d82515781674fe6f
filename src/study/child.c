#include "study/child.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child exits with this plus its kl_status; any other code is a library's or a sanitizer's. */
enum { FIRST_EXIT_CODE = 100, REPLY_DESCRIPTOR = 3 };

typedef struct {
    kl_child_work *work;
    const void *context;
} task;

static void *run_task(void *context)
{
    const task *t = context;
    FILE *reply = fdopen(REPLY_DESCRIPTOR, "w");
    kl_error err;
    kl_status status = reply ? t->work(t->context, reply, &err) : kl_no_memory(&err);
    if (status == KL_OK && (fflush(reply) != 0 || ferror(reply)))
        status = kl_no_memory(&err);
    if (status != KL_OK && pwrite(REPLY_DESCRIPTOR, &err, sizeof err, 0) < 0)
        abort();
    _exit(FIRST_EXIT_CODE + (int)status);
}

/* The work gets a new thread, as OpenMP's pool for this one did not survive the fork. */
static _Noreturn void be_child(const kl_child *child, task t, const char *folder, pid_t parent)
{
    /* Only the parent ends a job, and so knows that it was not the job's fault. */
    setpgid(0, 0);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(fileno(child->reply), REPLY_DESCRIPTOR);
    closefrom(REPLY_DESCRIPTOR + 1);
    pthread_t thread;
    if (getppid() == parent && setenv("TMPDIR", folder, 1) == 0 &&
        pthread_create(&thread, NULL, run_task, &t) == 0)
        pthread_join(thread, NULL);
    _exit(EXIT_FAILURE);
}

static double resident_megabytes(pid_t process)
{
    char path[64], line[128] = "";
    snprintf(path, sizeof path, "/proc/%d/statm", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *resident = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    return resident ? strtod(resident, NULL) * getpagesize() / (1 << 20) : 0;
}

kl_status kl_child_start(kl_child *child, kl_child_work *work, const void *context,
                         const char *folder, kl_error *err)
{
    const pid_t parent = getpid();
    child->reply = fdopen(memfd_create("reply", MFD_CLOEXEC), "r");
    child->started = kl_now();
    child->inherited_megabytes = resident_megabytes(parent);
    const pid_t id = child->reply ? fork() : -1;
    if (id < 0)
        return kl_fail(err, KL_UNAVAILABLE, "cannot start a job: %s", strerror(errno));
    if (id == 0)
        be_child(child, (task){work, context}, folder, parent);
    setpgid(id, id);
    child->process.id = id;
    return KL_OK;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static kl_job_status explain_end(kl_child *child, int how)
{
    const int status = WIFEXITED(how) ? WEXITSTATUS(how) - FIRST_EXIT_CODE : -1;
    rewind(child->reply);
    if (child->megabytes > child->megabytes_limit) {
        kl_error_set(&child->cause, NULL, 0, "took more than its %g MB", child->megabytes_limit);
        return KL_JOB_OUT_OF_MEMORY;
    }
    if (status == KL_OK)
        return KL_JOB_DONE;
    if (status > KL_OK && status <= KL_INTERNAL &&
        fread(&child->cause, sizeof child->cause, 1, child->reply))
        return status == KL_BAD_INPUT   ? KL_JOB_REFUSED
               : status == KL_NO_MEMORY ? KL_JOB_OUT_OF_MEMORY
                                        : KL_JOB_CRASHED;
    if (child->seconds > child->seconds_limit) {
        kl_error_set(&child->cause, NULL, 0, "still ran after %g s", child->seconds_limit);
        return KL_JOB_OVERRAN;
    }
    if (WIFSIGNALED(how))
        kl_error_set(&child->cause, NULL, 0, "ended by a signal: %s", strsignal(WTERMSIG(how)));
    else
        kl_error_set(&child->cause, NULL, 0, "exited with %d", WEXITSTATUS(how));
    return KL_JOB_CRASHED;
}

bool kl_child_ended(kl_child *child)
{
    child->seconds = kl_now() - child->started;
    child->megabytes =
        fmax(child->megabytes, resident_megabytes(child->process.id) - child->inherited_megabytes);
    if (child->seconds > child->seconds_limit || child->megabytes > child->megabytes_limit)
        kill(-child->process.id, SIGKILL);
    int how = 0;
    struct rusage usage = {0};
    if (wait4(child->process.id, &how, WNOHANG, &usage) == 0)
        return false;
    child->process.id = 0;
    child->cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    child->megabytes =
        fmax(child->megabytes, (double)usage.ru_maxrss / 1024 - child->inherited_megabytes);
    child->status = explain_end(child, how);
    return true;
}

void kl_child_close(kl_child *child)
{
    kl_process_stop(&child->process);
    if (child->reply)
        fclose(child->reply);
    *child = (kl_child){0};
}
