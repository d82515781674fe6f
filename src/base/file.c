#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/random.h"

enum { READ_BYTES = 1 << 20 };

/* Netlists compress about 40 to 1 at best; a bomb does 1000 to 1. */
enum { MAX_EXPANSION = 200, FREE_EXPANSION_BYTES = 64 << 20 };

static kl_status refuse_size(const char *path, kl_error *err)
{
    return kl_fail_at(err, path, 0, "holds more than the limit of %zu GiB",
                      KL_MAX_FILE_BYTES >> 30);
}

static kl_status read_all(gzFile file, const char *path, kl_pool *pool, kl_text *text,
                          kl_error *err)
{
    KL_VECTOR(char) bytes = {0};
    int got;
    do {
        if (bytes.count > KL_MAX_FILE_BYTES)
            return refuse_size(path, err);
        if (bytes.count > FREE_EXPANSION_BYTES && gzoffset(file) > 0 &&
            bytes.count / MAX_EXPANSION > (size_t)gzoffset(file))
            return kl_fail_at(
                err, path, 0,
                "expands more than the limit of %d times; unpack it first if it is sound",
                MAX_EXPANSION);
        if (!KL_RESERVE(pool, bytes, bytes.count + READ_BYTES + 1))
            return kl_no_memory(err);
        got = gzread(file, bytes.at + bytes.count, READ_BYTES);
        bytes.count += (size_t)KL_MAX(got, 0);
    } while (got > 0);

    int code;
    gzerror(file, &code);
    if (code == Z_MEM_ERROR)
        return kl_no_memory(err);
    if (code != Z_OK)
        return kl_fail_at(err, path, 0, "cannot read: %s",
                          code == Z_ERRNO ? strerror(errno) : "damaged or truncated gzip data");
    bytes.at[bytes.count] = '\0';
    *text = (kl_text){bytes.at, bytes.count};
    return KL_OK;
}

kl_status kl_file_read(const char *path, kl_pool *pool, kl_text *text, kl_error *err)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && (size_t)facts.st_size > KL_MAX_FILE_BYTES)
        return refuse_size(path, err);
    gzFile file = gzopen(path, "rbe");
    if (!file && errno == ENOMEM)
        return kl_no_memory(err);
    if (!file)
        return kl_fail_at(err, path, 0, "cannot open: %s", strerror(errno));
    const kl_status status = read_all(file, path, pool, text, err);
    gzclose(file);
    return status;
}

kl_status kl_text_check(kl_text *text, const char *path, kl_error *err)
{
    if (strncmp(text->bytes, "\xef\xbb\xbf", 3) == 0) {
        text->bytes += 3;
        text->size -= 3;
    }
    if (strncmp(text->bytes, "\xff\xfe", 2) == 0 || strncmp(text->bytes, "\xfe\xff", 2) == 0)
        return kl_fail_at(err, path, 1, "the file is UTF-16; save it as UTF-8");
    const char *nul = memchr(text->bytes, '\0', text->size);
    if (nul) {
        size_t line = 1;
        for (const char *c = text->bytes; c < nul; c++)
            line += *c == '\n';
        return kl_fail_at(err, path, line, "holds binary data where text is expected");
    }
    if (text->bytes[strspn(text->bytes, " \t\r\n")] == '\0')
        return kl_fail_at(err, path, 1, "the file is empty");
    return KL_OK;
}

static ssize_t write_compressed(void *file, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, file);
}

static int close_compressed(void *file)
{
    return gzclose(file) == Z_OK ? 0 : EOF;
}

/* Takes over the descriptor, also where it fails. */
static FILE *open_stream(int descriptor, bool compressed)
{
    const cookie_io_functions_t calls = {.write = write_compressed, .close = close_compressed};
    gzFile file = compressed ? gzdopen(descriptor, "wb") : NULL;
    FILE *stream = !compressed ? fdopen(descriptor, "w")
                   : file      ? fopencookie(file, "w", calls)
                               : NULL;
    if (!stream && file)
        gzclose(file);
    else if (!stream)
        close(descriptor);
    return stream;
}

static kl_status cannot_write(const kl_output *out, kl_error *err)
{
    return kl_fail(err, KL_UNAVAILABLE, "%s: cannot write: %s", out->path, strerror(errno));
}

#define DESCRIPTORS "/proc/self/fd"

