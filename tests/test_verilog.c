#include <string.h>

#include "netlist/graph.h"
#include "support/netlists.h"

/* Yosys reads the same text, and ABC proves the two readings equivalent. */
static void assert_yosys_agrees(const char *text)
{
    KL_NETLIST(netlist);
    const kl_format_options options = {.no_yosys = true};
    assert_ok(kl_netlist_read(write_scratch("peer.v", text), &options, &netlist, &err));
    assert_ok(kl_netlist_write(&netlist, NULL, scratch_path("ours.blif"), &err));
    assert_runs("yosys -q -p 'read_verilog peer.v; hierarchy -auto-top; proc; flatten; techmap; "
                "dffunmap; opt_clean; write_blif theirs.blif'");
    assert_abc_proves("ours.blif", "theirs.blif");
}

static const char *draw_expression(kl_random *random, int depth)
{
    static const char *const leaves[] = {"a",    "b",    "c",    "a[2]", "b[1:2]", "a[3:1]",
                                         "1'b1", "2'd2", "4'hA", "3'o5", "\\c "};
    static const char *const unary[] = {"~", "!", "&", "|", "^", "~&", "~|", "~^"};
    static const char *const binary[] = {"&", "|", "^", "~^", "^~", "&&", "||", "==", "!="};
    const uint32_t shape = depth ? kl_random_below(random, 8) : 0;
    if (!shape)
        return leaves[kl_random_below(random, KL_COUNT(leaves))];
    const char *x = draw_expression(random, depth - 1), *y = draw_expression(random, depth - 1);
    switch (shape) {
    case 1:
        return text_of("(%s(%s))", unary[kl_random_below(random, KL_COUNT(unary))], x);
    case 2:
        return text_of("{%s, %s}", x, y);
    case 3:
        return text_of("{2{%s}}", x);
    case 4:
        return text_of("%s ? %s : %s", x, y, draw_expression(random, depth - 1));
    case 5:
        return text_of("~(%s)", x);
    default:
        return text_of("%s %s %s", x, binary[kl_random_below(random, KL_COUNT(binary))], y);
    }
}

TEST(random_expressions_mean_what_they_mean_to_yosys)
{
    enum { OUTPUTS = 150 };
    kl_random random = kl_random_seeded(1);
    const char *ports = "", *body = "";
    for (int i = 0; i < OUTPUTS; i++) {
        ports = text_of("%s, output [%d:0] y%d", ports, 1 + i % 5, i);
        body = text_of("%sassign y%d = %s;\n", body, i, draw_expression(&random, 1 + i % 4));
    }
    assert_yosys_agrees(
        text_of("module m(input [3:0] a, input [0:2] b, input c%s);\n%sendmodule\n", ports, body));
}

TEST(structure_means_what_it_means_to_yosys)
{
    assert_yosys_agrees(
        "`timescale 1ns / 1ps\n`default_nettype wire\n(* top = 1, src = \"a *) b\" *)\n"
        "module top(y, z, a, b, \\v[0] , u); // a comment\n"
        "  input [3:0] a; input [-1:1] b; output [7:0] y; output [1:0] z; output \\v[0] ;\n"
        "  output [3:0] u; wire [1:0] w; supply1 high; wire n$1 = a[0] & high;\n"
        "  /* two\n lines */ assign #1 w = {b[-1], n$1}, \\v[0] = w[1];\n"
        "  nand #(1, 2) (y[0], a[1], b[0], implicit), named (y[1], ~a[2], 1'b1);\n"
        "  not (implicit, y[2], a[3]);\n"
        "  pair first (.out({y[3], y[4]}), .in(w), .spare()), second (y[6:5], a[0], );\n"
        "  deep \\d/x (.x(a[1:0] ^ w), .r(z)); assign y[7] = 8 'h f_0 == {a, a};\n"
        "  one many [3:0] (.i(a), .j(b[1]), .o(u));\n"
        "endmodule\n"
        "module one(input i, j, output o); xor (o, i, j); specify (i => o) = 1; endspecify "
        "endmodule\n"
        "module pair(output [1:0] out, input wire [1:0] in, output spare);\n"
        "  assign out = {^in, in[1] | ~in[0]}; assign spare = 0; endmodule\n"
        "module deep(x, r); input [1:0] x; output [1:0] r; pair p(r, x); endmodule\n");
}

