/* What sets each lock apart, and the two counterexamples of Aghamohammadi and Rezaei. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "locks/place.h"
#include "netlist/graph.h"
#include "netlist/simplify.h"
#include "sim/sim.h"
#include "support/check.h"
#include "support/specimens.h"

enum { WIDTH = 8, PATTERNS = 1 << WIDTH };

static void run_all_patterns(const kl_netlist *netlist, const uint8_t *key, kl_block *outputs)
{
    KL_LOGIC(logic);
    KL_SIM(sim);
    assert_ok(kl_logic_from_netlist(netlist, key, &logic, &err));
    assert_ok(kl_sim_compile(&logic, 1, &sim, &err));
    kl_block inputs[WIDTH] = {0};
    for (size_t lane = 0; lane < PATTERNS; lane++)
        for (size_t i = 0; i < WIDTH; i++)
            kl_lane_set(&inputs[i], lane, lane >> i & 1);
    kl_sim_run(&sim, inputs, outputs, 1);
}

/* On how many patterns the key errs once the bits in `flips` are inverted. */
static unsigned errors_of(const char *scheme, kl_lock_params params, uint32_t flips)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_ADDER, WIDTH, &original);
    specimen_lock(&original, NULL, scheme, params, flips, &locked);
    for (size_t bit = 0; bit < params.bits; bit++)
        locked.key[bit] = locked.key[bit] != (flips >> bit & 1);
    kl_block right[WIDTH], got[WIDTH], wrong;
    run_all_patterns(&original, NULL, right);
    run_all_patterns(&locked.netlist, locked.key, got);
    kl_blocks_differ(right, got, original.outputs.count, &wrong);
    unsigned errors = 0;
    for (size_t lane = 0; lane < PATTERNS; lane++)
        errors += kl_lane(&wrong, lane);
    return errors;
}

TEST(point_functions_err_on_as_many_patterns_as_their_papers_say)
{
    const kl_lock_params one_row = {.bits = WIDTH}, two_rows = {.bits = 2 * WIDTH};
    for (uint32_t flips = 1; flips < PATTERNS; flips += 23) {
        assert_int_equal(errors_of("sarlock", one_row, flips), 1);
        assert_int_equal(errors_of("ttlock", one_row, flips), 2);
        assert_int_equal(errors_of("cac", one_row, flips), 2);
        assert_int_equal(errors_of("ble", one_row, flips), 1 << WIDTH / 2);
        assert_int_equal(errors_of("antisat", two_rows, flips), 1);
        assert_int_equal(errors_of("antisat", two_rows, flips | flips << WIDTH), 0);
    }
    /* Keys at an odd distance protect disjoint sets, each of 8-choose-h patterns. */
    assert_int_equal(errors_of("sfll-hd", (kl_lock_params){.bits = WIDTH, .distance = 2}, 1), 56);
    assert_int_equal(errors_of("sfll-hd", (kl_lock_params){.bits = WIDTH, .distance = 4}, 255), 0);
}

TEST(the_rows_of_cac_work_in_any_order)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_ADDER, WIDTH, &original);
    specimen_lock(&original, NULL, "cac", (kl_lock_params){.bits = 2 * WIDTH, .patterns = 2}, 1,
                  &locked);
    assert_memory_not_equal(locked.key, locked.key + WIDTH, WIDTH);
    for (size_t bit = 0; bit < WIDTH; bit++)
        KL_SWAP(locked.key[bit], locked.key[WIDTH + bit]);
    assert_int_equal(specimen_judge(&original, &locked.netlist, locked.key).equivalent, KL_YES);
}

static kl_net key_gate(const kl_netlist *netlist, size_t bit)
{
    KL_SCRATCH(scratch);
    const kl_fanouts fanouts = kl_netlist_fanouts(netlist, &scratch);
    return fanouts.sinks[fanouts.first[netlist->keys.at[bit]]];
}

TEST(an_xor_gates_kind_says_nothing_of_its_bit)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, 64, &original);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = 400}, 1, &locked);
    size_t agreeing = 0;
    for (size_t bit = 0; bit < 400; bit++)
        agreeing += locked.key[bit] ==
                    (locked.netlist.gates.at[key_gate(&locked.netlist, bit)].kind == KL_XNOR);
    assert_in_range(agreeing, 160, 240);
}

TEST(unsail_balances_each_look)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_TANGLE, 128, &original);
    specimen_lock(&original, NULL, "unsail", (kl_lock_params){.bits = 200}, 1, &locked);
    const kl_netlist *n = &locked.netlist;
    int balance[KL_KIND_COUNT][2] = {0}, unmatched = 0;
    for (size_t bit = 0; bit < 200; bit++) {
        const kl_net gate = key_gate(n, bit), *pins = kl_fanins(n, gate);
        const kl_kind before = n->gates.at[pins[pins[0] == n->keys.at[bit]]].kind;
        balance[before][n->gates.at[gate].kind == KL_XNOR] += locked.key[bit] ? 1 : -1;
    }
    for (kl_kind kind = KL_AND; kind <= KL_XNOR; kind++)
        unmatched += abs(balance[kind][0]) + abs(balance[kind][1]);
    assert_in_range(unmatched, 0, 20); /* chance gives about 35 */
}

TEST(no_dmux_key_leaves_a_gate_unread)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    kl_random random = kl_random_seeded(1);
    for (uint64_t seed = 0; seed < 20; seed++) {
        KL_LOCKED(locked);
        KL_NETLIST(unlocked);
        KL_NETLIST(restored);
        specimen_lock(&original, NULL, "dmux", (kl_lock_params){.bits = 80}, seed, &locked);
        assert_ok(kl_netlist_apply_key(&locked.netlist, locked.key, &restored, &err));
        for (size_t bit = 0; bit < 80; bit++)
            locked.key[bit] = kl_random_bit(&random);
        assert_ok(kl_netlist_apply_key(&locked.netlist, locked.key, &unlocked, &err));
        assert_int_equal(unlocked.order.count, restored.order.count);
    }
}

