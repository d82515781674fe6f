#include <string.h>

#include "netlist/scrub.h"
#include "support/netlists.h"

static const char *const suffixes[] = {"bench", "v", "blif", "aig", "aag"};

static void remember(void *notes, const char *message)
{
    *(char **)notes = text_of("%s%s\n", *(char **)notes, message);
}

/* Writes the netlist, reads it back and compares. Returns what the writer told the user. */
static char *assert_round_trip(const kl_netlist *netlist, const char *name,
                               const kl_format_options *options, bool controls)
{
    char *notes = text_of("%s", "");
    KL_NETLIST(read);
    assert_ok(kl_netlist_write(netlist, &(kl_format_options){.notify = remember, .context = &notes},
                               scratch_path(name), &err));
    kl_format_options strict = options ? *options : (kl_format_options){0};
    strict.no_yosys = true;
    assert_ok(kl_netlist_read(scratch_path(name), &strict, &read, &err));
    assert_same_circuit(netlist, NULL, &read, controls);
    return notes;
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(every_format_reads_back)
{
    kl_random random = kl_random_seeded(1);
    for (int round = 0; round < 12; round++) {
        KL_NETLIST(netlist);
        draw_netlist(&random, round % 2 * 3, round % 3 * 2, &netlist);
        for (size_t i = 0; i < KL_COUNT(suffixes); i++)
            assert_round_trip(&netlist, text_of("a.%s%s", suffixes[i], round % 4 ? "" : ".gz"),
                              NULL, strcmp(suffixes[i], "v") == 0);
    }
}

TEST(abc_finds_the_formats_equivalent)
{
    kl_random random = kl_random_seeded(2);
    KL_NETLIST(netlist);
    draw_netlist(&random, 2, 0, &netlist);
    for (size_t i = 0; i < 4; i++)
        assert_ok(kl_netlist_write(&netlist, &(kl_format_options){.plain_gates = true},
                                   scratch_path(text_of("b.%s", suffixes[i])), &err));
    for (size_t i = 1; i < 4; i++)
        assert_abc_proves("b.bench", text_of("b.%s", suffixes[i]));
}

TEST(ports_that_a_format_cannot_hold_read_back_as_they_were)
{
    static const char aiger[] =
        "aag 6 4 1 7 1\n2\n4\n6\n8\n10 12\n2\n12\n12\n13\n11\n5\n6\n12 2 11\n"
        "i0 a\ni1 b(1), c=#\\\ni2 module\ni3 \xc3\xa9%41`\nl0 q\n"
        "o0 a\no1 y\no2 y\no3 two words\no4 q\no5 module\no6 a_1\n";
    KL_NETLIST(netlist);
    assert_ok(parse_text("ports.aag", aiger, NULL, &netlist, &err));
    for (size_t i = 0; i < KL_COUNT(suffixes); i++) {
        const char *notes = assert_round_trip(&netlist, text_of("c.%s", suffixes[i]), NULL, true);
        assert_contains(notes, "input 'b(1), c=#\\' cannot be written as it is and became");
    }
    assert_runs("iverilog -g2012 -o c.vvp c.v");
}

TEST(a_key_of_any_name_stays_the_key)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("k.v",
                         "module m(input a, input [1:0] secret, output y);"
                         "assign y = a ^ secret[0] & secret[1]; endmodule",
                         &(kl_format_options){.key_prefix = "secret"}, &netlist, &err));
    for (size_t i = 0; i < KL_COUNT(suffixes); i++)
        assert_round_trip(&netlist, text_of("d.%s", suffixes[i]), NULL, true);
}

TEST(verilog_keeps_the_header_buses_and_registers)
{
    KL_NETLIST(netlist);
    assert_ok(
        parse_text("h.v",
                   "module chip(y, c, \\a.b , r, all); input [0:1] \\a.b ; input c, r;"
                   "output [3:2] y; output reg [1:0] all = 2'b10; assign y[2] = ~all[0];"
                   "always @(negedge c or negedge r) if (!r) y[3] <= 1; else y[3] <= \\a.b [0];"
                   "always @(posedge c) all <= \\a.b ; endmodule",
                   NULL, &netlist, &err));
    kl_netlist_add_key(&netlist);
    assert_ok(kl_netlist_finish(&netlist, &err));
    assert_round_trip(&netlist, "e.v", NULL, true);
    const char *text = read_whole(scratch_path("e.v"));
    assert_contains(text, "module chip (\n  y,\n  c,\n  \\a.b ,\n  r,\n  all,\n  keyinput0\n);");
    assert_contains(text, "input [0:1] \\a.b ;");
    assert_contains(text, "reg [1:0] all;");
    assert_contains(text, "always @ (negedge c or negedge r)");
    assert_contains(text, "all[1] <= 1'b1;");
    assert_runs("iverilog -o e.vvp e.v");
    assert_contains(assert_round_trip(&netlist, "e.blif", NULL, false), "no asynchronous resets");
    assert_contains(read_whole(scratch_path("e.blif")), " fe c 2");
    assert_contains(assert_round_trip(&netlist, "e.bench", NULL, false), "no clocks");
}

static const char in_cells[] =
    "module m(input a, b, c, k, output s, co, y, q, n, l);\n"
    "ADD u(.A(a), .B(b), .C(c), .S(s), .CO(co)); AOI21 v(.A(a), .B(s), .C(q), .Y(t));\n"
    "INVBIG w(.A(t), .Y(y)); GATE gate(.CK(k), .E(a), .GCK(gated));\n"
    "FF plain(.CK(gated), .D(n), .QN(n)); LAT open(.G(k), .D(t), .Q(l));\n"
    "FFSCAN \\scan[0] (.CK(k), .D(t), .SE(a), .SI(n), .RN(b), .Q(q)); endmodule\n";

