#include <string.h>

#include "formats/formats.h"
#include "locks/mixer.h"
#include "netlist/graph.h"
#include "support/check.h"
#include "support/specimens.h"

enum { INPUTS = 96, BITS = 300 };

static void lock_specimen(specimen shape, kl_lock_params params, uint64_t seed,
                          kl_netlist *original, kl_locked *locked)
{
    specimen_build(shape, INPUTS, original);
    specimen_lock(original, NULL, "redact", params, seed, locked);
}

/* specimen_lock proves each key. */
TEST(any_length_of_key_is_met_exactly)
{
    for (specimen shape = 0; shape < SPECIMEN_COUNT; shape++) {
        KL_NETLIST(original);
        specimen_build(shape, 32, &original);
        for (size_t bits = 1 + shape % 3; bits <= 64; bits += 3) {
            KL_LOCKED(locked);
            specimen_lock(&original, NULL, "redact", (kl_lock_params){.bits = bits}, bits, &locked);
            assert_int_equal(locked.added_bits, bits);
            assert_int_equal(locked.netlist.feedback.count, 0);
            KL_SCRATCH(scratch);
            const kl_netlist *n = &locked.netlist;
            const bool *live = kl_netlist_cone(n, n->outputs.at, n->outputs.count, &scratch);
            for (size_t bit = 0; bit < bits; bit++)
                assert_true(live[n->keys.at[bit]]);
        }
    }
}

TEST(several_tiles_close_no_loop)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    lock_specimen(SPECIMEN_MULTIPLIER, (kl_lock_params){.bits = 1200}, 1, &original, &locked);
    assert_int_equal(locked.added_bits, 1200);
    assert_int_equal(locked.netlist.feedback.count, 0);
}

/* Its gates are much alike, and the solver gets nowhere once it has lost track of one. */
TEST(a_redacted_divider_is_proved)
{
    KL_NETLIST(original);
    write_scratch("div.v", "module div(input [23:0] a, b, output [23:0] q, r);\n"
                           "assign q = a / b;\nassign r = a % b;\nendmodule\n");
    assert_ok(kl_netlist_read(scratch_path("div.v"), NULL, &original, &err));
    for (uint64_t seed = 1; seed <= 4; seed++) {
        KL_LOCKED(locked);
        specimen_lock(&original, NULL, "redact", (kl_lock_params){.bits = 2000}, seed, &locked);
        assert_int_equal(locked.added_bits, 2000);
    }
}

/* This one computes many of its gates twice, and the proof must not settle on the wrong copy. */
TEST(a_redacted_divider_with_copies_of_its_gates_is_proved)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    assert_ok(kl_netlist_read(shared_path("data/original/epfl/div.aig"), NULL, &original, &err));
    specimen_lock(&original, NULL, "redact", (kl_lock_params){.bits = 800}, 5, &locked);
    assert_int_equal(locked.added_bits, 800);
}

static size_t count_ands(const kl_netlist *netlist)
{
    size_t count = 0;
    for (size_t i = 0; i < netlist->order.count; i++) {
        const kl_kind kind = netlist->gates.at[netlist->order.at[i]].kind;
        count += kind >= KL_AND && kind <= KL_NOR;
    }
    return count;
}

TEST(the_gates_are_gone_and_no_plain_bitstream_helps)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    lock_specimen(SPECIMEN_TANGLE, (kl_lock_params){.bits = BITS}, 1, &original, &locked);
    assert_true(count_ands(&locked.netlist) + 10 <= count_ands(&original));
    for (int fill = 0; fill < 2; fill++) {
        uint8_t key[BITS];
        memset(key, fill, sizeof key);
        assert_true(specimen_judge(&original, &locked.netlist, key).error_rate > 0.99);
    }
}

/* The mixer alone, with its lanes as the outputs: a slope would let a search climb to the key. */
TEST(a_mixer_with_a_few_wrong_bits_is_as_wrong_as_can_be)
{
    enum { EXITS = KL_MIXER_LANES / 2, TRIALS = 8, WRONG_BITS = 10 };
    KL_SCRATCH(scratch);
    KL_NETLIST(plain);
    KL_NETLIST(mixed);
    kl_net lanes[KL_MIXER_LANES], exits[EXITS];
    for (size_t i = 0; i < KL_MIXER_LANES; i++) {
        const char *name = text_of("lane%zu", i);
        lanes[i] = kl_netlist_mention(&plain, name, strlen(name), 0);
        kl_netlist_declare_input(&plain, lanes[i], KL_INPUT);
    }
    for (size_t i = 0; i < EXITS; i++) {
        exits[i] = KL_ADD_GATE(&plain, KL_BUF, lanes[i]);
        kl_netlist_set_name(&plain, exits[i], text_of("exit%zu", i));
        kl_netlist_declare_output(&plain, exits[i], plain.gates.at[exits[i]].name);
    }
    assert_ok(kl_netlist_finish(&plain, &err));
    assert_ok(kl_netlist_copy(&plain, &mixed, &err));
    kl_random random = kl_random_seeded(1);
    kl_locking locking = {.netlist = &mixed, .random = &random, .pool = &scratch};
    kl_mixer_build(&locking, lanes, KL_MIXER_LANES, exits, EXITS, KL_MIXER_FULL_BITS);
    assert_ok(kl_netlist_finish(&mixed, &err));
    assert_int_equal(specimen_judge(&plain, &mixed, locking.key.at).equivalent, KL_YES);
    assert_true(kl_netlist_depth(&mixed, &scratch) <= kl_mixer_depth(KL_MIXER_FULL_BITS));

    double distance = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t *key = kl_pool_copy(&scratch, locking.key.at, KL_MIXER_FULL_BITS, 1);
        for (int i = 0; i < WRONG_BITS; i++)
            key[kl_random_below(&random, KL_MIXER_FULL_BITS)] ^= 1;
        distance += specimen_judge(&plain, &mixed, key).hamming_distance / TRIALS;
    }
    assert_true(distance > 0.45);
}

TEST(tiles_keep_within_the_depth_limit)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        const kl_lock_params params = {
            .scale = 0.5, .limit_depth = true, .max_depth_overhead = 0.1 * (double)(seed + 1)};
        KL_NETLIST(original);
        KL_LOCKED(locked);
        lock_specimen(SPECIMEN_MULTIPLIER, params, seed, &original, &locked);
        assert_true(locked.depth_overhead <= params.max_depth_overhead + 1e-9);
        assert_true(locked.added_bits >= 100);
    }
}

TEST(further_tiles_add_little_depth_even_with_no_limit)
{
    KL_NETLIST(original);
    KL_LOCKED(one);
    KL_LOCKED(four);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    specimen_lock(&original, NULL, "redact", (kl_lock_params){.bits = 400}, 1, &one);
    specimen_lock(&original, NULL, "redact", (kl_lock_params){.bits = 1600}, 1, &four);
    assert_int_equal(four.added_bits, 1600);
    assert_true(four.depth_overhead < 1.25 * one.depth_overhead);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_length_of_key_is_met_exactly),
        cmocka_unit_test(several_tiles_close_no_loop),
        cmocka_unit_test(a_redacted_divider_is_proved),
        cmocka_unit_test(a_redacted_divider_with_copies_of_its_gates_is_proved),
        cmocka_unit_test(the_gates_are_gone_and_no_plain_bitstream_helps),
        cmocka_unit_test(a_mixer_with_a_few_wrong_bits_is_as_wrong_as_can_be),
        cmocka_unit_test(tiles_keep_within_the_depth_limit),
        cmocka_unit_test(further_tiles_add_little_depth_even_with_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
