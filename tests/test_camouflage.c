/* What is particular to camouflage. The tests common to all locks prove its keys. */
#include <math.h>

#include "formats/formats.h"
#include "sites/view.h"
#include "support/check.h"
#include "support/specimens.h"

typedef struct {
    kl_netlist original;
    kl_locked locked;
    kl_sites sites;
    kl_view view;
} camouflaged;

static void release(camouflaged *c)
{
    kl_sites_free(&c->sites);
    kl_locked_free(&c->locked);
    kl_netlist_free(&c->original);
}

#define CAMOUFLAGED(name) KL_AUTO(release) camouflaged name = {0}

static void hide(camouflaged *c, const char *scheme, kl_lock_params params, uint64_t seed)
{
    specimen_lock(&c->original, NULL, scheme, params, seed, &c->locked);
    assert_ok(kl_sites_lift(&c->locked.netlist, &c->sites, &err));
    assert_ok(kl_view_build(&c->locked.netlist, &c->sites, &c->sites.pool, &c->view, &err));
}

static void read_text(const char *text, kl_netlist *netlist)
{
    assert_ok(kl_netlist_read(write_scratch("plain.bench", text), NULL, netlist, &err));
}

/* Each gate reads the two before it. */
static void build_chain(size_t gates, kl_kind kind, size_t width, kl_netlist *netlist)
{
    read_text("INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\ny = BUFF(c)\n", netlist);
    kl_net last[2] = {kl_netlist_find(netlist, "b"), kl_netlist_find(netlist, "a")};
    for (size_t i = 0; i < gates; i++) {
        const kl_net next = kl_netlist_add(netlist, kind, last, width);
        last[1] = last[0];
        last[0] = next;
    }
    KL_DEFINE_GATE(netlist, kl_netlist_find(netlist, "y"), KL_AND, last[0], last[1],
                   kl_netlist_find(netlist, "c"));
    assert_ok(kl_netlist_finish(netlist, &err));
}

static bool is_tie(const camouflaged *c, const kl_site_option *option)
{
    return c->locked.netlist.gates.at[option->net].width == 0 &&
           kl_is_gate(c->locked.netlist.gates.at[option->net].kind);
}

TEST(gates_of_any_width_hide_among_six_kinds)
{
    CAMOUFLAGED(c);
    build_chain(9, KL_NOR, 2, &c.original);
    hide(&c, "camo-gate", (kl_lock_params){.scale = 1}, 1);
    assert_int_equal(c.sites.sites.count, 10);
    for (size_t i = 0; i < 10; i++) {
        const uint32_t choice = kl_site_choice(&c.sites, i, c.locked.key);
        assert_int_equal(c.sites.sites.at[i].option_count, 6);
        assert_int_equal(c.sites.sites.at[i].pin_count, i < 9 ? 2 : 3);
        assert_int_equal(kl_site_options(&c.sites, i)[choice].kind, i < 9 ? KL_NOR : KL_AND);
    }
}

TEST(a_chosen_set_hides_only_its_own_kinds)
{
    CAMOUFLAGED(c);
    const uint32_t kinds = 1 << KL_NAND | 1 << KL_NOR | 1 << KL_XOR;
    build_chain(9, KL_NOR, 2, &c.original);
    hide(&c, "camo-gate", (kl_lock_params){.scale = 1, .gate_kinds = kinds}, 1);
    assert_int_equal(c.sites.sites.count, 9);
    assert_int_equal(c.sites.options.count, 27);
    for (size_t k = 0; k < c.sites.options.count; k++)
        assert_true(kinds >> c.sites.options.at[k].kind & 1);
}

TEST(each_pin_gets_both_ties_and_its_decoys_without_a_loop)
{
    for (unsigned dummies = 3; dummies <= 6; dummies++) {
        CAMOUFLAGED(c);
        specimen_build(SPECIMEN_ADDER, 64, &c.original);
        hide(&c, "camo-wire",
             (kl_lock_params){.scale = 0.5, .options = dummies, .near = dummies % 2}, dummies);
        assert_int_equal(c.locked.netlist.feedback.count, 0);
        for (size_t i = 0; i < c.sites.sites.count; i++) {
            const kl_view_node *gate = &c.view.nodes[c.view.node_of_site[i]];
            for (uint32_t pin = 0; pin < gate->width; pin++)
                assert_int_not_equal(c.view.pins[gate->first_pin + pin].site, KL_NONE);
            size_t ties = 0;
            for (uint32_t k = 0; k < c.sites.sites.at[i].option_count; k++)
                ties += is_tie(&c, &kl_site_options(&c.sites, i)[k]);
            assert_int_equal(ties, 2);
            assert_int_equal(c.sites.sites.at[i].option_count, dummies + 1);
        }
    }
}

