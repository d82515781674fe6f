/* The scope, sweep and redundancy attacks. */
#include "support/netlists.h"
#include "support/specimens.h"

enum { BITS = 64 };

/* Percent of the key bits that are right, an undecided one counting as half. */
static size_t accuracy(const char *attack, const char *scheme, bool resynthesize)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    SPECIMEN_RESULT(result);
    specimen_build(SPECIMEN_MULTIPLIER, 40, &original);
    specimen_lock(&original, NULL, scheme,
                  (kl_lock_params){.bits = BITS, .resynthesize = resynthesize}, 1, &locked);
    specimen_attack(NULL, (kl_problem){.locked = &locked.netlist, .seed = 1}, attack, &result);
    assert_int_equal(result.outcome, KL_GUESSED);
    size_t halves = 0;
    for (size_t bit = 0; bit < BITS; bit++)
        halves += result.undecided[bit] ? 1 : 2 * (result.key[bit] == locked.key[bit]);
    return 50 * halves / BITS;
}

TEST(all_three_read_and_or_and_mux_locks)
{
    const char *const attacks[] = {"scope", "sweep", "redundancy"};
    for (size_t i = 0; i < KL_COUNT(attacks); i++) {
        assert_in_range(accuracy(attacks[i], "and-or", false), 95, 100);
        assert_in_range(accuracy(attacks[i], "mux", i == 0), 75, 100);
    }
}

TEST(dmux_and_xor_leave_scope_and_sweep_near_chance)
{
    assert_in_range(accuracy("scope", "dmux", false), 45, 55);
    assert_in_range(accuracy("scope", "xor", false), 45, 55);
    assert_in_range(accuracy("sweep", "dmux", false), 30, 70);
}

/* With m = a, y is a & b & (a | c), in which c is useless. With m = !a, it is a & b & c. */
TEST(redundancy_avoids_the_value_that_makes_logic_useless)
{
    for (int inverted = 0; inverted < 2; inverted++) {
        KL_NETLIST(locked);
        SPECIMEN_RESULT(result);
        assert_ok(
            parse_text("t.bench",
                       text_of("INPUT(a)\nINPUT(b)\nINPUT(c)\nINPUT(keyinput0)\nOUTPUT(y)\n"
                               "m = %s(a, keyinput0)\np = AND(a, b)\nq = OR(m, c)\ny = AND(p, q)\n",
                               inverted ? "XNOR" : "XOR"),
                       NULL, &locked, &err));
        specimen_attack(NULL, (kl_problem){.locked = &locked}, "redundancy", &result);
        assert_false(result.undecided[0]);
        assert_int_equal(result.key[0], !inverted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_three_read_and_or_and_mux_locks),
        cmocka_unit_test(dmux_and_xor_leave_scope_and_sweep_near_chance),
        cmocka_unit_test(redundancy_avoids_the_value_that_makes_logic_useless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
