/* What each attack with an oracle is known to do, and what all attacks must do. */
#include <string.h>

#include "support/check.h"
#include "support/specimens.h"

typedef struct {
    kl_netlist original;
    kl_locked locked;
    kl_attack_result result;
} duel;

static void duel_free(duel *d)
{
    kl_attack_result_free(&d->result);
    kl_locked_free(&d->locked);
    kl_netlist_free(&d->original);
}

#define DUEL(name) KL_AUTO(duel_free) duel name = {0}

static void set_up(duel *d, specimen shape, size_t inputs, const char *scheme,
                   kl_lock_params params, uint64_t seed)
{
    specimen_build(shape, inputs, &d->original);
    specimen_lock(&d->original, NULL, scheme, params, seed, &d->locked);
}

static kl_judgement fight(duel *d, const char *attack, uint64_t max_queries)
{
    kl_attack_result_free(&d->result);
    const kl_problem problem = {
        .locked = &d->locked.netlist, .seed = 5, .max_queries = max_queries};
    specimen_attack(&d->original, problem, attack, &d->result);
    return specimen_judge(&d->original, &d->locked.netlist, d->result.key);
}

TEST(sat_proves_a_key_for_every_scheme_on_every_shape)
{
    for (size_t i = 0; kl_lock_at(i); i++)
        for (specimen shape = 0; shape < SPECIMEN_COUNT; shape++) {
            DUEL(d);
            const char *scheme = kl_lock_at(i)->name;
            const bool by_scale = strncmp(scheme, "camo", 4) == 0 || strcmp(scheme, "lut") == 0;
            set_up(&d, shape, 16, scheme,
                   by_scale ? (kl_lock_params){.scale = 0.2} : (kl_lock_params){.bits = 8},
                   shape + i);
            if (fight(&d, "sat", 0).equivalent != KL_YES || d.result.outcome != KL_PROVED)
                fail_now("%s on shape %d: %s", scheme, shape, kl_outcome_name(d.result.outcome));
        }
}

/* Most key gates are then in series or around an XOR, and the last proof is about a multiplier. */
TEST(sat_proves_a_key_where_many_are_right)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        DUEL(d);
        set_up(&d, seed ? SPECIMEN_MULTIPLIER : SPECIMEN_ADDER, 12, "xor",
               (kl_lock_params){.scale = 0.6}, seed);
        assert_int_equal(fight(&d, "sat", 0).equivalent, KL_YES);
        assert_int_equal(d.result.outcome, KL_PROVED);
    }
}

TEST(sarlock_and_antisat_cost_exponentially_many_patterns)
{
    for (size_t n = 4; n <= 8; n += 2) {
        DUEL(sarlock);
        DUEL(antisat);
        set_up(&sarlock, SPECIMEN_ADDER, 16, "sarlock", (kl_lock_params){.bits = n}, n);
        set_up(&antisat, SPECIMEN_ADDER, 16, "antisat", (kl_lock_params){.bits = 2 * n}, n);
        assert_int_equal(fight(&sarlock, "sat", 0).equivalent, KL_YES);
        assert_int_equal(fight(&antisat, "sat", 0).equivalent, KL_YES);
        assert_in_range(sarlock.result.iterations, (1U << n) - 1, 2U << n);
        assert_in_range(antisat.result.iterations, 1U << n, 2U << n);
    }
}

TEST(appsat_and_double_dip_strip_the_lock_under_sarlock)
{
    DUEL(inner);
    DUEL(d);
    set_up(&inner, SPECIMEN_SORTER, 32, "xor", (kl_lock_params){.bits = 24}, 1);
    specimen_build(SPECIMEN_SORTER, 32, &d.original);
    specimen_lock(&inner.locked.netlist, inner.locked.key, "sarlock", (kl_lock_params){.bits = 28},
                  2, &d.locked);
    assert_true(fight(&d, "random", 0).error_rate > 0.5);
    static const char *const attacks[] = {"appsat", "double-dip"};
    for (size_t i = 0; i < KL_COUNT(attacks); i++) {
        const kl_judgement judgement = fight(&d, attacks[i], 0);
        assert_int_equal(d.result.outcome, KL_APPROXIMATE);
        assert_true(judgement.error_rate < 1e-3);
    }
}

TEST(cycsat_opens_dummy_loops_and_the_others_real_ones_too)
{
    static const char *const attacks[] = {"cycsat", "besat", "icysat"};
    for (size_t i = 0; i < KL_COUNT(attacks); i++) {
        DUEL(dummy);
        DUEL(real);
        set_up(&dummy, SPECIMEN_MULTIPLIER, 16, "rnd-cycle", (kl_lock_params){.bits = 20}, i);
        set_up(&real, SPECIMEN_MULTIPLIER, 16, "rd-cycle", (kl_lock_params){.bits = 20}, i);
        assert_int_equal(fight(&dummy, attacks[i], 0).equivalent, KL_YES);
        assert_int_equal(fight(&real, attacks[i], 0).equivalent, i ? KL_YES : KL_NO);
        assert_int_equal(real.result.outcome, i ? KL_PROVED : KL_FAILED);
    }
}

