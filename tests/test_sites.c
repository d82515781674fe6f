#include <jansson.h>

#include "formats/formats.h"
#include "netlist/lower.h"
#include "sim/sim.h"
#include "sites/residue.h"
#include "sites/view.h"
#include "support/check.h"
#include "support/specimens.h"

#define PORTS "INPUT(a)\nINPUT(b)\nINPUT(c)\nINPUT(keyinput0)\nINPUT(keyinput1)\nOUTPUT(y)\n"

static void lift_text(const char *gates, kl_netlist *netlist, kl_sites *sites)
{
    const char *path = write_scratch("sites.bench", text_of(PORTS "%s", gates));
    assert_ok(kl_netlist_read(path, NULL, netlist, &err));
    assert_ok(kl_sites_lift(netlist, sites, &err));
}

/* Each site as its kind, then its options in the order of their lowest codes. */
static void assert_sites(const char *gates, const char *expected)
{
    KL_NETLIST(netlist);
    KL_SITES(sites);
    lift_text(gates, &netlist, &sites);
    const char *found = "";
    for (size_t i = 0; i < sites.sites.count; i++) {
        const kl_site *site = &sites.sites.at[i];
        found = text_of("%s%s%s", found, i ? "; " : "", kl_site_kind_name(site->kind));
        for (uint32_t k = 0; k < site->option_count; k++) {
            const kl_site_option *option = &kl_site_options(&sites, i)[k];
            if (site->kind == KL_SITE_GATE)
                found = text_of("%s %s", found, kl_kind_name(option->kind));
            else
                found = text_of("%s %s%s", found, option->inverted ? "!" : "",
                                kl_net_name(&netlist, option->net));
        }
    }
    assert_string_equal(found, expected);
}

TEST(key_gates_are_polarity_sites)
{
    assert_sites("y = XOR(keyinput0, a)", "polarity a !a");
    assert_sites("y = XNOR(a, keyinput0)", "polarity !a a");
    assert_sites("n = NOT(keyinput0)\ny = XOR(n, a)", "polarity !a a");
    assert_sites("t = XOR(keyinput0, a)\ny = XNOR(keyinput1, t)", "polarity a !a; polarity !t t");
    assert_sites("n = NAND(a, keyinput0)\np = NOT(keyinput0)\nq = NOT(a)\nr = NAND(p, q)\n"
                 "y = NAND(n, r)",
                 "polarity !a a");
}

TEST(a_multiplexer_may_be_spelled_in_any_way)
{
    assert_sites("y = MUX(keyinput0, a, b)", "wire a b");
    assert_sites("n = NOT(keyinput0)\np = AND(n, a)\nq = AND(keyinput0, b)\ny = OR(p, q)",
                 "wire a b");
    assert_sites("n = NOT(keyinput0)\np = NAND(n, a)\nq = NAND(keyinput0, b)\ny = NAND(p, q)",
                 "wire a b");
    assert_sites("n = NOT(keyinput0)\np = AND(n, a)\nq = AND(keyinput0, b)\ny = NOR(p, q)",
                 "wire !a !b");
    assert_sites("y = LUT 0xca (a, b, keyinput0)", "wire a b");
}

TEST(a_tree_with_missing_leaves_is_one_site)
{
    assert_sites("p = MUX(keyinput1, a, b)\nq = MUX(keyinput0, p, c)\nr = MUX(keyinput0, c, b)\n"
                 "y = AND(q, r)",
                 "wire a b");
    assert_sites("p = MUX(keyinput1, a, b)\nn = NOT(keyinput0)\nq = AND(n, p)\n"
                 "r = AND(keyinput0, c)\ny = OR(q, r)",
                 "wire a b; wire p c");
    assert_sites("p = MUX(keyinput0, a, b)\nq = MUX(keyinput1, p, c)\ny = MUX(keyinput0, q, q)",
                 "wire a b c");
}

TEST(gates_over_the_same_pins_are_a_gate_site)
{
    const char *forms = "p = NAND(a, b)\nq = NOR(b, a)\ny = MUX(keyinput0, p, q)\n";
    assert_sites(forms, "gate NAND NOR");
    assert_sites(text_of("%sOUTPUT(p)", forms), "wire p q");
    assert_sites("p = NAND(a, b)\nq = NOR(a, c)\ny = MUX(keyinput0, p, q)", "wire p q");
    assert_sites("p = LUT 0x7 (a, b)\nq = LUT 0x6 (a, b)\ny = MUX(keyinput0, p, q)",
                 "gate NAND XOR");
    assert_sites("p = NOT(a)\ny = MUX(keyinput0, a, p)", "gate BUF NOT");
}