TEST(an_escaped_name_is_not_a_bit_of_a_bus)
{
    KL_NETLIST(netlist);
    KL_NETLIST(expected);
    assert_ok(parse_text("a.v",
                         "module m(input [1:0] a, output y); wire \\a[0] = ~a[0];"
                         "assign y = \\a[0] & a[1]; endmodule",
                         NULL, &netlist, &err));
    assert_ok(parse_text("e.v", "module m(input [1:0] a, output y); assign y = a == 2; endmodule",
                         NULL, &expected, &err));
    assert_same_circuit(&netlist, NULL, &expected, true);
}

TEST(an_output_may_be_repeated_as_abc_writes_it)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("a.v", "module m(a, y, y); input a; output y, y; not (y, a); endmodule",
                         NULL, &netlist, &err));
    assert_int_equal(netlist.output_ports.count, 2);
    assert_refused(
        parse_text("a.v", "module m(a, y); input a; output y, y; endmodule", NULL, &netlist, &err),
        "port 'y' is declared twice");
}

TEST(registers_are_read_without_yosys)
{
    KL_NETLIST(netlist);
    const kl_format_options options = {.no_yosys = true};
    assert_ok(parse_text("r.v",
                         "module m(input k, r, s, e, d, output reg a, b, c, l); initial a = 1;\n"
                         "always @(posedge k) begin a <= #1 d; b <= a; end\n"
                         "always @(posedge s, negedge r, negedge k) if (!r) c <= 1'h0; "
                         "else if (s) c <= 1'h1; else if (e) c <= d;\n"
                         "always @(*) if (~e) l = d; endmodule",
                         &options, &netlist, &err));
    KL_NETLIST(cells);
    assert_ok(
        parse_text("c.v",
                   "module m(input k, r, s, e, d, output a, b, c, l);\n"
                   "\\$_DFF_P_ f(d, k, a), g(a, k, b); \\$_DLATCH_N_ h(.E(e), .D(d), .Q(l));\n"
                   "\\$_DFFSRE_NPNP_ i(.C(k), .S(s), .R(r), .E(e), .D(d), .Q(c)); endmodule",
                   &options, &cells, &err));
    assert_same_circuit(&netlist, NULL, &cells, true);
    assert_int_equal(netlist.flops.at[0].initial, 1);
    assert_int_equal(netlist.flops.at[1].initial, -1);
}

TEST(behavioural_verilog_goes_through_yosys)
{
    write_scratch("width.vh", "`define WIDTH 2\n");
    const char *path = write_scratch(
        "count.v", "`include \"width.vh\"\nmodule m(input k, a, output reg [`WIDTH-1:0] q = 2);\n"
                   "wire [1:0] next = q + 1; wire low; INV_X1 u(.A(q[0]), .ZN(low));\n"
                   "always @(posedge k) q <= {next[1], low}; endmodule\n");
    KL_NETLIST(read);
    KL_NETLIST(expected);
    assert_ok(kl_netlist_read(path, NULL, &read, &err));
    assert_ok(parse_text(
        "e.v",
        "module m(input k, a, output reg [1:0] q); always @(posedge k) q <= {^q, !q[0]}; endmodule",
        NULL, &expected, &err));
    assert_same_circuit(&read, NULL, &expected, true);
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(read.flops.at[i].initial,
                         strcmp(kl_net_name(&read, read.flops.at[i].q), "q[1]") == 0);

    const run_result missing = run_shell("PATH=/nonexistent %s info count.v", KEYLENS_PROGRAM);
    assert_int_equal(missing.code, 3);
    assert_contains(missing.err, "count.v:1: '`include' is not structural Verilog; install Yosys");
    kl_netlist_free(&read);
    assert_refused(
        kl_netlist_read(
            write_scratch("bad.v", "module m(input a, output y);\nassign y = a + ;\nendmodule"),
            NULL, &read, &err),
        "bad.v:2: Yosys says: syntax error");
}

