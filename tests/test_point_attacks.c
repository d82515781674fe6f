/* The removal, structural and exhaustive attacks. */
#include <string.h>

#include "support/netlists.h"
#include "support/specimens.h"

enum { INPUTS = 64, BITS = 64 };

static const char *const point_functions[] = {"sarlock", "antisat", "ble",
                                              "ttlock",  "sfll-hd", "cac"};
enum { REMOVABLE = 3 }; /* the first of them strip nothing from the circuit */

/* With `needs_key` false, a recovered circuit will do. */
static void assert_falls(const kl_netlist *original, const kl_netlist *locked, bool needs_key,
                         const char *label)
{
    SPECIMEN_RESULT(result);
    specimen_attack(original, (kl_problem){.locked = locked}, "structural", &result);
    if (result.has_key && specimen_judge(original, locked, result.key).equivalent == KL_YES)
        return;
    if (needs_key || !result.circuit.outputs.count ||
        specimen_judge(original, &result.circuit, NULL).equivalent != KL_YES)
        fail_now("%s: %s", label, result.note);
}

TEST(structural_finds_each_key_also_after_resynthesis)
{
    for (size_t i = 0; i < 2 * KL_COUNT(point_functions); i++) {
        KL_NETLIST(original);
        KL_LOCKED(locked);
        specimen_build(i % SPECIMEN_COUNT, INPUTS, &original);
        specimen_lock(&original, NULL, point_functions[i / 2],
                      (kl_lock_params){.bits = BITS, .resynthesize = i % 2}, i, &locked);
        assert_falls(&original, &locked.netlist, true, point_functions[i / 2]);
    }
}

TEST(structural_sees_through_cells_that_hide_the_xor_gates)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    KL_NETLIST(mapped);
    specimen_build(SPECIMEN_SORTER, INPUTS, &original);
    specimen_lock(&original, NULL, "ttlock", (kl_lock_params){.bits = BITS}, 1, &locked);
    assert_ok(kl_netlist_write(&locked.netlist, NULL, scratch_path("gates.blif"), &err));
    assert_runs("%s -s -q 'read gates.blif; strash; dc2; if -K 6; write cells.blif'", ABC_PROGRAM);
    assert_ok(kl_netlist_read(scratch_path("cells.blif"), NULL, &mapped, &err));
    assert_true(mapped.tables.count > 0);
    assert_falls(&original, &mapped, true, "six-input tables");
}

TEST(structural_handles_all_distances_and_several_patterns)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_SORTER, INPUTS, &original);
    for (unsigned distance = 1; distance <= 16; distance += 5) {
        KL_LOCKED(locked);
        specimen_lock(&original, NULL, "sfll-hd",
                      (kl_lock_params){.bits = 32, .distance = distance}, distance, &locked);
        assert_falls(&original, &locked.netlist, true, text_of("distance %u", distance));
    }
    KL_LOCKED(locked);
    specimen_lock(&original, NULL, "cac", (kl_lock_params){.bits = 96, .patterns = 3}, 1, &locked);
    assert_falls(&original, &locked.netlist, true, "three patterns");
}

static void assert_compound_falls(const char *first, const char *second, size_t bits, uint64_t seed)
{
    KL_NETLIST(original);
    KL_LOCKED(inner);
    KL_LOCKED(outer);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    specimen_lock(&original, NULL, first, (kl_lock_params){.bits = bits}, seed, &inner);
    specimen_lock(&inner.netlist, inner.key, second, (kl_lock_params){.bits = bits}, seed + 1,
                  &outer);
    assert_falls(&original, &outer.netlist, bits > 16 && strcmp(second, "xor") != 0,
                 text_of("%s, then %s", first, second));
}

TEST(structural_opens_compound_locks)
{
    for (size_t i = 0; i < KL_COUNT(point_functions); i++) {
        assert_compound_falls("xor", point_functions[i], 48, i);
        assert_compound_falls(point_functions[i], "xor", 48, i);
        assert_compound_falls("xor", point_functions[i], 10, i);
        assert_compound_falls("sarlock", point_functions[i], 48, i);
    }
}

TEST(removal_is_exact_unless_patterns_were_stripped)
{
    KL_NETLIST(original);
    KL_LOCKED(inner);
    specimen_build(SPECIMEN_ADDER, INPUTS, &original);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = 16}, 1, &inner);
    for (size_t i = 0; i < KL_COUNT(point_functions); i++) {
        KL_LOCKED(locked);
        SPECIMEN_RESULT(result);
        specimen_lock(&inner.netlist, inner.key, point_functions[i], (kl_lock_params){.bits = BITS},
                      i, &locked);
        specimen_attack(&original, (kl_problem){.locked = &locked.netlist}, "removal", &result);
        assert_int_equal(result.outcome, KL_APPROXIMATE);
        assert_int_equal(result.circuit.keys.count, 0);
        const kl_judgement judgement = specimen_judge(&original, &result.circuit, NULL);
        assert_true(judgement.error_rate == 0);
        assert_int_equal(judgement.equivalent, i < REMOVABLE ? KL_YES : KL_NO);
    }
}

