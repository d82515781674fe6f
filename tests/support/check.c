#include "support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static kl_pool strings;
static char folder[] = "/tmp/keylens-test-XXXXXX";

static char *format_text(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));
static char *format_text(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    char *kept = kl_pool_printf(&strings, "%s", text);
    free(text);
    return kept;
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text(format, arguments);
    va_end(arguments);
    return text;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_now("expected \"%s\" in \"%s\"", part, text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *scratch_path(const char *name)
{
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
        made = true;
    }
    return text_of("%s/%s", folder, name);
}

char *write_scratch(const char *name, const char *text)
{
    char *path = scratch_path(name);
    KL_AUTO(kl_output_discard) kl_output out = {0};
    assert_ok(kl_output_open(&out, path, KL_MODE_PUBLIC, &err));
    fputs(text, out.stream);
    assert_ok(kl_output_commit(&out, &err));
    return path;
}

char *read_whole(const char *path)
{
    KL_SCRATCH(scratch);
    kl_text text;
    assert_ok(kl_file_read(path, &scratch, &text, &err));
    return kl_pool_copy(&strings, text.bytes, text.size + 1, 1);
}

char *shared_path(const char *relative)
{
    char *path = text_of("%s/%s", SHARED_DIR, relative);
    if (access(path, R_OK) != 0) {
        print_message("skipped: the shared folder has no %s\n", relative);
        skip();
    }
    return path;
}

run_result run_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = format_text(format, arguments);
    va_end(arguments);
    const int status = system(
        text_of("cd '%s' && PATH=\"$(dirname '%s'):$PATH\" && { %s\n} >.out 2>.err </dev/null",
                scratch_path(""), KEYLENS_PROGRAM, command));
    return (run_result){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                        read_whole(scratch_path(".out")), read_whole(scratch_path(".err"))};
}