TEST(nearby_decoys_lie_within_four_hops)
{
    for (int near = 0; near < 2; near++) {
        CAMOUFLAGED(c);
        build_chain(300, KL_NAND, 2, &c.original);
        hide(&c, "camo-wire", (kl_lock_params){.scale = 0.5, .near = near}, 1);
        uint32_t farthest = 0; /* the view lists the chain in order, and a hop spans two gates */
        for (size_t i = 0; i < c.sites.sites.count; i++)
            for (uint32_t k = 0; k < c.sites.sites.at[i].option_count; k++) {
                const uint32_t option = c.sites.sites.at[i].first_option + k;
                if (c.locked.netlist.gates.at[c.sites.options.at[option].net].width > 0)
                    farthest =
                        KL_MAX(farthest, c.view.node_of_site[i] - c.view.node_of_option[option]);
            }
        assert_true(near ? farthest <= 8 + 2 : farthest > 100);
    }
}

TEST(about_half_of_the_inverters_become_tied_gates)
{
    CAMOUFLAGED(c);
    build_chain(400, KL_NOT, 1, &c.original);
    hide(&c, "camo-wire", (kl_lock_params){.scale = 1}, 1);
    size_t tied = 0;
    for (size_t i = 0; i < c.sites.sites.count; i++)
        tied +=
            is_tie(&c, &kl_site_options(&c.sites, i)[kl_site_choice(&c.sites, i, c.locked.key)]);
    assert_in_range(tied, 160, 240);
}

TEST(neither_codes_nor_key_order_betray_the_answer)
{
    CAMOUFLAGED(c);
    build_chain(1000, KL_NOR, 2, &c.original);
    hide(&c, "camo-unified", (kl_lock_params){.scale = 1}, 1);
    size_t ones = 0, adjacent = 0, gates = 0, doubled = 0;
    for (size_t bit = 0; bit < c.locked.added_bits; bit++) {
        ones += c.locked.key[bit];
        adjacent += bit > 0 && c.sites.site_of_bit[bit] == c.sites.site_of_bit[bit - 1];
    }
    for (size_t i = 0; i < c.sites.sites.count; i++) {
        const kl_site *site = &c.sites.sites.at[i];
        size_t codes = 0;
        for (uint32_t code = 0; code < 1U << site->bit_count; code++)
            codes += c.sites.option_of_code.at[site->first_code + code] ==
                     kl_site_choice(&c.sites, i, c.locked.key);
        gates += site->kind == KL_SITE_GATE;
        doubled += site->kind == KL_SITE_GATE && codes == 2;
    }
    assert_true(fabs((double)ones / (double)c.locked.added_bits - 0.5) < 0.03);
    assert_true(fabs((double)doubled / (double)gates - 1.0 / 3) < 0.06);
    assert_in_range(adjacent, 0, 10);
}

TEST(a_key_has_exactly_the_bits_asked_for)
{
    static const char *const schemes[] = {"camo-gate", "camo-wire", "camo-unified"};
    for (size_t scheme = 0; scheme < KL_COUNT(schemes); scheme++)
        for (size_t bits = 1; bits <= 16; bits++) {
            CAMOUFLAGED(c);
            specimen_build(SPECIMEN_TANGLE, 8, &c.original);
            hide(&c, schemes[scheme], (kl_lock_params){.bits = bits}, bits);
            assert_int_equal(c.sites.bits.count, bits);
        }
}

static void assert_no_lock(const char *text, const char *scheme, kl_lock_params params,
                           const char *cause)
{
    CAMOUFLAGED(c);
    read_text(text, &c.original);
    kl_random random = kl_random_seeded(1);
    const kl_budget budget = kl_budget_of(INFINITY, 1);
    assert_refused(kl_lock_draft(kl_lock_find(scheme), &c.original, NULL, &params, &random, &budget,
                                 &c.locked, &err),
                   cause);
}

TEST(what_cannot_be_hidden_is_refused)
{
    const char *gate = "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = AND(a, b)\n";
    assert_no_lock(gate, "camo-gate", (kl_lock_params){.gate_kinds = 1 << KL_AND},
                   "no gate can be hidden");
    assert_no_lock(gate, "camo-gate", (kl_lock_params){.gate_kinds = 1 << KL_MUX}, "can only be");
    assert_no_lock(gate, "camo-gate", (kl_lock_params){.bits = 4}, " 3 ");
    assert_no_lock(gate, "camo-wire", (kl_lock_params){.options = 7}, "3 to 6");
    assert_no_lock("INPUT(a)\nOUTPUT(y)\ny = AND(a, z)\nz = OR(a, y)\n", "camo-wire",
                   (kl_lock_params){0}, "loop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gates_of_any_width_hide_among_six_kinds),
        cmocka_unit_test(a_chosen_set_hides_only_its_own_kinds),
        cmocka_unit_test(each_pin_gets_both_ties_and_its_decoys_without_a_loop),
        cmocka_unit_test(nearby_decoys_lie_within_four_hops),
        cmocka_unit_test(about_half_of_the_inverters_become_tied_gates),
        cmocka_unit_test(neither_codes_nor_key_order_betray_the_answer),
        cmocka_unit_test(a_key_has_exactly_the_bits_asked_for),
        cmocka_unit_test(what_cannot_be_hidden_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
