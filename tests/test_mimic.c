#include <string.h>

#include "advise/ceiling.h"
#include "formats/formats.h"
#include "support/check.h"
#include "support/specimens.h"

enum { BITS = 60 };

static const uint8_t zeros[BITS];

/* 64 inputs are too many to read off, but the greater of two numbers hangs on their first bits. */
TEST(wide_outputs_are_learned_under_any_lock_within_the_queries)
{
    const char *const schemes[] = {"xor", "lut", "redact", "rnd-cycle"};
    KL_NETLIST(original);
    specimen_build(SPECIMEN_SORTER, 64, &original);
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_LOCKED(locked);
        SPECIMEN_RESULT(result);
        specimen_lock(&original, NULL, schemes[i], (kl_lock_params){.bits = BITS}, i, &locked);
        specimen_attack(&original, (kl_problem){.locked = &locked.netlist, .max_queries = 20000},
                        "mimic", &result);
        assert_int_equal(result.outcome, KL_APPROXIMATE);
        assert_in_range(result.queries, 1, 20000);
        assert_int_equal(result.circuit.keys.count + result.circuit.feedback.count, 0);
        const double learned = specimen_judge(&original, &result.circuit, NULL).hamming_distance;
        assert_true(learned < 0.04);
        assert_true(learned < specimen_judge(&original, &locked.netlist, zeros).hamming_distance);
    }
}

TEST(a_right_key_leaves_nothing_to_learn)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    SPECIMEN_RESULT(result);
    specimen_build(SPECIMEN_ADDER, 64, &original);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = BITS}, 1, &locked);
    specimen_attack(&original, (kl_problem){.locked = &locked.netlist, .start_key = locked.key},
                    "mimic", &result);
    assert_int_equal(result.outcome, KL_NOT_APPLICABLE);
}

/* The trees read nets that bear the names of the ports and flip-flops that they now drive. */
TEST(the_written_circuit_keeps_its_ports_and_flip_flops)
{
    write_scratch("in.bench", "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(x)\nOUTPUT(y)\nq = DFF(d)\n"
                              "x = AND(a, q)\ny = XOR(x, b)\nd = OR(y, c)\n");
    write_scratch(
        "locked.bench",
        "INPUT(a)\nINPUT(b)\nINPUT(c)\nINPUT(keyinput0)\nOUTPUT(x)\nOUTPUT(y)\n"
        "q = DFF(d)\nn = AND(a, q)\nx = XNOR(n, keyinput0)\ny = XOR(x, b)\nd = OR(y, c)\n");
    const char *const suffixes[] = {"bench", "blif", "v"};
    for (size_t i = 0; i < KL_COUNT(suffixes); i++) {
        const run_result r = run_shell(
            "keylens attack locked.bench --oracle in.bench --attack mimic --recovered-out out.%s &&"
            "keylens convert out.%s -o back.blif && keylens convert in.bench -o in.blif &&"
            "berkeley-abc -c 'cec in.blif back.blif'",
            suffixes[i], suffixes[i]);
        assert_contains(r.out, "better on 3 of the 3");
        assert_contains(r.out, "Networks are equivalent");
    }
}

/* So few queries end the searches whatever the machine's speed. */
TEST(the_audit_runs_it_unless_the_verdict_is_settled)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    assert_ok(kl_netlist_write(&original, NULL, scratch_path("mul.bench"), &err));
    assert_int_equal(
        run_shell("keylens lock mul.bench --scheme xor --scale 50 --seed 1 -o l.bench").code, 0);
    run_result r = run_shell("keylens audit l.bench --oracle mul.bench --max-queries 1 --time 60");
    assert_contains(r.out, "\nmimic ");
    r = run_shell("keylens audit l.bench --oracle mul.bench --start-key @l.bench.key");
    assert_contains(r.out, "verdict: unsafe");
    assert_null(strstr(r.out, "mimic"));
}

static double ceiling_of(specimen shape, const char *scheme)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(shape, 32, &original);
    specimen_lock(&original, NULL, scheme, (kl_lock_params){.bits = 16}, 1, &locked);
    const kl_budget budget = kl_budget_of(120, 2);
    KL_TARGET(target, &locked.netlist, 1);
    kl_judgement ceiling = {0};
    assert_ok(kl_target_use_key(&target, locked.key, &budget, &err));
    assert_ok(kl_ceiling_measure(&target, &budget, &ceiling, &err));
    assert_int_equal(ceiling.patterns, KL_JUDGED_PATTERNS);
    return ceiling.hamming_distance;
}

TEST(the_ceiling_depends_on_the_design_and_not_on_its_lock)
{
    const double product = ceiling_of(SPECIMEN_MULTIPLIER, "xor");
    assert_true(product > 0.1 && product < 0.5);
    assert_float_equal(ceiling_of(SPECIMEN_MULTIPLIER, "lut"), product, 0.02);
    assert_true(ceiling_of(SPECIMEN_SORTER, "xor") < 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_outputs_are_learned_under_any_lock_within_the_queries),
        cmocka_unit_test(a_right_key_leaves_nothing_to_learn),
        cmocka_unit_test(the_written_circuit_keeps_its_ports_and_flip_flops),
        cmocka_unit_test(the_audit_runs_it_unless_the_verdict_is_settled),
        cmocka_unit_test(the_ceiling_depends_on_the_design_and_not_on_its_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