TEST(only_rd_cycle_keeps_loops_under_its_key)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    for (int real = 0; real < 2; real++) {
        KL_LOCKED(locked);
        specimen_lock(&original, NULL, real ? "rd-cycle" : "rnd-cycle",
                      (kl_lock_params){.bits = 20}, 1, &locked);
        kl_netlist *n = &locked.netlist;
        for (size_t bit = 0; bit < 20; bit++) {
            const kl_net mux = key_gate(n, bit);
            KL_DEFINE_GATE(n, mux, KL_BUF, kl_fanins(n, mux)[1 + locked.key[bit]]);
        }
        assert_ok(kl_netlist_finish(n, &err));
        assert_int_equal(n->feedback.count, real ? 5 : 0);
    }
}

static double wrong_key_distance(const kl_netlist *original, kl_place_scorer *scorer)
{
    double sum = 0;
    kl_random random = kl_random_seeded(7);
    for (uint64_t seed = 0; seed < 8; seed++) {
        KL_LOCKED(locked);
        specimen_lock(original, NULL, "xor", (kl_lock_params){.bits = 24, .scorer = scorer}, seed,
                      &locked);
        for (size_t bit = 0; bit < 24; bit++)
            locked.key[bit] = kl_random_bit(&random);
        sum += specimen_judge(original, &locked.netlist, locked.key).hamming_distance;
    }
    return sum / 8;
}

TEST(fault_impact_corrupts_nearer_half_the_outputs)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_TANGLE, 48, &original);
    assert_true(fabs(wrong_key_distance(&original, kl_score_fault_impact) - 0.5) + 0.05 <
                fabs(wrong_key_distance(&original, NULL) - 0.5));
}

/* Any flip in a long parity spoils its one output, which the lone gates beside it never touch. */
TEST(masking_crowds_the_sites_where_fault_impact_spreads_them)
{
    enum { LENGTH = 40, BITS = 12 };
    FILE *file = fopen(scratch_path("crowd.bench"), "w");
    assert_non_null(file);
    fprintf(file, "INPUT(p0)\nOUTPUT(p%d)\n", LENGTH);
    for (int i = 0; i < LENGTH; i++)
        fprintf(file, "INPUT(a%d)\nOUTPUT(y%d)\ny%d = NAND(a%d, p0)\np%d = XOR(p%d, a%d)\n", i, i,
                i, i, i + 1, i, i);
    fclose(file);
    const char *const placements[] = {"masking", "fault-impact"};
    for (size_t i = 0; i < KL_COUNT(placements); i++) {
        assert_int_equal(run_shell("keylens lock crowd.bench --scheme xor --bits %d --placement %s "
                                   "--seed 1 -o crowded.bench",
                                   BITS, placements[i])
                             .code,
                         0);
        const run_result r = run_shell("keylens predict crowded.bench --json | tr -d ' '");
        assert_contains(r.out, i ? "\"keyed_outputs\":12" : "\"keyed_outputs\":1.0,");
    }
}

/* Each XOR becomes an XNOR, so the same shape needs the opposite key. */
TEST(swapping_xor_for_xnor_complements_the_key)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = 32}, 1, &locked);
    for (size_t bit = 0; bit < 32; bit++) {
        kl_gate *gate = &locked.netlist.gates.at[key_gate(&locked.netlist, bit)];
        gate->kind = gate->kind == KL_XOR ? KL_XNOR : KL_XOR;
    }
    assert_int_equal(specimen_judge(&original, &locked.netlist, locked.key).equivalent, KL_NO);
    for (size_t bit = 0; bit < 32; bit++)
        locked.key[bit] ^= 1;
    assert_int_equal(specimen_judge(&original, &locked.netlist, locked.key).equivalent, KL_YES);
}

TEST(one_wrong_key_bit_can_make_every_pattern_wrong)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, 24, &original);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = 31}, 1, &locked);
    kl_netlist *n = &locked.netlist;
    const kl_net output = n->outputs.at[0], before = kl_netlist_detach(n, output);
    const kl_net last_key = kl_netlist_add_key(n);
    KL_DEFINE_GATE(n, output, KL_XOR, before, last_key);
    assert_ok(kl_netlist_finish(n, &err));
    uint8_t key[32] = {0};
    memcpy(key, locked.key, 31);
    assert_int_equal(specimen_judge(&original, n, key).equivalent, KL_YES);
    key[31] = 1;
    const kl_judgement judgement = specimen_judge(&original, n, key);
    assert_true(judgement.error_rate == 1);
    assert_true(fabs(judgement.hamming_distance * (double)n->outputs.count - 1) < 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(point_functions_err_on_as_many_patterns_as_their_papers_say),
        cmocka_unit_test(the_rows_of_cac_work_in_any_order),
        cmocka_unit_test(an_xor_gates_kind_says_nothing_of_its_bit),
        cmocka_unit_test(unsail_balances_each_look),
        cmocka_unit_test(no_dmux_key_leaves_a_gate_unread),
        cmocka_unit_test(only_rd_cycle_keeps_loops_under_its_key),
        cmocka_unit_test(masking_crowds_the_sites_where_fault_impact_spreads_them),
        cmocka_unit_test(fault_impact_corrupts_nearer_half_the_outputs),
        cmocka_unit_test(swapping_xor_for_xnor_complements_the_key),
        cmocka_unit_test(one_wrong_key_bit_can_make_every_pattern_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