TEST(modules_come_from_further_files_and_top_picks_one)
{
    KL_NETLIST(netlist);
    kl_format_options options = {
        .includes = STRINGS(
            write_scratch("parts.v",
                          "module inv(a, y); input a; output y; not (y, a); endmodule\n"
                          "module unused(input a, output y); UNKNOWN u(y, a); endmodule"),
            write_scratch("parts.blif",
                          ".model both\n.inputs a b\n.outputs y\n.names a b y\n11 1\n.end"))};
    const char *text =
        "module inv(input a, output y); endmodule\n"
        "module p(input a, output y); inv i(a, n); both b(.a(a), .b(n), .y(y)); endmodule\n"
        "module q(input a, output y); buf (y, a); endmodule";
    assert_refused(parse_text("t.v", text, &options, &netlist, &err),
                   "could be the top (p, q); name one with --top");
    options.top = "r";
    assert_refused(parse_text("t.v", text, &options, &netlist, &err), "--top names 'r'");
    options.top = "p";
    assert_ok(parse_text("t.v", text, &options, &netlist, &err));
    assert_int_equal(kl_netlist_gate_count(&netlist), 2);
}

TEST(a_module_that_cannot_be_read_matters_only_once_used)
{
    const char *text = "module dff(input k, output q, input d);\nnmos (q, d, k); endmodule\n"
                       "module m(input k, d, output q); dff f(k, q, d); endmodule";
    KL_NETLIST(netlist);
    assert_refused(parse_text("s.v", text, NULL, &netlist, &err),
                   "s.v:2: 'nmos' is three-state or switch-level");
    const kl_format_options options = {
        .no_yosys = true,
        .includes = STRINGS(write_scratch(
            "models.v",
            "module dff(input k, output reg q, input d); always @(posedge k) q <= d; endmodule\n"
            "module adder(input a, b, output y); assign y = a + b; endmodule"))};
    assert_ok(parse_text("s.v", text, &options, &netlist, &err));
    assert_int_equal(netlist.flops.count, 1);
}