TEST(cells_that_invert_or_lack_a_gate_still_make_a_gate_site)
{
    assert_sites("p = NAND(a, b)\nq = NOR(a, b)\nm = LUT 0x35 (p, q, keyinput0)\ny = NOT(m)",
                 "gate NAND NOR");
    assert_sites("m = LUT 0x35 (a, b, keyinput0)\ny = NOT(m)", "wire a b");
    assert_sites("OUTPUT(m)\nm = LUT 0x35 (a, b, keyinput0)\ny = NOT(m)", "wire !a !b");
    assert_sites(
        "s = XOR(a, b)\np = XNOR(s, c)\nt = NAND(c, b, a)\nq = NOT(t)\ny = MUX(keyinput0, p, q)",
        "gate XNOR AND");
    assert_sites("s = OR(a, b)\np = AND(s, c)\nq = NAND(a, b, c)\ny = MUX(keyinput0, p, q)",
                 "wire p q");
}

TEST(other_key_bits_stay_plain)
{
    assert_sites("y = AND(keyinput0, a)", "");
    assert_sites("y = MUX(a, keyinput0, keyinput1)", "");
    assert_sites("y = MUX(keyinput0, a, a)", "");
    assert_sites("OUTPUT(z)\ny = MUX(keyinput0, a, b)\nz = MUX(keyinput0, b, a)", "");
    assert_sites("OUTPUT(keyinput0)\ny = XOR(keyinput0, a)", "");
}

TEST(a_site_may_lie_on_a_loop)
{
    assert_sites("p = MUX(keyinput0, a, y)\ny = AND(p, b)", "wire a y");
    assert_sites(
        "n = NOT(keyinput0)\np = AND(n, a)\nq = AND(keyinput0, z)\ny = OR(p, q)\nz = OR(y, b)",
        "wire a z");
}

TEST(codes_of_one_option_are_equally_right)
{
    KL_NETLIST(netlist);
    KL_SITES(sites);
    lift_text("p = MUX(keyinput0, a, b)\nq = MUX(keyinput0, c, a)\ny = MUX(keyinput1, p, q)",
              &netlist, &sites);
    const uint8_t truth[] = {0, 0}, same[] = {1, 1}, wrong[] = {1, 0};
    assert_int_equal(kl_sites_precision(&sites, same, truth).right_of[KL_SITE_WIRE], 1);
    assert_int_equal(kl_sites_precision(&sites, wrong, truth).right, 0);
    assert_int_equal(kl_sites_precision(&sites, wrong, truth).total, 1);
}

static kl_view view_of(const char *gates, kl_netlist *netlist, kl_sites *sites)
{
    kl_view view;
    lift_text(gates, netlist, sites);
    assert_ok(kl_view_build(netlist, sites, &sites->pool, &view, &err));
    return view;
}

TEST(the_view_turns_a_wire_site_into_a_pin)
{
    KL_NETLIST(netlist);
    KL_SITES(sites);
    const kl_view view = view_of("w = MUX(keyinput0, a, b)\np = AND(w, c)\nq = OR(w, c)\n"
                                 "y = MUX(keyinput1, p, q)",
                                 &netlist, &sites);
    assert_int_equal(view.node_count, 4);
    const kl_view_node *gate = &view.nodes[3];
    assert_true(gate->output && gate->kind == KL_UNDRIVEN && gate->site == 1 && gate->width == 2);
    assert_int_equal(view.pins[0].site, 0);
    assert_int_equal(view.pins[1].source, 2);
    assert_int_equal(view.node_of_option[sites.sites.at[0].first_option + 1], 1);
}

TEST(a_shared_wire_site_gets_a_junction)
{
    KL_NETLIST(netlist);
    KL_SITES(sites);
    const kl_view view =
        view_of("w = MUX(keyinput0, a, b)\np = AND(w, c)\ny = XOR(w, p)", &netlist, &sites);
    const kl_view_node *junction = &view.nodes[view.node_of_site[0]];
    assert_true(junction->junction && junction->kind == KL_BUF && junction->width == 1);
    assert_int_equal(view.nodes[view.node_of_net[netlist.keys.at[1]]].kind, KL_KEY);
}

/* Simulates the whole netlist under `key`: each root must repeat the option that the key selects.
 */
static void assert_roots_follow_key(const kl_netlist *netlist, const kl_sites *sites,
                                    const uint8_t *key, kl_random *random)
{
    KL_AIG(aig);
    kl_aig_start(&aig, netlist->inputs.count);
    kl_lit *lits = KL_NEW(&aig.pool, kl_lit, netlist->gates.count);
    for (size_t i = 0; i < netlist->inputs.count; i++)
        lits[netlist->inputs.at[i]] = kl_source_lit(i);
    for (size_t i = 0; i < netlist->keys.count; i++)
        lits[netlist->keys.at[i]] = key[i];
    for (size_t i = 0; i < netlist->order.count; i++)
        lits[netlist->order.at[i]] = kl_logic_gate(&aig, netlist, netlist->order.at[i], lits);
    kl_block *values = KL_NEW(&aig.pool, kl_block, aig.nodes.count);
    kl_blocks_random(random, values, aig.nodes.count);
    kl_sim_nodes(&aig, values);
    for (size_t i = 0; i < sites->sites.count; i++) {
        const kl_site_option *option = &kl_site_options(sites, i)[kl_site_choice(sites, i, key)];
        const kl_block difference = kl_lit_value(values, lits[sites->sites.at[i].root]) ^
                                    kl_lit_value(values, lits[option->net] ^ option->inverted);
        assert_false(kl_block_any(&difference));
    }
}

