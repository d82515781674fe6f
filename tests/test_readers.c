/* BENCH, BLIF, AIGER and Liberty, and what all formats share: key names and camouflaged cells. */
#include "formats/cells/builtin.h"
#include "support/netlists.h"

static void assert_reads_as(const char *name, const char *text, const kl_format_options *options,
                            const char *verilog)
{
    KL_NETLIST(netlist);
    KL_NETLIST(expected);
    assert_ok(parse_text(name, text, options, &netlist, &err));
    assert_ok(
        parse_text("expected.v", verilog, &(kl_format_options){.no_yosys = true}, &expected, &err));
    assert_same_circuit(&netlist, NULL, &expected, true);
}

#define OF_ABC(y) "module m(input a, b, c, output y); assign y = " y "; endmodule"
#define BENCH_ABC "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\n"
#define BLIF_ABC ".model m\n.inputs a b c\n.outputs y\n"

TEST(bench_dialects)
{
    static const char *const cases[][2] = {
        {BENCH_ABC "y = mux(a, b, c)", OF_ABC("a ? c : b")},
        {BENCH_ABC "y = LUT 0x2 ( a, b )", OF_ABC("a & !b")},
        {BENCH_ABC "y=XNOR(a,\n  b,n)#comment\nn = BUFF(c)", OF_ABC("~(a ^ b ^ c)")},
        {BENCH_ABC "t = vdd\ny = nor(gnd, n)\nn = And(t, a)", OF_ABC("!a")},
        {"\xef\xbb\xbfinput( a )\r\nINPUT(b, c)\r\rOutput(y)\r\n\r\n\ty = inv(a) \r\n",
         OF_ABC("!a")},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_reads_as("a.bench", cases[i][0], NULL, cases[i][1]);
}

TEST(blif_covers)
{
    static const char *const cases[][2] = {
        {BLIF_ABC ".names a b c y\n1-0 1\n-11 1\n.end", OF_ABC("a & !c | b & c")},
        {BLIF_ABC ".names a b \\\r\n y # off-set\r\n10 0\r\n.end", OF_ABC("!a | b")},
        {BLIF_ABC ".names y\n.end", OF_ABC("0")},
        {BLIF_ABC ".names y\n 1\n.end", OF_ABC("1")},
        {BLIF_ABC ".names a b c a b c a y\n1-0---- 0\n----00- 0\n.end",
         OF_ABC("!(a & !c | !b & !c)")},
        {BLIF_ABC ".names a b c a b c a y\n0-0---- 0\n.end", OF_ABC("a | c")},
        {BLIF_ABC ".names a b c a b c a y\n------- 0\n.end", OF_ABC("0")},
        {BLIF_ABC ".gate NOR2_X1 A1=a A2=n ZN=y\n.subckt s i=b o=n\n.end\n"
                  ".model s\n.inputs i\n.outputs o\n.conn i o\n.end",
         OF_ABC("!(a | b)")},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_reads_as("a.blif", cases[i][0], NULL, cases[i][1]);
}

TEST(the_format_is_found_without_a_suffix)
{
    static const char *const texts[] = {
        BENCH_ABC "y = NAND(a, b)", "# note\n" BLIF_ABC ".names a b y\n11 0\n.end",
        "// note\n" OF_ABC("~(a & b)"),
        "aag 4 3 0 1 1\r\n2\r\n4\r\n6\r\n9\r\n8 2 4\r\ni0 a\r\ni1 b\r\ni2 c\r\no0 y\r\n",
        "aig 4 3 0 1 1\n9\n\4\2i0 a\ni1 b\ni2 c\no0 y\nc\nanything"};
    for (size_t i = 0; i < KL_COUNT(texts); i++)
        assert_reads_as("/dev/stdin", texts[i], NULL, OF_ABC("~(a & b)"));
}

TEST(faults_are_refused_at_their_line)
{
    static const char *const cases[][3] = {
        {"f.bench", BENCH_ABC "y = AND(a, b)\ny = OR(a, b)",
         "f.bench:6: net 'y' has two drivers (the other is on line 5)"},
        {"f.bench", BENCH_ABC "y = AND(a, B)", "f.bench:5: net 'B' is used but nothing drives it"},
        {"f.bench", BENCH_ABC "y = DELAY(a)", "f.bench:5: unknown gate 'DELAY'"},
        {"f.bench", BENCH_ABC "y = NOT(a, b)", "NOT takes 1 input, not 2"},
        {"f.bench", BENCH_ABC "y = LUT 0x12 (a, b)", "too long for 2 inputs"},
        {"f.bench", BENCH_ABC "y = DFFRSE(a, b, gnd, gnd, gnd)", "must tie all pins"},
        {"f.bench", BENCH_ABC "y = AND(a,", "cut short"},
        {"f.bench", " \n", "the file is empty"},
        {"f.bench", "\xff\xfeI", "UTF-16"},
        {"f.blif", BLIF_ABC ".names a b y\n11 1\n00 0\n", "f.blif:6: the cover mixes"},
        {"f.blif", BLIF_ABC ".names a b y\n1 1\n", "f.blif:5: expected a row of 2"},
        {"f.blif", BLIF_ABC ".latch a y up b\n", "f.blif:4: expected .latch"},
        {"f.blif", BLIF_ABC ".subckt gone a=a y=y\n", "f.blif:4: 1 cell is undefined"},
        {"f.blif", BLIF_ABC ".start_kiss\n", "found '.start_kiss'"},
        {"f.blif", ".model m\n.inputs a\n.end\n", "has no outputs"},
        {"f.aag", "aag 2 1 0 1 0\n2\n4\n", "f.aag:3: literal 4 is used but never defined"},
        {"f.aag", "aag 1 1 0 1 0\n2\n9\n", "f.aag:3: literal 9 is past"},
        {"f.aag", "aag 2 2 0 1 0\n2\n2\n2\n",
         "f.aag:3: literal 2 is constant, inverted or already"},
        {"f.aag", "aag 2 2 0 1 0\n2\n4\n2\ni0 a\ni1 a\n",
         "f.aag:6: two inputs or latches are named 'a'"},
        {"f.aag", "aag 1 1 0 0 0 0 1\n2\n2\n", "constraints"},
        {"f.aig", "aig 3 2 0 1 1\n6\n\2", "cut short"},
        {"f.aig", "aig 3 2 0 1 1\n6\n\7\1", "damaged"},
        {"f.aig", "aig 99999999 99999999 0 1 0\n2\n", "more than the limit"},
    };
    KL_NETLIST(netlist);
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_refused(parse_text(cases[i][0], cases[i][1], NULL, &netlist, &err), cases[i][2]);
}

TEST(liberty_functions)
{
    static const char *const cases[][2] = {
        {"INV u(.A(a), .Y(y), .VDD(c));", OF_ABC("!a")},
        {"NAND2 u(a, b, y); FILL f();", OF_ABC("!(a & b)")},
        {"AOI21 u(y, a, b, c);", OF_ABC("!(a & b | c)")},
        {"MUXI u(.S(c), .B(b), .A(a), .Y(y));", OF_ABC("!(c ? a : b)")},
        {"ADD u(a, b, c, , y);", OF_ABC("a & b | c & (a ^ b)")},
    };
    const kl_format_options options = {.liberty = STRINGS(TINY_LIBRARY)};
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_reads_as("a.v",
                        text_of("module m(input a, b, c, output y); %s endmodule", cases[i][0]),
                        &options, cases[i][1]);
    KL_NETLIST(netlist);
    assert_refused(parse_text("a.v", "module m(input a, output y);\nTRI u(a, a, y); endmodule",
                              &options, &netlist, &err),
                   "a.v:2: cell 'TRI' cannot be read as logic: it has a three-state output");
}

TEST(a_faulty_library_is_refused_at_its_line)
{
    static const char *const cases[][2] = {
        {"library (l) {\n cell (C) {\n",
         "l.lib:3: expected a name or value but the file is cut short"},
        {"library (l) {\n cell (C) { area : big; } }", "l.lib:2: the area 'big' is not a number"},
        {"library (l) {\n date : \"open; }", "l.lib:2: a string is never closed"},
        {"module C; endmodule", "l.lib:1: expected ':' or '('"},
        {"library (l) { }", "no Liberty library with cells"},
        {"library (l) { cell (C) { pin (Y) { direction : output; function : \"Z\"; } } }",
         "its function \"Z\" is not logic"},
        {"library (l) { cell (C) { pin (Y) { direction : output; } } }",
         "no function for pin 'Y' of 'C'"},
    };
    KL_NETLIST(netlist);
    for (size_t i = 0; i < KL_COUNT(cases); i++) {
        const kl_format_options options = {.liberty = STRINGS(write_scratch("l.lib", cases[i][0]))};
        assert_refused(
            parse_text("a.v", "module m(output y); C u(y); endmodule", &options, &netlist, &err),
            cases[i][1]);
    }
}

/* A module with each of a library's cells, on shared inputs named as the pins. The ports are in
 * alphabetical order, as Yosys writes them. */
static const char *every_cell(const kl_library *library)
{
    const char *ports = "input A, B, C, D, E, R, S, T", *body = "";
    for (size_t i = 0; i < library->cells.count; i++) {
        const kl_cell *cell = &library->cells.at[i];
        assert_null(cell->problem);
        if (cell->stores && cell->controls[KL_CLOCK].kind == KL_UNDRIVEN)
            continue;
        ports = text_of("%s, output y%03zu", ports, i);
        body = text_of("%s\\%s u%zu(.%s(y%03zu)", body, cell->name, i, cell->stores ? "Q" : "Y", i);
        for (size_t pin = 0; pin + 1 < cell->pins.count; pin++)
            body = text_of("%s, .%s(%s)", body, cell->pins.at[pin].name, cell->pins.at[pin].name);
        body = text_of("%s);\n", body);
    }
    return text_of("module m(%s);\n%sendmodule\n", ports, body);
}

TEST(the_table_of_yosys_cells_agrees_with_yosys)
{
    KL_AUTO(kl_library_release) kl_library *library = kl_library_new();
    kl_library_add_yosys(library);
    write_scratch("cells.v", every_cell(library));
    assert_runs(
        "yosys -q -p 'read_verilog -icells cells.v; dffunmap; techmap -map +/simcells.v t:$_MUX4_; "
        "write_verilog expressions.v'");
    assert_reads_as("cells.v", read_whole(scratch_path("cells.v")), NULL,
                    read_whole(scratch_path("expressions.v")));
}

TEST(the_nangate_table_unlocks_a_published_netlist)
{
    assert_runs("keylens convert %s -o cells.blif && keylens convert %s -o assigns.blif",
                shared_path("data/quirks/c432_caslock_cells.v"),
                shared_path("data/quirks/c432_caslock_assign.v"));
    assert_abc_proves("cells.blif", "assigns.blif");
}

static const char *keys_among(const char *inputs, kl_format_options options)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("k.v", text_of("module m(%s, output y); assign y = 0; endmodule", inputs),
                         &options, &netlist, &err));
    const char *names = "";
    for (size_t i = 0; i < netlist.keys.count; i++)
        names = text_of("%s %s", names, kl_net_name(&netlist, netlist.keys.at[i]));
    return names;
}

