/* Runs the commands of the README, the guide, and each page in docs/ that holds MARK.
 *
 * A page's `sh` blocks, and the `$ ` lines of its `console` blocks, run in order in one shell that
 * stops at the first failure. Its folder holds examples/ and build/keylens. Where a console block
 * shows a line that starts with one of `checked`, the page's commands must print that line. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "support/netlists.h"

#define MARK "<!-- tests/test_docs.c runs this page -->"

static const char *const checked[] = {"verdict:", "equivalent", "label:"};

/* Building and installing cannot run inside a test; .ci/run and scripts/test-fresh-debian do that.
 * Here a target need only exist. */
static const char prelude[] = "set -e\n"
                              "make() { command make -n -C '" SOURCE_DIR "' \"$@\" >/dev/null; }\n"
                              "sudo() { \"$@\"; }\n"
                              "apt() { :; }\n"
                              "set -x\n";

typedef struct {
    const char *script, *shown;
    size_t commands;
} page;

static bool starts(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

static void take_line(page *p, const char *kind, const char *line, bool *continued)
{
    const bool console = strcmp(kind, "console") == 0, prompted = console && starts(line, "$ ");
    if (strcmp(kind, "sh") == 0 || prompted || *continued) {
        p->script = text_of("%s%s\n", p->script, prompted ? line + 2 : line);
        p->commands++;
        *continued = kl_has_suffix(line, "\\");
        return;
    }
    if (starts(line, "keylens ") || starts(line, "build/keylens ") || starts(line, "$ "))
        fail_now("`%s` is in a block that does not run; fence it as sh or console", line);
    for (size_t i = 0; console && i < KL_COUNT(checked); i++)
        if (starts(line, checked[i]))
            p->shown = text_of("%s%s\n", p->shown, line);
}

static page read_page(char *text)
{
    page p = {prelude, "", 0};
    const char *kind = NULL; /* of the block that we are in */
    bool continued = false;
    for (char *line; (line = strsep(&text, "\n"));)
        if (starts(line, "```"))
            kind = kind ? NULL : line + strlen("```");
        else if (kind)
            take_line(&p, kind, line, &continued);
    return p;
}

static void run_page(const char *path)
{
    const page p = read_page(read_whole(path));
    assert_true(p.commands > 0);
    const char *script = write_scratch("page.sh", p.script);
    const run_result run =
        run_shell("rm -rf page && mkdir -p page/build && cd page && cp -r '%s/examples' . && "
                  "ln -s '%s' build/keylens && bash '%s'",
                  SOURCE_DIR, KEYLENS_PROGRAM, script);
    if (run.code != 0)
        fail_now("%s: exit code %d after\n%s", path, run.code,
                 run.err + strlen(run.err) - KL_MIN(strlen(run.err), 700));
    char *shown = text_of("%s", p.shown);
    for (char *line; *(line = strsep(&shown, "\n"));)
        if (!strstr(text_of("\n%s", run.out), text_of("\n%s\n", line)))
            fail_now("%s shows `%s`, which its commands do not print", path, line);
}

TEST(the_readme_holds)
{
    run_page(SOURCE_DIR "/README.md");
}

TEST(the_guide_holds)
{
    run_page(SOURCE_DIR "/docs/guide.md");
}

TEST(the_marked_pages_hold)
{
    glob_t pages;
    assert_int_equal(glob(SOURCE_DIR "/docs/*.md", 0, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++)
        if (strstr(read_whole(pages.gl_pathv[i]), MARK))
            run_page(pages.gl_pathv[i]);
    globfree(&pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_readme_holds),
                                       cmocka_unit_test(the_guide_holds),
                                       cmocka_unit_test(the_marked_pages_hold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