TEST(hill_climbs_a_sparse_lock)
{
    DUEL(d);
    set_up(&d, SPECIMEN_ADDER, 32, "xor", (kl_lock_params){.bits = 12}, 3);
    assert_int_equal(fight(&d, "hill", 0).equivalent, KL_YES);
    assert_int_equal(d.result.outcome, KL_APPROXIMATE);
}

TEST(polarity_reads_key_gates_until_they_are_synthesised_again)
{
    DUEL(plain);
    DUEL(hidden);
    set_up(&plain, SPECIMEN_ADDER, 64, "xor", (kl_lock_params){.scale = 0.5}, 3);
    set_up(&hidden, SPECIMEN_ADDER, 64, "xor", (kl_lock_params){.scale = 0.5, .resynthesize = true},
           3);
    assert_int_equal(fight(&plain, "polarity", 0).equivalent, KL_YES);
    assert_int_equal(fight(&hidden, "polarity", 0).equivalent, KL_NO);
}

TEST(refine_opens_dense_loops_both_false_and_real)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        DUEL(d);
        set_up(&d, seed % 2 ? SPECIMEN_MULTIPLIER : SPECIMEN_SORTER, 24,
               seed < 2 ? "rd-cycle" : "rnd-cycle", (kl_lock_params){.scale = 0.3}, seed);
        assert_true(d.locked.netlist.feedback.count > 2);
        assert_true(fight(&d, "random", 0).error_rate > 0.5);
        assert_int_equal(fight(&d, "refine", 0).equivalent, KL_YES);
    }
}

TEST(refine_recovers_each_kind_of_site)
{
    static const char *const schemes[] = {"camo-gate", "camo-wire", "camo-unified",
                                          "xor",       "mux",       "lut"};
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        DUEL(d);
        set_up(&d, i % 2 ? SPECIMEN_SORTER : SPECIMEN_ADDER, 40, schemes[i],
               (kl_lock_params){.scale = 0.15}, i);
        if (fight(&d, "refine", 0).equivalent != KL_YES || d.result.outcome != KL_APPROXIMATE)
            fail_now("%s: %s", schemes[i], kl_outcome_name(d.result.outcome));
    }
}

/* An attack that ignored the limit would trip the allowance's assertion or report more. */
TEST(every_attack_keeps_to_its_budget_and_its_queries)
{
    enum { MAX_QUERIES = 300 };
    DUEL(d);
    KL_LOGIC(logic);
    set_up(&d, SPECIMEN_TANGLE, 24, "camo-unified", (kl_lock_params){.scale = 0.3}, 1);
    kl_problem problem = {.locked = &d.locked.netlist, .max_queries = MAX_QUERIES};
    assert_ok(kl_logic_from_netlist(&d.original, NULL, &logic, &err));
    assert_ok(kl_oracle_from_logic(&logic, 1, &problem.oracle, &err));
    for (size_t i = 0; kl_attack_at(i); i++)
        for (int spent = 0; spent < 2; spent++) {
            const kl_budget budget = kl_budget_of(spent ? 0 : 0.2, 2);
            kl_attack_result_free(&d.result);
            assert_ok(kl_attack_run(kl_attack_at(i), &problem, &budget, &d.result, &err));
            if (d.result.queries > MAX_QUERIES || (spent && d.result.outcome == KL_PROVED))
                fail_now("%s: %lu queries, %s", kl_attack_at(i)->name, d.result.queries,
                         kl_outcome_name(d.result.outcome));
        }
    kl_oracle_free(problem.oracle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sat_proves_a_key_for_every_scheme_on_every_shape),
        cmocka_unit_test(sat_proves_a_key_where_many_are_right),
        cmocka_unit_test(sarlock_and_antisat_cost_exponentially_many_patterns),
        cmocka_unit_test(appsat_and_double_dip_strip_the_lock_under_sarlock),
        cmocka_unit_test(cycsat_opens_dummy_loops_and_the_others_real_ones_too),
        cmocka_unit_test(hill_climbs_a_sparse_lock),
        cmocka_unit_test(polarity_reads_key_gates_until_they_are_synthesised_again),
        cmocka_unit_test(refine_opens_dense_loops_both_false_and_real),
        cmocka_unit_test(refine_recovers_each_kind_of_site),
        cmocka_unit_test(every_attack_keeps_to_its_budget_and_its_queries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
