#include <string.h>

#include "formats/formats.h"
#include "learn/titan.h"
#include "support/check.h"

static bool evaluate(kl_kind kind, unsigned ones, unsigned width)
{
    const kl_kind plain = (kl_kind)(kind - kl_is_inverting(kind));
    const bool value = plain == KL_CONST0   ? 0
                       : plain == KL_CONST1 ? 1
                       : plain == KL_AND    ? ones == width
                       : plain == KL_OR     ? ones > 0
                                            : ones % 2;
    return value != kl_is_inverting(kind);
}

TEST(tied_kinds_compute_what_the_tied_gate_does)
{
    for (kl_kind kind = KL_BUF; kind <= KL_XNOR; kind++)
        for (unsigned code = 1; code < 4 * 4 * 4; code++) {
            const kl_tied_pins pins = {code % 4, {code / 4 % 4, code / 16}};
            const unsigned width = pins.free_pins + pins.ties[0] + pins.ties[1];
            for (unsigned ones = 0; ones <= pins.free_pins && (kind > KL_NOT || width == 1); ones++)
                assert_int_equal(evaluate(kl_tied_kind(kind, pins), ones, pins.free_pins),
                                 evaluate(kind, ones + pins.ties[1], width));
        }
}

/* a, b -> p -> q -> [h] -> y, where h also reads c. The pins of g, which feeds z, are hidden. */
static const char circuit[] = "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\nOUTPUT(z)\n"
                              "INPUT(keyinput0)\nINPUT(keyinput1)\nINPUT(keyinput2)\n"
                              "p = AND(a, b)\nq = NOT(p)\nh0 = NOR(q, c)\nh1 = XOR(q, c)\n"
                              "h = MUX(keyinput0, h0, h1)\ny = BUF(h)\none = vdd\n"
                              "g0 = MUX(keyinput1, p, c)\ng1 = MUX(keyinput2, b, one)\n"
                              "g = NAND(g0, g1)\nz = NOT(g)\n";

typedef struct {
    kl_pool pool;
    kl_netlist netlist;
    kl_sites sites;
    kl_view view;
    kl_circuit_graph graph;
    kl_extractor extractor;
    kl_graphs graphs;
} fixture;

static void fixture_open(fixture *f)
{
    assert_ok(kl_netlist_read(write_scratch("small.bench", circuit), NULL, &f->netlist, &err));
    assert_ok(kl_sites_lift(&f->netlist, &f->sites, &err));
    assert_ok(kl_view_build(&f->netlist, &f->sites, &f->pool, &f->view, &err));
    f->graph = kl_circuit_graph_build(&f->view, NULL, &f->pool);
}

static void fixture_free(fixture *f)
{
    kl_netlist_free(&f->netlist);
    kl_sites_free(&f->sites);
    kl_pool_free(&f->pool);
    kl_pool_free(&f->extractor.pool);
    kl_pool_free(&f->graphs.pool);
}

static uint32_t node(const fixture *f, const char *name)
{
    return f->view.node_of_net[kl_netlist_find(&f->netlist, name)];
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Each vertex as `type/degree:labels`, sorted. */
static const char *describe(fixture *f, kl_query query, unsigned hops)
{
    static const char *const types[] = {"0",   "1",   "buf",  "not", "and", "nand", "or",
                                        "nor", "xor", "xnor", "?",   "in",  "out",  "other"};
    const bool wires = query.links > 0;
    query.graph = &f->graph;
    kl_graphs_clear(&f->graphs);
    kl_subgraph_add(&f->extractor, query, hops, &f->graphs);
    const kl_ids *ends = &f->graphs.neighbours.ends;
    char *words[32];
    for (size_t v = 0; v < ends->count; v++) {
        const uint64_t bits = f->graphs.features.at[v];
        words[v] =
            text_of("%s/%u:", types[__builtin_ctzll(bits)], ends->at[v] - kl_list_start(ends, v));
        for (int i = 0; i < 44; i++)
            if (bits >> KL_COUNT(types) >> i & 1)
                words[v] = wires   ? text_of("%s%x", words[v], i % 11)
                           : i < 9 ? text_of("%s%+d", words[v], i - 4)
                                   : text_of("%sw", words[v]);
    }
    qsort(words, ends->count, sizeof *words, by_text);
    const char *all = "";
    for (size_t v = 0; v < ends->count; v++)
        all = text_of("%s%s%s", all, v ? " " : "", words[v]);
    return all;
}

TEST(a_gate_gets_signed_distances_and_its_arity)
{
    KL_AUTO(fixture_free) fixture f = {0};
    fixture_open(&f);
    assert_string_equal(describe(&f, (kl_query){.gate = node(&f, "h")}, 2),
                        "?/3:+0w and/1:-2w buf/2:+1w in/1:-1w not/2:-1w out/1:+2w");
    assert_string_equal(describe(&f, (kl_query){.gate = node(&f, "q"), .masked = true}, 1),
                        "?/1:+1 ?/2:+0 and/1:-1");
}

TEST(wires_get_a_distance_to_each_target_and_ties_change_the_gate)
{
    KL_AUTO(fixture_free) fixture f = {0};
    fixture_open(&f);
    const uint32_t g = node(&f, "g"), p = node(&f, "p");
    assert_string_equal(describe(&f, (kl_query){NULL, g, 2, .drivers = {p, node(&f, "b")}}, 1),
                        "and/3:000 in/1:000 in/1:a12 nand/1:000 not/1:1aa not/1:a12");
    assert_string_equal(describe(&f, (kl_query){NULL, g, 2, .drivers = {node(&f, "one"), p}}, 1),
                        "and/3:00 in/1:a1 in/1:a1 not/1:00 not/1:1a not/1:a1");
}

TEST(a_visible_wire_does_not_give_itself_away)
{
    KL_AUTO(fixture_free) fixture f = {0};
    fixture_open(&f);
    const uint32_t q = node(&f, "q"), p = node(&f, "p");
    assert_string_equal(describe(&f, (kl_query){NULL, q, 1, .drivers = {p}}, 1),
                        "?/1:1a and/2:00 in/1:a1 in/1:a1 not/1:00");
    assert_string_equal(describe(&f, (kl_query){NULL, q, 1, {node(&f, "a")}, .withheld = 1 + p}, 1),
                        "?/1:1a and/1:a1 in/1:00 not/1:00");
}

TEST(a_key_selects_the_combination_of_its_drivers)
{
    KL_AUTO(fixture_free) fixture f = {0};
    fixture_open(&f);
    assert_int_equal(kl_links_find(&f.sites, &f.view, &f.graph, 1, &f.pool).groups.count, 2);
    const kl_links links = kl_links_find(&f.sites, &f.view, &f.graph, 3, &f.pool);
    assert_int_equal(links.groups.count, 1);
    assert_int_equal(links.groups.at->combinations, 4);
    for (uint8_t code = 0; code < 4; code++) {
        const uint8_t key[] = {0, code % 2, code / 2};
        const kl_query query = kl_links_query(&links, links.groups.at,
                                              kl_links_selected(&links, links.groups.at, key));
        assert_int_equal(query.drivers[0], node(&f, key[1] ? "c" : "p"));
        assert_int_equal(query.drivers[1], node(&f, key[2] ? "one" : "b"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tied_kinds_compute_what_the_tied_gate_does),
        cmocka_unit_test(a_gate_gets_signed_distances_and_its_arity),
        cmocka_unit_test(wires_get_a_distance_to_each_target_and_ties_change_the_gate),
        cmocka_unit_test(a_visible_wire_does_not_give_itself_away),
        cmocka_unit_test(a_key_selects_the_combination_of_its_drivers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
