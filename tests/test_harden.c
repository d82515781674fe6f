#include <string.h>

#include "advise/protection.h"
#include "formats/formats.h"
#include "netlist/area.h"
#include "netlist/graph.h"
#include "support/check.h"
#include "support/specimens.h"

/* The compounds' overheads are put together from their stages', so they are measured again here. */
TEST(recipes_fill_the_area_and_keep_within_both_limits)
{
    const kl_overhead_limits limits = {.area = 0.4, .limit_depth = true, .depth = 0.5};
    KL_SCRATCH(scratch);
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, 96, &original);
    const size_t recipes[] = {0, 1, 2, 7};
    for (size_t i = 0; i < KL_COUNT(recipes); i++) {
        KL_LOCKED(locked);
        kl_random random = kl_random_seeded(i);
        const kl_budget budget = kl_budget_of(120, 1);
        assert_ok(kl_recipe_build(&kl_recipes[recipes[i]], &original, NULL, limits, &random,
                                  &budget, &locked, &err));
        assert_non_null(locked.key);
        const double area = kl_netlist_area(&locked.netlist) / kl_netlist_area(&original) - 1,
                     depth = (double)kl_netlist_depth(&locked.netlist, &scratch) /
                                 kl_netlist_depth(&original, &scratch) -
                             1;
        assert_true(area > 0.3 && area <= limits.area && depth <= limits.depth);
        assert_float_equal(locked.area_overhead, area, 1e-6);
        assert_float_equal(locked.depth_overhead, depth, 1e-6);
        assert_int_equal(locked.added_bits, locked.netlist.keys.count);
        assert_int_equal(specimen_judge(&original, &locked.netlist, locked.key).equivalent, KL_YES);
    }
}

TEST(a_compound_gets_a_small_tile_where_no_full_mixer_fits)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    kl_random random = kl_random_seeded(1);
    const kl_budget budget = kl_budget_of(120, 1);
    assert_ok(kl_recipe_build(&kl_recipes[0], &original, NULL, (kl_overhead_limits){.area = 0.4},
                              &random, &budget, &locked, &err));
    assert_non_null(locked.key);
    assert_true(locked.area_overhead > 0.3 && locked.area_overhead <= 0.4);
    assert_int_equal(specimen_judge(&original, &locked.netlist, locked.key).equivalent, KL_YES);
}

static kl_judgement erring(double rate, double distance)
{
    return (kl_judgement){KL_NO, rate, distance, distance, .patterns = KL_JUDGED_PATTERNS};
}

static kl_protection protection(kl_judgement key, kl_judgement circuit, double seconds)
{
    return (kl_protection){.recipe = &kl_recipes[0],
                           .verdict = kl_verdict_of(&circuit),
                           .judgement = circuit,
                           .best_key = key,
                           .seconds = seconds};
}

TEST(locks_rank_by_their_key_before_their_near_copies)
{
    kl_protection plain = protection(erring(1, 0.3), erring(1, 0.3), 5);
    plain.recipe = &kl_recipes[KL_RECIPE_COUNT - 1];
    const kl_protection best_first[] = {
        protection(erring(1, 0.1), erring(1, 0.09), 5),
        protection(erring(1, 0.3), erring(1, 0.06), 5),
        plain,
        protection(erring(1, 0.06), erring(0.5, 0.02), 5),
        protection(erring(1, 0.1), erring(0.1, 0.001), 5),
        protection(erring(1, 0.06), erring(0.2, 0.005), 5),
        protection(erring(1, 0.2), erring(0, 0), 5),
        protection(erring(0.8, 0.03), erring(0.8, 0.03), 5),
        protection(erring(0, 0), erring(0, 0), 4),
        protection(erring(0.005, 0.001), erring(0.005, 0.001), 1),
        {.recipe = &kl_recipes[0], .verdict = KL_UNJUDGED},
    };
    for (size_t i = 0; i < KL_COUNT(best_first); i++)
        for (size_t j = 0; j < KL_COUNT(best_first); j++)
            assert_int_equal(kl_protection_holds_better(&best_first[i], &best_first[j]), i < j);
}

TEST(the_verdict_names_the_circuit_that_it_rests_on)
{
    const kl_judgement nearest = erring(0.92, 0.07), oftener_right = erring(0.89, 0.11),
                       far = erring(0.85, 0.2);
    kl_protection p = {.verdict = KL_RESISTED};
    kl_protection_take_circuit(&p, "refine", &far);
    kl_protection_take_circuit(&p, "relearn", &oftener_right);
    kl_protection_take_circuit(&p, "mimic", &nearest);
    assert_int_equal(p.verdict, KL_SEMI_SAFE);
    assert_string_equal(p.attack, "mimic");
    assert_string_equal(p.decisive_attack, "relearn");
    assert_int_equal(kl_verdict_of(&p.decisive), p.verdict);
}

