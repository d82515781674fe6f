/* What turns one netlist into another: keys, scrubbing, lowering, areas and ABC. */
#include "netlist/area.h"
#include "netlist/graph.h"
#include "netlist/lower.h"
#include "netlist/scrub.h"
#include "netlist/simplify.h"
#include "support/netlists.h"
#include "synth/abc.h"

TEST(a_key_leaves_no_buffer_constant_or_dead_gate)
{
    kl_random random = kl_random_seeded(1);
    for (int round = 0; round < 60; round++) {
        KL_NETLIST(locked);
        KL_NETLIST(unlocked);
        const uint8_t key[] = {round & 1, round >> 1 & 1, round >> 2 & 1};
        draw_netlist(&random, KL_COUNT(key), round % 3, &locked);
        assert_ok(kl_netlist_apply_key(&locked, key, &unlocked, &err));
        assert_same_circuit(&locked, key, &unlocked, true);
        for (kl_net net = 0; net < unlocked.gates.count; net++) {
            assert_int_not_equal(unlocked.gates.at[net].kind, KL_BUF);
            for (uint32_t pin = 0; pin < unlocked.gates.at[net].width; pin++)
                assert_false(kl_is_gate(unlocked.gates.at[kl_fanins(&unlocked, net)[pin]].kind) &&
                             !unlocked.gates.at[kl_fanins(&unlocked, net)[pin]].width);
        }
        if (!unlocked.flops.count)
            assert_int_equal(kl_netlist_gate_count(&unlocked), unlocked.order.count);
    }
}

static const char looped[] = "INPUT(a)\nINPUT(b)\nINPUT(keyinput0)\nINPUT(keyinput1)\nOUTPUT(y)\n"
                             "m = MUX(keyinput0, a, y)\ng = AND(m, b)\n"
                             "u = MUX(keyinput1, b, y)\nt = XOR(g, u)\ny = XNOR(t, u)\n";

TEST(a_key_opens_loops_even_those_that_cancel)
{
    KL_NETLIST(locked);
    KL_NETLIST(expected);
    assert_ok(parse_text("loop.bench", looped, NULL, &locked, &err));
    assert_ok(parse_text("nand.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = NAND(a, b)", NULL,
                         &expected, &err));
    for (uint8_t code = 0; code < 4; code++) {
        KL_NETLIST(unlocked);
        assert_ok(kl_netlist_apply_key(&locked, (uint8_t[]){code & 1, code >> 1}, &unlocked, &err));
        assert_int_equal(unlocked.feedback.count > 0, code & 1);
        if (!unlocked.feedback.count)
            assert_same_circuit(&expected, NULL, &unlocked, true);
    }
}

TEST(scrubbing_keeps_the_circuit_and_hides_the_rest)
{
    kl_random random = kl_random_seeded(2);
    for (int round = 0; round < 20; round++) {
        KL_NETLIST(netlist);
        KL_NETLIST(scrubbed);
        draw_netlist(&random, 2, 4, &netlist);
        assert_ok(kl_netlist_scrub(&netlist, &random, &scrubbed, &err));
        assert_same_circuit(&netlist, NULL, &scrubbed, true);
        for (uint32_t name = 0; name < scrubbed.names.texts.count; name++)
            assert_int_not_equal(*kl_names_text(&scrubbed.names, name), 'n');
    }
}

TEST(lowering_keeps_each_function)
{
    kl_random random = kl_random_seeded(3);
    for (int round = 0; round < 20; round++) {
        KL_NETLIST(netlist);
        KL_NETLIST(lowered);
        draw_netlist(&random, 0, 0, &netlist);
        assert_ok(kl_netlist_copy(&netlist, &lowered, &err));
        kl_lowering lowering = {.netlist = &lowered};
        for (kl_net net = 0; net < lowered.gates.count; net++) {
            if (lowered.gates.at[net].kind >= KL_MUX)
                kl_lower_table(&lowering, net);
            kl_lower_wide(&lowering, net, 2);
            assert_true(lowered.gates.at[net].kind <= KL_XNOR && lowered.gates.at[net].width <= 2);
        }
        assert_ok(kl_netlist_finish(&lowered, &err));
        assert_same_circuit(&netlist, NULL, &lowered, true);
    }
}