TEST(faults_are_refused_at_their_line)
{
    static const char *const cases[][2] = {
        {"not (y, a);\nbuf (y, a);", "f.v:3: net 'y' has two drivers (the other is on line 2)"},
        {"\nand (y, a, typo);", "f.v:3: net 'typo' is used but nothing drives it"},
        {"assign a = 0, y = a;", "f.v:2: net 'a' has two drivers"},
        {"assign y = v[4];", "f.v:2: [4:4] does not lie within 'v', which is [3:0]"},
        {"assign y = &v[0:3];", "does not lie within"},
        {"assign y = a[0];", "'a' is not declared as a bus"},
        {"assign y = n; wire [1:0] n;", "'n' was already declared or used with another width"},
        {"assign y = 2'b12;", "'2'b12' is not a number"},
        {"assign y = 1'bz;", "net 'y' is used but nothing drives it"},
        {"assign 1'b0 = a;", "only a net can be driven"},
        {"not (1'b0, a);", "drives a constant"},
        {"input b;", "the module's header does not list it"},
        {"not (y, a)\nnot (n, a);", "f.v:3: expected ';' but found 'not'"},
        {"and (y);", "the gate has no input"},
        {"/* open", "f.v:2: a comment is never closed"},
        {"bufif1 (y, a, a);", "'bufif1' is three-state"},
        {"NAND2XB u(y, a, a);\nNAND2_X3 w(n, a, a);",
         "f.v:2: 2 cells are undefined; give the cell library with --liberty"},
        {"NAND2XB u(y, a, a); NAND2_X3 w(n, a, a);", ": NAND2XB, NAND2_X3"},
        {"INV_X1 u(.A(a), .Y(y));", "f.v:2: 'INV_X1' has no pin 'Y'"},
        {"INV_X1 u(.A(a), .A(a), .ZN(y));", "pin 'A' of 'INV_X1' is connected twice"},
        {"INV_X1 u(a, y, a);", "'INV_X1' has fewer pins than the 3"},
        {"NAND2_X1 u(.A1(a), .A2(), .ZN(y));", "f.v:2: net 'u.A2' is used but nothing drives it"},
        {"m again(a, v, y);", "f.v:2: module 'm' contains itself"},
        {"buf (y, a); endmodule module m;", "module 'm' is defined twice"},
        {"wire [99999999:0] huge;", "past the limit"},
        {"assign y = |{99999999{v}};", "more than the limit"},
        {"always @* y = a;", "is not structural Verilog"},
        {"always @* if (a) y = v[0]; else y = v[1];", "is not structural Verilog"},
        {"wire signed [1:0] s = v[1:0]; wire [3:0] t = s; assign y = t[3];",
         "is not structural Verilog"},
    };
    const kl_format_options options = {.no_yosys = true};
    KL_NETLIST(netlist);
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_refused(
            parse_text(
                "f.v",
                text_of("module m(a, v, y); input a; input [3:0] v; output y;\n%s\nendmodule",
                        cases[i][0]),
                &options, &netlist, &err),
            cases[i][1]);
    assert_refused(parse_text("f.v", "module m(a); endmodule", NULL, &netlist, &err),
                   "neither input nor output");
    assert_refused(
        parse_text("f.v", "module m(input a, output y);\nnot (y, a);", NULL, &netlist, &err),
        "cut short");
}

static const char *tower(int levels, int copies)
{
    const char *text = "module m0(input a, output y); not (y, a); endmodule\n";
    char *whole = text_of("%*s", 100 * levels + 100, ""), *end = whole + sprintf(whole, "%s", text);
    for (int i = 1; i <= levels; i++)
        end += sprintf(end,
                       copies == 1
                           ? "module m%d(input a, output y); m%d u(a, y); endmodule\n"
                           : "module m%d(input a, output y); m%d u(a, n), v(n, y); endmodule\n",
                       i, i - 1);
    return whole;
}

TEST(nesting_and_expansion_have_limits)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("t.v", tower(10, 2), NULL, &netlist, &err));
    assert_int_equal(kl_netlist_depth(&netlist, &netlist.pool), 1024);
    assert_ok(parse_text("t.v", tower(999, 1), NULL, &netlist, &err));
    assert_refused(parse_text("t.v", tower(1001, 1), NULL, &netlist, &err),
                   "nest deeper than the limit of 1000");
    assert_refused(parse_text("t.v", tower(64, 2), NULL, &netlist, &err),
                   "flattens to more than the limit");
    for (const char *opener = "({~"; *opener; opener++) {
        char *deep = text_of("%*s", 100000, "");
        memset(deep, *opener, strlen(deep));
        assert_refused(parse_text("t.v",
                                  text_of("module m(input a, output y); assign y = %s", deep), NULL,
                                  &netlist, &err),
                       "nests deeper than the limit of 1000");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_expressions_mean_what_they_mean_to_yosys),
        cmocka_unit_test(structure_means_what_it_means_to_yosys),
        cmocka_unit_test(an_escaped_name_is_not_a_bit_of_a_bus),
        cmocka_unit_test(an_output_may_be_repeated_as_abc_writes_it),
        cmocka_unit_test(registers_are_read_without_yosys),
        cmocka_unit_test(behavioural_verilog_goes_through_yosys),
        cmocka_unit_test(modules_come_from_further_files_and_top_picks_one),
        cmocka_unit_test(a_module_that_cannot_be_read_matters_only_once_used),
        cmocka_unit_test(faults_are_refused_at_their_line),
        cmocka_unit_test(nesting_and_expansion_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
