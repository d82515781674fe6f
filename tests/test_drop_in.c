/* keylens under the names sld and lcmp. */
#include <stdio.h>
#include <string.h>

#include "support/netlists.h"

static int set_up(void **state)
{
    (void)state;
    return run_shell("ln -s '%s' sld && ln -s '%s' lcmp && "
                     "keylens convert '%s/examples/alu.v' -o alu.bench && "
                     "keylens lock alu.bench --scheme xor --bits 24 --seed 1 -o xor.bench && "
                     "keylens lock alu.bench --scheme sarlock --bits 30 --seed 1 -o sar.bench",
                     KEYLENS_PROGRAM, KEYLENS_PROGRAM, SOURCE_DIR)
        .code;
}

TEST(sld_prints_what_scripts_parse_and_lcmp_confirms_it)
{
    const char *out = assert_runs("./sld xor.bench alu.bench | tee log");
    assert_runs("head -1 log | grep -Ex 'inputs=[0-9]+ keys=24 outputs=[0-9]+ gates=[0-9]+'");
    assert_contains(out, "\niteration: 1; ");
    assert_contains(out, "\nfinished solver loop.\nkey=");
    assert_runs("tail -1 log | grep -Ex \"iteration=$(grep -c '^iteration: ' log); "
                "backbones_count=0; cube_count=0; cpu_time=[0-9.]+; maxrss=[0-9.]+\"");
    assert_string_equal(assert_runs("./lcmp alu.bench xor.bench $(tail -2 log | head -1)"),
                        "equivalent\n");
    assert_runs("keylens convert xor.bench --key $(grep ^key= log) -o open.bench --plain-gates");
    assert_abc_proves("open.bench", "alu.bench");
}

TEST(a_wrong_key_is_different_and_no_failure)
{
    assert_string_equal(assert_runs("./lcmp alu.bench xor.bench key=$(tr 01 10 <xor.bench.key)"),
                        "different\n");
}

TEST(known_bits_stay)
{
    const char *key = read_whole(scratch_path("xor.bench.key"));
    const char *out = assert_runs("./sld -k %.12sxxxxxxxxxxxx xor.bench alu.bench | tee log", key);
    assert_contains(out, text_of("\nkey=%.12s", key));
    assert_string_equal(assert_runs("./lcmp alu.bench xor.bench $(grep ^key= log)"),
                        "equivalent\n");
    assert_contains(assert_runs("./sld -k %.24s xor.bench alu.bench", key), text_of("key=%s", key));
}

TEST(a_time_out_prints_no_key)
{
    const run_result run = run_shell("./sld -c 1 sar.bench alu.bench");
    assert_int_equal(run.code, 1);
    assert_contains(run.out, "\ntimeout\niteration=");
    assert_null(strstr(run.out, "key="));
}

TEST(failures_exit_with_1)
{
    static const char *const cases[][2] = {
        {"sld xor.bench", "usage: sld LOCKED ORIGINAL"},
        {"sld absent.bench alu.bench", "absent.bench: cannot open"},
        {"sld alu.bench xor.bench", "has no key inputs"},
        {"sld -k 01 xor.bench alu.bench", "each of the 24 key inputs"},
        {"sld -N 2 xor.bench alu.bench", "from 1 to 1"},
        {"lcmp alu.bench xor.bench key=01", "the key has 2 bits"},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++) {
        const run_result run = run_shell("./%s", cases[i][0]);
        assert_int_equal(run.code, 1);
        assert_contains(run.err, cases[i][1]);
    }
}

TEST(a_benchmark_of_sld_has_the_counts_that_sld_prints)
{
    const char *out =
        assert_runs("./sld '%s' '%s'", shared_path("data/locked/host15/rnd/c880_enc50.bench"),
                    shared_path("data/original/host15/c880.bench"));
    assert_contains(out, "inputs=60 keys=192 outputs=26 gates=590\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sld_prints_what_scripts_parse_and_lcmp_confirms_it),
        cmocka_unit_test(a_wrong_key_is_different_and_no_failure),
        cmocka_unit_test(known_bits_stay),
        cmocka_unit_test(a_time_out_prints_no_key),
        cmocka_unit_test(failures_exit_with_1),
        cmocka_unit_test(a_benchmark_of_sld_has_the_counts_that_sld_prints),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