TEST(area_follows_the_stated_rule_or_the_library)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("a.bench",
                         "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\nn = NOT(a)\nw = NAND(a, b, c)\n"
                         "x = XOR(n, w)\nt = LUT 0x07 (a, b, c)\ny = MUX(x, t, c)\n",
                         NULL, &netlist, &err));
    assert_float_equal(kl_netlist_area(&netlist), 2 + 2 * 3 + 6 + (4 + 3) + 6, 0);
    const kl_format_options options = {.liberty = STRINGS(TINY_LIBRARY)};
    assert_ok(
        parse_text("a.v",
                   "module m(input a, b, c, output q, co, y, z); ADD u(a, b, c, s, co);"
                   "FF f(.CK(a), .D(s), .Q(q), .QN(n)); INVBIG i(n, y); and (z, a, b); endmodule",
                   &options, &netlist, &err));
    assert_float_equal(kl_netlist_area(&netlist), 9 + 10 + 4 + (2 + 1), 0);
}

TEST(abc_rebuilds_the_logic_between_the_same_ports)
{
    kl_random random = kl_random_seeded(4);
    const kl_budget budget = kl_budget_of(120, 1);
    for (kl_gate_set gates = KL_GATES_TITAN; gates <= KL_GATES_RICH; gates++) {
        KL_NETLIST(netlist);
        KL_NETLIST(mapped);
        draw_netlist(&random, 2, 4, &netlist);
        assert_ok(kl_abc_run(&netlist, &(kl_abc_params){.gates = gates}, &budget, &mapped, &err));
        assert_same_circuit(&netlist, NULL, &mapped, true);
        uint32_t widest = 0;
        for (size_t i = 0; i < mapped.order.count; i++)
            widest = KL_MAX(widest, mapped.gates.at[mapped.order.at[i]].width);
        assert_int_equal(widest > 2, gates == KL_GATES_RICH);
    }
}

TEST(abc_keeps_loops_and_reports_a_bad_recipe)
{
    const kl_budget budget = kl_budget_of(120, 1);
    KL_NETLIST(locked);
    KL_NETLIST(mapped);
    KL_NETLIST(before);
    KL_NETLIST(after);
    assert_ok(parse_text("loop.bench", looped, NULL, &locked, &err));
    assert_ok(kl_abc_run(&locked, &(kl_abc_params){.recipe = "strash"}, &budget, &mapped, &err));
    assert_true(mapped.feedback.count);
    assert_ok(kl_netlist_apply_key(&locked, (uint8_t[]){0, 0}, &before, &err));
    assert_ok(kl_netlist_apply_key(&mapped, (uint8_t[]){0, 0}, &after, &err));
    assert_same_circuit(&before, NULL, &after, true);

    kl_error err;
    kl_netlist_free(&mapped);
    assert_int_equal(
        kl_abc_run(&locked, &(kl_abc_params){"nonsense", .mapping = "map"}, &budget, &mapped, &err),
        KL_INTERNAL);
    assert_contains(err.message, "nonsense");
}

TEST(abc_maps_onto_the_netlists_own_cells)
{
    const kl_budget budget = kl_budget_of(120, 1);
    const kl_format_options options = {.liberty = STRINGS(TINY_LIBRARY)};
    KL_NETLIST(netlist);
    KL_NETLIST(mapped);
    assert_ok(
        parse_text("a.v",
                   "module m(input a, b, c, k, output q, y, z); assign y = ~(a & b | c), z = a;"
                   "FFSCAN f(.CK(k), .D(a ^ q), .SE(b), .SI(c), .RN(a), .Q(q)); endmodule",
                   &options, &netlist, &err));
    assert_ok(
        kl_abc_run(&netlist, &(kl_abc_params){.gates = KL_GATES_LIBRARY}, &budget, &mapped, &err));
    assert_same_circuit(&netlist, NULL, &mapped, true);
    assert_ok(kl_netlist_write(&mapped, NULL, scratch_path("mapped.v"), &err));
    assert_contains(read_whole(scratch_path("mapped.v")), "AOI21 ");
    assert_contains(read_whole(scratch_path("mapped.v")), "FFSCAN f (.CK(k), ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_leaves_no_buffer_constant_or_dead_gate),
        cmocka_unit_test(a_key_opens_loops_even_those_that_cancel),
        cmocka_unit_test(scrubbing_keeps_the_circuit_and_hides_the_rest),
        cmocka_unit_test(lowering_keeps_each_function),
        cmocka_unit_test(area_follows_the_stated_rule_or_the_library),
        cmocka_unit_test(abc_rebuilds_the_logic_between_the_same_ports),
        cmocka_unit_test(abc_keeps_loops_and_reports_a_bad_recipe),
        cmocka_unit_test(abc_maps_onto_the_netlists_own_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
