#include <string.h>

#include "support/netlists.h"
#include "support/specimens.h"

static int write_original(void **state)
{
    (void)state;
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    assert_ok(kl_netlist_write(&original, NULL, scratch_path("c.bench"), &err));
    return 0;
}

static char *key_in(const char *name)
{
    char *digits = read_whole(scratch_path(name));
    digits[strcspn(digits, "\n")] = '\0';
    return digits;
}

static void assert_fails(const char *arguments, int code, const char *cause)
{
    const char *before = assert_runs("ls; cat *.bench *.key | cksum");
    const run_result result = run_shell("keylens lock %s", arguments);
    assert_int_equal(result.code, code);
    assert_contains(result.err, cause);
    assert_string_equal(assert_runs("ls; cat *.bench *.key | cksum"), before);
}

TEST(the_key_goes_to_a_private_file_and_nowhere_else)
{
    const run_result result = run_shell("touch a.bench.key; umask 0; keylens lock c.bench --scheme "
                                        "xor --bits 48 -o a.bench --json");
    assert_int_equal(result.code, 0);
    const char *key = key_in("a.bench.key");
    assert_int_equal(strspn(key, "01"), 48);
    assert_string_equal(assert_runs("stat -c %%a a.bench.key"), "600\n");
    assert_null(strstr(
        text_of("%s%s%s", result.out, result.err, read_whole(scratch_path("a.bench"))), key));
    const char *const fields[] = {"\"scheme\": \"xor\"", "\"key_file\": \"a.bench.key\"",
                                  "\"key_bits\": 48", "\"area_overhead\": 0.",
                                  "\"depth_overhead\""};
    for (size_t i = 0; i < KL_COUNT(fields); i++)
        assert_contains(result.out, fields[i]);
    assert_runs("keylens verify a.bench --oracle c.bench --key @a.bench.key");
}

TEST(a_percentage_may_have_its_sign)
{
    assert_runs("for p in 10 10%%; do keylens lock c.bench --scheme XOR --scale $p --seed 1 -o "
                "p$p.bench || exit; done; cmp p10.bench p10%%.bench");
}

TEST(only_a_seed_repeats_a_lock)
{
    assert_runs(
        "for n in 1 2; do keylens lock c.bench --scheme mux --bits 64 -o s$n.bench --seed 5 && "
        "keylens lock c.bench --scheme mux --bits 64 -o r$n.bench || exit; done; "
        "cmp s1.bench s2.bench && cmp s1.bench.key s2.bench.key");
    assert_string_not_equal(key_in("r1.bench.key"), key_in("r2.bench.key"));
}

TEST(a_second_lock_extends_the_key)
{
    assert_runs("keylens lock c.bench --scheme xor --bits 20 -o one.bench && "
                "keylens lock one.bench --scheme sarlock --bits 16 -o two.v --key-out two.key && "
                "keylens verify two.v --oracle c.bench --key @two.key");
    assert_int_equal(strlen(key_in("two.key")), 36);
    assert_memory_equal(key_in("two.key"), key_in("one.bench.key"), 20);
    assert_fails("two.v --scheme xor --bits 4 -o x.bench", 2, "--key");
    assert_fails("one.bench --scheme xor --bits 4 -o x.bench --key-out one.bench.key", 2,
                 "earlier");
    assert_runs("keylens lock two.v --key @two.key --scheme lut --scale 5 -o three.bench && "
                "keylens verify three.bench --oracle c.bench --key @three.bench.key");
}

TEST(new_key_inputs_take_the_key_prefix)
{
    assert_runs("keylens lock c.bench --scheme xor --bits 4 -o p.bench --key-prefix secret && "
                "keylens lock p.bench --scheme mux --bits 4 -o q.v --key-prefix secret && "
                "keylens verify q.v --oracle c.bench --key @q.v.key --key-prefix secret");
    assert_contains(read_whole(scratch_path("q.v")), "secret7");
}

TEST(a_failure_leaves_all_files_as_they_were)
{
    assert_runs("keylens lock c.bench --scheme xor --bits 8 -o old.bench; cp c.bench in.bench.key");
    assert_fails("c.bench --scheme xor -o old.bench", 2, "--bits N or --scale");
    assert_fails("c.bench --scheme xor --bits 9999 -o old.bench", 2, "room for");
    assert_fails("c.bench --scheme antisat --bits 7 -o old.bench", 2, "multiple of 2");
    assert_fails("c.bench --scheme sfll-hd --bits 8 --distance 5 -o old.bench", 2, "at most 4");
    assert_fails("c.bench --scheme camo-gate --bits 8 --gates nand,aoi -o old.bench", 2, "'aoi'");
    assert_fails("c.bench --scheme camo-wire --scale 90 --max-depth-overhead 1 -o old.bench", 2,
                 "depth overhead of");
    assert_fails("c.bench --scheme xor --bits 8 -o ./c.bench", 2, "another name");
    assert_fails("c.bench --scheme xor --bits 8 -o x.bench --key-out c.bench", 2, "another name");
    assert_fails("c.bench --scheme xor --bits 8 -o x.bench --key-out x.bench", 2, "another name");
    assert_fails("in.bench.key --scheme xor --bits 8 -o in.bench", 2, "another name");
    assert_fails("c.bench --scheme xor --bits 8 -o old.bench --key-out no/key", 3, "cannot write");
    assert_fails("c.bench --scheme xor --bits 8 -o no/x.bench --key-out old.bench.key", 3,
                 "cannot write");
}

TEST(an_option_of_another_scheme_gets_a_note)
{
    assert_contains(run_shell("keylens lock c.bench --scheme xor --bits 8 --near -o n.bench").err,
                    "--near has no effect on xor");
    assert_null(
        strstr(run_shell("keylens lock c.bench --scheme mux --bits 8 --near -o n.bench").err,
               "no effect"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_key_goes_to_a_private_file_and_nowhere_else),
        cmocka_unit_test(a_percentage_may_have_its_sign),
        cmocka_unit_test(only_a_seed_repeats_a_lock),
        cmocka_unit_test(a_second_lock_extends_the_key),
        cmocka_unit_test(new_key_inputs_take_the_key_prefix),
        cmocka_unit_test(a_failure_leaves_all_files_as_they_were),
        cmocka_unit_test(an_option_of_another_scheme_gets_a_note),
    };
    return cmocka_run_group_tests(tests, write_original, NULL);
}