/* A file with no name vanishes with the process, however that ends. NFS has no such files. */
static int open_temporary(kl_output *out, mode_t mode)
{
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s", out->target);
    const int descriptor = access(DESCRIPTORS, X_OK) == 0
                               ? open(dirname(target), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode)
                               : -1;
    if (descriptor < 0) {
        kl_janitor_watch_path(&out->janitor, out->temporary);
        return open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    out->nameless = KL_MAX(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), 0);
    if (out->nameless)
        return descriptor;
    close(descriptor);
    return -1;
}

/* A link cannot replace a file, so an existing target takes a link and a rename. */
static bool move_into_place(const kl_output *out)
{
    char source[32];
    snprintf(source, sizeof source, DESCRIPTORS "/%d", out->nameless);
    if (out->nameless && linkat(AT_FDCWD, source, AT_FDCWD, out->target, AT_SYMLINK_FOLLOW) == 0)
        return true;
    return (!out->nameless ||
            linkat(AT_FDCWD, source, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW) == 0) &&
           rename(out->temporary, out->target) == 0;
}

/* The standard stream that is this very file, as /dev/stdout is under `>>log`; or -1. */
static int stream_behind(const struct stat *file)
{
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return descriptor;
    return -1;
}

/* A device, a pipe or a file that the shell has opened for us is added to, never replaced. */
static int open_destination(kl_output *out, mode_t mode)
{
    const char *path = out->path;
    struct stat existing = {0};
    const bool exists = stat(path, &existing) == 0;
    if (exists && stream_behind(&existing) >= 0)
        return fcntl(stream_behind(&existing), F_DUPFD_CLOEXEC, 0);
    out->target = realpath(path, NULL);
    if (!out->target && errno == ENOMEM)
        return -1;
    const bool is_descriptor = strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
                               strncmp(path, DESCRIPTORS, strlen(DESCRIPTORS)) == 0;
    /* What is there but has no real path is a link that leads nowhere, or to a deleted file. */
    if (out->target ? is_descriptor || !S_ISREG(existing.st_mode) : lstat(path, &existing) == 0)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    out->target = out->target ? out->target : strdup(path);
    char *name;
    if (!out->target || asprintf(&name, "%s.%016" PRIx64, out->target, kl_random_from_system()) < 0)
        return -1;
    out->temporary = name;
    return open_temporary(out, mode);
}

kl_status kl_output_open(kl_output *out, const char *path, mode_t mode, kl_error *err)
{
    *out = (kl_output){.path = path};
    const int descriptor = open_destination(out, mode);
    if (descriptor < 0)
        return errno == ENOMEM ? kl_no_memory(err) : cannot_write(out, err);
    out->stream = open_stream(descriptor, kl_has_suffix(path, ".gz"));
    return out->stream ? KL_OK : kl_no_memory(err);
}

kl_status kl_output_check(const char *path, kl_error *err)
{
    /* Opening and closing a pipe would send its reader away. */
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return KL_OK;
    kl_output trial;
    const kl_status status = kl_output_open(&trial, path, KL_MODE_SECRET, err);
    kl_output_discard(&trial);
    return status;
}

kl_status kl_output_close(kl_output *out, kl_error *err)
{
    if (!out->stream)
        return KL_OK;
    const bool failed = ferror(out->stream);
    const bool closed = fclose(out->stream) == 0;
    out->stream = NULL;
    return closed && !failed ? KL_OK : cannot_write(out, err);
}

kl_status kl_output_commit(kl_output *out, kl_error *err)
{
    KL_TRY(kl_output_close(out, err));
    if (out->temporary && !move_into_place(out))
        return cannot_write(out, err);
    free(out->temporary);
    out->temporary = NULL;
    return KL_OK;
}

void kl_output_discard(kl_output *out)
{
    if (out->stream)
        fclose(out->stream);
    if (out->temporary)
        unlink(out->temporary);
    if (out->nameless)
        close(out->nameless);
    kl_janitor_dismiss(&out->janitor);
    free(out->temporary);
    free(out->target);
    *out = (kl_output){0};
}

static bool same_inode(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool kl_same_file(const char *first, const char *second)
{
    if (same_inode(first, second))
        return true;
    char a[PATH_MAX], b[PATH_MAX];
    snprintf(a, sizeof a, "%s", first);
    snprintf(b, sizeof b, "%s", second);
    return strcmp(basename(a), basename(b)) == 0 && same_inode(dirname(a), dirname(b));
}

bool kl_has_suffix(const char *text, const char *suffix)
{
    const size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && strcasecmp(text + length - wanted, suffix) == 0;
}