static void check_random_choices(const kl_netlist *netlist, size_t bits, kl_random *random)
{
    KL_SITES(sites);
    assert_ok(kl_sites_lift(netlist, &sites, &err));
    assert_int_equal(sites.bits.count, bits);
    uint8_t *key = KL_NEW(&sites.pool, uint8_t, netlist->keys.count);
    for (int round = 0; round < 6; round++) {
        for (size_t i = 0; i < sites.sites.count; i++) {
            const uint32_t choice = kl_random_below(random, sites.sites.at[i].option_count);
            kl_site_choose(&sites, i, choice, key);
            assert_int_equal(kl_site_choice(&sites, i, key), choice);
        }
        assert_roots_follow_key(netlist, &sites, key, random);
    }
}

TEST(all_bits_of_our_locks_are_lifted_also_without_multiplexer_gates)
{
    static const char *const schemes[] = {"camo-gate", "camo-wire", "camo-unified", "xor", "mux"};
    kl_random random = kl_random_seeded(1);
    for (size_t scheme = 0; scheme < KL_COUNT(schemes); scheme++)
        for (specimen shape = 0; shape < SPECIMEN_COUNT; shape++) {
            KL_NETLIST(original);
            KL_LOCKED(locked);
            specimen_build(shape, 12, &original);
            specimen_lock(&original, NULL, schemes[scheme], (kl_lock_params){.scale = 0.4}, shape,
                          &locked);
            kl_netlist *netlist = &locked.netlist;
            check_random_choices(netlist, locked.added_bits, &random);

            kl_lowering lowering = {.netlist = netlist};
            for (kl_net net = 0; net < netlist->gates.count; net++)
                if (netlist->gates.at[net].kind == KL_MUX)
                    kl_lower_table(&lowering, net);
            assert_ok(kl_netlist_finish(netlist, &err));
            check_random_choices(netlist, locked.added_bits, &random);
        }
}

TEST(the_sites_are_those_that_the_outside_camouflager_made)
{
    const char *original = shared_path("data/mapped/b14.bench");
    const run_result made =
        run_shell("python3 -B %s %s --scheme unified --scale 30 -o outside.bench",
                  shared_path("tools/camouflage.py"), original);
    assert_int_equal(made.code, 0);
    KL_NETLIST(netlist);
    KL_SITES(sites);
    assert_ok(kl_netlist_read(scratch_path("outside.bench"), NULL, &netlist, &err));
    assert_ok(kl_sites_lift(&netlist, &sites, &err));
    json_auto_t *truth = json_load_file(scratch_path("outside.bench.truth.json"), 0, NULL);
    assert_int_equal(sites.sites.count, json_array_size(truth));
    for (size_t i = 0; i < json_array_size(truth); i++) {
        const json_t *made_site = json_array_get(truth, i),
                     *bits = json_object_get(made_site, "bits");
        const uint32_t index = sites.site_of_bit[json_integer_value(json_array_get(bits, 0))];
        assert_int_not_equal(index, KL_NONE);
        assert_int_equal(sites.sites.at[index].bit_count, json_array_size(bits));
        assert_string_equal(kl_site_kind_name(sites.sites.at[index].kind),
                            json_string_value(json_object_get(made_site, "kind")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(key_gates_are_polarity_sites),
        cmocka_unit_test(a_multiplexer_may_be_spelled_in_any_way),
        cmocka_unit_test(a_tree_with_missing_leaves_is_one_site),
        cmocka_unit_test(gates_over_the_same_pins_are_a_gate_site),
        cmocka_unit_test(cells_that_invert_or_lack_a_gate_still_make_a_gate_site),
        cmocka_unit_test(other_key_bits_stay_plain),
        cmocka_unit_test(a_site_may_lie_on_a_loop),
        cmocka_unit_test(codes_of_one_option_are_equally_right),
        cmocka_unit_test(the_view_turns_a_wire_site_into_a_pin),
        cmocka_unit_test(a_shared_wire_site_gets_a_junction),
        cmocka_unit_test(all_bits_of_our_locks_are_lifted_also_without_multiplexer_gates),
        cmocka_unit_test(the_sites_are_those_that_the_outside_camouflager_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
