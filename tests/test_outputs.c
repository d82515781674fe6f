/* Outputs that are not plain files of our own. */
#include "support/netlists.h"

#define CONVERT "keylens convert " SOURCE_DIR "/examples/alu.v --quiet -o "

TEST(a_redirected_stream_keeps_what_it_holds)
{
    const char *netlist = assert_runs(CONVERT "plain.bench && cat plain.bench");
    const char *both = text_of("earlier\n%s%s", netlist, netlist);
    assert_runs("ln -s /proc/self/fd/1 out && echo earlier >log && { " CONVERT "out; " CONVERT
                "out; } >>log && [ -L out ]");
    assert_string_equal(read_whole(scratch_path("log")), both);
    assert_runs("echo earlier >log && { " CONVERT "/dev/fd/7; " CONVERT "/dev/fd/7; } 7>>log");
    assert_string_equal(read_whole(scratch_path("log")), both);
}

TEST(a_link_is_followed_and_never_replaced)
{
    assert_runs("echo old >real && ln -s real link.bench && " CONVERT
                "link.bench && [ -L link.bench ] && grep -q INPUT real");
    const run_result dangling = run_shell("ln -s absent lost.bench && " CONVERT "lost.bench");
    assert_int_equal(dangling.code, 3);
    assert_contains(dangling.err, "lost.bench: cannot write: No such file");
    assert_runs("[ -L lost.bench ]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_redirected_stream_keeps_what_it_holds),
                                       cmocka_unit_test(a_link_is_followed_and_never_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
