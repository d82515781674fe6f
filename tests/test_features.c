/* Features against values that follow from small circuits by hand, and under changes of spelling.
 */
#include <math.h>
#include <string.h>

#include "learn/features/features.h"
#include "netlist/scrub.h"
#include "support/netlists.h"
#include "support/specimens.h"

typedef struct {
    float of[KL_FEATURE_COUNT];
} row;

static row measure(const kl_netlist *netlist)
{
    row features;
    assert_ok(kl_features_measure(netlist, features.of, &err));
    for (size_t i = 0; i < KL_FEATURE_COUNT; i++)
        if (!(features.of[i] >= 0 && features.of[i] <= (kl_features[i].share ? 1.0001F : 1e9F)))
            fail_now("%s is %g", kl_features[i].name, features.of[i]);
    return features;
}

static row measure_text(const char *text)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("t.bench", text, NULL, &netlist, &err));
    return measure(&netlist);
}

/* Three standard deviations of a share of 512 patterns. */
static void assert_about(float share, float expected)
{
    assert_float_equal(share, expected, 0.067F);
}

TEST(a_small_lock_measures_as_by_hand)
{
    const row f = measure_text("INPUT(a)\nINPUT(b)\nINPUT(c)\n"
                               "INPUT(keyinput0)\nINPUT(keyinput1)\nINPUT(keyinput2)\n"
                               "OUTPUT(x)\nOUTPUT(y)\nOUTPUT(z)\n"
                               "p = XOR(a, keyinput0)\nq = AND(p, b)\nx = XNOR(q, keyinput1)\n"
                               "y = MUX(keyinput2, b, c)\nz = NOR(a, c)\n");
    const struct {
        kl_feature_id id;
        float value;
    } exact[] = {
        {KL_F_GATES, 5},       {KL_F_XOR_GATES, 1},    {KL_F_MUX_GATES, 1},
        {KL_F_OR_GATES, 0},    {KL_F_INPUTS, 3},       {KL_F_KEY_BITS, 3},
        {KL_F_DEPTH, 3},       {KL_F_MAX_SUPPORT, 2},  {KL_F_KEYED_OUTPUTS, 2},
        {KL_F_KEYED_NODES, 4}, {KL_F_CONE_KEYS, 1.5F}, {KL_F_CONE_OVERLAP, 0.5F},
        {KL_F_SERIES_MAX, 2},  {KL_F_LOOPS, 0},
    };
    for (size_t i = 0; i < KL_COUNT(exact); i++)
        assert_float_equal(f.of[exact[i].id], exact[i].value, 0);
    /* x is wrong half the time, and y where the bit differs and b is not c. */
    assert_about(f.of[KL_F_DISTANCE], (0.5F + 0.25F) / 2);
    assert_about(f.of[KL_F_ERROR_RATE], 1 - 0.5F * 0.75F);
    assert_about(f.of[KL_F_ACTIVE_BITS] / 3, (0.5F + 1 + 0.5F) / 3);
}

static row measure_locked(specimen shape, const char *scheme, size_t bits)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(shape, 32, &original);
    specimen_lock(&original, NULL, scheme, (kl_lock_params){.bits = bits}, 1, &locked);
    return measure(&locked.netlist);
}

TEST(a_point_function_corrupts_nothing_and_dense_key_gates_mask_each_other)
{
    const row point = measure_locked(SPECIMEN_ADDER, "sarlock", 24);
    assert_true(point.of[KL_F_ERROR_RATE] == 0 && point.of[KL_F_SILENT_BITS] > 0.9F);
    const row sparse = measure_locked(SPECIMEN_ADDER, "xor", 8);
    assert_true(sparse.of[KL_F_ERROR_RATE] > 0.9F && sparse.of[KL_F_MASKING] < 0.1F);
    const row dense = measure_locked(SPECIMEN_MULTIPLIER, "lut", 600);
    assert_true(dense.of[KL_F_MASKING] > 0.3F && dense.of[KL_F_SERIES] > 4);
    assert_true(measure_locked(SPECIMEN_MULTIPLIER, "rnd-cycle", 16).of[KL_F_LOOPS] > 0);
}

TEST(names_and_order_do_not_matter)
{
    const char *const schemes[] = {"xor", "mux", "lut", "sarlock", "camo-wire"};
    for (uint64_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_NETLIST(original);
        KL_NETLIST(other);
        KL_LOCKED(locked);
        kl_random random = kl_random_seeded(i);
        specimen_build(i % 2 ? SPECIMEN_TANGLE : SPECIMEN_MULTIPLIER, 24, &original);
        specimen_lock(&original, NULL, schemes[i], (kl_lock_params){.bits = 20}, i, &locked);
        assert_ok(kl_netlist_scrub(&locked.netlist, &random, &other, &err));
        kl_random_shuffle(&random, other.input_ports.at, other.input_ports.count);
        KL_SWAP(other.output_ports.at[0], other.output_ports.at[other.output_ports.count - 1]);
        assert_ok(kl_netlist_finish(&other, &err));
        const row first = measure(&locked.netlist), second = measure(&other);
        for (size_t f = 0; f < KL_FEATURE_COUNT; f++)
            if (fabsf(first.of[f] - second.of[f]) > 1e-5F * first.of[f])
                fail_now("%s of %s: %g and %g", kl_features[f].name, schemes[i], first.of[f],
                         second.of[f]);
    }
}

TEST(any_netlist_gives_values_in_range)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        KL_NETLIST(netlist);
        kl_random random = kl_random_seeded(seed);
        draw_netlist(&random, seed % 6, seed % 4, &netlist);
        const row f = measure(&netlist);
        for (size_t i = KL_CIRCUIT_FEATURES; !netlist.keys.count && i < KL_FEATURE_COUNT; i++)
            assert_true(f.of[i] == 0);
    }
    assert_true(measure_text("INPUT(keyinput0)\nOUTPUT(keyinput0)\n").of[KL_F_ERROR_RATE] > 0.4F);
    assert_true(measure_text("INPUT(a)\nINPUT(keyinput0)\nOUTPUT(a)\n").of[KL_F_ERROR_RATE] == 0);
    assert_true(
        measure_text("INPUT(keyinput0)\nOUTPUT(x)\nx = NAND(x, keyinput0)\n").of[KL_F_LOOPS] == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_lock_measures_as_by_hand),
        cmocka_unit_test(a_point_function_corrupts_nothing_and_dense_key_gates_mask_each_other),
        cmocka_unit_test(names_and_order_do_not_matter),
        cmocka_unit_test(any_netlist_gives_values_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