TEST(cells_survive_scrubbing_and_writing)
{
    static const char *const cells[] = {"ADD ",      "AOI21 ",    "INVBIG ",          "GATE gate ",
                                        "FF plain ", "LAT open ", "FFSCAN \\scan[0] "};
    const kl_format_options options = {.liberty = STRINGS(TINY_LIBRARY)};
    kl_random random = kl_random_seeded(3);
    KL_NETLIST(netlist);
    KL_NETLIST(scrubbed);
    assert_ok(parse_text("cells.v", in_cells, &options, &netlist, &err));
    assert_ok(kl_netlist_scrub(&netlist, &random, &scrubbed, &err));
    assert_round_trip(&scrubbed, "f.v", &options, true);
    const char *text = read_whole(scratch_path("f.v"));
    for (size_t i = 0; i < KL_COUNT(cells); i++)
        assert_int_equal(count_of(text, cells[i]), 1);
    assert_int_equal(count_of(text, "));"), KL_COUNT(cells));
}

TEST(any_gate_of_a_cell_may_be_edited)
{
    const kl_format_options options = {.liberty = STRINGS(TINY_LIBRARY)};
    KL_NETLIST(netlist);
    assert_ok(parse_text("cells.v", in_cells, &options, &netlist, &err));
    for (kl_net net = 0; net < netlist.gates.count; net++) {
        if (!kl_is_gate(netlist.gates.at[net].kind))
            continue;
        KL_NETLIST(edited);
        assert_ok(kl_netlist_copy(&netlist, &edited, &err));
        const kl_net moved = kl_netlist_detach(&edited, net), key = kl_netlist_add_key(&edited);
        KL_DEFINE_GATE(&edited, net, KL_XOR, moved, key);
        if (edited.gates.at[moved].kind <= KL_XNOR)
            edited.gates.at[moved].kind = kl_opposite_kind(edited.gates.at[moved].kind);
        assert_ok(kl_netlist_finish(&edited, &err));
        assert_null(strstr(assert_round_trip(&edited, "g.v", &options, true), "no cell"));
    }
}

TEST(new_gates_are_written_in_the_librarys_cells)
{
    kl_random random = kl_random_seeded(4);
    for (int round = 0; round < 8; round++) {
        const kl_format_options options = {.liberty =
                                               STRINGS(round % 2 ? OSU_LIBRARY : TINY_LIBRARY)};
        KL_NETLIST(drawn);
        KL_NETLIST(netlist);
        draw_netlist(&random, 2, 3, &drawn);
        assert_ok(kl_netlist_write(&drawn, NULL, scratch_path("plain.v"), &err));
        assert_ok(kl_netlist_read(scratch_path("plain.v"), &options, &netlist, &err));
        assert_round_trip(&netlist, "h.v", &options, true);
        assert_int_equal(run_shell("grep -E '^  ([a-z]* [(]|always|INVBAD)|[?]' h.v").code, 1);
    }
}

TEST(loops_and_unknown_suffixes_are_refused_where_they_must_be)
{
    KL_NETLIST(netlist);
    assert_ok(parse_text("l.bench", "INPUT(a)\nOUTPUT(y)\ny = AND(a, y)", NULL, &netlist, &err));
    assert_refused(kl_netlist_write(&netlist, NULL, scratch_path("l.aig"), &err), "loops");
    assert_refused(kl_netlist_write(&netlist, NULL, scratch_path("l.vhd"), &err),
                   "names no format");
    assert_int_not_equal(run_shell("ls l.*").code, 0);
}

TEST(convert_unlocks_and_info_counts)
{
    write_scratch("in.bench", "INPUT(a)\nINPUT(b)\nINPUT(keyinput0)\nOUTPUT(y)\n"
                              "n = NAND(a, b)\ny = XNOR(n, keyinput0)\n");
    write_scratch("nand.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = NAND(a, b)\n");
    assert_string_equal(
        assert_runs("keylens info in.bench"),
        "inputs      2\noutputs     1\nflip-flops  0\ngates       2\ndepth       2\n"
        "key bits    1\nsites       1\nloops       none\narea        9\n");
    assert_contains(assert_runs("keylens convert in.bench --key 1 -o out.v --json"),
                    "\"gates\": 1");
    assert_abc_proves("out.v", "nand.bench");
    assert_int_equal(run_shell("keylens convert nand.bench --key 1 -o out.v").code, 2);
    assert_int_equal(run_shell("keylens convert in.bench -o ./in.bench").code, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_reads_back),
        cmocka_unit_test(abc_finds_the_formats_equivalent),
        cmocka_unit_test(ports_that_a_format_cannot_hold_read_back_as_they_were),
        cmocka_unit_test(a_key_of_any_name_stays_the_key),
        cmocka_unit_test(verilog_keeps_the_header_buses_and_registers),
        cmocka_unit_test(cells_survive_scrubbing_and_writing),
        cmocka_unit_test(any_gate_of_a_cell_may_be_edited),
        cmocka_unit_test(new_gates_are_written_in_the_librarys_cells),
        cmocka_unit_test(loops_and_unknown_suffixes_are_refused_where_they_must_be),
        cmocka_unit_test(convert_unlocks_and_info_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