TEST(a_bare_point_function_falls_with_no_oracle)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_COUNTER, INPUTS, &original);
    for (size_t i = 0; i < KL_COUNT(point_functions); i++) {
        KL_LOCKED(locked);
        SPECIMEN_RESULT(result);
        specimen_lock(&original, NULL, point_functions[i], (kl_lock_params){.bits = BITS}, i,
                      &locked);
        specimen_attack(NULL, (kl_problem){.locked = &locked.netlist}, "structural", &result);
        assert_int_equal(result.outcome, KL_GUESSED);
        assert_int_equal(specimen_judge(&original, &locked.netlist, result.key).equivalent, KL_YES);
    }
}

TEST(all_three_decline_ordinary_locks_without_a_query)
{
    const char *const schemes[] = {"xor", "mux", "lut", "and-or", "rnd-cycle", "camo-unified"};
    const char *const attacks[] = {"removal", "structural", "exhaustive"};
    KL_NETLIST(original);
    specimen_build(SPECIMEN_SORTER, INPUTS, &original);
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_LOCKED(locked);
        specimen_lock(&original, NULL, schemes[i], (kl_lock_params){.scale = 0.3}, i, &locked);
        for (size_t j = 0; j < KL_COUNT(attacks); j++) {
            SPECIMEN_RESULT(result);
            specimen_attack(&original, (kl_problem){.locked = &locked.netlist}, attacks[j],
                            &result);
            assert_int_equal(result.outcome, KL_NOT_APPLICABLE);
            assert_true(*result.note && !result.queries);
        }
    }
}

TEST(exhaustive_reads_any_lock_off_a_small_circuit)
{
    for (size_t i = 0; kl_lock_at(i); i++) {
        KL_NETLIST(original);
        KL_LOCKED(locked);
        SPECIMEN_RESULT(result);
        specimen_build(i % SPECIMEN_COUNT, i % 2 ? 8 : 12, &original);
        specimen_lock(&original, NULL, kl_lock_at(i)->name, (kl_lock_params){.bits = 6}, i,
                      &locked);
        specimen_attack(&original, (kl_problem){.locked = &locked.netlist}, "exhaustive", &result);
        assert_int_equal(result.circuit.keys.count, 0);
        assert_int_equal(specimen_judge(&original, &result.circuit, NULL).equivalent, KL_YES);
    }
}

TEST(queries_stay_within_their_limit)
{
    KL_NETLIST(original);
    KL_LOCKED(inner);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_ADDER, 16, &original);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = 8}, 1, &inner);
    specimen_lock(&inner.netlist, inner.key, "ttlock", (kl_lock_params){.bits = 16}, 1, &locked);
    const char *const attacks[] = {"removal", "structural", "exhaustive"};
    for (size_t i = 0; i < KL_COUNT(attacks); i++)
        for (uint64_t limit = 1; limit < 5000; limit *= 8) {
            SPECIMEN_RESULT(result);
            specimen_attack(&original,
                            (kl_problem){.locked = &locked.netlist, .max_queries = limit},
                            attacks[i], &result);
            assert_true(result.queries <= limit);
        }
}

TEST(published_locks_fall)
{
    const char *const cases[][2] = {
        {"caslock/c432_ifs.bench", "caslock/c432_original.bench"},
        {"gnnunlock/antisat/c2670_AntiSAT_k_64_1.bench", "gnnunlock/original/c2670.bench"},
        {"sarlock/rnd/c432_05_sar.bench", "sarlock/original/c432.bench"},
        {"sarlock/dac12/i4_enc05.bench", "sarlock/original/i4.bench"},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++) {
        const char *locked = shared_path(text_of("data/locked/%s", cases[i][0]));
        const char *original = shared_path(text_of("data/locked/%s", cases[i][1]));
        for (int removal = 0; removal < 2; removal++)
            assert_contains(run_shell("keylens attack %s --oracle %s --attack %s --threads 1",
                                      locked, original, removal ? "removal" : "structural")
                                .out,
                            "equivalent: yes");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structural_finds_each_key_also_after_resynthesis),
        cmocka_unit_test(structural_sees_through_cells_that_hide_the_xor_gates),
        cmocka_unit_test(structural_handles_all_distances_and_several_patterns),
        cmocka_unit_test(structural_opens_compound_locks),
        cmocka_unit_test(removal_is_exact_unless_patterns_were_stripped),
        cmocka_unit_test(a_bare_point_function_falls_with_no_oracle),
        cmocka_unit_test(all_three_decline_ordinary_locks_without_a_query),
        cmocka_unit_test(exhaustive_reads_any_lock_off_a_small_circuit),
        cmocka_unit_test(queries_stay_within_their_limit),
        cmocka_unit_test(published_locks_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