TEST(key_inputs_are_found_by_name_in_declared_order)
{
    const kl_format_options plain = {0}, locked = {.expect_key = true};
    assert_string_equal(keys_among("input KEY, KEYINPUT1, keyinput_0", locked),
                        " KEYINPUT1 keyinput_0");
    assert_string_equal(keys_among("input [1:0] keyinput, key", locked),
                        " keyinput[1] keyinput[0]");
    assert_string_equal(keys_among("input [0:1] key, input keyboard, key_ready", locked),
                        " key[0] key[1]");
    assert_string_equal(keys_among("input [0:1] key", plain), "");
    assert_string_equal(
        keys_among("input k1, keyinput0, a", (kl_format_options){.key_prefix = "k1"}), " k1");
    write_scratch(
        "k.bench",
        "INPUT(keyinput3)\nINPUT(keyinput2)\nINPUT(keyinput1)\nINPUT(keyinput7)\nOUTPUT(gnd)");
    assert_contains(run_shell("keylens info k.bench").err,
                    "4 key inputs, in this order: keyinput3 to keyinput1, keyinput7");
}

TEST(a_camouflaged_cell_is_each_candidate_under_some_key)
{
    static const char *const files[][2] = {
        {"c.bench", BENCH_ABC "y = CAMO(a, b)"},
        {"c.blif", BLIF_ABC ".subckt CAMO A=a B=b Y=y\n.end"},
        {"c.v", "module m(input a, b, c, output y); CAMO u(y, a, b); endmodule"},
        {"c.v", "module m(input a, b, c, output y); CAMO u(a, b, y); endmodule\n"
                "module CAMO(input p, q, output r); endmodule"},
    };
    static const char *const functions[] = {OF_ABC("~(a & b)"), OF_ABC("~(a | b)"), OF_ABC("a ^ b"),
                                            OF_ABC("~(a & b)")};
    const kl_format_options options = {.camo = STRINGS("CAMO=NAND,nor, XOR")};
    KL_NETLIST(netlist);
    KL_NETLIST(expected);
    for (size_t i = 0; i < KL_COUNT(files); i++) {
        assert_ok(parse_text(files[i][0], files[i][1], &options, &netlist, &err));
        for (uint8_t code = 0; code < 4; code++) {
            assert_ok(parse_text("e.v", functions[code], NULL, &expected, &err));
            assert_same_circuit(&netlist, (uint8_t[]){code & 1, code >> 1}, &expected, true);
        }
    }
    write_scratch("c.bench", files[0][1]);
    assert_contains(assert_runs("keylens info c.bench --camo CAMO=NAND,NOR,XOR"),
                    "sites       1\n");

    static const char *const faults[][2] = {
        {"CAMO=NAND", "two or more gates"},
        {"CAMO=AND,MUX", "'MUX' is none of"},
        {"CAMO=OR,or", "listed twice"},
        {"CAMO=NOT,BUF", "c.bench:5: camouflaged cell 'CAMO' has 2 inputs"}};
    for (size_t i = 0; i < KL_COUNT(faults); i++)
        assert_refused(parse_text("c.bench", files[0][1],
                                  &(kl_format_options){.camo = STRINGS(faults[i][0])}, &netlist,
                                  &err),
                       faults[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bench_dialects),
        cmocka_unit_test(blif_covers),
        cmocka_unit_test(the_format_is_found_without_a_suffix),
        cmocka_unit_test(faults_are_refused_at_their_line),
        cmocka_unit_test(liberty_functions),
        cmocka_unit_test(a_faulty_library_is_refused_at_its_line),
        cmocka_unit_test(the_table_of_yosys_cells_agrees_with_yosys),
        cmocka_unit_test(the_nangate_table_unlocks_a_published_netlist),
        cmocka_unit_test(key_inputs_are_found_by_name_in_declared_order),
        cmocka_unit_test(a_camouflaged_cell_is_each_candidate_under_some_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