static void write_counter(void)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_COUNTER, 16, &original);
    assert_ok(kl_netlist_write(&original, NULL, scratch_path("in.v"), &err));
}

/* An 8-bit counter has 16 inputs, so that no lock can protect it. */
TEST(where_nothing_resists_it_says_so_and_still_keeps_the_key_secret)
{
    write_counter();
    const run_result r = run_shell("keylens harden in.v --max-overhead 100 -o out.v --time 4 "
                                   "--threads 1 --seed 987654321 --report out.html --json");
    assert_int_equal(r.code, 1);
    const char *key = strtok(read_whole(scratch_path("out.v.key")), "\n");
    const char *texts[] = {r.out, r.err, read_whole(scratch_path("out.v.evidence.json")),
                           read_whole(scratch_path("out.html"))};
    assert_true(strlen(key) >= 12);
    for (size_t i = 0; i < KL_COUNT(texts); i++) {
        assert_null(strstr(texts[i], key));
        assert_null(strstr(texts[i], "987654321"));
        assert_null(strstr(texts[i], "\"key\""));
    }
    const char *const fields[] = {"\"scheme\"",         "\"key_file\"", "\"key_bits\"",
                                  "\"area_overhead\"",  "\"tried\"",    "\"audit\"",
                                  "\"depth_overhead\"", "\"unsafe\"",   "was shown to resist",
                                  "\"best_key\"",       "\"ceiling\""};
    for (size_t i = 0; i < KL_COUNT(fields); i++) {
        assert_contains(r.out, fields[i]);
        assert_contains(texts[2], fields[i]);
    }
    assert_string_equal(run_shell("stat -c %%a out.v.key").out, "600\n");
    assert_int_equal(run_shell("keylens verify out.v --oracle in.v --key @out.v.key").code, 0);
    assert_contains(run_shell("keylens info out.v --json | tr -d ' '").out, "\"flip_flops\":8");
}

/* A multiplier that is this heavily locked is far beyond these attacks, and load only slows them.
 */
TEST(a_lock_that_resists_ends_with_exit_code_0)
{
    write_scratch("mul.v", "module mul(input [12:0] a, input [12:0] b, output [25:0] p);\n"
                           "assign p = a * b;\nendmodule\n");
    assert_int_equal(run_shell("keylens convert mul.v -o mul.bench").code, 0);
    const run_result r = run_shell("keylens harden mul.bench --max-overhead 200 -o held.bench "
                                   "--time 12 --threads 1 --seed 1");
    assert_int_equal(r.code, 0);
    assert_contains(r.out, "verdict: resisted");
    assert_int_equal(
        run_shell("keylens verify held.bench --oracle mul.bench --key @held.bench.key").code, 0);
}

TEST(what_cannot_work_is_refused_and_leaves_no_file)
{
    write_counter();
    run_result r = run_shell("keylens harden in.v --max-overhead 0.1 -o none.v");
    assert_int_equal(r.code, 2);
    assert_contains(r.err, "no lock fits into 0.1% more area");
    r = run_shell("keylens harden in.v --max-overhead 50 -o none.v --evidence none.v.key");
    assert_int_equal(r.code, 2);
    r = run_shell("keylens harden in.v --max-overhead 50 -o none.v --evidence nowhere/e.json");
    assert_true(r.code > 1);
    write_scratch("wire.bench", "INPUT(a)\nOUTPUT(a)\n");
    r = run_shell("keylens harden wire.bench --max-overhead 50 -o none.v");
    assert_int_equal(r.code, 2);
    assert_contains(r.err, "wire.bench: has no gates to lock");
    assert_int_not_equal(run_shell("ls none.*").code, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recipes_fill_the_area_and_keep_within_both_limits),
        cmocka_unit_test(a_compound_gets_a_small_tile_where_no_full_mixer_fits),
        cmocka_unit_test(locks_rank_by_their_key_before_their_near_copies),
        cmocka_unit_test(the_verdict_names_the_circuit_that_it_rests_on),
        cmocka_unit_test(where_nothing_resists_it_says_so_and_still_keeps_the_key_secret),
        cmocka_unit_test(a_lock_that_resists_ends_with_exit_code_0),
        cmocka_unit_test(what_cannot_work_is_refused_and_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
