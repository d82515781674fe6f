/* Runs the commands of docs/verilog-flow.md. */
#include "support/netlists.h"

TEST(the_walk_through_holds)
{
    const char *out =
        assert_runs("cp %s/examples/verilog/*.v . && set -e && "
                    "eval \"$(sed -n '/^```sh/,/^```$/{/^```/!p}' %s/docs/verilog-flow.md)\"",
                    SOURCE_DIR, SOURCE_DIR);
    assert_contains(out, "flip-flops  11\n");
    assert_contains(out, "the key restores the design\na wrong key does not\n");
    assert_contains(out, "unsafe");
    assert_string_equal(assert_runs("grep -c '^[0-9a-f][0-9a-f] [01]$' right.txt"), "1000\n");
    assert_string_equal(assert_runs("grep -c '^  DFFSR .*[.]CLK(clk),.*(rst_n)' locked.v"), "11\n");
    assert_contains(read_whole(scratch_path("locked.v")), "output [7:0] sum;");
    assert_int_equal(run_shell("grep -E '^  ([a-z]* [(]|always)' locked.v").code, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_walk_through_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
