#include <math.h>
#include <string.h>

#include "advise/contest.h"
#include "support/netlists.h"
#include "support/runs.h"
#include "support/specimens.h"

static int write_circuits(void **state)
{
    (void)state;
    KL_NETLIST(adder);
    KL_NETLIST(multiplier);
    specimen_build(SPECIMEN_ADDER, 8, &adder);
    specimen_build(SPECIMEN_MULTIPLIER, 64, &multiplier);
    assert_ok(kl_netlist_write(&adder, NULL, scratch_path("adder.bench"), &err));
    assert_ok(kl_netlist_write(&multiplier, NULL, scratch_path("multiplier.bench"), &err));
    return 0;
}

TEST(a_cheap_broken_lock_never_beats_one_that_held)
{
    const kl_advice best_first[] = {
        {.measured = true, .verdict = KL_RESISTED, .lsl = 3},
        {.measured = true, .verdict = KL_RESISTED, .lsl = 4},
        {.measured = true, .verdict = KL_SEMI_SAFE, .lsl = 2},
        {.measured = true, .verdict = KL_UNJUDGED, .lsl = 1},
        {.measured = true, .verdict = KL_UNSAFE, .lsl = 0.5},
        {.verdict = KL_UNJUDGED, .lsl = 0.1},
    };
    for (size_t a = 0; a < KL_COUNT(best_first); a++)
        for (size_t b = 0; b < KL_COUNT(best_first); b++)
            assert_int_equal(kl_advice_beats(&best_first[a], &best_first[b]), a < b);
}

TEST(a_tiny_circuit_has_no_safe_lock_and_the_winner_is_written)
{
    const char *output = assert_runs(
        "keylens recommend adder.bench --alpha 0.25 --time 200 -o w.bench --json --report r.html");
    json_t *result = json_loads(output, 0, NULL);
    const json_t *ranking = json_object_get(result, "ranking");
    assert_contains(text_in(result, "summary"), "Every candidate is unsafe");
    double last = 0;
    for (size_t i = 0; i < json_array_size(ranking); i++) {
        const json_t *row = json_array_get(ranking, i);
        const double lsl = 0.25 * number_in(row, "area_overhead") + 0.75 * number_in(row, "kcv");
        assert_true(json_is_true(json_object_get(row, "measured")));
        assert_string_equal(text_in(row, "verdict"), "unsafe");
        assert_true(fabs(lsl - number_in(row, "lsl")) < 1e-6 && lsl >= last - 1e-6);
        last = lsl;
    }
    for (size_t i = 0; kl_lock_at(i); i++)
        assert_contains(output, text_of("\"scheme\": \"%s\"", kl_lock_at(i)->name));
    assert_int_equal(strspn(read_whole(scratch_path("w.bench.key")), "01"),
                     (size_t)number_in(json_array_get(ranking, 0), "key_bits"));
    json_decref(result);
    assert_runs(
        "keylens convert w.bench --key @w.bench.key -o opened.blif && grep -q '<svg' r.html");
    assert_abc_proves("adder.bench", "opened.blif");
}

TEST(what_the_time_does_not_reach_has_no_verdict)
{
    json_t *result =
        json_loads(assert_runs("keylens recommend multiplier.bench --time 0.3 --json"), 0, NULL);
    const json_t *ranking = json_object_get(result, "ranking");
    const json_t *last = json_array_get(ranking, json_array_size(ranking) - 1);
    assert_true(json_is_false(json_object_get(last, "measured")));
    assert_true(json_is_null(json_object_get(last, "verdict")));
    assert_contains(text_in(result, "summary"), "The time ran out");
    json_decref(result);
}

TEST(an_estimate_writes_no_lock)
{
    const run_result result = run_shell("keylens recommend adder.bench --estimate -o x.bench");
    assert_int_equal(result.code, 2);
    assert_contains(result.err, "measured winner");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cheap_broken_lock_never_beats_one_that_held),
        cmocka_unit_test(a_tiny_circuit_has_no_safe_lock_and_the_winner_is_written),
        cmocka_unit_test(what_the_time_does_not_reach_has_no_verdict),
        cmocka_unit_test(an_estimate_writes_no_lock),
    };
    return cmocka_run_group_tests(tests, write_circuits, NULL);
}
